"""Which memories came from which, and which ones each reply was given."""

from collections.abc import Iterable, Sequence

from keepsake.domain.changes import Area
from keepsake.domain.memories import Span, StoredMemory
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list


def link(tx: Transaction, memory_id: int, source_id: int, quote: Span | None = None) -> None:
    """Record a source. The quote is a span, so that its words are stored only once."""
    tx.execute(
        "INSERT OR REPLACE INTO derivations VALUES (?, ?, ?, ?)",
        [memory_id, source_id, *(quote or (None, None))],
    )
    tx.note_memory("changed", memory_id, memories.get(tx, memory_id))


def unlink(tx: Transaction, memory_id: int, source_ids: Iterable[int]) -> None:
    tx.execute(
        f"DELETE FROM derivations WHERE memory_id = ? AND source_id {IN_LIST}",
        [memory_id, as_list(source_ids)],
    )
    tx.note_memory("changed", memory_id, memories.get(tx, memory_id))


def replace_sources(tx: Transaction, memory_id: int, source_ids: Iterable[int]) -> None:
    tx.execute("DELETE FROM derivations WHERE memory_id = ?", [memory_id])
    tx.execute(
        "INSERT INTO derivations (memory_id, source_id) SELECT ?, value FROM json_each(?)",
        [memory_id, as_list(source_ids)],
    )
    tx.note_memory("changed", memory_id, memories.get(tx, memory_id))


def hand_over(tx: Transaction, from_id: int, to_id: int) -> None:
    """Give one memory the sources, the offspring and the replies of another."""
    for rows in (
        """derivations SELECT ?2, source_id, quote_start, quote_end FROM derivations
           WHERE memory_id = ?1 AND source_id != ?2""",
        """derivations SELECT memory_id, ?2, quote_start, quote_end FROM derivations
           WHERE source_id = ?1 AND memory_id != ?2""",
        "given SELECT reply_id, ?2, position FROM given WHERE memory_id = ?1",
    ):
        tx.execute(f"INSERT OR IGNORE INTO {rows}", [from_id, to_id])
    tx.note_memory("changed", to_id, memories.get(tx, to_id))


def quotes(tx: Transaction, memory_id: int) -> dict[int, Span | None]:
    """For each source, the words that the memory rests on. None stands for the whole text."""
    found = tx.rows(
        "SELECT source_id, quote_start, quote_end FROM derivations WHERE memory_id = ?", [memory_id]
    )
    return {source: None if start is None else Span(start, end) for source, start, end in found}


def derived_from(tx: Transaction, source_ids: Iterable[int]) -> list[StoredMemory]:
    """The memories that name any of these as a direct source."""
    return memories.select(
        tx,
        f"WHERE id IN (SELECT memory_id FROM derivations WHERE source_id {IN_LIST}) ORDER BY id",
        [as_list(source_ids)],
    )


def record_given(tx: Transaction, reply_id: int, memory_ids: Sequence[int]) -> None:
    """Skips any memory that was forgotten while the reply was being written."""
    tx.execute(
        """INSERT OR REPLACE INTO given
           SELECT ?, list.value, list.key FROM json_each(?) AS list
           WHERE EXISTS (SELECT 1 FROM memories WHERE memories.id = list.value)""",
        [reply_id, as_list(memory_ids)],
    )
    tx.note(Area.USES)


def share_given(tx: Transaction, reply_ids: Iterable[int], memory_id: int) -> None:
    """Count a memory as given to these replies, in place of one that is about to go."""
    tx.execute(
        f"""INSERT OR IGNORE INTO given SELECT reply_id, memories.id, max(position) + 1
            FROM given, memories WHERE reply_id {IN_LIST} AND memories.id = ? GROUP BY reply_id""",
        [as_list(reply_ids), memory_id],
    )


def add_echoes(tx: Transaction, memory_ids: Iterable[int], reply_ids: Iterable[int]) -> None:
    """Skips any that has been forgotten meanwhile."""
    tx.execute(
        f"""INSERT OR IGNORE INTO echoes SELECT said.id, reply.id FROM memories AS said,
            memories AS reply WHERE said.id {IN_LIST} AND reply.id {IN_LIST}""",
        [as_list(memory_ids), as_list(reply_ids)],
    )


def echoes_of(tx: Transaction, memory_ids: Iterable[int]) -> list[int]:
    """The replies that repeat an earlier wording of these."""
    return tx.column(
        f"SELECT reply_id FROM echoes WHERE memory_id {IN_LIST}", [as_list(memory_ids)]
    )


def given_to(tx: Transaction, reply_id: int) -> list[StoredMemory]:
    ids = tx.column("SELECT memory_id FROM given WHERE reply_id = ? ORDER BY position", [reply_id])
    return memories.get_many(tx, ids)


def replies_given(tx: Transaction, memory_ids: Iterable[int]) -> list[StoredMemory]:
    return memories.select(
        tx,
        f"WHERE id IN (SELECT reply_id FROM given WHERE memory_id {IN_LIST}) ORDER BY id",
        [as_list(memory_ids)],
    )
