"""The whole way of a message or document into memory.

    record ──→ INTAKE ─┬→ admitted ─┬→ LEARN ──→ LEARN_WITH_MODEL
                       │            └→ SUMMARISE
                       └→ held ──→ approved in Review, and so admitted; or rejected, and erased

A name in capitals is a job. Each is queued in the transaction that makes it due, and is safe to
repeat, so a crash loses no step:

- Storing any memory queues INTAKE. A typed message is in use at once, unless `checks` holds it.
  Imported text is pending until then. Facts and summaries come this way too.
- `follow_up.admit` queues LEARN for the user's own words, and SUMMARISE for whatever holds them.
- LEARN queues LEARN_WITH_MODEL if a chat model is chosen.
- Keeping a file queues RECOGNISE, TRANSCRIBE or DESCRIBE, which store passages.
"""

import uuid
from collections.abc import Sequence
from datetime import datetime

from keepsake.domain import arguments
from keepsake.domain.arguments import required_text
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.jobs import Job, JobKind
from keepsake.domain.memories import (
    Container,
    ContainerKind,
    Kind,
    NewMemory,
    Origin,
    Span,
    State,
    StoredMemory,
)
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.agenda.noting import Noting
from keepsake.memory.checks import store_checked
from keepsake.memory.learning.service import Learning
from keepsake.memory.perceiving import Perceiving
from keepsake.memory.recall.service import Recall
from keepsake.memory.runner import Step
from keepsake.memory.screening.service import Screening
from keepsake.memory.upkeep.service import Upkeep
from keepsake.text.sentences import split_into_passages
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, memories
from keepsake.vault.tables.transaction import Transaction


def conversation_named(tx: Transaction, name: str | None, at: datetime | None = None) -> Container:
    """The conversation that a program calls `name`, or a new untitled one for None."""
    if name is None:
        return containers.ensure(tx, ContainerKind.CONVERSATION, uuid.uuid4().hex, at=at)
    name = arguments.string(name)
    return containers.ensure(tx, ContainerKind.CONVERSATION, name, title=name, at=at)


def record(
    tx: Transaction,
    text: str,
    conversation: str | None = None,
    at: datetime | None = None,
    role: str = "user",
    speaker: str | None = None,
    pasted: tuple[Span, ...] = (),
) -> StoredMemory:
    if role not in (Origin.USER, Origin.ASSISTANT):
        raise InvalidInputError(
            _('The role must be "user" or "assistant", not {role}.').format(role=repr(role))
        )
    time = tx.now if at is None else arguments.moment(at)
    message = NewMemory(
        kind=Kind.EPISODE,
        state=State.ACTIVE,
        origin=Origin(role),
        text=required_text(text),
        at=time,
        pasted=pasted,
        container_id=conversation_named(tx, conversation, time).id,
        speaker=None if speaker is None else arguments.string(speaker).strip() or None,
    )
    return store_checked(tx, message)


def store_document(tx: Transaction, title: str, text: str, key: str) -> Container:
    """Store `text` as pending passages, unless a document with this key exists."""
    if existing := containers.find(tx, ContainerKind.DOCUMENT, key):
        return existing
    document = containers.ensure(tx, ContainerKind.DOCUMENT, key, title=title)
    passages = [
        NewMemory(
            kind=Kind.PASSAGE,
            origin=Origin.DOCUMENT,
            text=piece,
            at=tx.now,
            container_id=document.id,
        )
        for piece in split_into_passages(text)
    ]
    memories.add_many(tx, passages)
    return document


def steps(
    database: Database,
    recall: Recall,
    screening: Screening,
    noting: Noting,
    learning: Learning,
    upkeep: Upkeep,
    perceiving: Perceiving,
) -> list[Step]:
    """The first that has work runs first, so what is admitted is learned before more comes in."""

    def take_in(batch: Sequence[Job], cancel: Cancellation) -> None:
        found = database.read(memories.get_many, [job.target for job in batch])
        recall.index(found)
        screening.screen([memory for memory in found if not memory.screened], batch[0].priority)
        noting.note(found)

    return [
        Step(JobKind.LEARN, learning.learn, batch=32),
        Step(JobKind.INTAKE, take_in, batch=64),
        Step(JobKind.LEARN_WITH_MODEL, learning.learn_with_model, when_idle=True, after_reply=True),
        Step(JobKind.SUMMARISE, upkeep.summarise, batch=8, when_idle=True),
        Step(JobKind.RECOGNISE, perceiving.recognise, is_slow=True),
        Step(JobKind.TRANSCRIBE, perceiving.transcribe, is_slow=True),
        Step(JobKind.DESCRIBE, perceiving.describe, when_idle=True),
    ]
