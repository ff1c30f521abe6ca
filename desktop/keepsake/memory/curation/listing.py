"""Memories as lists show them: with their source's title, and with secrets masked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from keepsake.domain.memories import Kind, StoredMemory
from keepsake.memory.screening.secrets import masked
from keepsake.vault import browsing, memories
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Listed:
    memory: StoredMemory
    source_title: str
    """Of its conversation or document."""


def listed(database: Database, ids: Iterable[int]) -> list[Listed]:
    found = database.read(_with_titles, ids)
    return [Listed(without_secrets(memory), masked(title)) for memory, title in found]


def without_secrets(memory: StoredMemory) -> StoredMemory:
    text = masked(memory.text)
    if text == memory.text:
        return memory
    if memory.kind == Kind.SLOT and memory.value:
        # It takes the slot's name to tell that a value is a password.
        return replace(memory, text=text, value=text[-len(memory.value) :])
    return replace(memory, text=text)


def _with_titles(tx: Transaction, ids: Iterable[int]) -> list[tuple[StoredMemory, str]]:
    found = memories.get_many(tx, ids)
    titles = browsing.titles(tx, {memory.container_id or 0 for memory in found})
    return [(memory, titles.get(memory.container_id or 0, "")) for memory in found]
