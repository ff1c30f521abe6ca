"""Cutting text: into sentences, the passages that are stored, and the pieces that are embedded."""

import re
from collections.abc import Iterator
from itertools import takewhile

from keepsake.domain.memories import (
    PASSAGE_CHARACTERS,
    Span,
)
from keepsake.text.languages import ENGLISH, cue, either, section
from keepsake.text.words import CJK_RUN

_END = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s|$)|[。！？]+[”’」』）]*|\n""")
_ABBREVIATIONS = section("abbreviations", ENGLISH)
TITLE = either(*_ABBREVIATIONS["titles"])
"""The pattern for what stands before a name, such as "dr"."""
_ABBREVIATION = re.compile(
    rf"(?:\b(?i:{TITLE}|{either(*_ABBREVIATIONS['others'])})|(?<![\w'’])[A-HJ-Z])$"
)
_LONGEST_ABBREVIATION = 5
PIECE_LETTERS = 400
"""The default embedder reads 128 tokens, which is about 500 letters of plain English."""
_PIECES_WANTED = 8
"""A sentence apiece recalls best, but a long text would then take too many vectors."""
_LETTERS_IN_A_CHARACTER = 3  # A Chinese character costs as many tokens as three letters.


_CJK_PASSAGE_CHARACTERS = 400  # As many tokens, in a script with no spaces.
_SHORTEST_SHARE = 0.3  # A break earlier than this would leave a scrap, so a weaker one is used.
_VISIBLE = re.compile(r"\S")
_LINE = re.compile(r".+")
_CELL = "|"


def sentence_ends(text: str, start: int, end: int) -> Iterator[Span]:
    """The marks and line breaks that end a sentence, between two places in `text`."""
    for mark in _END.finditer(text, start, end):
        at = mark.start()
        if mark[0] != "." or not _ABBREVIATION.search(text, max(0, at - _LONGEST_ABBREVIATION), at):
            yield Span(*mark.span())


def sentences(text: str) -> list[Span]:
    """Each sentence or line, without the space around it."""
    ends = [mark.end for mark in sentence_ends(text, 0, len(text))]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append(Span(first, first + len(stripped)))
    return spans


def split_sentences(text: str) -> list[str]:
    return [span.of(text) for span in sentences(text)]


def asks(sentence: str) -> bool:
    """By its mark, or if it was typed with none, by how it opens."""
    bare = sentence.rstrip("!\"'”’」』)） \n")
    return bare.endswith(("?", "？")) or (bare[-1:].isalnum() and bool(cue("asking").match(bare)))


def questions_in(text: str) -> list[str]:
    """Each thing that `text` asks: "where is it, and what did it cost?" asks two."""
    asked = filter(asks, split_sentences(text))
    return [part for sentence in asked for part in cue("next_question").split(sentence)]


def pieces(text: str) -> list[Span]:
    """Sentences, or in a long text runs of them, that the embedder can read to the end.

    There is always at least one.
    """
    usual_size = min(PIECE_LETTERS, _size(text) // _PIECES_WANTED)
    found: list[Span] = []
    room = 0
    for sentence in sentences(text):
        for part in _readable_parts(text, sentence):
            size = _size(part.of(text)) + 1
            if size <= room:
                found[-1] = Span(found[-1].start, part.end)
                room -= size
            else:
                found.append(part)
                room = usual_size - size
    return found or [Span(0, len(text))]


def _readable_parts(text: str, sentence: Span) -> Iterator[Span]:
    start = sentence.start
    while start < sentence.end:
        window = text[start : min(start + PIECE_LETTERS, sentence.end)]
        end = start + min(len(window), len(window) * PIECE_LETTERS // _size(window))
        if end < sentence.end and (space := text.rfind(" ", (start + end) // 2, end)) > start:
            end = space
        yield Span(start, end)
        start = end + (text[end : end + 1] == " ")


def _size(text: str) -> int:
    wide = 0 if text.isascii() else sum(map(len, CJK_RUN.findall(text)))
    return len(text) + wide * (_LETTERS_IN_A_CHARACTER - 1)


def split_into_passages(text: str) -> Iterator[str]:
    """Consecutive pieces of `text`, cut at a paragraph where possible. Only space is lost.

    A table that goes on in the next piece takes its header along.
    """
    position, header = 0, ""
    while first := _VISIBLE.search(text, position):
        window = header + text[first.start() : first.start() + PASSAGE_CHARACTERS + 1]
        limit = _CJK_PASSAGE_CHARACTERS if _size(window) > 2 * len(window) else PASSAGE_CHARACTERS
        length = len(window) if len(window) <= limit else _best_break(window[:limit])
        yield window[:length].rstrip()
        position = first.start() + length - len(header)
        next_line = text[position : position + limit].partition("\n")[0]
        found = table_header(window, length - 1) if _CELL in next_line else None
        is_short = found and len(found.of(window)) < limit * _SHORTEST_SHARE - 1
        header = f"{found.of(window)}\n" if found and is_short else ""


def table_header(text: str, place: int) -> Span | None:
    """The first row of the table that has a later row at `place`."""
    lines = [Span(*line.span()) for line in _LINE.finditer(text)]
    rows = list(
        takewhile(lambda line: _CELL in line.of(text), [e for e in lines if e.start <= place][::-1])
    )
    return rows[-1] if len(rows) > 1 else None


def _best_break(window: str) -> int:
    earliest = int(len(window) * _SHORTEST_SHARE)

    def after(pattern: str) -> list[int]:
        return [found.end() for found in re.compile(pattern).finditer(window, earliest)]

    marks = sentence_ends(window, earliest, len(window))
    stops = [mark.end for mark in marks if mark.of(window) != "\n" and mark.end < len(window)]
    return (
        after(r"\n\s*\n")
        or after(r"\| *\n")
        or stops
        or after(r"\n")
        or after(r"[\s，、；]")
        or [len(window)]
    )[-1]
