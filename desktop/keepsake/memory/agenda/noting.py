"""Indexing what each of the user's sentences does, and the open checkboxes in their notes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from keepsake.domain.agenda import LIMITS, Act, Statement
from keepsake.domain.memories import Kind, Span, StoredMemory, is_own_words, is_users_message
from keepsake.domain.models import Embedder
from keepsake.memory.agenda.reminders import as_report, undone_key
from keepsake.memory.learning import acts, permission
from keepsake.memory.learning.lesson import LONGEST_READ, ROLE_PLAY_TURNS
from keepsake.memory.learning.requests import reminds
from keepsake.memory.learning.scene import readable
from keepsake.text import dates, relations, times
from keepsake.text.authorship import BLANK, in_role_play, own_words
from keepsake.text.clauses import clauses
from keepsake.text.languages import cue, has_cue
from keepsake.text.sentences import asks, questions_in
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, containers, decisions, facts, memories
from keepsake.vault.tables.transaction import Transaction

_CHECKBOX = re.compile(r"^[ \t]*(?:[-*+]|\d{1,9}[.)]) \[ \] +(\S.*)$", re.MULTILINE)
_NOT_TOLD = ("request", "chatter")
# The classifier's chances, set on model-written lives. Missing a limit costs most, and an ending
# does nothing unless it names what it ends.
_TOLD, _LIMIT, _ENDING, _ARRANGED, _TASK = 0.45, 0.35, 0.25, 0.2, 0.45
_NEAR_DAYS = 180


class Noting:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder

    def note(self, batch: Sequence[StoredMemory]) -> None:
        own = [memory for memory in batch if is_own_words(memory) and not memory.speaker]
        found = [each for memory in batch for each in checkboxes(memory)]
        found += statements(self._embedder, own)
        if found or self._database.glance(agenda.statements_in, [memory.id for memory in own]):
            self._database.write(_store, batch, found)


def checkboxes(memory: StoredMemory) -> Iterator[Statement]:
    for box in _CHECKBOX.finditer(memory.text) if memory.kind == Kind.PASSAGE else ():
        named = dates.periods(box[1], memory.at.date())
        day = next((period.day for period in named if period.day), None)
        yield Statement(memory.id, Span(*box.span(1)), Act.TASK, day)


def statements(embedder: Embedder, messages: Sequence[StoredMemory]) -> list[Statement]:
    said = [
        (message, span)
        for message in messages
        for own in [own_words(message.text[:LONGEST_READ], message.pasted)]
        for span in readable(own)
        if not (asks(span.of(own)) or reminds(span.of(own)))
        if 2 * span.of(own).count(BLANK) < len(span.of(own))
    ]
    chances = acts.acts_of(embedder, [span.of(message.text) for message, span in said])
    read = [
        (message, span, _act(each, span.of(message.text), message.at.date()))
        for (message, span), each in zip(said, chances, strict=True)
    ]
    asking = {message.id for message, _span, act in read if act is None}
    asking |= {message.id for message in messages if questions_in(message.text[:LONGEST_READ])}
    return [
        part
        for message, span, act in read
        if act and not (message.id in asking and _binds_nobody(act, span.of(message.text)))
        for part in _dated(Statement(message.id, span, act), message)
    ]


def _binds_nobody(act: Act, sentence: str) -> bool:
    """Beside a request, a limit such as "No long words" is on the answer, and not on a life."""
    return act in LIMITS and not (has_cue("personal", sentence) or relations.words_in(sentence))


def _act(chances: Mapping[str, float], sentence: str, today: date) -> Act | None:
    if 1 - sum(chances[label] for label in _NOT_TOLD) < _TOLD:
        return None
    likeliest = max(Act, key=lambda act: chances[act])
    if likeliest in (Act.PLAN, Act.MOVED, Act.CANCELLED):
        return likeliest
    if chances[Act.TASK] >= _TASK:
        return Act.TASK
    is_ahead = any(
        0 < (period.first - today).days <= _NEAR_DAYS and period.day
        for period in dates.periods(sentence, today)
    )
    if is_ahead and chances[Act.PLAN] + chances[Act.MOVED] + chances[Act.TASK] >= _ARRANGED:
        return max(Act.PLAN, Act.MOVED, key=lambda act: chances[act])
    if sum(chances[act] for act in LIMITS) >= _LIMIT:
        return max(LIMITS, key=lambda act: chances[act])
    return Act.DONE if chances[Act.DONE] >= _ENDING else Act.REPORT


def _dated(whole: Statement, message: StoredMemory) -> Iterator[Statement]:
    """A sentence with two days makes two plans, and one with two errands two to-dos.

    In a move, the last day is the new one.
    """
    if whole.act not in (Act.TASK, Act.PLAN, Act.MOVED):
        yield whole
        return
    text, today = message.text, message.at.date()
    parts = [whole.span]
    for clause in clauses(text, whole.span)[1:] if whole.act != Act.MOVED else []:
        before = Span(parts[-1].start, clause.start)
        if dates.days_ahead(before.of(text), today) and dates.days_ahead(clause.of(text), today):
            parts[-1:] = [before, Span(clause.start, whole.span.end)]
    if whole.act == Act.TASK and not dates.days_ahead(whole.span.of(text), today):
        joints = list(cue("next_task", "agenda").finditer(text, *whole.span))
        starts = [whole.span.start, *(joint.end() for joint in joints)]
        parts = list(map(Span, starts, [*(joint.start() for joint in joints), whole.span.end]))
    for part in parts:
        said = part.of(text)
        days, clock = dates.days_ahead(said, today), times.clock_in(said)
        day = days[-1 if whole.act == Act.MOVED else 0].day if days else None
        act = Act.REPORT if whole.act == Act.PLAN and not day else whole.act
        span = Span(part.start, part.start + len(said.rstrip(" ,;，；")))
        yield replace(whole, span=span, act=act, day=day, at=clock.at if clock else None)


def _store(tx: Transaction, seen: Sequence[StoredMemory], found: Sequence[Statement]) -> None:
    revisions = {memory.id: memory.revision for memory in seen}
    kept = {
        memory.id: memory.text
        for memory in memories.get_many(tx, (each.memory_id for each in found))
        if memory.revision == revisions[memory.id] and _is_meant(tx, memory)
    }
    found = [each for each in found if each.memory_id in kept]
    undone = decisions.verdicts(
        tx, [undone_key(s.memory_id, s.span.of(kept[s.memory_id])) for s in found]
    )
    left = [as_report(each) if no else each for each, no in zip(found, undone, strict=True)]
    agenda.put_statements(tx, revisions, left)


def _is_meant(tx: Transaction, memory: StoredMemory) -> bool:
    """Not a game, and not something that the user asked to have left unlearned."""
    if not is_own_words(memory):
        return True
    if permission.is_paused(tx, memory) or (
        memory.container_id and not containers.get(tx, memory.container_id).learnable
    ):
        return False
    turns = facts.turns_before(tx, memory, ROLE_PLAY_TURNS)
    return not in_role_play([turn.text for turn in turns if is_users_message(turn)], memory.text)
