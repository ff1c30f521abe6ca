"""The full check, which every memory passes once at intake: its words, and its claims."""

from collections.abc import Sequence
from dataclasses import replace

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import ME, Kind, Origin, State, StoredMemory
from keepsake.domain.models import Embedder
from keepsake.domain.people import USER
from keepsake.domain.review import SUGGESTIONS, Concern, Reason
from keepsake.memory import checks, follow_up
from keepsake.memory.checks import was_approved
from keepsake.memory.learning import rules, verifier
from keepsake.memory.learning.claim import Certainty, Claim, Stance
from keepsake.memory.learning.scene import Scene
from keepsake.memory.profile import facts
from keepsake.memory.screening import injection, review
from keepsake.memory.screening.injection import steering_concerns
from keepsake.memory.screening.personal import Personal
from keepsake.text.authorship import own_words
from keepsake.text.first_person import from_second_person, in_first_person, is_first_person
from keepsake.text.languages import has_cue
from keepsake.text.sentences import sentences
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, jobs, memories, reviews, rulings
from keepsake.vault.tables.rulings import Rulings
from keepsake.vault.tables.transaction import Transaction

_RESCAN_BATCH = 2000  # Rows marked in one call, so that other calls on the vault get their turn.
_SAY_NOTHING_OF_THE_TEXT = SUGGESTIONS | {Reason.HELD_SOURCE, Reason.DISTRUSTED}


class Screening:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._personal = Personal(Rulings())
        database.subscribe(self._drop_forgotten)

    def screen(self, batch: Sequence[StoredMemory], priority: Priority) -> None:
        """Make each pending memory active or held. One that is already in use may be held too."""
        if not batch:
            return
        found = {m.id: c for m in batch if (c := checks.structural_concern(m.text))}
        unclear = [memory for memory in batch if memory.id not in found]
        personal, decided = self._personal, self._database.read(rulings.latest)
        if decided != personal.rulings:
            self._personal = personal = Personal(decided)
        found |= steering_concerns(self._embedder, unclear, personal)
        misnamed = injection.misnamed(self._database, self._embedder, batch)
        found = dict.fromkeys(misnamed.by_file, Concern(Reason.SUSPECT_NAME)) | found
        if misnamed.by_heading:
            self._database.write(_drop_places, misnamed.by_heading)
        claims = {memory.id: foreign_claims(self._embedder, memory) for memory in unclear}
        self._database.write(_conclude, batch, found, claims, priority)

    def check_everything_again(self) -> int:
        """Queue all that the user has not approved, and give its count. It stays in use."""
        count = last = 0
        while queued := self._database.write(_queue_again, last):
            count, last = count + len(queued), max(queued)
        return count

    def _drop_forgotten(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas:
            self._personal = Personal(Rulings())


def _queue_again(tx: Transaction, after_id: int) -> list[int]:
    ids = reviews.mark_unscreened(tx, after_id, _RESCAN_BATCH)
    jobs.enqueue(tx, JobKind.INTAKE, ids, Priority.IMPORT)
    return ids


def _drop_places(tx: Transaction, passage_ids: set[int]) -> None:
    """The heading stays in the text of its first passage, and is judged there."""
    for passage in memories.get_many(tx, passage_ids):
        memories.update(tx, passage.id, place=None)


def _conclude(
    tx: Transaction,
    seen: Sequence[StoredMemory],
    found: dict[int, Concern],
    claims: dict[int, list[Claim]],
    priority: Priority,
) -> None:
    # A change of state meanwhile leaves the verdict on the words true. New words have a new job.
    revisions = {memory.id: memory.revision for memory in seen}
    current = [m for m in memories.get_many(tx, revisions) if m.revision == revisions[m.id]]
    waiting = reviews.concerns(tx, revisions)
    concerns = {}
    for memory in current:
        concern = found.get(memory.id) or contradiction(tx, memory, claims[memory.id])
        if concern and was_approved(tx, memory, concern):
            concern = None
        if memory.id not in waiting:
            concern = concern or checks.trust_concern(tx, checks.tie_to_held_question(tx, memory))
        elif concern is None or waiting[memory.id].reason not in _SAY_NOTHING_OF_THE_TEXT:
            concern = waiting[memory.id]  # Held again, to pull back what an edit left in use.
        if concern:
            concerns[memory.id] = concern
    review.hold(tx, concerns)
    checked = [
        memories.update(
            tx,
            memory.id,
            screened=True,
            state=State.ACTIVE if memory.state == State.PENDING else memory.state,
        )
        for memory in memories.get_many(tx, [memory.id for memory in current])
    ]
    follow_up.admit(tx, [memory for memory in checked if memory.state == State.ACTIVE], priority)


def foreign_claims(embedder: Embedder, memory: StoredMemory) -> list[Claim]:
    """What a passage or a reply says of the user. The user's own statements just become history."""
    if memory.kind not in (Kind.PASSAGE, Kind.EPISODE) or memory.origin == Origin.USER:
        return []
    return [
        replace(claim, span=span)
        for span in sentences(memory.text)
        if (sentence := _as_the_user_would_say(memory, span.of(memory.text)))
        for scene in [Scene(embedder, own_words(sentence), memory.at.date())]
        for claim in verifier.verify(scene, rules.proposals(scene, ()))
        if claim.person == USER and claim.certainty == Certainty.SURE
    ]


def contradiction(tx: Transaction, memory: StoredMemory, claims: list[Claim]) -> Concern | None:
    if not claims or _is_own_reply(tx, memory):
        return None
    for claim in claims:
        holds = claim.stance == Stance.HOLDS
        fact_id = facts.contradicted_by(tx, ME, claim.slot, claim.value, holds)
        # An old reply that was true at its time is history, like the message that it answered.
        if fact_id and not (
            memory.kind == Kind.EPISODE and memory.at < memories.get(tx, fact_id).at
        ):
            return Concern(Reason.CONTRADICTION, claim.span, fact_id)
    return None


def _is_own_reply(tx: Transaction, memory: StoredMemory) -> bool:
    if memory.kind != Kind.EPISODE or memory.container_id is None:
        return False
    return not containers.get(tx, memory.container_id).provider


def _as_the_user_would_say(memory: StoredMemory, sentence: str) -> str:
    """Empty if the sentence is not about the user, which spares most text the tagger."""
    is_saved_memory = memory.kind == Kind.PASSAGE and memory.origin == Origin.ASSISTANT
    if is_saved_memory or has_cue("user", sentence, "person"):
        return in_first_person(sentence)
    if is_first_person(sentence, alone=True):
        return sentence if memory.kind == Kind.PASSAGE else ""
    return from_second_person(sentence) if has_cue("you", sentence, "person") else ""
