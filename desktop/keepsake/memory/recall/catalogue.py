"""What recall filters and ranks by, for every memory, as columns in RAM."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keepsake.domain.memories import ASSISTANT, ME, State
from keepsake.text.names import could_be_name
from keepsake.text.words import normalised
from keepsake.vault.tables.ranking_rows import NUMBERS, STATE_CODES, Rows, Shelf

Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
_Columns: TypeAlias = dict[str, Integers]

NOBODY = 0
_WIDTHS = {
    **dict.fromkeys([*NUMBERS, "person"], np.int32),
    **dict.fromkeys(["id", "second"], np.int64),
    **dict.fromkeys(["shelf", "state", "importance_percent"], np.int8),
}
"""Each question scans several columns from end to end, so none is wider than it has to be."""


@dataclass(frozen=True)
class People:
    """Speakers and subjects. Most changes leave them as they are, so what is cached lasts."""

    codes: Mapping[str, int]
    spoke: frozenset[int]

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        """Their codes, by normalised name and by first name."""
        found: dict[str, list[int]] = {}
        for person, code in self.codes.items():
            if person not in (ME, ASSISTANT):
                first = person.split()[:1] if person.istitle() else []
                for key in set(map(normalised, [person, *first])):
                    found.setdefault(key, []).append(code)
        return found

    @cached_property
    def speakers(self) -> frozenset[str]:
        return frozenset(n for n, codes in self.by_name.items() if not self.spoke.isdisjoint(codes))


@dataclass(frozen=True)
class Names:
    people: People
    things: Mapping[int, str]
    """The places and things that facts name, by the fact's id."""

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset([*self.people.by_name, *self.things.values()])


class Catalogue:
    """Never changed once made, so a search can use it without a lock.

    A memory is addressed by its place: its position in these arrays, which are in order of id.
    """

    def __init__(
        self, columns: _Columns, names: Names, place_by_id: Integers, adjacent: Integers
    ) -> None:
        """`adjacent` has the place before each, and the place after. Place -1 leads to itself."""
        self._columns = columns
        self._place_by_id = place_by_id
        self._adjacent = adjacent
        self.names, self.people = names, names.people
        self.ids = columns["id"]
        self.shelf = columns["shelf"]
        self.state = columns["state"]
        self.container = columns["container"]
        self.second = columns["second"]
        self.day = columns["day"]
        self.last_valid_day = columns["last_valid_day"]
        self.due_day = columns["due_day"]
        self.importance_percent = columns["importance_percent"]
        self.person = columns["person"]

    @classmethod
    def of(cls, pages: Iterable[Rows]) -> "Catalogue":
        codes: dict[str, int] = {}
        things: dict[int, str] = {}
        return _arranged(_read(pages, codes, things), codes, things)

    def __len__(self) -> int:
        return len(self.ids)

    def updated(self, pages: Iterable[Rows], stale: Collection[int]) -> "Catalogue":
        """`pages` has the rows of the `stale` ids, in order. Those that it lacks are gone."""
        codes, things = dict(self.people.codes), dict(self.names.things)
        for memory_id in things.keys() & stale:
            del things[memory_id]
        fresh = _read(pages, codes, things)
        old = self.places(sorted(stale))
        count = len(old)
        same = all(np.array_equal(fresh[n][:count], self._columns[n][old]) for n in _SETTLED)
        if same and (fresh["id"][count:] > self.ids[-1:].max(initial=0)).all():
            return self._extended(old, fresh, codes, things)
        joined = {n: np.append(np.delete(self._columns[n], old), fresh[n]) for n in fresh}
        order = np.argsort(joined["id"], kind="stable")
        return _arranged({name: each[order] for name, each in joined.items()}, codes, things)

    def places(self, ids: ArrayLike) -> Integers:
        """The places of those ids that are here."""
        places, found = self.locate(ids)
        return places[found]

    def locate(self, ids: ArrayLike) -> tuple[Integers, Flags]:
        """A place for each id, and whether the id is really there."""
        places = self._place_by_id.take(np.asarray(ids, np.int64), mode="clip").astype(np.intp)
        return places, places >= 0

    def in_state(self, *states: State) -> Flags:
        return _among(self.state, [STATE_CODES[state] for state in states])

    def on_shelf(self, *shelves: Shelf) -> Flags:
        return _among(self.shelf, shelves)

    def by_or_about(self, name: str) -> Flags:
        """Whether each memory was said by, or is a fact about, this person, by normalised name."""
        return _among(self.person, self.people.by_name.get(name, []))

    def users_own(self, places: Integers) -> Flags:
        """Whether each is the user's message, or a fact about them."""
        return _among(self.person[places], [self.people.codes.get(ME, -1)])

    def neighbours(self, places: Integers, step: int) -> Integers:
        """The turn or passage `step` further on from each place, or -1 where there is none."""
        for _ in range(abs(step)):
            places = self._adjacent[int(step > 0)][places]
        return places

    def _extended(
        self, old: Integers, fresh: _Columns, codes: dict[str, int], things: dict[int, str]
    ) -> "Catalogue":
        """The usual change, in which no memory moves: `fresh` has those at `old`, then new ones."""
        count = len(old)
        columns = {n: np.append(each, fresh[n][count:]) for n, each in self._columns.items()}
        for name, column in columns.items():
            column[old] = fresh[name][:count]
        added = np.arange(len(self), len(columns["id"]))
        adjacent = _lengthened(self._adjacent, len(columns["id"]) + 1)
        if homes := set(fresh["container"][count:].tolist()) - {0}:
            nearby = np.flatnonzero(columns["container"] >= min(homes))
            _join(adjacent, columns, nearby[np.isin(columns["container"][nearby], list(homes))])
        place_by_id = _lengthened(self._place_by_id, int(columns["id"][-1:].max(initial=0)) + 2)
        place_by_id[fresh["id"][count:]] = added
        people = People(codes, self.people.spoke | _speaking(fresh))
        names = Names(self.people if people == self.people else people, things)
        return Catalogue(
            columns, self.names if names == self.names else names, place_by_id, adjacent
        )


_SETTLED = ("id", "shelf", "container", "person")
"""A change to any of these may move a memory's neighbours, or leave a person with no memories."""


def _read(pages: Iterable[Rows], codes: dict[str, int], things: dict[int, str]) -> _Columns:
    """The people and things that it meets are added to `codes` and `things`."""
    parts: dict[str, list[Integers]] = {n: [np.zeros(0, width)] for n, width in _WIDTHS.items()}
    last_code = max(codes.values(), default=NOBODY)
    for rows in pages:
        for person in filter(None, dict.fromkeys(rows.people)):
            if person not in codes:
                codes[person] = last_code = last_code + 1
        things |= {key: normalised(value) for key, value in rows.values if could_be_name(value)}
        people = np.array([codes.get(person or "", NOBODY) for person in rows.people])
        for name, column in zip(_WIDTHS, [*rows.numbers.T, people], strict=True):
            parts[name].append(column.astype(_WIDTHS[name]))
    return {name: np.concatenate(parts.pop(name)) for name in _WIDTHS}


def _arranged(columns: _Columns, codes: Mapping[str, int], things: Mapping[int, str]) -> Catalogue:
    ids = columns["id"]
    places = np.arange(len(ids))
    place_by_id = np.full(ids.max(initial=0) + 2, -1, np.int32)
    place_by_id[ids] = places
    adjacent = np.full((2, len(ids) + 1), -1, np.int32)
    _join(adjacent, columns, places)
    present = set(np.flatnonzero(np.bincount(columns["person"])).tolist())
    living = {person: code for person, code in codes.items() if code in present}
    names = Names(People(living, _speaking(columns)), things)
    return Catalogue(columns, names, place_by_id, adjacent)


def _join(adjacent: Integers, columns: _Columns, places: Integers) -> None:
    """Chain the turns and passages at `places`, which hold whole conversations and documents."""
    runs = np.where(columns["shelf"][places] == Shelf.SUMMARY, 0, columns["container"][places])
    order = np.argsort(runs, kind="stable")
    runs, places = runs[order], places[order]
    joined = (runs[:-1] == runs[1:]) & (runs[1:] > 0)
    earlier, later = places[:-1][joined], places[1:][joined]
    adjacent[0, later], adjacent[1, earlier] = earlier, later


def _speaking(columns: _Columns) -> frozenset[int]:
    spoken = np.bincount(columns["person"][columns["shelf"] == Shelf.EPISODE])
    return frozenset(np.flatnonzero(spoken).tolist())


def _lengthened(places: Integers, length: int) -> Integers:
    more = np.full((*places.shape[:-1], length - places.shape[-1]), -1, places.dtype)
    return np.concatenate([places, more], axis=-1)


def union(*groups: Integers) -> Integers:
    """As np.union1d, whose hashing takes several times as long for a few hundred."""
    joined = np.sort(np.concatenate(groups))
    return np.append(joined[:1], joined[1:][joined[1:] != joined[:-1]])


def _among(values: Integers, wanted: Iterable[int]) -> Flags:
    """As np.isin, and several times quicker for a handful of wanted values."""
    found = np.zeros(len(values), np.bool_)
    for value in wanted:
        found |= values == int(value)
    return found
