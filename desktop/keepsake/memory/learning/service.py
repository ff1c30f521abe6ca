"""The jobs that learn facts from messages: at once without the chat model, and then with it."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from statistics import mean

from keepsake.domain.errors import UnavailableError
from keepsake.domain.jobs import Job, JobKind, Priority
from keepsake.domain.memories import State, StoredMemory
from keepsake.domain.models import (
    ChatChunk,
    ChatModel,
    ChatRequest,
    Embedder,
    ModelSettings,
    whole_text,
)
from keepsake.domain.review import Reason
from keepsake.domain.settings import LearningSettings
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.learning import grounding, permission, reading, update_profile
from keepsake.memory.learning.claim import Claim, Stance
from keepsake.memory.learning.lesson import Background, Lesson
from keepsake.memory.learning.reading import Note
from keepsake.memory.profile import facts, passing
from keepsake.text import slots
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations, jobs, memories, reviews, settings
from keepsake.vault.tables.transaction import Transaction

_TIMED = 50  # Messages, by which the time left is reckoned.
_QUEUED_AT_ONCE = 2000

Aside = Callable[[StoredMemory, ChatRequest, Cancellation], Iterable[ChatChunk] | None]
"""Puts a request after a message's conversation, which Ollama has cached. None if it has not."""


class Learning:
    def __init__(
        self,
        database: Database,
        embedder: Embedder,
        model: ChatModel,
        model_settings: Callable[[], ModelSettings],
    ) -> None:
        self._database = database
        self._embedder = embedder
        self._model = model
        self._model_settings = model_settings
        self._seconds: deque[float] = deque(maxlen=_TIMED)
        self.aside: Aside = lambda _message, _request, _cancel: None

    def learn(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        found = self._database.glance(memories.get_many, [job.target for job in batch])
        priority = batch[0].priority
        for message in sorted(found, key=lambda message: (message.at, message.id)):
            cancel.check()
            lesson = self._lesson(message)
            if lesson and (claims := lesson.claims(lesson.known(self._database))):
                self._database.write(_commit, lesson, claims, priority)
        if priority == Priority.UPGRADE:
            return
        if self._model_settings().model:
            ids = [message.id for message in found]
            self._database.write(jobs.enqueue, JobKind.LEARN_WITH_MODEL, ids, priority)
        elif not self._database.glance(settings.load, LearningSettings).unread:
            self._database.write(_leave_unread)

    def learn_with_model(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        model = self._model.describe()
        if model is None or model.tiny:  # A tiny one finds less than the tagger does.
            self._database.write(_leave_unread)
            return
        for message in self._database.glance(memories.get_many, [job.target for job in batch]):
            start, lesson = time.monotonic(), self._lesson(message)
            if lesson and not self._database.glance(permission.is_paused, message):
                scene = lesson.scene
                known = lesson.known(self._database)
                more = lesson.earlier_proposals()
                if reading.is_worth_reading(scene, known):
                    reply = self._ask(message, reading.request_for(scene, known), cancel)
                    more += grounding.proposals(reading.notes_in(reply), scene, known)
                claims = lesson.claims(known, more)
                self._database.write(_commit_reading, lesson, claims, batch[0].priority)
            self._seconds.append(time.monotonic() - start)

    def propose(self, subject: str, slot: str, value: str, message_id: int) -> StoredMemory | None:
        """A tool's proposal, checked like any other. None if the message does not support it."""
        for message in self._database.glance(memories.get_many, [message_id]):
            if lesson := self._lesson(message):
                proposed = list(grounding.proposals([Note(subject, slot, value)], lesson.scene, ()))
                claims = [
                    claim
                    for claim in lesson.claims((), proposed)
                    if claim.stance == Stance.HOLDS
                    and slots.stems(value) & slots.stems(claim.value)
                ]
                stored = self._database.write(
                    _commit, lesson, claims, Priority.LIVE, Reason.PROPOSED
                )
                return next(iter(stored), None)
        return None

    def read_again(self) -> int:
        """Queue all of the user's messages for the chat model, and give their count."""
        model = self._model.describe()
        if model is None or model.tiny:
            raise UnavailableError(
                _("Reading needs a chat model of 1B or more. Choose one in Settings, under Models.")
            )
        count = last = 0
        while queued := self._database.write(_queue_again, last):
            count, last = count + len(queued), max(queued)
        self._database.write(settings.change, LearningSettings, unread=False)
        return count

    def seconds_for(self, messages: int) -> float | None:
        timed = list(self._seconds)
        return messages * mean(timed) if timed and messages else None

    def expire(self, _cancel: Cancellation) -> None:
        self._database.write(passing.expire)

    def _lesson(self, message: StoredMemory) -> Lesson | None:
        background = self._database.glance(Background.of, message)
        return Lesson(self._embedder, message, background) if background else None

    def _ask(self, message: StoredMemory, request: ChatRequest, cancel: Cancellation) -> str:
        """Of a reply that was cut off, the last line may be half a value."""
        chunks = list(self.aside(message, request, cancel) or self._model.stream(request, cancel))
        reply, usage = whole_text(chunks), chunks[-1].usage
        return reply.rpartition("\n")[0] if usage and usage.cut_off else reply


def _commit(
    tx: Transaction,
    lesson: Lesson,
    claims: Sequence[Claim],
    priority: Priority,
    unsure: Reason = Reason.UNSURE_FACT,
) -> list[StoredMemory]:
    message = _if_unchanged(tx, lesson)
    if message is None:
        return []
    stored = [update_profile.learn(tx, claim, message, priority, unsure) for claim in claims]
    return memories.get_many(tx, [fact.id for fact in stored if fact])


def _commit_reading(
    tx: Transaction, lesson: Lesson, claims: Sequence[Claim], priority: Priority
) -> None:
    """What the message taught before, and this reading does not bear out, is taken back."""
    if _if_unchanged(tx, lesson) is None:
        return
    said = [slots.stems(claim.value) for claim in claims]
    earlier = memories.get_many(tx, [fact.id for fact in lesson.background.taught])
    earlier = [fact for fact in earlier if _rests_on_reading_alone(tx, fact, lesson.message)]
    # First those that it has no word for, so that a value which they displaced is current again.
    for fact in earlier:
        if not any(slots.stems(fact.value or "") & stems for stems in said):
            facts.remove(tx, fact)
    stored = _commit(tx, lesson, claims, priority)
    waiting = [fact.value or "" for fact in stored if fact.state == State.HELD]
    for fact in memories.get_many(tx, {fact.id for fact in earlier} - {fact.id for fact in stored}):
        if not any(slots.says_less(fact.value or "", fuller) for fuller in waiting):
            facts.remove(tx, fact)


def _rests_on_reading_alone(tx: Transaction, fact: StoredMemory, message: StoredMemory) -> bool:
    chosen = fact.edited or fact.pinned or (fact.approved and not message.approved)
    asked = fact.slot == slots.NOTE or slots.describe(fact.slot or "").asked_only
    concern = reviews.concerns(tx, [fact.id]).get(fact.id)
    standing = fact.state == State.ACTIVE or (concern and concern.reason == Reason.UNSURE_FACT)
    return bool(standing) and fact.sources == (message.id,) and not (chosen or asked)


def _if_unchanged(tx: Transaction, lesson: Lesson) -> StoredMemory | None:
    """None if it has been edited, held or forgotten meanwhile."""
    found = memories.unchanged(tx, [lesson.message])
    return found[0] if found and permission.may_teach(tx, found[0]) else None


def _leave_unread(tx: Transaction) -> None:
    jobs.drop_all(tx, JobKind.LEARN_WITH_MODEL)
    settings.change(tx, LearningSettings, unread=True)


def _queue_again(tx: Transaction, after_id: int) -> list[int]:
    ids = conversations.own_messages(tx, after_id, _QUEUED_AT_ONCE)
    jobs.enqueue(tx, JobKind.LEARN_WITH_MODEL, ids, Priority.IMPORT)
    return ids
