"""The few facts about every memory that recall filters and ranks by, without its text."""

import json
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.memories import ME, Kind, Origin, State, StoredMemory
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list, integers


class Rows(NamedTuple):
    """Memories in order of id."""

    numbers: NDArray[np.int64]
    """The values of NUMBERS."""
    people: list[str | None]
    """Who said each, or whom it is about."""
    values: list[tuple[int, str]]
    """The id and value of each fact."""


class Shelf(IntEnum):
    """A memory's kind, with the assistant's replies set apart. Stored with each vector."""

    SLOT = 0
    EPISODE = 1
    SUMMARY = 2
    PASSAGE = 3
    REPLY = 4


STATE_CODES = {state: code for code, state in enumerate(State)}
NEVER = 10_000_000
"""A day after all others."""

_LOCAL_DAY = "({} / 1000000 + utc_offset + 719163 * 86400) / 86400"  # As date.toordinal counts.
_UNDATED = "kind = 'passage' AND (at / 1000000 + utc_offset) % 86400 != 0"
"""A document's own date is a midnight. Any other time only tells when its file was saved."""
_JULIAN_DAY_ZERO = 1721424.5
NUMBERS = {
    "id": "id",
    "shelf": f"""CASE WHEN kind = 'episode' AND origin = 'assistant' THEN {Shelf.REPLY}
        {" ".join(f"WHEN kind = '{kind}' THEN {Shelf[kind.name]}" for kind in Kind)} END""",
    "state": f"""CASE state
        {" ".join(f"WHEN '{state}' THEN {code}" for state, code in STATE_CODES.items())} END""",
    "container": "coalesce(container_id, 0)",
    "second": "at / 1000000",
    "day": f"iif({_UNDATED}, 0, {_LOCAL_DAY.format('at')})",
    "last_valid_day": f"coalesce({_LOCAL_DAY.format('valid_until')}, {NEVER})",
    "due_day": f"coalesce(CAST(julianday(due_on) - {_JULIAN_DAY_ZERO} AS INTEGER), 0)",
    "importance_percent": "CASE WHEN pinned THEN 100 ELSE CAST(importance * 100 AS INTEGER) END",
}
_PERSON = f"coalesce(subject, speaker, iif(kind = 'episode' AND origin = 'user', '{ME}', NULL))"
_SELECT = f"""
    SELECT concat_ws(',', {", ".join(NUMBERS.values())}) AS numbers, {_PERSON} AS person, id, value
    FROM memories"""


def shelf_of(memory: StoredMemory) -> Shelf:
    if memory.kind == Kind.EPISODE and memory.origin == Origin.ASSISTANT:
        return Shelf.REPLY
    return Shelf[memory.kind.name]


def rows_after(tx: Transaction, memory_id: int, limit: int) -> Rows:
    return _rows(tx, "WHERE id > ? ORDER BY id LIMIT ?", [memory_id, limit])


def rows_of(tx: Transaction, ids: Iterable[int]) -> Rows:
    return _rows(tx, f"WHERE id {IN_LIST} ORDER BY id", [as_list(ids)])


def _rows(tx: Transaction, clauses: str, parameters: Parameters) -> Rows:
    [(numbers, people, values)] = tx.rows(
        f"""SELECT group_concat(numbers), json_group_array(person),
                json_group_array(json_array(id, value)) FILTER (WHERE value != '')
            FROM ({_SELECT} {clauses})""",
        parameters,
    )
    return Rows(integers(numbers).reshape(-1, len(NUMBERS)), json.loads(people), json.loads(values))


def earlier_values(tx: Transaction, ids: Iterable[int]) -> list[tuple[int, str]]:
    """The id and slot of each superseded value in the slots of these memories."""
    return tx.rows(
        f"""SELECT earlier.id, earlier.slot FROM memories AS fact
            CROSS JOIN memories AS earlier USING (subject, slot)
            WHERE fact.id {IN_LIST} AND earlier.id != fact.id AND +earlier.state = 'superseded'""",
        [as_list(ids)],
    )
