"""The sample vault: some months in the life of an invented person.

It is filled without the embedder or a model, so that it opens before anything is downloaded.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from keepsake.domain.agenda import Act, Statement
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.locations import data_folder, resource
from keepsake.domain.memories import ContainerKind, Kind, NewMemory, Origin, Span, State
from keepsake.domain.review import Concern, Reason
from keepsake.domain.work import Cancellation
from keepsake.memory import follow_up
from keepsake.memory.checks import store_checked
from keepsake.memory.profile import facts
from keepsake.memory.upkeep.journal import Journal
from keepsake.memory.upkeep.summaries import Summaries
from keepsake.text.sentences import asks, sentences
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, containers, jobs, lineage, memories, reviews
from keepsake.vault.tables.transaction import Transaction

PASSPHRASE = "sample"
_TURN = timedelta(seconds=40)
_MOST_JOBS = 100

Entry = Mapping[str, Any]


def path() -> Path:
    return data_folder() / "sample" / "Sample.keepsake"


def fill(database: Database) -> None:
    database.write(_store, json.loads(resource("sample.json").read_text("utf-8")))
    queued = database.read(jobs.next_batch, JobKind.SUMMARISE, Priority.IMPORT, _MOST_JOBS)
    for job in queued:
        Summaries(database, model=None).summarise(job, Cancellation())
    database.write(jobs.finish, queued)
    Journal(database, embedder=None, model=None).refresh(Cancellation())


def _store(tx: Transaction, sample: Entry) -> None:
    known: dict[str, int] = {}
    for talk in sample["conversations"]:
        _store_conversation(tx, talk, known)
    for document in sample["documents"]:
        _store_document(tx, document)


def _store_conversation(tx: Transaction, talk: Entry, known: dict[str, int]) -> None:
    start = _time_of(tx, talk)
    title = talk["title"]
    container = containers.ensure(tx, ContainerKind.CONVERSATION, title, title=title, at=start)
    said = NewMemory(
        kind=Kind.EPISODE,
        state=State.ACTIVE,
        origin=Origin.USER,
        text="",
        at=start,
        container_id=container.id,
        screened=True,
    )
    for number, turn in enumerate(talk["turns"]):
        at = start + 2 * number * _TURN
        message = store_checked(tx, replace(said, text=turn["user"], at=at))
        answer = replace(said, origin=Origin.ASSISTANT, text=turn["reply"], at=at + _TURN)
        reply = store_checked(tx, replace(answer, sources=(message.id,)))
        lineage.record_given(tx, reply.id, [known[value] for value in turn.get("given", [])])
        follow_up.summarise_again(tx, [message], Priority.IMPORT)
        told = [span for span in sentences(message.text) if not asks(span.of(message.text))]
        agenda.put_statements(tx, [], [Statement(message.id, span, Act.REPORT) for span in told])
        for fact in turn.get("facts", []):
            known[fact["value"]] = _store_fact(tx, fact, message.id, known)
        for subject, slot, value in turn.get("suggested", []):
            facts.suggest(tx, subject, slot, value, Reason.UNSURE_FACT, [message.id])


def _store_fact(tx: Transaction, fact: Entry, message_id: int, known: dict[str, int]) -> int:
    message = memories.get(tx, message_id)
    new = facts.draft(fact.get("subject", "me"), fact["slot"], fact["value"], message.at)
    stored = memories.add(tx, replace(new, pinned=fact.get("pinned", False), screened=True))
    start = message.text.index(fact["quote"])
    lineage.link(tx, stored.id, message_id, Span(start, start + len(fact["quote"])))
    if "replaces" in fact:
        memories.update(tx, known[fact["replaces"]], state=State.SUPERSEDED, valid_until=message.at)
    return stored.id


def _store_document(tx: Transaction, document: Entry) -> None:
    at, title = _time_of(tx, document), document["title"]
    container = containers.ensure(
        tx, ContainerKind.DOCUMENT, title, title=title, provider="file", location=title, at=at
    )
    for place, text, *held_for in document["passages"]:
        passage = NewMemory(
            kind=Kind.PASSAGE,
            state=State.ACTIVE,
            origin=Origin.DOCUMENT,
            text=text,
            at=at,
            container_id=container.id,
            place=place,
            screened=True,
        )
        stored = store_checked(tx, passage)
        for reason in held_for:  # As the classifier would, had it been downloaded.
            reviews.hold(tx, stored.id, Concern(Reason(reason), sentences(text)[0]))
        follow_up.summarise_again(tx, [stored], Priority.IMPORT)


def _time_of(tx: Transaction, entry: Entry) -> datetime:
    day = tx.now - timedelta(days=entry["days_ago"])
    return day.replace(hour=entry["hour"], minute=entry["days_ago"] * 7 % 60)
