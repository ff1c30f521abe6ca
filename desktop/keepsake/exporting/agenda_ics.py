"""The agenda as an iCalendar file, without what came from other calendars."""

from datetime import UTC, datetime, timedelta
from typing import TextIO

from keepsake.domain.meter import Meter
from keepsake.memory.agenda import listing
from keepsake.vault.database import Database
from keepsake.vault.file import backups

_AHEAD = timedelta(days=3660)


def write(database: Database, file: TextIO, meter: Meter) -> None:
    """Times float, so they keep their hour in any zone. A series is written once."""
    from icalendar import Calendar, Event, Todo, vRecur

    calendar = Calendar({"VERSION": "2.0", "PRODID": "-//Keepsake//Agenda//EN"})
    now, seen = database.clock(), set()
    vault_id = database.read(lambda tx: backups.vault_id(tx.connection))
    found = database.read(listing.History).agenda(now.date(), now.date() + _AHEAD, calendar=[])
    for entry in (*found.overdue, *found.dated, *found.undated):
        if entry.source in seen:
            continue
        seen.add(entry.source)
        item = Event() if entry.day else Todo()  # Many calendars show no to-dos.
        item.add("UID", f"{entry.source.memory_id}.{entry.source.span.start}@{vault_id}")
        item.add("DTSTAMP", now.astimezone(UTC))
        item.add("SUMMARY", entry.title)
        if entry.day:
            item.add(
                "DTSTART", entry.day if entry.at is None else datetime.combine(entry.day, entry.at)
            )
        if entry.rule:
            item.add("RRULE", vRecur.from_ical(entry.rule))
        calendar.add_component(item)
    meter.reach(1)
    file.write(calendar.to_ical().decode())
