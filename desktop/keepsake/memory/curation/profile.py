"""Changes to the profile that only the user makes: merging, denying and amending."""

from collections.abc import Sequence

from keepsake.domain.arguments import required_text
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.memories import Kind, State, StoredMemory, is_current_fact
from keepsake.domain.translation import _
from keepsake.memory.checks import rewrite_checked
from keepsake.memory.profile import facts, subjects, timeline
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import Transaction

_AMENDED = ("subject", "slot", "value", "text", "importance", "valid_until")


def merge(tx: Transaction, ids: Sequence[int], value: str) -> int:
    """The first fact stays, with `value` and the evidence of them all."""
    found = current_facts(tx, ids)
    if len(found) < 2:
        raise InvalidInputError(_("Select at least two facts to merge."))
    kept, *others = found
    if any(other.subject != kept.subject for other in others):
        raise InvalidInputError(
            _("These facts are about different people. Move them to one person first.")
        )
    for other in others:
        facts.absorb(tx, kept.id, other)
    if value == kept.value:
        return kept.id
    return facts.correct(tx, kept.id, value).id


def deny(tx: Transaction, ids: Sequence[int]) -> None:
    for fact in memories.get_many(tx, ids):
        if fact.state not in timeline.IN_PROFILE:
            raise InvalidInputError(_("Only facts in the profile can be marked as never true."))
        facts.refuse(tx, fact)
        facts.deny(tx, fact.id)


def amend_held(tx: Transaction, memory_id: int, subject: str, slot: str, value: str) -> None:
    """Put a fact that waits in Review right, before it is approved."""
    fact = memories.get(tx, memory_id)
    subject = subjects.subject_name(tx, subject)
    slot, value = subjects.slot_name(tx, subject, slot), required_text(value).strip()
    if (fact.kind, fact.state) != (Kind.SLOT, State.HELD):
        raise InvalidInputError(_("That fact is no longer waiting in Review."))
    if (subject, slot, value) != timeline.parts(fact):
        facts.refuse(tx, fact)
        new = facts.draft(subject, slot, value, fact.at, fact.due_on)
        changes = {name: getattr(new, name) for name in _AMENDED}
        rewrite_checked(tx, memory_id, edited=True, **changes)


def current_facts(tx: Transaction, ids: Sequence[int]) -> list[StoredMemory]:
    found = [memories.get(tx, memory_id) for memory_id in dict.fromkeys(ids)]
    if not all(map(is_current_fact, found)):
        raise InvalidInputError(_("Only current facts can be merged or moved."))
    return found
