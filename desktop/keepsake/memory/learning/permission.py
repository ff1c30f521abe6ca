"""Whether a message may teach and a claim be learned: by origin, and by what the user ruled out."""

from keepsake.domain.clock import to_stored
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import ASSISTANT, Kind, Origin, State, StoredMemory, speaks_for_user
from keepsake.domain.settings import LearningSettings
from keepsake.domain.transfer import REVIEWED
from keepsake.memory.learning.claim import Certainty, Claim, Stance
from keepsake.memory.profile import facts, subjects
from keepsake.text import slots
from keepsake.text.spans import overlap
from keepsake.text.words import normalised
from keepsake.vault.tables import containers, decisions, erasures, settings
from keepsake.vault.tables.facts import refused_at
from keepsake.vault.tables.transaction import Transaction


def may_teach(tx: Transaction, message: StoredMemory) -> bool:
    if not speaks_for_user(message) or message.state not in (State.ACTIVE, State.FADED):
        return False
    speaker = message.speaker
    if speaker and (subjects.is_self(speaker) or normalised(speaker) == ASSISTANT):
        return False
    if message.container_id is None:
        return True
    container = containers.get(tx, message.container_id)
    return container.learnable and not container.distrusted


def may_learn(
    tx: Transaction, subject: str, claim: Claim, message: StoredMemory, priority: Priority
) -> bool:
    """Saying a forgotten fact afresh lifts the refusal, so this may write."""
    if message.speaker and slots.describe(claim.slot).asked_only:
        return False
    if claim.certainty != Certainty.ASKED:
        said = f"{subject} {claim.person.relation} {claim.slot} {claim.value}"
        never = settings.load(tx, LearningSettings).never
        if is_paused(tx, message) or any(_covers(entry, claim.slot, said) for entry in never):
            return False
    text = facts.text_of(subject, claim.slot, claim.value, claim.due_on)
    keys = facts.refusal_keys(message.id, subject, claim.slot, claim.value)
    if erasures.refused(tx, [*keys, f"undone {message.id} {text}"]):  # The last is format 1's.
        return False
    refused = refused_at(tx, text)
    if refused is None:
        return True
    typed = priority == Priority.LIVE and message.external_key is None
    if typed and claim.stance == Stance.HOLDS and (message.stored_at or tx.now) >= refused:
        decisions.withdraw(tx, [text])
        return True
    return False


def needs_review(tx: Transaction, message: StoredMemory) -> bool:
    """Friends joke with each other, and a transcript mishears."""
    if message.kind == Kind.PASSAGE:
        return message.origin == Origin.USER
    is_imported = message.container_id and message.external_key
    return bool(is_imported) and containers.get(tx, message.container_id or 0).provider in REVIEWED


def rests_on_a_paste(claim: Claim, message: StoredMemory) -> bool:
    """Only a request ("remember this: …") takes its value from text that was blanked."""
    if claim.slot not in (slots.NOTE, slots.REMINDER):
        return False
    return any(overlap(claim.span, pasted) for pasted in message.pasted)


def is_paused(tx: Transaction, message: StoredMemory) -> bool:
    """What came in during a pause stays unlearned, even when it is checked again later."""
    chosen = settings.load(tx, LearningSettings)
    return chosen.paused or chosen.was_paused(message.stored_at or tx.now)


def set_paused(tx: Transaction, paused: bool) -> None:
    saved = settings.load(tx, LearningSettings)
    if paused != saved.paused:
        settings.change(tx, LearningSettings, switched_at=(*saved.switched_at, to_stored(tx.now)))


def _covers(entry: str, slot: str, said: str) -> bool:
    """Whether something that the user ruled out names this slot, its topic, or one of its words."""
    named = slots.topic_named(entry)
    if slots.canonical(entry, [slot]) == slot or (named and named == slots.describe(slot).topic):
        return True
    return bool(slots.stems(entry)) and slots.stems(entry) <= slots.stems(said)
