"""A log of what background work did. It holds codes, counts and ids, and never text."""

from dataclasses import dataclass
from datetime import datetime

from keepsake.vault.times import from_stored, to_stored
from keepsake.vault.transaction import Transaction

_KEPT = 500


@dataclass(frozen=True, slots=True)
class Entry:
    at: datetime
    event: str
    count: int
    memory_id: int | None


def log(tx: Transaction, event: str, count: int = 1, memory_id: int | None = None) -> None:
    newest = tx.insert(
        "INSERT INTO activity (at, event, count, memory_id) VALUES (?, ?, ?, ?)",
        [to_stored(tx.now), event, count, memory_id],
    )
    tx.execute("DELETE FROM activity WHERE id <= ?", [newest - _KEPT])
    tx.note_table("activity")


def newest_first(tx: Transaction) -> list[Entry]:
    found = tx.rows("SELECT at, event, count, memory_id FROM activity ORDER BY id DESC")
    return [Entry(from_stored(at), *rest) for at, *rest in found]
