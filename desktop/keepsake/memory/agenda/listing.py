"""The agenda: what was noted from messages, with checkboxes, calendars and reminders."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date, time, timedelta
from functools import cached_property
from typing import NamedTuple

from keepsake.domain.agenda import Act, Agenda, Entry, EntryKind, Excerpt, Schedule, Statement
from keepsake.domain.memories import Span, State, is_own_words
from keepsake.memory.agenda import reminders
from keepsake.memory.agenda.following import FOLLOWED, TASK_DAYS, Said, Thread, follow
from keepsake.text import schedules
from keepsake.text.slots import REMINDER
from keepsake.text.spans import overlap
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, lineage, memories
from keepsake.vault.tables.transaction import Transaction

_MOST_FOLLOWED = 1000  # Statements.
_MOVED_BY = 45  # Days. A new date this near may be the same arrangement, in other words.


class History:
    """All that the agenda is worked out from, read in one call to the vault."""

    def __init__(self, tx: Transaction) -> None:
        self.today = tx.now.date()
        found = agenda.latest_statements(tx, FOLLOWED, _MOST_FOLLOWED)
        sources = {m.id: m for m in memories.get_many(tx, (each.memory_id for each in found))}
        self._said = [Said(each, sources[each.memory_id]) for each in found]
        self._reminders = agenda.reminders(tx)
        self._taken = [
            (source, quote)
            for reminder in self._reminders
            if reminder.sources
            for source, quote in lineage.quotes(tx, reminder.id).items()
        ]

    def threads(self) -> list[Thread]:
        return follow(each for each in self._said if is_own_words(each.message))

    def noted(self) -> list[Entry]:
        """From messages, ended ones too. One that the user has changed by hand is a reminder."""
        return [
            thread.entry for thread in self.threads() if not self._is_taken(thread.entry.source)
        ]

    def agenda(self, first: date, last: date, calendar: list[Entry]) -> Agenda:
        today = self.today
        noted = [
            thread.entry
            for thread in self.threads()
            if thread.is_open(today if thread.entry.is_task else first)
        ]
        boxes = [
            Entry(EntryKind.CHECKBOX, each.excerpt, each.text, each.statement.day, is_task=True)
            for each in self._said
            if not is_own_words(each.message)
        ]
        entries = [each for each in (*noted, *boxes, *calendar) if not self._is_taken(each.source)]
        entries += self._reminded(max(first, today), last)
        entries.sort(key=lambda each: (each.day or date.max, each.at or time.min))
        late = [each for each in entries if each.is_task and each.day and each.day < today]
        return Agenda(
            today,
            late,
            [e for e in entries if e.day and e not in late and e.day <= last and _end(e) >= first],
            [each for each in entries if not each.day],
        )

    def _reminded(self, first: date, last: date) -> Iterator[Entry]:
        for reminder in (each for each in self._reminders if each.state == State.ACTIVE):
            yield (entry := reminders.entry_of(reminder))
            schedule = reminders.schedule_of(reminder)
            for start in schedules.occurrences(schedule, first, last) if schedule else []:
                if start.date() != entry.day:
                    yield replace(entry, day=start.date(), snoozed=None)

    def _is_taken(self, source: Excerpt) -> bool:
        return any(
            taken == source.memory_id and (quote is None or overlap(quote, source.span))
            for taken, quote in self._taken
        )


def any_arranges(tx: Transaction, ids: Collection[int]) -> bool:
    """Whether the history is worth reading for these memories."""
    return any(each.act in FOLLOWED for each in agenda.statements_in(tx, ids))


def entries_from(tx: Transaction, ids: Collection[int]) -> dict[int, list[Entry]]:
    """For each of these messages, the entries that it was the last to add or change."""
    found: dict[int, list[Entry]] = {key: [] for key in ids}
    for fact in lineage.derived_from(tx, ids):
        is_set = fact.slot == REMINDER and fact.state == State.ACTIVE and not fact.edited
        if is_set and fact.sources[0] in found:
            found[fact.sources[0]].append(reminders.entry_of(fact))
    for entry in History(tx).noted() if any_arranges(tx, ids) else []:
        found.get((entry.source, *entry.changes)[-1].memory_id, []).append(entry)
    return found


class DaysArranged:
    """The days that messages set something for."""

    def __init__(self) -> None:
        self._said: set[Statement] = set()
        self._history: History | None = None

    def load(self, tx: Transaction, ids: Collection[int]) -> None:
        self._said.update(agenda.statements_in(tx, ids))
        if not self._history and any(each.act == Act.MOVED for each in self._said):
            self._history = History(tx)

    def by(self, memory_id: int) -> set[date]:
        found = (
            self._moved_to.get(memory_id) if each.act == Act.MOVED else each.day
            for each in self._said
            if each.memory_id == memory_id
        )
        return set(filter(None, found))

    @cached_property
    def _moved_to(self) -> dict[int, date | None]:
        """Which Friday a move means depends on the old day. It is too slow for `load`."""
        return {
            move.message.id: thread.entry.day
            for thread in (self._history.threads() if self._history else [])
            for move in [each for each in thread.said if each.statement.act == Act.MOVED][-1:]
        }


class Correction(NamedTuple):
    message_id: int
    is_sure: bool


def corrections(database: Database, ids: Collection[int]) -> dict[int, Correction]:
    """For these messages, the last one that changes, or may change, what they arranged."""
    found: dict[int, Correction] = {}
    threads = database.read(History).threads() if database.read(any_arranges, ids) else []
    for place, thread in enumerate(threads):
        if told := {each.message.id for each in thread.said}.intersection(ids):
            sure = [each.memory_id for each in thread.entry.changes]
            for change in sure or _possible_moves(thread, threads[place + 1 :])[:1]:
                found |= {said: Correction(change, bool(sure)) for said in told if said < change}
    return found


def _possible_moves(thread: Thread, following: Sequence[Thread]) -> list[int]:
    day = thread.entry.day
    return [
        later.entry.source.memory_id
        for later in following
        if later.said[0].statement.act == Act.MOVED and not later.said[0].people
        if day and later.entry.day and abs((later.entry.day - day).days) <= _MOVED_BY
        if thread.is_open(later.said[0].message.at.date())
    ]


def _end(entry: Entry) -> date:
    return (entry.day or date.min) + timedelta(minutes=max(entry.minutes - 1, 0))


def between(database: Database, first: date, last: date) -> Agenda:
    """With every to-do that is overdue or has no day."""
    history = database.read(History)
    since = min(first, history.today - timedelta(days=TASK_DAYS))
    starts = {
        memory_id: (schedule, found)
        for memory_id, saved in database.read(agenda.calendar_schedules, since, last)
        for schedule in [Schedule.from_json(saved)]
        for start in [since if schedule.is_task and not schedule.rule else first]
        if (found := schedules.occurrences(schedule, start, last))
    }
    calendar = [
        Entry(
            EntryKind.CALENDAR,
            Excerpt(passage.id, Span(0, len(title))),
            title,
            start.date(),
            None if schedule.at is None else start.time(),
            schedule.minutes,
            schedule.rule,
            schedule.is_task,
        )
        for passage in database.read(memories.get_many, starts)
        for title, (schedule, found) in [(passage.text.partition("\n")[0], starts[passage.id])]
        for start in found
    ]
    return history.agenda(first, last, calendar)
