"""What the user, Review and upkeep do to facts. Each function is part of one transaction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from keepsake.domain.arguments import required_text
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import ME, Kind, NewMemory, Origin, State, StoredMemory, fact_text
from keepsake.domain.review import Concern, Reason, Verdict
from keepsake.domain.translation import _
from keepsake.memory import checks, follow_up
from keepsake.memory.profile import subjects, timeline
from keepsake.text import slots
from keepsake.vault.tables import decisions, facts, jobs, lineage, memories, reviews
from keepsake.vault.tables.transaction import Transaction


def text_of(subject: str, slot: str, value: str, due_on: date | None) -> str:
    text = fact_text(subject, slot, value)
    return f"{text} ({due_on.isoformat()})" if due_on else text


def draft(
    subject: str, slot: str, value: str, at: datetime, due_on: date | None = None
) -> NewMemory:
    return NewMemory(
        kind=Kind.SLOT,
        state=State.ACTIVE,
        origin=Origin.USER,
        text=text_of(subject, slot, value, due_on),
        at=at,
        due_on=due_on,
        subject=subject,
        slot=slot,
        value=value,
        importance=slots.describe(slot).importance,
    )


def set_by_hand(tx: Transaction, subject: str, slot: str, value: str) -> StoredMemory:
    """State a fact now. It replaces a single value, and learning never overwrites it."""
    subject = subjects.subject_name(tx, subject)
    slot, value = subjects.slot_name(tx, subject, slot), required_text(value).strip()
    for fact in _current(tx, subject, slot):
        if fact.slot == slot and slots.same_value(fact.value or "", value):
            return checks.rewrite_checked(
                tx, fact.id, value=value, text=fact_text(subject, slot, value), edited=True
            )
    new = replace(draft(subject, slot, value, tx.now), edited=True)
    decisions.withdraw(tx, [new.text])
    stored = checks.store_checked(tx, new)
    _displace(tx, stored)
    return stored


def correct(tx: Transaction, memory_id: int, value: str) -> StoredMemory:
    """Give a fact a new value. It keeps its id, and a current value becomes history."""
    fact = _fact(tx, memory_id)
    subject, slot, old = timeline.parts(fact)
    value = required_text(value).strip()
    if value == old:
        return fact
    changes = {"value": value, "text": text_of(subject, slot, value, fact.due_on), "edited": True}
    if fact.state != State.ACTIVE or slots.same_value(old, value):
        return checks.rewrite_checked(tx, memory_id, **changes)
    now = max(tx.now, fact.at)
    past = replace(fact, id=0, state=State.SUPERSEDED, valid_until=now, pinned=False)
    [past_id] = memories.add_many(tx, [past])
    for source, quote in lineage.quotes(tx, memory_id).items():
        lineage.link(tx, past_id, source, quote)
    follow_up.retire_summaries(tx, memories.get_many(tx, fact.sources))
    corrected = checks.rewrite_checked(tx, memory_id, at=now, **changes)
    _displace(tx, corrected)
    return memories.get(tx, memory_id)


def accept(tx: Transaction, memory_id: int) -> None:
    """Put a held fact in the profile: as current if the user approved it, else by its date."""
    fact = _fact(tx, memory_id)
    subject, slot, value = timeline.parts(fact)
    if fact.approved and fact.valid_until == fact.at:  # It says "not any more".
        meant = timeline.meant_by(tx, subject, slot, value)
        ended = [old for old in meant if old.id != fact.id and old.slot == slot]
        timeline.close(tx, [old for old in ended if old.at <= fact.at], fact.at)
    later = None if fact.approved else timeline.place(tx, subject, slot, value, fact.at).until
    if until := fact.valid_until or later:
        memories.update(tx, memory_id, state=State.SUPERSEDED, valid_until=until)
        return
    rivals = _rivals(tx, fact)
    if not fact.approved and (hand_set := next((r for r in rivals if r.edited), None)):
        reviews.hold(tx, memory_id, Concern(Reason.HAND_SET_CONFLICT, conflicts_with=hand_set.id))
        return
    at = max([fact.at, *(rival.at for rival in rivals)])
    _displace(tx, memories.update(tx, memory_id, state=State.ACTIVE, at=at))


def suggest(
    tx: Transaction,
    subject: str,
    slot: str,
    value: str,
    reason: Reason,
    sources: Sequence[int] = (),
    origin: Origin = Origin.USER,
) -> StoredMemory | None:
    """Offer a fact in Review. None if it is known, already offered, rejected or forgotten."""
    subject = subjects.subject_name(tx, subject)
    slot, value = subjects.slot_name(tx, subject, slot), required_text(value).strip()
    new = replace(draft(subject, slot, value, tx.now), origin=origin, sources=tuple(sources))
    return None if facts.refused_at(tx, new.text) else offer(tx, new, reason)


def offer(
    tx: Transaction, new: NewMemory, reason: Reason, ends: StoredMemory | None = None
) -> StoredMemory | None:
    """Hold a drafted fact for Review, beside the fact that it would replace or end."""
    subject, slot, value = timeline.parts(new)
    for known in timeline.around(tx, subject, slot, value, new.at):
        standing = known != ends and known.state != State.SUPERSEDED
        if standing and timeline.repeats(known, slot, value):
            return None
    rival = ends.id if ends else next((fact.id for fact in _rivals(tx, new)), None)
    stored = checks.store_checked(tx, new)
    concern = reviews.concerns(tx, [stored.id]).get(stored.id)
    if concern and concern.reason not in (Reason.UNTRUSTED_ORIGIN, Reason.CONTRADICTION):
        return stored  # A warning outranks the offer.
    return reviews.hold(tx, stored.id, Concern(reason, conflicts_with=rival))


def unlearn(tx: Transaction, memory_id: int) -> None:
    """Undo learning: the fact goes, the earlier value returns, and the message stays."""
    fact = _fact(tx, memory_id)
    refuse(tx, fact)
    remove(tx, fact)


def refuse(tx: Transaction, fact: StoredMemory) -> None:
    decisions.record(tx, refusals(fact), Verdict.REJECTED)


def deny(tx: Transaction, memory_id: int, message: StoredMemory | None = None) -> None:
    """Mark a fact as never true, by a message or by hand. The value that it displaced returns."""
    fact = _fact(tx, memory_id)
    at = max(fact.at, message.at if message else tx.now)
    memories.update(tx, fact.id, state=State.MISTAKEN, valid_until=at, pinned=False)
    facts.record_ending(tx, fact.id, message.id if message else None)
    follow_up.retire_summaries(tx, [fact, *memories.get_many(tx, fact.sources)])
    if fact.state == State.ACTIVE:
        withdrawn(tx, fact)


def refusals(fact: StoredMemory) -> list[str]:
    """What is hashed so that its messages do not teach it again, in whatever slot or wording."""
    subject, slot, value = timeline.parts(fact)
    return [key for source in fact.sources for key in refusal_keys(source, subject, slot, value)]


def refusal_keys(message_id: int, subject: str, slot: str, value: str) -> list[str]:
    """A fact refused as the user's may still be learned as their father's."""
    stems = sorted(slots.stems(slots.fields(slot, value).name))
    return [f"undone {message_id} {subject == ME} {stem}" for stem in stems]


def source_edited(tx: Transaction, episode_id: int) -> None:
    """Take back what the old words taught. The new words are learned once they are screened."""
    ended = facts.ended_by(tx, [episode_id])
    for fact in lineage.derived_from(tx, [episode_id]):
        if fact.kind != Kind.SLOT:
            continue
        if fact.edited or len(fact.sources) > 1:
            lineage.unlink(tx, fact.id, [episode_id])
        else:
            remove(tx, fact)
    for fact in memories.get_many(tx, [fact.id for fact in ended]):
        if fact.state == State.MISTAKEN:  # What came back in its place is history again.
            timeline.close(tx, [old for old in _rivals(tx, fact) if old.at < fact.at], fact.at)
        if fact.state in timeline.ENDED:
            timeline.reopen(tx, fact)
    if memories.get(tx, episode_id).screened:
        jobs.enqueue(tx, JobKind.LEARN, [episode_id], Priority.LIVE)


def earlier_values(tx: Transaction, fact: StoredMemory) -> list[StoredMemory]:
    """The past values that this fact directly replaced."""
    subject, slot, value = timeline.parts(fact)
    return [
        past
        for past in timeline.neighbours(tx, subject, slot)
        if past.id != fact.id
        and (past.state, past.valid_until) == (State.SUPERSEDED, fact.at)
        and (fact.edited or not past.sources or past.sources != fact.sources)
        and (timeline.conflicts(past, slot, value) or (fact.edited and past.slot == slot))
    ]


def history(tx: Transaction, memory_id: int) -> list[StoredMemory]:
    """A fact's earlier values, oldest first. Other values of a many-valued slot are not."""
    fact = _fact(tx, memory_id)
    subject, slot, value = timeline.parts(fact)
    past = [f for f in timeline.neighbours(tx, subject, slot) if f.state == State.SUPERSEDED]
    found = {
        f.id for f in past if timeline.conflicts(f, slot, value) or timeline.repeats(f, slot, value)
    }
    unvisited = [fact]
    while unvisited:
        earlier = [f for f in earlier_values(tx, unvisited.pop()) if f.id not in found]
        found.update(f.id for f in earlier)
        unvisited += earlier
    return [f for f in past if f.id in found and f.id != memory_id]


def withdrawn(tx: Transaction, fact: StoredMemory) -> None:
    """Bring back what `fact` replaced. Call it once `fact` has been held or deleted."""
    for past in reversed(earlier_values(tx, fact)):
        timeline.reopen(tx, past)


def contradicted_by(
    tx: Transaction, subject: str, slot: str, value: str, holds: bool = True
) -> int | None:
    """The id of a current fact that cannot be true if this value holds, or if it does not."""
    for fact in _current(tx, subjects.subject_name(tx, subject), slot):
        old = fact.value or ""
        if not holds:
            if timeline.is_meant(fact.slot or "", old, slot, value):
                return fact.id
        elif timeline.conflicts(fact, slot, value) and not (
            fact.slot == slot and slots.says_less(old, value)
        ):
            return fact.id
    return None


def inherit(tx: Transaction, heir_id: int, fact: StoredMemory) -> None:
    """Give one fact the evidence, the uses, the pin and the day of another."""
    lineage.hand_over(tx, fact.id, heir_id)
    heir = memories.get(tx, heir_id)
    memories.update(
        tx,
        heir_id,
        pinned=heir.pinned or fact.pinned,
        private=heir.private or fact.private,
        due_on=heir.due_on or fact.due_on,
    )


def absorb(tx: Transaction, heir_id: int, fact: StoredMemory) -> None:
    inherit(tx, heir_id, fact)
    memories.delete(tx, [fact.id])


def _fact(tx: Transaction, memory_id: int) -> StoredMemory:
    fact = memories.get(tx, memory_id)
    if fact.kind != Kind.SLOT:
        raise InvalidInputError(_("Memory {id} is not a fact.").format(id=memory_id))
    return fact


def _current(tx: Transaction, subject: str, slot: str) -> list[StoredMemory]:
    return [fact for fact in timeline.neighbours(tx, subject, slot) if fact.state == State.ACTIVE]


def _rivals(tx: Transaction, fact: StoredMemory) -> list[StoredMemory]:
    subject, slot, value = timeline.parts(fact)
    others = timeline.around(tx, subject, slot, value, max(fact.at, tx.now))
    return [
        other
        for other in others
        if other.id != fact.id
        and other.state == State.ACTIVE
        and timeline.conflicts(other, slot, value)
    ]


def _displace(tx: Transaction, fact: StoredMemory) -> None:
    """Make way for a fact that the user chose: end its rivals, and absorb its equals."""
    if fact.state != State.ACTIVE:
        return
    subject, slot, value = timeline.parts(fact)
    single = not slots.describe(slot).many
    for other in _current(tx, subject, slot):
        if other.id == fact.id:
            continue
        if other.slot == slot and slots.same_value(other.value or "", value):
            absorb(tx, fact.id, other)
        elif timeline.conflicts(other, slot, value) or (single and other.slot == slot):
            timeline.close(tx, [other], max(fact.at, other.at))


def remove(tx: Transaction, fact: StoredMemory) -> None:
    follow_up.retire_summaries(tx, [fact])
    memories.delete(tx, [fact.id])
    if fact.state != State.HELD:  # A suggestion has displaced nothing.
        withdrawn(tx, fact)
