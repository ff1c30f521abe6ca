"""What every prompt starts from, and the record of what each reply was given."""

from keepsake.domain.memories import ASSISTANT, ME, StoredMemory
from keepsake.vault import memories
from keepsake.vault.transaction import Transaction

_CURRENT_FACTS = "INDEXED BY facts_by_subject WHERE subject = ? AND state = 'active'"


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


def core_facts(tx: Transaction, limit: int) -> list[StoredMemory]:
    """The facts about the user that matter most, other than pinned ones."""
    return memories.select(
        tx,
        f"""{_CURRENT_FACTS} AND NOT pinned AND due_on IS NULL
            ORDER BY importance DESC, edited DESC, at DESC, id DESC LIMIT ?""",
        [ME, limit],
    )


def save_record(tx: Transaction, reply_id: int, record: str) -> None:
    tx.execute("INSERT INTO prompts VALUES (?, ?)", [reply_id, record])


def record_of(tx: Transaction, reply_id: int) -> str | None:
    record: str | None = tx.value("SELECT record FROM prompts WHERE reply_id = ?", [reply_id])
    return record


def last_record(tx: Transaction) -> str | None:
    record: str | None = tx.value("SELECT record FROM prompts ORDER BY reply_id DESC LIMIT 1")
    return record


def last_record_in(tx: Transaction, conversation_id: int) -> str | None:
    record: str | None = tx.value(
        """SELECT record FROM memories INDEXED BY turns_in_order CROSS JOIN prompts ON reply_id = id
           WHERE container_id = ? AND kind = 'episode' ORDER BY id DESC LIMIT 1""",
        [conversation_id],
    )
    return record
