"""Weighing a claim against the profile, and writing it: as new, a change, an end or a slip."""

from dataclasses import dataclass, replace
from datetime import datetime

from keepsake.domain.jobs import Priority
from keepsake.domain.memories import NewMemory, State, StoredMemory, fact_text
from keepsake.domain.review import Reason
from keepsake.domain.translation import _
from keepsake.memory import follow_up
from keepsake.memory.checks import rewrite_checked, store_checked
from keepsake.memory.learning import permission
from keepsake.memory.learning.claim import Certainty, Claim, Stance
from keepsake.memory.profile import facts, passing, people, subjects, timeline
from keepsake.text import slots
from keepsake.vault.tables import facts as queries
from keepsake.vault.tables import lineage, memories, reviews
from keepsake.vault.tables.transaction import Transaction

MOST_UNSURE = 12
"""Unsure facts that may wait in Review at once: about one screen of them."""


def learn(
    tx: Transaction,
    claim: Claim,
    message: StoredMemory,
    priority: Priority = Priority.LIVE,
    unsure: Reason = Reason.UNSURE_FACT,
) -> StoredMemory | None:
    """The fact that now holds the claim, in whatever state, or None if nothing was stored."""
    subject = subjects.subject_name(tx, people.subject_for(tx, claim.person))
    claim = replace(claim, slot=claim.slot and subjects.slot_name(tx, subject, claim.slot))
    if not permission.may_learn(tx, subject, claim, message, priority):
        return None
    update = _Update(tx, subject, claim, message, priority, unsure)
    if permission.needs_review(tx, message):
        is_offered = claim.stance == Stance.HOLDS and claim.certainty >= Certainty.LIKELY
        return update.offer(Reason.SAID_ELSEWHERE) if is_offered else None
    if claim.stance != Stance.HOLDS:
        return update.end()
    if permission.rests_on_a_paste(claim, message):
        return update.offer(Reason.UNTRUSTED_ORIGIN)
    return update.state()


@dataclass(frozen=True)
class _Update:
    tx: Transaction
    subject: str
    claim: Claim
    message: StoredMemory
    priority: Priority
    unsure: Reason

    def state(self) -> StoredMemory | None:
        tx, claim, message = self.tx, self.claim, self.message
        if settled := self._already_settled():
            return settled
        place = timeline.place(tx, self.subject, claim.slot, claim.value, message.at)
        if place.repeats and self._is_at_the_same_time(place.repeats):
            adds = slots.says_less(place.repeats.value or "", claim.value)
            if claim.certainty == Certainty.DOUBTFUL or (claim.implied and not adds):
                return None
            fact = self._add_evidence(place.repeats)
        elif place.replaces and claim.value.lower() in slots.describe(claim.slot).general:
            return None  # "My car" is the one that is known.
        elif any(rival.edited and rival.state == State.ACTIVE for rival in place.replaces):
            return self.offer(Reason.HAND_SET_CONFLICT)
        elif claim.certainty < (Certainty.SURE if place.replaces else Certainty.LIKELY):
            return None if place.until else self._suggest()
        else:
            until = _earliest(place.until, self._taken_back_later(), self._overdue())
            state = State.SUPERSEDED if until else State.ACTIVE
            fact = self._store(replace(self._draft(), state=state, valid_until=until))
        if fact.state != State.HELD and claim.certainty >= Certainty.SURE:
            self._close(place.replaces, mistaken=claim.corrects)
        if fact.state == State.SUPERSEDED:
            follow_up.retire_summaries(tx, [message])
        people.take_name(tx, fact)
        if claim.expires_on:
            passing.expire(tx)
        return memories.get(tx, fact.id)

    def end(self) -> StoredMemory | None:
        tx, claim, message = self.tx, self.claim, self.message
        meant = timeline.meant_by(tx, self.subject, claim.slot, claim.value)
        if exact := [
            fact for fact in meant if (fact.slot, fact.value) == (claim.slot, claim.value)
        ]:
            meant = exact
        elif claim.stance == Stance.DENIED:  # "I don't drink coffee" leaves "I love coffee" alone.
            meant = [fact for fact in meant if fact.slot == claim.slot]
        for fact in meant:
            if queries.times_said(tx, fact)[-1] > message.at or message.id in fact.sources:
                continue
            if fact.edited or claim.certainty < Certainty.SURE:
                value = _("no longer: {value}").format(value=fact.value)
                asking = replace(self, claim=replace(claim, slot=fact.slot or "", value=value))
                if fact.edited:
                    return asking.offer(Reason.HAND_SET_CONFLICT, fact)
                return asking._suggest(fact)
            slip = claim.corrects and claim.stance == Stance.DENIED
            self._close((fact,), mistaken=slip or claim.stance == Stance.MISTAKEN)
        certain = claim.stance == Stance.ENDED and claim.certainty >= Certainty.SURE
        return self._keep_as_history() if certain and not meant else None

    def offer(self, reason: Reason, ends: StoredMemory | None = None) -> StoredMemory | None:
        new = replace(self._draft(), valid_until=self.message.at if ends else None)
        held = facts.offer(self.tx, new, reason, ends)
        return held and self._quoting(held)

    def _suggest(self, ends: StoredMemory | None = None) -> StoredMemory | None:
        full = reviews.count_by_reason(self.tx).get(self.unsure, 0) >= MOST_UNSURE
        return None if full else self.offer(self.unsure, ends)

    def _already_settled(self) -> StoredMemory | None:
        """The fact, if this message has been read before or what it says has been ruled on."""
        tx, claim, message = self.tx, self.claim, self.message
        for fact in timeline.around(tx, self.subject, claim.slot, claim.value, message.at):
            if not timeline.repeats(fact, claim.slot, claim.value):
                continue
            if fact.state == State.MISTAKEN and message.at <= (fact.valid_until or fact.at):
                corrected_here = fact in queries.ended_by(tx, [message.id])
                return None if corrected_here else self._quoting(fact)
            if passing.is_asked_about(tx, fact) and message.id not in fact.sources:
                passing.renew(tx, fact)
            elif fact.state == State.HELD and self._outgrows(fact):
                memories.delete(tx, [fact.id])
            elif message.id in fact.sources:
                return self._add_evidence(fact) if fact.state == State.ACTIVE else fact
        return None

    def _is_at_the_same_time(self, fact: StoredMemory) -> bool:
        claim = self.claim
        saved = claim.schedule and claim.schedule.to_json()
        return fact.due_on == claim.due_on and fact.schedule in (None, saved)

    def _outgrows(self, held: StoredMemory) -> bool:
        """Whether there is now enough evidence for what was only suggested."""
        concern = reviews.concerns(self.tx, [held.id])[held.id]
        needed = Certainty.SURE if concern.conflicts_with else Certainty.LIKELY
        return concern.reason == Reason.UNSURE_FACT and self.claim.certainty >= needed

    def _add_evidence(self, fact: StoredMemory) -> StoredMemory:
        claim = self.claim
        if not fact.edited:
            expires_on = max(filter(None, [fact.expires_on, claim.expires_on]), default=None)
            memories.update(
                self.tx, fact.id, at=min(fact.at, self.message.at), expires_on=expires_on
            )
        fact = self._quoting(fact)
        value = slots.fuller(claim.slot, fact.value or "", claim.value)
        if fact.edited or value == fact.value or claim.certainty == Certainty.DOUBTFUL:
            return fact
        earlier = people.tied_by(fact)
        text = fact_text(self.subject, claim.slot, value)
        fact = rewrite_checked(self.tx, fact.id, value=value, text=text)
        if earlier and (now := people.tied_by(fact)) and now.name != earlier.name:
            people.refile(self.tx, earlier.name, now.name)
        return fact

    def _close(self, ended: tuple[StoredMemory, ...], mistaken: bool) -> None:
        for fact in ended:
            if mistaken:
                facts.deny(self.tx, fact.id, self.message)
            else:
                timeline.close(self.tx, [fact], self.message.at, self.message.id)

    def _keep_as_history(self) -> StoredMemory | None:
        """So that an older statement of the value, imported later, does not become current."""
        tx, claim, message = self.tx, self.claim, self.message
        for ended in queries.ended_by(tx, [message.id]):
            if timeline.is_meant(ended.slot or "", ended.value or "", claim.slot, claim.value):
                return ended
        for known in timeline.around(tx, self.subject, claim.slot, claim.value, message.at):
            bare = known.state == State.SUPERSEDED and known.valid_until == known.at
            if bare and not known.edited and timeline.repeats(known, claim.slot, claim.value):
                if known.at >= message.at:
                    return None
                memories.delete(tx, [known.id])
        fact = self._store(replace(self._draft(), state=State.SUPERSEDED, valid_until=message.at))
        queries.record_ending(tx, fact.id, message.id)
        return fact

    def _taken_back_later(self) -> datetime | None:
        ids = [
            fact_id
            for fact_id, slot, value in queries.ended_wordings(
                self.tx, self.subject, self.message.at
            )
            if timeline.is_meant(self.claim.slot, self.claim.value, slot, value)
        ]
        return _earliest(*(fact.valid_until for fact in memories.get_many(self.tx, ids)))

    def _overdue(self) -> datetime | None:
        """An imported reminder is history once its day has passed."""
        now, due_on = self.tx.now, self.claim.due_on
        if self.priority != Priority.LIVE and self.claim.slot == slots.REMINDER:
            return now if due_on is None or due_on < now.date() else None
        return None

    def _draft(self) -> NewMemory:
        claim, message = self.claim, self.message
        new = facts.draft(self.subject, claim.slot, claim.value, message.at, claim.due_on)
        return replace(
            new,
            sources=(message.id,),
            approved=message.approved,
            expires_on=claim.expires_on,
            schedule=claim.schedule.to_json() if claim.schedule else None,
        )

    def _store(self, new: NewMemory) -> StoredMemory:
        return self._quoting(store_checked(self.tx, new, self.priority))

    def _quoting(self, fact: StoredMemory) -> StoredMemory:
        lineage.link(self.tx, fact.id, self.message.id, self.claim.span)
        return memories.get(self.tx, fact.id)


def _earliest(*times: datetime | None) -> datetime | None:
    return min(filter(None, times), default=None)
