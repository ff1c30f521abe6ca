"""Joining spans of a text, and cutting or blanking them out."""

import re
from collections.abc import Callable, Iterable, Sequence

from keepsake.domain.memories import Span

_VISIBLE = re.compile(r"\S")


def overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def shifted(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)


def merged(spans: Iterable[Span], text: str = "") -> list[Span]:
    """In order, with those joined that touch or, given the text, have only space between."""
    found: list[Span] = []
    for span in sorted(spans):
        end = found[-1].end if found else 0
        if found and (span.start <= end or text[end : span.start].isspace()):
            found[-1] = Span(found[-1].start, max(end, span.end))
        else:
            found.append(span)
    return found


def replaced(text: str, spans: Iterable[Span], filler: Callable[[str], str]) -> str:
    parts, position = [], 0
    for span in merged(spans):
        parts += [text[position : span.start], filler(span.of(text))]
        position = span.end
    return "".join([*parts, text[position:]])


def blanked(text: str, spans: Iterable[Span], mark: str) -> str:
    """`text` at the same length and with its line breaks, so that spans into it stay true."""
    return replaced(text, spans, lambda part: re.sub(".", mark, part))


def quoted(text: str, spans: Sequence[Span], gap: str = " … ") -> str:
    """The words of these spans, with a mark wherever others are left out between them."""
    return gap.join(span.of(text) for span in merged(spans, text))


def without(text: str, cuts: Sequence[Span]) -> str:
    return "".join(span.of(text) for span in _kept(text, cuts))


def moved(span: Span, text: str, cuts: Sequence[Span]) -> Span | None:
    """Where what is left of `span` lies in `without(text, cuts)`."""
    kept = _kept(text, cuts)
    start, end = (sum(max(0, min(edge, k.end) - k.start) for k in kept) for edge in span)
    return Span(start, end) if start < end else None


def _kept(text: str, cuts: Sequence[Span]) -> list[Span]:
    """A cut takes the space after it, or at the end of a line the space before it."""
    kept: list[Span] = []
    position = 0
    for start, end in merged(cuts, text):
        before = text[position:start]
        gap_before = before[len(before.rstrip()) :]
        following = _VISIBLE.search(text, end)
        gap_after = text[end : following.start() if following else None]
        is_last = end + len(gap_after) == len(text)
        if is_last or (before.strip() and gap_after.count("\n") > gap_before.count("\n")):
            kept.append(Span(position, start - len(gap_before)))
            position = len(text) if is_last else end
        else:
            kept.append(Span(position, start))
            position = end + len(gap_after)
    return [*kept, Span(position, len(text))]
