"""The index of statements, and the memories that have a schedule."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, time

from keepsake.domain.agenda import Act, Statement
from keepsake.domain.changes import Area
from keepsake.domain.memories import Span, StoredMemory
from keepsake.text.slots import REMINDER
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list

_IN_USE = "+state IN ('active', 'faded')"


def put_statements(tx: Transaction, ids: Collection[int], found: Sequence[Statement]) -> None:
    """In place of those that these memories had."""
    gone = tx.execute(f"DELETE FROM statements WHERE memory_id {IN_LIST}", [as_list(ids)])
    tx.execute_many(
        "INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?)",
        [(s.memory_id, *s.span, s.act, s.day and str(s.day), s.at and str(s.at)) for s in found],
    )
    if gone or found:
        tx.note(Area.AGENDA)


def statements_in(tx: Transaction, ids: Iterable[int]) -> list[Statement]:
    return _select(tx, f"memory_id {IN_LIST} ORDER BY at, id, span_start", [as_list(ids)])


def latest_statements(tx: Transaction, acts: Iterable[Act], limit: int) -> list[Statement]:
    """Oldest first."""
    order = "ORDER BY at DESC, id DESC, span_start DESC"
    return _select(tx, f"act {IN_LIST} {order} LIMIT ?", [as_list(acts), limit])[::-1]


def telling_ids(tx: Transaction) -> list[int]:
    """The memories that have any statement."""
    found: list[int] = tx.json("SELECT json_group_array(DISTINCT memory_id) FROM statements")
    return found


def set_schedules(tx: Transaction, container_id: int, by_key: Mapping[str, str]) -> None:
    found = by_key and tx.rows(
        "SELECT id, external_key FROM memories WHERE container_id = ? AND kind = 'passage'",
        [container_id],
    )
    if changes := [(by_key[key], id_) for id_, key in found or [] if key in by_key]:
        tx.execute_many("UPDATE memories SET schedule = ? WHERE id = ?", changes)
        tx.note(Area.AGENDA)


def calendar_schedules(tx: Transaction, first: date, last: date) -> list[tuple[int, str]]:
    """Those that may fall on these days: all that repeat, and others from about then."""
    return tx.rows(
        f"""SELECT id, schedule FROM memories INDEXED BY scheduled
            WHERE schedule IS NOT NULL AND kind = 'passage' AND {_IN_USE}
            AND (schedule ->> 'rule' IS NOT NULL OR schedule ->> 'also' IS NOT NULL
                OR schedule ->> 'day' <= date(?2, '+2 days')
                AND ?1 <= date(schedule ->> 'day', '+2 days',
                    coalesce(schedule ->> 'minutes', 0) || ' minutes'))""",
        [first.isoformat(), last.isoformat()],
    )


def reminders(tx: Transaction) -> list[StoredMemory]:
    """In every state."""
    return memories.select(tx, "WHERE subject = 'me' AND slot = ? ORDER BY +id", [REMINDER])


def _select(tx: Transaction, clauses: str, parameters: Parameters) -> list[Statement]:
    found = tx.rows(
        f"""SELECT memory_id, span_start, span_end, act, day, time
            FROM statements JOIN memories ON id = memory_id WHERE {_IN_USE} AND {clauses}""",
        parameters,
    )
    return [
        Statement(
            id_,
            Span(start, end),
            Act(act),
            day and date.fromisoformat(day),
            at and time.fromisoformat(at),
        )
        for id_, start, end, act, day, at in found
    ]
