"""What a paged list shows. All of it is made off the GUI thread, and all of it is plain text."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from keepsake.domain.browsing import Numbers
from keepsake.domain.memories import Span
from keepsake.ui.memory_list.formatting import Styled

Run = tuple[int, int]
"""The first and last position of a stretch of a list."""


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    title: str = ""
    note: str = ""
    """Follows the title, in a quieter colour."""
    when: str = ""
    icon: str = ""
    tags: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Tags that call for attention."""
    marks: tuple[Span, ...] = ()
    """The parts of `text` to highlight."""
    styled: tuple[Styled, ...] = ()
    """If it is formatted, `text` in parts."""
    thumbnails: tuple[bytes, ...] = ()
    pinned: bool = False
    dimmed: bool = False
    featured: bool = False
    continues: bool = False
    """Whether the row above has the same title, which then need not be drawn again."""

    def spoken(self) -> str:
        parts = (self.title, self.note, self.text, *self.warnings, *self.tags, self.when)
        return ", ".join(part for part in parts if part)


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    note: str = ""
    icon: str = ""
    initial: str = ""
    """Drawn in a disc, for a person."""
    link: str = ""
    """What a click on the heading stands for. Empty if it does nothing."""


class Outline:
    """The order of a list. It holds ids only, so a million rows cost little."""

    def __init__(self, sections: Iterable[tuple[Heading | None, Sequence[int]]] = ()) -> None:
        self.keys = array("q")
        """A row's id, or a negative number for a heading."""
        self.headings: dict[int, Heading] = {}
        for heading, ids in sections:
            if heading and ids:
                key = -1 - len(self.headings)
                self.headings[key] = heading
                self.keys.append(key)
            self.keys.extend(ids)
        self._array = np.asarray(self.keys)

    @classmethod
    def of(cls, ids: Sequence[int]) -> Self:
        return cls([(None, ids)])

    def __contains__(self, key: int) -> bool:
        return key in self._array

    def position(self, key: int) -> int | None:
        found = np.flatnonzero(self._array == key)
        return int(found[0]) if len(found) else None

    def ids_in(self, runs: Iterable[Run]) -> Numbers:
        chosen = np.zeros(len(self.keys), bool)
        for top, bottom in runs:
            chosen[top : bottom + 1] = True
        return array("q", self._array[chosen & (self._array >= 0)].tobytes())

    def runs_of(self, ids: Sequence[int]) -> list[Run]:
        """The fewest runs that cover these rows and no others. They may cover headings."""
        rows = np.flatnonzero(self._array >= 0)
        chosen = np.isin(self._array[rows], np.asarray(ids, np.int64))
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        return list(zip(rows[edges[::2]].tolist(), rows[edges[1::2] - 1].tolist(), strict=True))

    def heading_above(self, row_id: int | None) -> Heading | None:
        above = self._array[: self.position(row_id or 0) or 0]
        return self.headings.get(int(above.min(initial=0)))

    @property
    def count(self) -> int:
        """Of rows, headings aside."""
        return len(self.keys) - len(self.headings)
