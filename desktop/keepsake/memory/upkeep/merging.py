"""Merges facts that say the same thing in nearly the same words.

Likeness of meaning is not enough: to an embedder, "likes tea" is close to "dislikes tea".
"""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from keepsake.domain.jobs import UpkeepEvent
from keepsake.domain.memories import StoredMemory
from keepsake.memory.profile.facts import absorb
from keepsake.text.slots import meaningful_words
from keepsake.text.terms import stem
from keepsake.text.words import folded, normalised
from keepsake.vault.database import Database
from keepsake.vault.tables import jobs, memories, upkeep
from keepsake.vault.tables.transaction import Transaction

_SAME_SLOT = 0.88  # Takes "favourite colour" for "favorite color", not "mother" for "brother".


def merge_duplicates(database: Database) -> None:
    for group in duplicates(database.read(upkeep.current_facts)):
        database.write(_merge, group)


def duplicates(facts: Sequence[StoredMemory]) -> list[list[StoredMemory]]:
    """Groups of two or more, each with the fact to keep first."""
    by_claim: dict[object, list[list[StoredMemory]]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: (not fact.edited, not fact.pinned, fact.id)):
        when = (fact.due_on, fact.schedule)
        groups = by_claim[normalised(fact.subject or ""), _essence(fact.value or ""), when]
        group = next(
            (g for g in groups if _same_slot(g[0], fact) and _same_names(g[0], fact)), None
        )
        if group is None:
            groups.append([fact])
        else:
            group.append(fact)
    return [group for groups in by_claim.values() for group in groups if len(group) > 1]


def _essence(value: str) -> tuple[str, ...]:
    """Stricter than a repeat, since a merge deletes: the order of the words counts."""
    return tuple(map(stem, meaningful_words(value))) or (value,)


def _same_names(one: StoredMemory, other: StoredMemory) -> bool:
    """Ann is not Anne, though they have one stem."""
    pairs = zip(*(meaningful_words(fact.value or "") for fact in (one, other)), strict=True)
    return all(a.islower() or b.islower() or folded(a) == folded(b) for a, b in pairs)


def _same_slot(one: StoredMemory, other: StoredMemory) -> bool:
    names = normalised(one.slot or ""), normalised(other.slot or "")
    same_digits = len({tuple(filter(str.isdigit, name)) for name in names}) == 1
    return same_digits and SequenceMatcher(None, *names).ratio() >= _SAME_SLOT


def _merge(tx: Transaction, group: Sequence[StoredMemory]) -> None:
    if len(memories.unchanged(tx, group)) < len(group):
        return
    kept, *others = group
    for other in others:
        absorb(tx, kept.id, other)
    memories.update(tx, kept.id, at=min(fact.at for fact in group))
    jobs.log(tx, UpkeepEvent.MERGED, len(group), kept.id)
