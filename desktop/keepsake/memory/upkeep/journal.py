"""Summaries by day, week, month, person and topic, made of the user's dated statements."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

import numpy as np

from keepsake.domain.agenda import Act
from keepsake.domain.browsing import Filter
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import ME, Kind, Scope, Span, State, StoredMemory
from keepsake.domain.models import ChatModel, Embedder
from keepsake.domain.people import Person
from keepsake.domain.work import Cancellation, batched
from keepsake.memory.profile import people
from keepsake.memory.profile.corrected import outdated_spans
from keepsake.memory.upkeep import summaries
from keepsake.memory.upkeep.journal_lines import Line, Writer
from keepsake.memory.upkeep.summaries import Material
from keepsake.memory.upkeep.topics import topics
from keepsake.text import relations
from keepsake.text.excerpts import LONGEST_SENTENCE
from keepsake.text.names import known_spans
from keepsake.text.spans import merged, overlap
from keepsake.text.words import normalised
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, memories, upkeep, vectors

_MOST_STATEMENTS = 3000
"""The latest. Summaries of the months before them stay as they are."""
_PAGE = 200
_LEAST = 3  # Messages. A summary of fewer would only repeat them.
_MODEL_DAYS = 92  # An import of years would keep the model busy for days.
_PERIODS: dict[Scope, Callable[[date], str]] = {
    Scope.MONTH: lambda day: f"{day:%Y-%m}",
    Scope.WEEK: lambda day: str(day - timedelta(day.weekday())),
    Scope.DAY: str,
}

Group = tuple[Scope, str, list[Line]]


def summaries_of(database: Database, scope: Scope) -> list[StoredMemory]:
    pages = batched(database.read(upkeep.summary_ids, scope), _PAGE)
    return [summary for page in pages for summary in database.read(memories.get_many, page)]


class Journal:
    def __init__(
        self, database: Database, embedder: Embedder | None, model: ChatModel | None
    ) -> None:
        self._database = database
        self._writer = Writer(database, embedder, model)
        self._done_for: object = None

    def refresh(self, cancel: Cancellation) -> None:
        if self._version() == self._done_for:
            return
        lines, since = self._lines()
        groups = [*_by_period(lines), *self._by_person(lines), *self._by_topic(lines)]
        for scope in (*_PERIODS, Scope.PERSON, Scope.TOPIC):
            unclaimed = summaries_of(self._database, scope)
            for _scope, label, own in (group for group in groups if group[0] == scope):
                cancel.check()
                if earlier := _predecessor(scope, label, own, unclaimed):
                    unclaimed.remove(earlier)
                self._write(earlier, scope, label, own, cancel)
            for orphan in (each for each in unclaimed if each.at.date() >= since):
                self._write(orphan, scope, "", [], cancel)
        self._done_for = self._version()

    def _version(self) -> object:
        return self._database.clock().date(), self._database.read(upkeep.journal_version)

    def _lines(self) -> tuple[list[Line], date]:
        """One for each message, less what was never true; and the first day that they cover."""
        found = self._database.read(agenda.latest_statements, Act, _MOST_STATEMENTS)
        spans = {i: [s.span for s in own] for i, own in groupby(found, lambda s: s.memory_id)}
        lines = []
        for page in batched(list(spans), _PAGE):
            said = self._database.read(memories.get_many, page)
            slips = self._database.read(outdated_spans, said, True)
            for message in (each for each in said if each.kind == Kind.EPISODE):
                true = [
                    s
                    for s in spans[message.id]
                    if not any(overlap(s, c) for c in slips[message.id])
                ]
                if span := _first_run(true, message.text):
                    lines.append(Line(message, span))
        if len(found) < _MOST_STATEMENTS or not lines:
            return lines, date.min
        since = (lines[0].day.replace(day=1) + timedelta(31)).replace(day=1)
        return [line for line in lines if line.day >= since], since

    def _by_person(self, lines: Sequence[Line]) -> Iterator[Group]:
        cards = self._database.read(people.cards, Filter(kinds=[Kind.SLOT], states=[State.ACTIVE]))
        called = {name: p for p in cards.people if p.subject != ME for name in _names_of(p)}
        theirs: dict[Person, list[Line]] = defaultdict(list)
        for line in lines:
            named = {normalised(span.of(line.text)) for span in known_spans(line.text, called)}
            for person in {called[name] for name in named if name in called}:
                theirs[person].append(line)
        for person, own in theirs.items():
            if len(own) >= _LEAST:
                yield Scope.PERSON, person.subject, own

    def _by_topic(self, lines: Sequence[Line]) -> Iterator[Group]:
        found = {}
        for page in batched([line.message.id for line in lines], _PAGE):
            found.update(self._database.read(vectors.vectors_of, page))
        lines = [line for line in lines if line.message.id in found]
        if len(lines) >= _LEAST:
            rows = np.stack([found[line.message.id] for line in lines])
            for label, places in topics([line.text for line in lines], rows):
                if len({lines[place].message.container_id for place in places}) >= _LEAST:
                    yield Scope.TOPIC, label, [lines[place] for place in places]

    def _write(
        self,
        earlier: StoredMemory | None,
        scope: Scope,
        label: str,
        lines: Sequence[Line],
        cancel: Cancellation,
    ) -> None:
        today = self._database.clock().date()
        is_over = scope in _PERIODS and label < _PERIODS[scope](today)
        sources = [line.message for line in lines]
        material = Material(
            scope, sources, [line.text for line in lines], label=label, closed=is_over
        )
        if summaries.is_current(earlier, material):
            return
        fresh = bool(lines) and (today - lines[-1].day).days <= _MODEL_DAYS
        by_model = is_over and fresh and not (earlier and earlier.edited)
        text, quotes = self._writer.written(lines, by_model, cancel)
        material = replace(material, quotes=quotes)
        self._database.write(summaries.store, earlier, material, text, Priority.IMPORT)


def _first_run(spans: Sequence[Span], text: str) -> Span | None:
    """Sentences that follow each other, since one by itself may lose its subject."""
    run = None
    for span in spans:
        longer = merged([run, span] if run else [span], text)
        if len(longer) > 1 or longer[0].end - longer[0].start > LONGEST_SENTENCE:
            break
        run = longer[0]
    return run


def _names_of(person: Person) -> list[str]:
    only = person.owner == ME and not relations.meaning(person.relation).several
    names = [person.name, *person.name.split()[:1], *person.aliases, person.relation * only]
    return [normalised(name) for name in names if name]


def _by_period(lines: Sequence[Line]) -> Iterator[Group]:
    """A week or day that has all of its month's or week's lines would say nothing new."""
    seen = set()
    for scope, name_of in _PERIODS.items():
        periods = defaultdict(list)
        for line in lines:
            periods[name_of(line.day)].append(line)
        for label, own in periods.items():
            ids = frozenset(line.message.id for line in own)
            if len(own) >= _LEAST - (scope == Scope.MONTH) and ids not in seen:
                seen.add(ids)
                yield scope, label, own


def _predecessor(
    scope: Scope, label: str, lines: Sequence[Line], existing: Sequence[StoredMemory]
) -> StoredMemory | None:
    """A topic's name drifts, so it is known by its sources."""
    if scope != Scope.TOPIC:
        return next((summary for summary in existing if summary.label == label), None)
    ids = {line.message.id for line in lines}
    sharing = [summary for summary in existing if ids.intersection(summary.sources)]
    return max(sharing, key=lambda summary: len(ids.intersection(summary.sources)), default=None)
