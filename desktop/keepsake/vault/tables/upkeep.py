"""The queries of upkeep: summaries, fading and retention."""

from collections.abc import Iterable
from datetime import datetime

from keepsake.domain.clock import to_stored
from keepsake.domain.memories import Kind, Scope, StoredMemory
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

_MICROSECONDS_A_DAY = 86_400_000_000


def summary_ids(tx: Transaction, scope: Scope) -> list[int]:
    return tx.column(
        "SELECT id FROM memories WHERE kind = 'summary' AND scope = ? ORDER BY id", [scope]
    )


def journal_version(tx: Transaction) -> tuple[int, ...]:
    """Differs whenever a summary, a statement or a vector has come, gone or changed."""
    return tx.rows(
        """SELECT count(*), total(id), total(revision), total(edited), total(state = 'active'),
               (SELECT max(id) FROM pieces)
           FROM memories WHERE kind = 'summary' OR id IN (SELECT memory_id FROM statements)"""
    )[0]


def cleared_ids(tx: Transaction, container_id: int, kind: Kind) -> list[int]:
    """What a container's summary may draw on. Replies are left out: they may be invented."""
    return tx.column(
        """SELECT id FROM memories WHERE container_id = ? AND kind = ? AND screened
           AND +state IN ('active', 'faded') AND origin != 'assistant' ORDER BY id""",
        [container_id, kind],
    )


def current_facts(tx: Transaction) -> list[StoredMemory]:
    return memories.select(tx, "WHERE kind = 'slot' AND state = 'active' ORDER BY id")


def reactions_to_replies(
    tx: Transaction, since: datetime, longest: int, limit: int
) -> list[StoredMemory]:
    """The user's own short messages that directly follow a reply, newest first."""
    return memories.select(
        tx,
        """WHERE kind = 'episode' AND state = 'active' AND at >= ? AND origin = 'user' AND screened
           AND speaker IS NULL AND pasted IS NULL AND length(text) <= ?
           AND (SELECT learnable FROM containers WHERE id = container_id)
           AND 'assistant' = (
               SELECT origin FROM memories AS earlier
               WHERE earlier.container_id = memories.container_id AND earlier.kind = 'episode'
               AND earlier.at <= memories.at AND earlier.id < memories.id
               ORDER BY earlier.at DESC, earlier.id DESC LIMIT 1)
           ORDER BY at DESC LIMIT ?""",
        [to_stored(since), longest, limit],
    )


def any_reflected(tx: Transaction, message_ids: Iterable[int]) -> bool:
    return bool(
        tx.value(
            f"SELECT count(*) FROM memories JOIN reflected USING (container_id) WHERE id {IN_LIST}",
            [as_list(message_ids)],
        )
    )


def mark_reflected(tx: Transaction, message_ids: Iterable[int]) -> None:
    tx.execute(
        f"INSERT OR IGNORE INTO reflected SELECT container_id FROM memories WHERE id {IN_LIST}",
        [as_list(message_ids)],
    )


def usage(tx: Transaction, ids: range) -> list[tuple[int, str, float, int, float, bool]]:
    """Id, state, days since stored or last used, uses, importance and pin of what can fade."""
    return tx.rows(
        """SELECT id, state, (? - coalesce(last_used_at, stored_at)) / ?, uses, importance, pinned
           FROM memories WHERE id >= ? AND id < ?
           AND +kind IN ('episode', 'passage') AND +state IN ('active', 'faded')""",
        [to_stored(tx.now), float(_MICROSECONDS_A_DAY), ids.start, ids.stop],
    )


def expired(tx: Transaction, ids: range, stored_before: datetime) -> list[int]:
    """Old messages, but for the pinned and those behind a fact or something kept by hand."""
    return tx.column(
        """SELECT id FROM memories WHERE id >= ? AND id < ? AND +kind = 'episode'
           AND stored_at < ? AND NOT pinned
           AND NOT EXISTS (
               SELECT 1 FROM derivations JOIN memories AS derived ON derived.id = memory_id
               WHERE source_id = memories.id
               AND (derived.kind = 'slot' OR derived.pinned OR derived.edited))""",
        [ids.start, ids.stop, to_stored(stored_before)],
    )
