"""Blanking out the parts of a message in which "I" may be someone else."""

import re
from collections.abc import Iterator, Sequence

from keepsake.domain.memories import Span
from keepsake.memory.learning.grammar import language_of

BLANK = "\ufffc"

_SET_APART = re.compile(
    r"```[\s\S]*?(?:```|\Z)|`[^`\n]+`|^[ \t]*>.*$"
    r"|^(?:-{2,}.*(?:forwarded|original) message|begin forwarded message|from: .*@"
    r"|on .{5,80} wrote:|(?:dear|to whom) [^\n]{2,40},$)[\s\S]*",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"""["“„«「『][^"“”„«»「」『』]{1,2000}(?:["“”»」』]|\Z)"""
    r"""|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}['’](?!\w)"""
)
_LONGEST_QUOTED_NAME = 30
_OPENING = 400  # Characters that are enough to tell the language, and whether a game begins.
_NOT_A_LINE_BREAK = re.compile(r"[^\n]")


def own_words(text: str, pasted: Sequence[Span] = ()) -> str:
    """`text` at the same length, with pastes, quotations, code and fiction blanked."""
    for spans in (lambda _: pasted, _set_apart, _quotations, _fiction):
        pieces, position = [], 0
        for start, end in sorted(spans(text)):
            start = max(start, position)
            pieces += [text[position:start], _NOT_A_LINE_BREAK.sub(BLANK, text[start:end])]
            position = max(position, end)
        text = "".join([*pieces, text[position:]])
    return text


def in_role_play(earlier_turns: Sequence[str], text: str) -> bool:
    """Whether an earlier turn began a game that neither a later one nor `text` has ended."""
    for turn in (text, *reversed(earlier_turns)):
        language = language_of(turn[:_OPENING])
        if language["role_play_ends"].search(turn[:_OPENING]):
            return False
        if turn is not text and language["role_play"].search(turn[:_OPENING]):
            return True
    return False


def _set_apart(text: str) -> Iterator[Span]:
    return (Span(*found.span()) for found in _SET_APART.finditer(text))


def _quotations(text: str) -> Iterator[Span]:
    """A short quoted name, as in `my cat is called "Miso"`, is the user's own word."""
    for found in _QUOTED.finditer(text):
        inside = found[0][1:-1]
        if (
            len(inside) > _LONGEST_QUOTED_NAME
            or language_of(inside)["personal"].search(inside)
            or found[0] == text.strip()
        ):
            yield Span(*found.span())


def _fiction(text: str) -> Iterator[Span]:
    """All that follows "imagine" or "translate this:", and the whole of a turn in a game."""
    language = language_of(text[:_OPENING])
    if language["role_play"].search(text) or language["in_character"].search(text):
        yield Span(0, len(text))
    elif found := language["fiction"].search(text):
        yield Span(found.start(), len(text))
