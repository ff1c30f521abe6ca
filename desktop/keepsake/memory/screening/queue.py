"""What waits in Review, as the panel reads it."""

from collections.abc import Sequence
from dataclasses import dataclass

from keepsake.domain.concerns import Concern
from keepsake.domain.memories import Container, State, StoredMemory
from keepsake.vault import lineage, memories, review_queue, reviews
from keepsake.vault.review_queue import Entry
from keepsake.vault.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Listing:
    """The whole queue without its text, which is quick to read however long it is."""

    entries: list[Entry]
    sources: dict[int, Container]


@dataclass(frozen=True, slots=True)
class Item:
    memory: StoredMemory
    concern: Concern
    source: Container | None
    conflict: StoredMemory | None
    """The fact in the profile that it contradicts."""
    dependants: int
    """How many other items were made from it, and wait with it."""


def listing(tx: Transaction) -> Listing:
    entries = review_queue.entries(tx)
    source_ids = {entry.source_id for entry in entries if entry.source_id is not None}
    return Listing(entries, review_queue.sources(tx, source_ids))


def items(tx: Transaction, ids: Sequence[int]) -> list[Item]:
    """Those of `ids` that are still held."""
    concerns = reviews.concerns(tx, ids)
    source_of = {entry.memory_id: entry.source_id or 0 for entry in review_queue.entries(tx, ids)}
    sources = review_queue.sources(tx, source_of.values())
    found = []
    for memory in memories.get_many(tx, concerns):
        concern = concerns[memory.id]
        conflict = memories.get(tx, concern.conflicts_with) if concern.conflicts_with else None
        waiting = sum(m.state == State.HELD for m in lineage.derived_from(tx, [memory.id]))
        found.append(Item(memory, concern, sources.get(source_of[memory.id]), conflict, waiting))
    return found
