"""The review queue, in which a memory has a row exactly while it is held, and its screening."""

from collections.abc import Iterable

from keepsake.domain.changes import Area
from keepsake.domain.memories import Span, State, StoredMemory
from keepsake.domain.review import Concern, QueueEntry, Reason
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

# A fact belongs to no conversation or document, so it is filed under that of its evidence.
_ENTRIES = """
    SELECT json_group_array(json_array(memory_id, reason, coalesce(container_id, (
        SELECT max(source.container_id) FROM derivations JOIN memories AS source
        ON source.id = source_id WHERE derivations.memory_id = memories.id))))
    FROM reviews CROSS JOIN memories ON memories.id = reviews.memory_id"""


def hold(tx: Transaction, memory_id: int, concern: Concern) -> StoredMemory:
    held = memories.update(tx, memory_id, state=State.HELD)
    tx.execute(
        "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?)",
        [memory_id, concern.reason, *(concern.span or (None, None)), concern.conflicts_with],
    )
    tx.note(Area.REVIEW)
    return held


def concerns(tx: Transaction, memory_ids: Iterable[int]) -> dict[int, Concern]:
    found = tx.rows(f"SELECT * FROM reviews WHERE memory_id {IN_LIST}", [as_list(memory_ids)])
    return {
        memory_id: Concern(Reason(reason), None if start is None else Span(start, end), conflict)
        for memory_id, reason, start, end, conflict in found
    }


def count_by_reason(tx: Transaction) -> dict[Reason, int]:
    found = tx.rows("SELECT reason, count(*) FROM reviews GROUP BY reason")
    return {Reason(reason): count for reason, count in found}


def repeats(tx: Transaction) -> list[list[int]]:
    """Each set of held texts that are the same, and are held for their words. Newest first."""
    found = tx.json(
        """SELECT json_group_array(json(ids)) FROM (
               SELECT json_group_array(id) AS ids FROM reviews CROSS JOIN memories ON id = memory_id
               WHERE kind != 'slot' AND reason NOT IN ('held_source', 'distrusted', 'suspect_name')
               GROUP BY text, reason, origin HAVING count(*) > 1)"""
    )
    return [sorted(ids, reverse=True) for ids in found]


def count_items(tx: Transaction) -> int:
    return sum(count_by_reason(tx).values()) - sum(len(ids) - 1 for ids in repeats(tx))


def entries(tx: Transaction, memory_ids: Iterable[int] | None = None) -> list[QueueEntry]:
    """These, or all: newest first, and last those that only wait for another."""
    if memory_ids is None:
        found = tx.json(_ENTRIES)
    else:
        found = tx.json(f"{_ENTRIES} WHERE memory_id {IN_LIST}", [as_list(memory_ids)])
    listed = [QueueEntry(row[0], Reason(row[1]), row[2]) for row in found]
    return sorted(listed, key=lambda entry: (entry.reason == Reason.HELD_SOURCE, -entry.memory_id))


def replies_following(tx: Transaction, message: StoredMemory) -> list[int]:
    """The replies between `message` and the user's next one that name no source of their own."""
    return tx.column(
        """SELECT id FROM memories
           WHERE container_id = ?1 AND kind = 'episode' AND id > ?2
             AND id < coalesce((SELECT min(id) FROM memories WHERE container_id = ?1
                                AND kind = 'episode' AND id > ?2 AND origin = 'user'), 1 << 62)
             AND NOT EXISTS (SELECT 1 FROM derivations WHERE memory_id = memories.id)""",
        [message.container_id, message.id],
    )


def held_question_before(tx: Transaction, reply: StoredMemory) -> int | None:
    """The user's last message before `reply`, if it is held."""
    if not tx.value("SELECT EXISTS (SELECT 1 FROM reviews)"):
        return None
    found: int | None = tx.value(
        """SELECT memory_id FROM reviews WHERE memory_id = (
               SELECT id FROM memories WHERE container_id = ? AND kind = 'episode'
               AND +id < ? AND origin = 'user' ORDER BY +id DESC LIMIT 1)""",
        [reply.container_id, reply.id],
    )
    return found


def ids_in_container(tx: Transaction, container_id: int) -> list[int]:
    """Its messages or passages."""
    return tx.column(
        "SELECT id FROM memories WHERE container_id = ? AND kind != 'summary' ORDER BY id",
        [container_id],
    )


def held_for(tx: Transaction, container_id: int, reason: Reason) -> list[int]:
    return tx.column(
        """SELECT id FROM memories JOIN reviews ON memory_id = id
           WHERE container_id = ? AND reason = ? ORDER BY id""",
        [container_id, reason],
    )


def mark_unscreened(tx: Transaction, after_id: int, limit: int) -> list[int]:
    """Mark the next memories that the user has not approved as due for the check."""
    return tx.column(
        """UPDATE memories SET screened = 0 WHERE id IN (
               SELECT id FROM memories WHERE id > ? AND NOT approved ORDER BY id LIMIT ?)
           RETURNING id""",
        [after_id, limit],
    )


def count_in(tx: Transaction, container_id: int) -> int:
    sql = "SELECT count(*) FROM memories WHERE container_id = ? AND +state = 'held'"
    return int(tx.value(sql, [container_id]))
