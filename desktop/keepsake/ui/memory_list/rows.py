"""What a paged list shows. All of it is made off the GUI thread, and all of it is plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from keepsake.domain.memories import Span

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
    """The order of a list. It holds ids only, so 100,000 rows cost little."""

    def __init__(self, sections: Iterable[tuple[Heading | None, Sequence[int]]] = ()) -> None:
        self.keys: list[int] = []
        """A row's id, or a negative number for a heading."""
        self.headings: dict[int, Heading] = {}
        for heading, ids in sections:
            if heading and ids:
                key = -1 - len(self.headings)
                self.headings[key] = heading
                self.keys.append(key)
            self.keys += ids
        self.positions = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self._array = np.array(self.keys, np.int64)

    @classmethod
    def of(cls, ids: Sequence[int]) -> Self:
        return cls([(None, ids)])

    def ids_in(self, runs: Iterable[Run]) -> list[int]:
        chosen = np.zeros(len(self.keys), bool)
        for top, bottom in runs:
            chosen[top : bottom + 1] = True
        ids: list[int] = self._array[chosen & (self._array >= 0)].tolist()
        return ids

    def runs_of(self, ids: Sequence[int]) -> list[Run]:
        """The fewest runs that cover these rows and no others. They may cover headings."""
        rows = np.flatnonzero(self._array >= 0)
        chosen = np.isin(self._array[rows], np.array(ids, np.int64))
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        return list(zip(rows[edges[::2]].tolist(), rows[edges[1::2] - 1].tolist(), strict=True))

    def heading_above(self, row_id: int | None) -> Heading | None:
        above = self.keys[: self.positions.get(row_id or 0, 0)]
        return next((self.headings[key] for key in reversed(above) if key < 0), None)

    @property
    def count(self) -> int:
        """Of rows, headings aside."""
        return len(self.keys) - len(self.headings)
