"""Copies of rows, held in RAM so that Undo can return them: after forgetting, or an edit."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.changes import Area
from keepsake.domain.jobs import ON_FILES, JobKind
from keepsake.domain.memories import StoredMemory
from keepsake.domain.review import Concern
from keepsake.vault.tables import decisions, memories, reviews
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

Rows = list[tuple[str, tuple[Any, ...]]]
"""Each row with the name of its table."""

_REFERENCES = """
    SELECT tables.name, keys."from" FROM sqlite_schema AS tables
    JOIN pragma_foreign_key_list(tables.name) AS keys
    WHERE tables.type = 'table' AND keys."table" = ?
        AND tables.name NOT IN ('memories', 'pieces', 'statements')"""  # Intake makes those again.
_KEPT_BY_THE_VAULT = {"id", "sources", "revision", "uses", "last_used_at", "stored_at"}
_RESTORED = [field.name for field in fields(StoredMemory) if field.name not in _KEPT_BY_THE_VAULT]
# The tables that link a fact to the rest, each with its first two columns, which name both ends.
_LINKS = {
    "derivations": ("memory_id", "source_id"),
    "given": ("reply_id", "memory_id"),
    "endings": ("fact_id", "message_id"),
}


@dataclass(frozen=True, slots=True)
class Snapshot:
    memory: StoredMemory
    concern: Concern | None
    links: Rows


def of_containers(tx: Transaction, ids: Collection[int]) -> Rows:
    return _rows(tx, "containers", "id", ids)


def of_folders(tx: Transaction) -> Rows:
    return [("linked_folders", row) for row in tx.rows("SELECT * FROM linked_folders")]


def attached(tx: Transaction, memory_ids: Collection[int], container_ids: Collection[int]) -> Rows:
    """Every row that names one of these, in whichever table, and the reading still queued."""
    found = [
        row
        for parent, ids in (("memories", memory_ids), ("containers", container_ids))
        for table, column in tx.rows(_REFERENCES, [parent])
        for row in _rows(tx, table, column, ids)
    ]
    queued = tx.rows(
        f"SELECT * FROM jobs WHERE kind {IN_LIST} AND target {IN_LIST}",
        [as_list([JobKind.LEARN, JobKind.LEARN_WITH_MODEL, *ON_FILES]), as_list(memory_ids)],
    )
    return found + [("jobs", row) for row in queued]


def of_decisions(tx: Transaction, texts: Iterable[str]) -> Rows:
    return [
        ("decisions", row)
        for fingerprint in decisions.fingerprints(tx, texts)
        for row in tx.rows("SELECT * FROM decisions WHERE fingerprint = ?", [fingerprint])
    ]


def put_rows_back(tx: Transaction, rows: Rows) -> None:
    for table, row in rows:
        with suppress(sqlite.IntegrityError):  # It also names something deleted since.
            tx.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    tx.note(Area.REVIEW, Area.JOBS, Area.USES, Area.FOLDERS)


def snapshots(tx: Transaction, ids: Iterable[int]) -> dict[int, Snapshot]:
    found = {}
    for memory in memories.get_many(tx, ids):
        own = [memory.id]
        links = [
            row
            for table, ends in _LINKS.items()
            for column in ends
            for row in _rows(tx, table, column, own)
        ]
        found[memory.id] = Snapshot(memory, reviews.concerns(tx, own).get(memory.id), links)
    return found


def put_back(
    tx: Transaction, present: Mapping[int, Snapshot], past: Mapping[int, Snapshot]
) -> None:
    """Turn the memories of `present` into those of `past`. Links made since `present` stay."""
    memories.delete(tx, present.keys() - past.keys())
    for memory_id, snapshot in past.items():
        if memory_id not in present:
            memories.add_many(tx, [replace(snapshot.memory, sources=())])
            continue
        changes = {name: getattr(snapshot.memory, name) for name in _RESTORED}
        tx.note_memory("changed", memory_id, memories.update(tx, memory_id, **changes))
        for table, row in present[memory_id].links:
            tx.execute(f"DELETE FROM {table} WHERE ({', '.join(_LINKS[table])}) = (?, ?)", row[:2])
    for memory_id, snapshot in past.items():
        put_rows_back(tx, snapshot.links)
        if snapshot.concern:
            reviews.hold(tx, memory_id, snapshot.concern)


@contextmanager
def rehearsal(tx: Transaction) -> Iterator[None]:
    """Whatever the block writes is taken back when it ends."""
    tx.execute("SAVEPOINT rehearsal")
    yield  # After an error the whole transaction is rolled back.
    tx.execute("ROLLBACK TO rehearsal")
    tx.execute("RELEASE rehearsal")


def _rows(tx: Transaction, table: str, column: str, ids: Collection[int]) -> Rows:
    found = tx.rows(f"SELECT * FROM {table} WHERE {column} {IN_LIST}", [as_list(ids)])
    return [(table, row) for row in found]
