"""Reminders: when they are due, and what the user does to them and to other entries.

An entry that the user changes becomes a reminder that quotes it, and so is exported, edited and
undone as any fact is.
"""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from keepsake.domain.agenda import Act, Entry, EntryKind, Excerpt, Schedule, Statement
from keepsake.domain.arguments import required_text
from keepsake.domain.memories import ME, Span, State, StoredMemory
from keepsake.domain.review import Verdict
from keepsake.memory.checks import rewrite_checked, store_checked
from keepsake.memory.profile import facts
from keepsake.text import schedules, slots
from keepsake.vault.tables import agenda, decisions, lineage, memories
from keepsake.vault.tables import facts as queries
from keepsake.vault.tables.transaction import Transaction

_ALARMS_AHEAD = timedelta(days=31)
_MORNING = time(9)  # When one without a time rings. It shows from midnight.


def schedule_of(reminder: StoredMemory) -> Schedule | None:
    if reminder.schedule:
        return Schedule.from_json(reminder.schedule)
    return Schedule(reminder.due_on) if reminder.due_on else None


def entry_of(reminder: StoredMemory) -> Entry:
    source = Excerpt(reminder.id, Span(0, len(reminder.text)))
    entry = Entry(EntryKind.REMINDER, source, reminder.value or "", is_task=True)
    if when := schedule_of(reminder):
        return replace(entry, day=when.day, at=when.at, rule=when.rule, snoozed=when.snoozed)
    return entry


def due(tx: Transaction) -> list[Entry]:
    """Those whose time has come, after any that were missed."""
    now = tx.now.replace(tzinfo=None)
    found = map(entry_of, queries.reminders_due(tx, now.date()))
    return [entry for entry in found if (entry.snoozed or _moment(entry.day, entry.at)) <= now]


def alarms(tx: Transaction) -> list[datetime]:
    now = tx.now.replace(tzinfo=None)
    last, found = now.date() + _ALARMS_AHEAD, set[datetime]()
    for when in filter(None, map(schedule_of, queries.reminders_due(tx, last))):
        rung = when if when.at is not None else replace(when, at=_MORNING)
        starts = schedules.occurrences(rung, now.date(), last)
        found.update(filter(None, [when.snoozed, *starts]))
    return sorted(each for each in found if each > now)


def save(tx: Transaction, entry: Entry | None, title: str, when: Schedule | None) -> int:
    """Change an entry, or for None add one."""
    title, day = required_text(title).strip(), when.day if when else None
    changes: dict[str, Any] = {
        "value": title,
        "text": facts.text_of(ME, slots.REMINDER, title, day),
        "due_on": day,
        "schedule": when and when.to_json(),
        "edited": True,
    }
    if entry and entry.kind == EntryKind.REMINDER:
        return rewrite_checked(tx, entry.source.memory_id, **changes).id
    source = entry and memories.get(tx, entry.source.memory_id)
    stored = store_checked(tx, replace(facts.draft(ME, slots.REMINDER, title, tx.now), **changes))
    if entry and source:
        lineage.link(tx, stored.id, source.id, entry.source.span)
    return stored.id


def finish(tx: Transaction, entry: Entry) -> int:
    """One that repeats goes on to its next time."""
    reminder = _as_reminder(tx, entry)
    when, now = schedule_of(reminder), tx.now.replace(tzinfo=None)
    if when and (start := schedules.next_after(when, max(now, _moment(entry.day, entry.at)))):
        return save(
            tx, entry_of(reminder), entry.title, Schedule(start.date(), when.at, rule=when.rule)
        )
    until = max(tx.now, reminder.at)
    return memories.update(tx, reminder.id, state=State.SUPERSEDED, valid_until=until).id


def dismiss(tx: Transaction, entry: Entry) -> int:
    """Take it off the agenda, repeats and all. Its message stays."""
    reminder = _as_reminder(tx, entry)
    until = max(tx.now, reminder.at)
    return memories.update(tx, reminder.id, state=State.MISTAKEN, valid_until=until).id


def unnote(tx: Transaction, message_id: int, entry: Entry) -> None:
    """The sentence stays a mere report, however often it is indexed again."""
    if entry.kind == EntryKind.REMINDER:
        facts.unlearn(tx, entry.source.memory_id)
        return
    text = memories.get(tx, message_id).text
    spans = [each.span for each in (entry.source, *entry.changes) if each.memory_id == message_id]
    decisions.record(
        tx, [undone_key(message_id, span.of(text)) for span in spans], Verdict.REJECTED
    )
    found = agenda.statements_in(tx, [message_id])
    agenda.put_statements(tx, [message_id], [as_report(s) if s.span in spans else s for s in found])


def undone_key(message_id: int, words: str) -> str:
    return f"unnoted {message_id} {words}"


def as_report(statement: Statement) -> Statement:
    return Statement(statement.memory_id, statement.span, Act.REPORT)


def snooze(tx: Transaction, entry: Entry, until: datetime) -> int:
    """`until` is on the wall clock. Later repeats keep their time."""
    reminder = _as_reminder(tx, entry)
    when = replace(schedule_of(reminder) or Schedule(until.date()), snoozed=until)
    return memories.update(tx, reminder.id, due_on=when.day, schedule=when.to_json()).id


def _as_reminder(tx: Transaction, entry: Entry) -> StoredMemory:
    if entry.kind == EntryKind.REMINDER:
        return memories.get(tx, entry.source.memory_id)
    when = Schedule(entry.day, entry.at) if entry.day else None
    return memories.get(tx, save(tx, entry, entry.title, when))


def _moment(day: date | None, at: time | None) -> datetime:
    return datetime.combine(day or date.min, at or time.min)
