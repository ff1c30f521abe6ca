"""Facts, their evidence and what ended them, and those that every prompt starts from."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from keepsake.domain.clock import from_stored, to_stored
from keepsake.domain.memories import ASSISTANT, ME, Span, StoredMemory
from keepsake.vault.tables import decisions, memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

_UNTRUE = "('superseded', 'mistaken')"
_CURRENT_FACTS = "INDEXED BY facts_by_subject WHERE subject = ? AND state = 'active'"


def in_slots(tx: Transaction, subject: str, slots: Iterable[str]) -> list[StoredMemory]:
    """In every state, oldest first."""
    return memories.select(
        tx, f"WHERE subject = ? AND slot {IN_LIST} ORDER BY +at, +id", [subject, as_list(slots)]
    )


def near(tx: Transaction, subject: str, slot: str, at: datetime, limit: int) -> list[StoredMemory]:
    """In every state: up to `limit` on each side of a time."""
    return [
        fact
        for side in ("at <= ? ORDER BY at DESC", "at > ? ORDER BY at")
        for fact in memories.select(
            tx,
            f"INDEXED BY facts_by_subject WHERE subject = ? AND slot = ? AND {side} LIMIT ?",
            [subject, slot, to_stored(at), limit],
        )
    ]


def beginning(
    tx: Transaction, subject: str, slots: Iterable[str], start: str, limit: int = -1
) -> list[StoredMemory]:
    """In every state, those whose value starts with these whole words."""
    return memories.select(
        tx,
        """INDEXED BY facts_by_value WHERE value IS NOT NULL
            AND value COLLATE NOCASE >= ?1 AND value COLLATE NOCASE < ?1 || '!'
            AND subject = ?2 AND slot IN (SELECT each.value FROM json_each(?3) AS each) LIMIT ?4""",
        [start, subject, as_list(slots), limit],
    )


def with_any_word(
    tx: Transaction, subjects: Iterable[str], slot: str, words: Sequence[str], limit: int
) -> list[StoredMemory]:
    """Current facts of these subjects, or in this slot, whose value starts with such a word."""
    return memories.select(
        tx,
        f"""WHERE id IN (
                SELECT fact.id FROM json_each(?) AS word
                CROSS JOIN memories AS fact INDEXED BY facts_by_value WHERE fact.value IS NOT NULL
                AND fact.value COLLATE NOCASE >= word.value
                AND fact.value COLLATE NOCASE < word.value || '!'
                AND (subject {IN_LIST} OR slot = ?) AND state = 'active' LIMIT ?)""",
        [as_list(set(words)), as_list(subjects), slot, limit],
    )


def current_medication(tx: Transaction, limit: int = 200) -> list[StoredMemory]:
    """Whoever's it is, newest first."""
    return memories.select(
        tx,
        """INDEXED BY facts_by_subject WHERE subject IS NOT NULL AND slot = 'medication'
            AND state = 'active' ORDER BY at DESC LIMIT ?""",
        [limit],
    )


def expired(tx: Transaction, today: date) -> list[StoredMemory]:
    return memories.select(
        tx,
        "WHERE expires_on < ? AND +state = 'active' AND NOT pinned AND NOT edited",
        [today.isoformat()],
    )


def current_wordings(tx: Transaction, subject: str) -> list[tuple[int, str, str]]:
    """The id, slot and value of each current fact: far quicker than whole rows."""
    return tx.rows(
        "SELECT id, slot, value FROM memories WHERE subject = ? AND +state = 'active'", [subject]
    )


def ended_wordings(tx: Transaction, subject: str, after: datetime) -> list[tuple[int, str, str]]:
    """Likewise for the facts that a message said after this time called past."""
    return tx.rows(
        """SELECT id, slot, value FROM memories INDEXED BY facts_by_end
           WHERE subject = ? AND +state = 'superseded'
           AND valid_until > ? AND EXISTS (
               SELECT 1 FROM endings JOIN derivations ON memory_id = fact_id
               WHERE fact_id = memories.id AND source_id = message_id)""",
        [subject, to_stored(after)],
    )


def slot_names(tx: Transaction, subject: str) -> list[str]:
    return tx.column("SELECT DISTINCT slot FROM memories WHERE subject = ?", [subject])


def times_said(tx: Transaction, fact: StoredMemory) -> list[datetime]:
    """When the user stated a fact, by hand or in a message, earliest first."""
    found = tx.column(
        """SELECT source.at FROM derivations JOIN memories AS source ON source.id = source_id
           WHERE memory_id = ?1 AND source.at > (SELECT at FROM memories WHERE id = ?1)
           AND source_id NOT IN (SELECT message_id FROM endings WHERE fact_id = ?1)
           ORDER BY source.at""",
        [fact.id],
    )
    return [fact.at, *map(from_stored, found)]


def record_ending(tx: Transaction, fact_id: int, message_id: int | None) -> None:
    """None stands for the user's hand, or for a fact that holds again."""
    tx.execute("DELETE FROM endings WHERE fact_id = ?", [fact_id])
    if message_id is not None:
        tx.execute("INSERT INTO endings VALUES (?, ?)", [fact_id, message_id])


def ended_by(tx: Transaction, message_ids: Iterable[int]) -> list[StoredMemory]:
    return memories.select(
        tx,
        f"WHERE id IN (SELECT fact_id FROM endings WHERE message_id {IN_LIST}) ORDER BY id",
        [as_list(message_ids)],
    )


def outdated_quotes(
    tx: Transaction, ids: Iterable[int], only_slips: bool
) -> list[tuple[int, Span | None, str]]:
    """For these messages: where each states a value that has since ended, and that value."""
    found = tx.rows(
        f"""SELECT source_id, quote_start, quote_end, fact.value
            FROM derivations JOIN memories AS fact ON fact.id = memory_id
            WHERE source_id {IN_LIST} AND +fact.kind = 'slot' AND +fact.state IN {_UNTRUE}
            AND +fact.slot != 'reminder' AND (NOT ? OR +fact.state = 'mistaken')
            AND source_id NOT IN (SELECT message_id FROM endings WHERE fact_id = fact.id)""",
        [as_list(ids), only_slips],
    )
    return [
        (source, None if start is None else Span(start, end), value)
        for source, start, end, value in found
    ]


def past_values(tx: Transaction) -> list[tuple[str, datetime]]:
    """Each value that no current fact has, with the time when it ended."""
    found = tx.rows(
        f"""SELECT value, max(valid_until) FROM memories
           WHERE kind = 'slot' AND state IN {_UNTRUE} AND slot != 'reminder'
           AND valid_until IS NOT NULL
           AND value NOT IN (SELECT value FROM memories WHERE kind = 'slot' AND state = 'active')
           GROUP BY value"""
    )
    return [(value, from_stored(until)) for value, until in found]


def reminders_due(tx: Transaction, day: date) -> list[StoredMemory]:
    return memories.select(
        tx, "WHERE due_on <= ? AND +state = 'active' ORDER BY due_on, id", [day.isoformat()]
    )


def refused_at(tx: Transaction, text: str) -> datetime | None:
    """When the user forgot or rejected this text, if they did."""
    found = tx.value(
        "SELECT at FROM decisions WHERE fingerprint = ? AND verdict != 'approved'",
        decisions.fingerprints(tx, [text]),
    )
    return None if found is None else from_stored(found)


def turns_before(tx: Transaction, message: StoredMemory, limit: int) -> list[StoredMemory]:
    """The last turns before this one that are in use, oldest first."""
    found = memories.select(
        tx,
        """INDEXED BY turns_in_order WHERE container_id = ? AND kind = 'episode' AND id < ?
           AND +state IN ('active', 'faded') ORDER BY id DESC LIMIT ?""",
        [message.container_id, message.id, limit],
    )
    return [turn for turn in reversed(found) if turn.at <= message.at]


def about(tx: Transaction, subject: str) -> list[StoredMemory]:
    """In every state."""
    return memories.select(tx, "WHERE subject = ? ORDER BY id", [subject])


def standing_instructions(tx: Transaction, limit: int) -> list[StoredMemory]:
    """Pinned ones first, and then the newest."""
    clauses = f"{_CURRENT_FACTS} AND due_on IS NULL ORDER BY pinned DESC, at DESC, id DESC LIMIT ?"
    return memories.select(tx, clauses, [ASSISTANT, limit])


def pinned(tx: Transaction, limit: int) -> list[StoredMemory]:
    return memories.select(
        tx,
        """INDEXED BY pinned_for_prompts WHERE pinned AND state = 'active' AND subject IS NOT ?
           ORDER BY kind = 'slot' DESC, id DESC LIMIT ?""",
        [ASSISTANT, limit],
    )


def core_facts(tx: Transaction, limit: int, subject: str = ME) -> list[StoredMemory]:
    """The facts about someone that matter most, other than pinned ones."""
    return memories.select(
        tx,
        """INDEXED BY facts_by_importance
            WHERE subject = ? AND state = 'active' AND NOT pinned AND slot != 'reminder'
            AND (edited OR expires_on IS NULL OR expires_on >= ?)
            ORDER BY importance DESC, edited DESC, at DESC, id DESC LIMIT ?""",
        [subject, tx.now.date().isoformat(), limit],
    )
