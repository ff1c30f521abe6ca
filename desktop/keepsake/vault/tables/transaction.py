"""One unit of work on the vault, and the record of what it changed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import Kind, StoredMemory

Parameters = Sequence[object] | Mapping[str, object]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes `as_list(values)`, which has no limit on its length, unlike a row of placeholders."""


def as_list(values: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(list(values))


def integers(joined: str | None) -> NDArray[np.int64]:
    """The numbers in a `group_concat`, which come far sooner than in a row apiece."""
    return np.fromstring(joined or "", np.int64, sep=",")


class Transaction:
    """Valid only on the database thread, within the call that received it."""

    def __init__(self, connection: sqlite.Connection, now: datetime) -> None:
        self.connection = connection
        self.now = now
        self._ids: dict[str, set[int]] = {"added": set(), "changed": set(), "removed": set()}
        self._kinds: set[Kind] = set()
        self._containers: set[int] = set()
        self._areas: set[Area] = set()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        return list(self.connection.execute(sql, parameters))

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, parameters)), None)

    def json(self, sql: str, parameters: Parameters = ()) -> Any:
        """Many rows as one JSON value. The driver takes the GIL anew for each row that it gives,
        which beside a busy thread would cost minutes at 100,000 memories."""
        return json.loads(self.value(sql, parameters))

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        return int(self.connection.execute(sql, parameters).rowcount)

    def insert(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the new row's id."""
        return int(self.connection.execute(sql, parameters).lastrowid)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(sql, rows)

    def note_memory(
        self, how: Literal["added", "changed", "removed"], memory_id: int, memory: StoredMemory
    ) -> None:
        self._ids[how].add(memory_id)
        self._kinds.add(memory.kind)
        if memory.container_id is not None:
            self._containers.add(memory.container_id)

    def note_container(self, container_id: int) -> None:
        self._containers.add(container_id)
        self._areas.add(Area.SOURCES)

    def note(self, *areas: Area) -> None:
        self._areas.update(areas)

    def changes(self) -> ChangeSet:
        added, changed, removed = (frozenset(ids) for ids in self._ids.values())
        return ChangeSet(
            added - removed,
            changed - removed,
            removed,
            frozenset(self._kinds),
            frozenset(self._containers),
            frozenset(self._areas),
        )
