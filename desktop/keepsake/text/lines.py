"""Text that was laid out on a page, in lines and cells."""

import re
from collections.abc import Iterable, Sequence

from keepsake.text.words import has_cjk

CELL_BREAK = " | "
TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++$(?!\n[ \t])", re.MULTILINE)
"""Not that before a folded line of iCalendar or vCard, which is a part of the text."""
_FULL_LINE_SHARE = 0.7  # A shorter line ended because its paragraph did.
_NARROWEST_COLUMN = 30
_LIST_ITEM = re.compile(r"[-•▪*]\s|\d+[.)]\s")


def table_row(cells: Iterable[str]) -> str:
    """An empty cell keeps its place, so that the rest stay under their headers."""
    return CELL_BREAK.join(" ".join(cell.split()) for cell in cells).rstrip(CELL_BREAK).strip()


def unwrapped(lines: Sequence[str]) -> str:
    """Join the lines that the page's width broke, so that each sentence is whole again."""
    widths = sorted(len(line.encode(errors="replace")) for line in lines if line) or [0]
    full = max(widths[len(widths) * 3 // 4] * _FULL_LINE_SHARE, _NARROWEST_COLUMN)
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        wrapped = len(line.encode(errors="replace")) >= full and not _LIST_ITEM.match(following)
        wrapped &= bool(following) and CELL_BREAK not in line + following
        pieces += [line, ("" if has_cjk(line[-1]) else " ") if wrapped else "\n"]
    return "".join(pieces)
