"""Writing and reading memories. Every write keeps the keyword index and the jobs in step."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from datetime import date
from operator import attrgetter
from typing import Any

from keepsake.domain.arguments import storable
from keepsake.domain.changes import Area
from keepsake.domain.clock import from_stored, offset_of, storable_time, to_stored
from keepsake.domain.errors import NotFoundError
from keepsake.domain.jobs import ON_FILES, JobKind, Priority
from keepsake.domain.memories import Kind, NewMemory, Origin, Scope, Span, State, StoredMemory
from keepsake.domain.translation import _
from keepsake.text.words import index_terms
from keepsake.vault.tables import jobs
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list

_FIELDS = [field.name for field in fields(StoredMemory) if field.name not in ("id", "sources")]
_FLAGS = ("pinned", "private", "edited", "screened", "approved", "incomplete", "outdated")
_TIMES = ("at", "valid_until", "stored_at", "last_used_at")
_DAYS = ("due_on", "expires_on")
_TEXTS = ("text", "speaker", "place", "external_key", "subject", "slot", "value", "label")

_WRITERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("kind", "state", "origin", "scope"), str),
    **dict.fromkeys(_FLAGS, int),
    **dict.fromkeys(_TIMES, storable_time),
    **dict.fromkeys(_TEXTS, storable),
    **dict.fromkeys(_DAYS, date.isoformat),
    "pasted": lambda spans: json.dumps(spans) if spans else None,
}
_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(_FLAGS, bool),
    "kind": Kind,
    "state": State,
    "origin": Origin,
    "scope": Scope,
    **dict.fromkeys(_DAYS, date.fromisoformat),
    "pasted": lambda spans: tuple(Span(*span) for span in json.loads(spans)),
}
_values_of = attrgetter(*_FIELDS)
_WRITERS_BY_POSITION = [(_FIELDS.index(name), write) for name, write in _WRITERS.items()]
_TEXT, _STORED_AT = _FIELDS.index("text"), _FIELDS.index("stored_at")

_WRITTEN_COLUMNS = (*_FIELDS, "utc_offset", "terms")
_SELECT = f"""
    SELECT id, utc_offset,
        (SELECT group_concat(source_id) FROM derivations WHERE memory_id = memories.id),
        {", ".join(_FIELDS)}
    FROM memories"""
_INSERT = f"INSERT INTO memories (id, {', '.join(_WRITTEN_COLUMNS)}) VALUES "
_PLACEHOLDERS = f"(?{', ?' * len(_WRITTEN_COLUMNS)})"
# Each statement gives up the GIL, and beside a busy thread waits milliseconds to get it back.
# So rows go in many at a time, in few enough sizes that the statements stay prepared.
_ROWS_PER_INSERT = (64, 16, 4, 1)
_INDEX = f"""
    INSERT INTO keywords (rowid, indexed_text)
    SELECT id, indexed_text FROM memories WHERE id {IN_LIST}"""
_UNINDEX = f"""
    INSERT INTO keywords (keywords, rowid, indexed_text)
    SELECT 'delete', id, indexed_text FROM memories WHERE id {IN_LIST}"""
_JOBS_ON_MEMORIES = (JobKind.INTAKE, JobKind.LEARN, JobKind.LEARN_WITH_MODEL, *ON_FILES)

READING_ORDER = "(SELECT position FROM passage_order WHERE memory_id = memories.id), id"
"""That of the ids, except in a document whose file has changed since it was first read."""


def add(tx: Transaction, new: NewMemory, priority: Priority = Priority.LIVE) -> StoredMemory:
    return get(tx, add_many(tx, [new], priority)[0])


def add_many(
    tx: Transaction, new: Sequence[StoredMemory], priority: Priority = Priority.LIVE
) -> list[int]:
    """Store memories as given, and queue their intake. One with an id gets that id back."""
    if not new:
        return []
    ids = _ids_for(tx, new)
    stored = list(zip(ids, new, strict=True))
    _insert(tx, stored)
    tx.execute(_INDEX, [as_list(ids)])
    if links := [(memory_id, source) for memory_id, memory in stored for source in memory.sources]:
        tx.execute(
            """INSERT OR IGNORE INTO derivations (memory_id, source_id)
               SELECT value ->> 0, value ->> 1 FROM json_each(?)""",
            [json.dumps(links)],
        )
    _touch_conversations(tx, new)
    jobs.enqueue(tx, JobKind.INTAKE, ids, priority)
    for memory_id, memory in stored:
        tx.note_memory("added", memory_id, memory)
    return ids


def update(tx: Transaction, memory_id: int, **changes: Any) -> StoredMemory:
    """Change the named fields. New text is indexed, gets a new revision and is embedded again."""
    before = get(tx, memory_id)
    after = replace(before, **changes)
    rewritten = after.text != before.text
    if rewritten:
        after = replace(after, revision=before.revision + 1)
        tx.execute(_UNINDEX, [as_list([memory_id])])
    old_row, row = _to_row(before), _to_row(after)
    columns = [column for column in row if row[column] != old_row[column]]
    if not columns:
        return after
    assignments = ", ".join(f"{column} = :{column}" for column in columns)
    tx.execute(f"UPDATE memories SET {assignments} WHERE id = :id", {**row, "id": memory_id})
    if rewritten:
        tx.execute(_INDEX, [as_list([memory_id])])
        tx.execute(
            "UPDATE derivations SET quote_start = NULL, quote_end = NULL WHERE source_id = ?",
            [memory_id],
        )
        jobs.enqueue(tx, JobKind.INTAKE, [memory_id], Priority.LIVE)
    if before.state == State.HELD and after.state != State.HELD:
        tx.execute("DELETE FROM reviews WHERE memory_id = ?", [memory_id])
        tx.note(Area.REVIEW)
    tx.note_memory("changed", memory_id, before)
    tx.note_memory("changed", memory_id, after)
    return after


def delete(tx: Transaction, ids: Iterable[int]) -> None:
    """Remove just these rows. What the user deletes goes through forgetting instead."""
    doomed = get_many(tx, ids)
    listed = [as_list(memory.id for memory in doomed)]
    tx.execute(_UNINDEX, listed)
    tx.execute(f"DELETE FROM memories WHERE id {IN_LIST}", listed)
    for kind in _JOBS_ON_MEMORIES:
        jobs.drop(tx, kind, [memory.id for memory in doomed])
    for memory in doomed:
        tx.note_memory("removed", memory.id, memory)
        if memory.state == State.HELD:
            tx.note(Area.REVIEW)


def select(tx: Transaction, clauses: str, parameters: Parameters = ()) -> list[StoredMemory]:
    """Memories for the SQL that follows `FROM memories`. For the modules of this package only."""
    return [_from_row(row) for row in tx.rows(f"{_SELECT} {clauses}", parameters)]


def get(tx: Transaction, memory_id: int) -> StoredMemory:
    found = get_many(tx, [memory_id])
    if not found:
        raise NotFoundError(
            _("There is no memory {id}. It may have been forgotten.").format(id=memory_id)
        )
    return found[0]


def get_many(tx: Transaction, ids: Iterable[int]) -> list[StoredMemory]:
    """Those that still exist, in the order asked for."""
    wanted = list(dict.fromkeys(ids))
    found = {memory.id: memory for memory in select(tx, f"WHERE id {IN_LIST}", [as_list(wanted)])}
    return [found[memory_id] for memory_id in wanted if memory_id in found]


def unchanged(tx: Transaction, seen: Sequence[StoredMemory]) -> list[StoredMemory]:
    """The present form of those whose text and state are still as seen. A job asks this last."""
    expected = {memory.id: (memory.revision, memory.state) for memory in seen}
    return [now for now in get_many(tx, expected) if (now.revision, now.state) == expected[now.id]]


def page(
    tx: Transaction, kind: Kind | None, state: State | None, after_id: int, limit: int
) -> list[StoredMemory]:
    """The next memories in order of id. None stands for any kind, or any state."""
    return select(
        tx,
        """WHERE id > ?1 AND (?2 IS NULL OR +kind = ?2) AND (?3 IS NULL OR +state = ?3)
           ORDER BY id LIMIT ?4""",
        [after_id, kind, state, limit],
    )


def in_container(tx: Transaction, container_id: int, kind: Kind) -> list[StoredMemory]:
    """In the order stored, which is a conversation's true order even when its clock was wrong."""
    return select(
        tx, f"WHERE container_id = ? AND kind = ? ORDER BY {READING_ORDER}", [container_id, kind]
    )


def mark_used(tx: Transaction, ids: Iterable[int]) -> None:
    """Count a use, which slows fading. Views and caches need not hear of it."""
    tx.execute(
        f"UPDATE memories SET uses = uses + 1, last_used_at = ? WHERE id {IN_LIST}",
        [to_stored(tx.now), as_list(ids)],
    )


def set_pinned(tx: Transaction, ids: Iterable[int], pinned: bool) -> list[int]:
    """Returns those that changed."""
    return _set(tx, ids, "pinned", not pinned, pinned)


def set_private(tx: Transaction, ids: Iterable[int], private: bool) -> list[int]:
    """Returns those that changed."""
    return _set(tx, ids, "private", not private, private)


def set_faded(tx: Transaction, ids: Iterable[int], faded: bool) -> list[int]:
    """Returns those that changed. Restoring counts as a use, or they would fade again at once."""
    if faded:
        return _set(tx, ids, "state", State.ACTIVE, State.FADED)
    restored = _set(tx, ids, "state", State.FADED, State.ACTIVE)
    mark_used(tx, restored)
    return restored


def last_id(tx: Transaction) -> int:
    """The highest id ever given. No id is given twice, even after its memory is gone."""
    return int(tx.value("SELECT seq FROM sqlite_sequence WHERE name = 'memories'") or 0)


def _set(tx: Transaction, ids: Iterable[int], column: str, old: object, new: object) -> list[int]:
    found = select(tx, f"WHERE id {IN_LIST} AND +{column} = ?", [as_list(ids), old])
    for memory in found:
        tx.note_memory("changed", memory.id, memory)
    changed = [memory.id for memory in found]
    tx.execute(f"UPDATE memories SET {column} = ? WHERE id {IN_LIST}", [new, as_list(changed)])
    return changed


def _ids_for(tx: Transaction, new: Sequence[StoredMemory]) -> list[int]:
    ids, last = [], last_id(tx)
    for memory in new:
        ids.append(memory.id or last + 1)
        last = max(last, ids[-1])
    return ids


def _insert(tx: Transaction, stored: Sequence[tuple[int, StoredMemory]]) -> None:
    now, done = to_stored(tx.now), 0
    for count in _ROWS_PER_INSERT:
        while len(stored) - done >= count:
            values: list[object] = []
            for memory_id, memory in stored[done : done + count]:
                values += (memory_id, *_to_values(memory, now))
            tx.execute(_INSERT + ", ".join([_PLACEHOLDERS] * count), values)
            done += count


def _touch_conversations(tx: Transaction, new: Sequence[StoredMemory]) -> None:
    latest: dict[int, int] = {}
    for memory in new:
        if memory.kind == Kind.EPISODE and memory.container_id is not None:
            at = to_stored(memory.at)
            latest[memory.container_id] = max(at, latest.get(memory.container_id, at))
    tx.execute_many(
        "UPDATE containers SET updated_at = ?2 WHERE id = ?1 AND updated_at < ?2", latest.items()
    )


def _to_values(memory: StoredMemory, stored_at: int | None = None) -> list[Any]:
    """The values of _WRITTEN_COLUMNS. `stored_at` serves if the memory has none of its own."""
    values = list(_values_of(memory))
    for position, write in _WRITERS_BY_POSITION:
        if values[position] is not None:
            values[position] = write(values[position])
    if memory.stored_at is None:
        values[_STORED_AT] = stored_at
    terms = index_terms(values[_TEXT])
    return [*values, offset_of(memory.at), None if terms == values[_TEXT] else terms]


def _to_row(memory: StoredMemory) -> dict[str, Any]:
    return dict(zip(_WRITTEN_COLUMNS, _to_values(memory), strict=True))


def _from_row(row: tuple[Any, ...]) -> StoredMemory:
    memory_id, offset, sources, *stored = row
    values = {name: value for name, value in zip(_FIELDS, stored, strict=True) if value is not None}
    for name in values.keys() & _READERS.keys():
        values[name] = _READERS[name](values[name])
    for name in values.keys() & _TIMES:
        values[name] = from_stored(values[name], offset)
    source_ids = tuple(sorted(map(int, sources.split(",")))) if sources else ()
    return StoredMemory(id=memory_id, sources=source_ids, **values)
