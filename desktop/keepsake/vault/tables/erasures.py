"""The ledger of what was forgotten, by which a backup is brought to forget the same."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from keepsake.domain.clock import to_stored
from keepsake.domain.memories import Container, StoredMemory
from keepsake.domain.review import Verdict
from keepsake.vault.tables import containers, decisions, memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list


class Erased(StrEnum):
    MEMORY = "memory"  # All of it, or some sentences.
    CONTAINER = "container"
    TITLE = "title"


_HOMES = {
    Erased.MEMORY: ("memories", "stored_at"),
    Erased.CONTAINER: ("containers", "created_at"),
    Erased.TITLE: ("containers", "created_at"),
}


@dataclass(frozen=True, slots=True)
class Ledger:
    """All that a copy of the vault needs in order to forget what the vault has."""

    last_entry: int
    entries: list[tuple[Any, ...]]
    refusals: list[tuple[Any, ...]]
    shortened: dict[int, StoredMemory] = field(default_factory=dict)
    """The present form of memories that lost only some sentences."""
    retitled: dict[int, Container] = field(default_factory=dict)
    revisions: dict[int, int] | None = None
    """The revision of every memory in the vault. None if it is too damaged to tell."""


def note(tx: Transaction, what: Erased, ids: Iterable[int]) -> None:
    """Call it before the rows go."""
    table, born = _HOMES[what]
    tx.execute(
        f"""INSERT INTO erasures (what, target, born)
            SELECT ?, id, {born} FROM {table} WHERE id {IN_LIST}""",
        [what, as_list(ids)],
    )


def pass_on(tx: Transaction, earlier: StoredMemory, heirs: Sequence[int], renamed: bool) -> None:
    """Have `earlier`, and its own forerunners, leave the backups when one of these is forgotten."""
    tx.execute(
        """INSERT OR IGNORE INTO forerunners SELECT memories.id, earlier.* FROM memories, (
                SELECT 'memory', id, stored_at FROM memories WHERE id = ?2
                UNION ALL SELECT 'title', id, created_at FROM containers WHERE id = ?3
                UNION ALL SELECT what, target, born FROM forerunners WHERE memory_id = ?2
            ) AS earlier WHERE memories.id IN (SELECT value FROM json_each(?1))""",
        [as_list(heirs), earlier.id, earlier.container_id if renamed else None],
    )


def heir_of(tx: Transaction, origin: str, exported: StoredMemory) -> int | None:
    """The passage that has replaced this one, if this vault is the one that exported it."""
    found: int | None = tx.value(
        """SELECT memory_id FROM forerunners, identity
           WHERE vault_id = ? AND what = 'memory' AND target = ? AND born = ?""",
        [origin, exported.id, exported.stored_at and to_stored(exported.stored_at)],
    )
    return found


def note_forerunners(tx: Transaction, ids: Iterable[int]) -> None:
    tx.execute(
        f"""INSERT INTO erasures (what, target, born)
            SELECT DISTINCT what, target, born FROM forerunners WHERE memory_id {IN_LIST}""",
        [as_list(ids)],
    )


def last_entry(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(max(id), 0) FROM erasures"))


def withdraw_after(tx: Transaction, entry: int) -> None:
    tx.execute("DELETE FROM erasures WHERE id > ?", [entry])


def read_ledger(tx: Transaction) -> Ledger:
    bare = read_bare_ledger(tx)
    shortened = memories.get_many(tx, still_present(tx, bare.entries, Erased.MEMORY))
    retitled = containers.select(
        tx, f"WHERE id {IN_LIST}", [as_list(still_present(tx, bare.entries, Erased.TITLE))]
    )
    return replace(
        bare,
        shortened={memory.id: memory for memory in shortened},
        retitled={container.id: container for container in retitled},
        revisions=revisions(tx),
    )


def read_bare_ledger(tx: Transaction) -> Ledger:
    """The part that takes few pages to read, and so most often survives damage."""
    return Ledger(
        last_entry(tx),
        tx.rows("SELECT what, target, born FROM erasures"),
        tx.rows("SELECT * FROM decisions WHERE verdict != ?", [Verdict.APPROVED]),
    )


def still_present(tx: Transaction, entries: Sequence[tuple[Any, ...]], what: Erased) -> list[int]:
    """The ids that these entries name and that this vault has."""
    table, born = _HOMES[what]
    named = {(target, time) for kind, target, time in entries if kind == what}
    ids = as_list(target for target, _time in named)
    found = tx.rows(f"SELECT id, {born} FROM {table} WHERE id {IN_LIST}", [ids])
    return [row[0] for row in found if row in named]


def among(tx: Transaction, vault_id: str, exported: Sequence[StoredMemory]) -> set[int]:
    """Those of a vault's exported memories that the ledger names, if this is that vault."""
    found = tx.rows(
        f"""SELECT target, born FROM erasures, identity
            WHERE vault_id = ? AND what = 'memory' AND target {IN_LIST}""",
        [vault_id, as_list(memory.id for memory in exported)],
    )
    own = {(each.id, to_stored(each.stored_at)) for each in exported if each.stored_at}
    return {target for target, _born in own.intersection(found)}


def revisions(tx: Transaction) -> dict[int, int]:
    return dict(tx.rows("SELECT id, revision FROM memories"))


def adopt(tx: Transaction, ledger: Ledger) -> Ledger:
    """Add its entries and hashes to this vault's. Returns it with just the entries that are new."""
    new = list((Counter(ledger.entries) - Counter(read_bare_ledger(tx).entries)).elements())
    tx.execute_many("INSERT INTO erasures (what, target, born) VALUES (?, ?, ?)", new)
    tx.execute_many("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?)", ledger.refusals)
    return replace(ledger, entries=new)


def any_refusal(tx: Transaction) -> bool:
    return bool(tx.value("SELECT EXISTS (SELECT 1 FROM decisions WHERE verdict != 'approved')"))


def refused(tx: Transaction, texts: Collection[str]) -> set[str]:
    """Those of `texts` that were forgotten or rejected. One query, since an import asks often."""
    hashes = [fingerprint.hex() for fingerprint in decisions.fingerprints(tx, texts)]
    found = tx.column(
        """SELECT list.value FROM json_each(?) AS list
           JOIN decisions ON fingerprint = unhex(list.value) WHERE verdict != 'approved'""",
        [as_list(hashes)],
    )
    barred = set(found)
    return {text for text, hashed in zip(texts, hashes, strict=True) if hashed in barred}


def drop_drafts(tx: Transaction) -> bool:
    """Returns whether there were any."""
    return bool(tx.execute("DELETE FROM drafts") + len(take_unfinished(tx)))


def keep_unfinished(tx: Transaction, records: Iterable[bytes]) -> None:
    tx.execute_many("INSERT INTO unfinished VALUES (?)", [[record] for record in records])


def take_unfinished(tx: Transaction) -> list[bytes]:
    return tx.column("DELETE FROM unfinished RETURNING record")
