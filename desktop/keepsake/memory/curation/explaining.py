"""Where a memory came from, and where it has been used."""

from collections.abc import Sequence
from dataclasses import dataclass

from keepsake.domain.memories import Kind, Span, State, StoredMemory
from keepsake.memory.curation.listing import Listed, listed, without_secrets
from keepsake.memory.learning import timeline
from keepsake.memory.recall.service import Recall
from keepsake.vault import browsing, lineage, memories
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction

_RELATED = 4
_CANDIDATES = 20
_OPENING = 40  # Characters, by which a text is recognised inside another.


@dataclass(frozen=True, slots=True)
class Some:
    """The first few of what may be thousands."""

    shown: list[Listed]
    total: int


@dataclass(frozen=True, slots=True)
class Explanation:
    listed: Listed
    unmasked: StoredMemory
    sources: Some
    quotes: dict[int, Span | None]
    values: list[StoredMemory]
    """A fact and the values that came before or after it, newest first. Empty if it has none."""
    derived: Some
    replies: Some
    given: Some
    """What the model was given, if this is a reply."""


def explain(database: Database, memory_id: int, limit: int) -> Explanation | None:
    """None once the memory is gone."""

    def some(ids: Sequence[int]) -> Some:
        return Some(listed(database, ids[:limit]), len(ids))

    found = database.read(memories.get_many, [memory_id])
    shown = listed(database, [memory_id])
    if not found or not shown:
        return None
    [memory] = found
    derived, replies, given = database.read(browsing.linked_ids, memory_id)
    values = database.read(_values, memory) if memory.kind == Kind.SLOT else []
    return Explanation(
        listed=shown[0],
        unmasked=memory,
        sources=some(memory.sources),
        quotes=database.read(lineage.quotes, memory_id),
        values=[without_secrets(value) for value in values],
        derived=some(derived),
        replies=some(replies),
        given=some(given),
    )


def related(database: Database, recall: Recall, explanation: Explanation) -> list[Listed]:
    """Less those that the explanation shows already."""
    parts = (explanation.sources, explanation.derived, explanation.replies, explanation.given)
    known = {each.memory.id for part in parts for each in part.shown}
    known.update(value.id for value in explanation.values)
    texts = [explanation.unmasked.text, *(each.memory.text for each in explanation.sources.shown)]
    fresh = []
    for hit in recall.related(explanation.unmasked.id, _CANDIDATES):
        # A summary often quotes a message whole, and one of the two is enough.
        repeats = any(_overlap(hit.memory.text, text) for text in texts)
        if hit.relevant and hit.memory.id not in known and not repeats:
            fresh.append(hit.memory.id)
            texts.append(hit.memory.text)
    return listed(database, fresh[:_RELATED])


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > _OPENING and shorter[:_OPENING] in longer


def _values(tx: Transaction, fact: StoredMemory) -> list[StoredMemory]:
    """In a slot of many values, such as pets, only those that replaced each other belong here."""
    subject, slot, value = timeline.parts(fact)
    others = [
        other
        for other in timeline.neighbours(tx, subject, slot)
        if other.id != fact.id and other.state in timeline.IN_PROFILE
    ]
    line = [fact, *(other for other in others if _same_matter(other, slot, value))]
    for member in line:  # It grows as it is read, to follow a chain of corrections.
        line += [other for other in others if other not in line and _hand_over(member, other)]
    if len(line) == 1:
        return []
    return sorted(line, key=lambda each: (each.state == State.ACTIVE, each.at), reverse=True)


def _same_matter(other: StoredMemory, slot: str, value: str) -> bool:
    return timeline.conflicts(other, slot, value) or timeline.repeats(other, slot, value)


def _hand_over(one: StoredMemory, other: StoredMemory) -> bool:
    pairs = ((one, other), (other, one))
    return any(later.edited and earlier.valid_until == later.at for earlier, later in pairs)
