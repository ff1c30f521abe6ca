"""The events and to-dos of an .ics calendar. A repeating event is one entry."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from keepsake.domain.agenda import Schedule
from keepsake.domain.clock import storable_time, system_clock
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.documents import html
from keepsake.importing.documents.calendar_series import split_series
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Section, UnreadableError
from keepsake.text.lines import TRAILING_SPACE
from keepsake.text.schedules import describe, weekday_name
from keepsake.text.words import shortened

_COMPONENT = re.compile(
    r"^BEGIN:(VEVENT|VTODO|VJOURNAL|VTIMEZONE)$.*?(?:^END:\1$|(?=^BEGIN:\1)|\Z)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_HOME_ZONE = re.compile(r"^X-WR-TIMEZONE[^:\n]*:(.+)$", re.MULTILINE | re.IGNORECASE)
_SUMMARY = re.compile(r"^SUMMARY[^:\n]*:(.+)$", re.MULTILINE | re.IGNORECASE)
_RESTLESS_ZONE = re.compile(r"FREQ=(?!YEARLY)|BY(?:HOUR|MINUTE|SECOND)=\d+,", re.IGNORECASE)
_RULE = re.compile(r"^RRULE:(.*)\n", re.MULTILINE | re.IGNORECASE)  # Exchange writes "MO, TU".
_MARKUP = re.compile(r"</?(?:a|b|br|p|div|span|ul|li|html|u|i)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_FOLD = re.compile(rb"\r?\n[ \t]")
_MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    OSError,
    InvalidInputError,
)
_NAME_CHARACTERS = 80
_MOST_LISTED = 12
_FURTHEST_AHEAD = timedelta(hours=13, seconds=1)
_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")


def read(data: bytes) -> Iterator[Section | Skipped]:
    # Lines are folded by bytes, so a fold can fall inside a character.
    text = TRAILING_SPACE.sub("", decode(data if b"\0" in data else _FOLD.sub(b"", data)))
    if "BEGIN:VCALENDAR" not in text.upper():
        raise UnreadableError(_("It is not an iCalendar file. Export the calendar again as .ics."))
    text = _RULE.sub(lambda rule: rule[0].replace(" ", "") if rule[1].strip() else "", text)
    home = _home_zone(text)
    series: dict[object, list[Any]] = defaultdict(list)
    # Each is parsed alone, so that one broken event costs only itself. Zones have to come first.
    for found in sorted(_COMPONENT.finditer(text), key=lambda c: c[1].upper() != "VTIMEZONE"):
        if found[1].upper() == "VTIMEZONE" and _RESTLESS_ZONE.search(found[0]):
            yield Skipped(_("A time zone"), _("Its clocks change more often than any zone's do."))
            continue
        try:
            for entry in _parse(found[0]):
                series[str(entry.get("UID") or found.start())].append(entry)
        except _MALFORMED:
            title = _SUMMARY.search(found[0])
            yield _damaged(title[1] if title else "")
    for entries in series.values():
        changes = [entry for entry in entries if "RECURRENCE-ID" in entry]
        for entry in [entry for entry in entries if "RECURRENCE-ID" not in entry] or changes:
            try:
                own = [] if "RECURRENCE-ID" in entry else changes
                for part, its_changes in split_series(entry, own):
                    yield _Entry(part, home).section(its_changes)
            except _MALFORMED:
                yield _damaged(str(entry.get("SUMMARY", "")))


def _parse(component: str) -> list[Any]:
    from icalendar import Calendar

    with warnings.catch_warnings(action="ignore"):  # It warns when it works out a vendor's zone.
        calendar = Calendar.from_ical(f"BEGIN:VCALENDAR\n{component}\nEND:VCALENDAR\n")
    return [entry for entry in calendar.subcomponents if entry.name != "VTIMEZONE"]


def _damaged(title: str) -> Skipped:
    return Skipped(
        shortened(title, _NAME_CHARACTERS) or _("Untitled event"),
        _("The event is cut off, or its dates cannot be read."),
    )


def _home_zone(text: str) -> tzinfo:
    """The zone for times given in UTC or in none: the calendar's own, or else the user's."""
    import tzlocal

    try:
        named = _HOME_ZONE.search(text)
        return ZoneInfo(named[1].strip()) if named else tzlocal.get_localzone()
    except _MALFORMED:
        return system_clock().tzinfo or UTC


class _Entry:
    def __init__(self, fields: Any, home: tzinfo) -> None:
        self._fields = fields
        self._home = self._zone = home
        self._unknown_zone = None
        self._is_due = fields.name == "VTODO" and "DUE" in fields
        start = fields.get("DUE" if self._is_due else "DTSTART")
        self._start: date | None = None if start is None else start.dt
        if isinstance(self._start, datetime):
            if self._start.tzinfo is None:
                self._unknown_zone = start.params.get("TZID")
            elif self._start.tzname() != "UTC":
                self._zone = self._start.tzinfo
            self._start = self._local(self._start)

    def section(self, changes: list[Any]) -> Section:
        lines = [self._text("SUMMARY") or _("Untitled event")]
        if self._text("STATUS").upper() == "CANCELLED":
            lines.append(_("Cancelled"))
        if self._text("STATUS").upper() == "COMPLETED":
            lines.append(_("Done"))
        rules = [
            describe(rule, lambda until: str(self._last(until).date()))
            for rule in self._all("RRULE")
        ]
        guests = [str(guest.params.get("CN", guest)) for guest in self._all("ATTENDEE")]
        details = [
            (
                _("Due: {value}") if self._is_due else _("When: {value}"),
                [self._when()] if self._start else [],
            ),
            (_("Repeats: {value}"), rules),
            (_("Also on: {value}"), self._days("RDATE")),
            (_("Except: {value}"), self._days("EXDATE")),
            (_("Changed: {value}"), [self._change(change) for change in changes]),
            (_("Where: {value}"), [self._text("LOCATION")]),
            (_("With: {value}"), [guest.removeprefix("mailto:") for guest in guests]),
        ]
        lines += [line.format(value=_listed(values)) for line, values in details if any(values)]
        text = "\n".join([*lines, self._text("DESCRIPTION")])
        if self._start is None:
            return Section(text)
        start = self._local(self._start)
        storable_time(start)
        return Section(text, self._day(self._start), start, self._schedule(start, changes))

    def _schedule(self, start: datetime, changes: list[Any]) -> Schedule | None:
        """None for what is cancelled or done, and for a diary's entry."""
        if self._is_over() or self._fields.name == "VJOURNAL":
            return None
        is_timed, end = isinstance(self._start, datetime), self._end()
        moved = [_Entry(change, self._home) for change in changes]
        added = [self._wall(at) for at in self._dates("RDATE")]
        added += [self._wall(each._start) for each in moved if each._start and not each._is_over()]
        dropped = [*self._dates("EXDATE"), *(change["RECURRENCE-ID"].dt for change in changes)]
        return Schedule(
            start.date(),
            start.time() if is_timed else None,
            max(0, (self._local(end) - start) // timedelta(minutes=1)) if end else 0,
            (getattr(self._zone, "key", None) or f"{start:%z}") if is_timed else "",
            next(map(self._rule, self._all("RRULE")), ""),
            tuple(added),
            tuple(self._wall(at).date() for at in dropped),
            is_task=self._fields.name == "VTODO",
        )

    def _rule(self, rule: Any) -> str:
        """One that repeats within a day would flood the agenda, which shows only its start."""
        if str(rule["FREQ"][0]).upper() not in _FREQUENCIES:
            return ""
        parts = {name: ",".join(map(str, values)) for name, values in rule.items()}
        for until in rule.get("UNTIL", []):
            parts["UNTIL"] = f"{self._last(until):%Y%m%dT%H%M%S}"
        within_a_day = ("BYHOUR", "BYMINUTE", "BYSECOND")
        return ";".join(f"{name}={parts[name]}" for name in parts if name not in within_a_day)

    def _last(self, until: date) -> datetime:
        if not isinstance(until, datetime):
            return datetime.combine(until, time.max)
        if isinstance(self._start, datetime) or until.tzinfo is None:
            return self._wall(until)
        # In UTC, it is the midnight that begins the last day, or the second that ends it.
        day = (until + _FURTHEST_AHEAD).date() - timedelta(days=until.second == 59)
        return datetime.combine(day, time.max)

    def _is_over(self) -> bool:
        return self._text("STATUS").upper() in ("CANCELLED", "COMPLETED")

    def _wall(self, at: date) -> datetime:
        """An all-day series keeps to the days that are written, in whatever zone."""
        if isinstance(at, datetime) and not isinstance(self._start, datetime):
            return at.replace(tzinfo=None)
        return self._local(at).replace(tzinfo=None)

    def _when(self) -> str:
        start, end = self._start, self._end()
        assert start is not None
        first = f"{weekday_name(start.weekday())} {self._day(start)}"
        if not isinstance(start, datetime):
            last = self._day(end - timedelta(days=1)) if end and end != start else self._day(start)
            days = first if last <= self._day(start) else f"{first} – {last}"
            return _("{days}, all day").format(days=days)
        until = ""
        if end and (end := self._local(end)) != start:
            same_day = self._day(end) == self._day(start)
            until = f"–{end:%H:%M}" if same_day else f" – {end:%Y-%m-%d %H:%M}"
        zone = self._unknown_zone or getattr(self._zone, "key", None) or f"UTC{start:%z}"
        return f"{first} {start:%H:%M}{until} ({zone})"

    def _end(self) -> date | None:
        end: date | None = None
        if "DTEND" in self._fields:
            end = self._fields["DTEND"].dt
        elif "DURATION" in self._fields:
            end = self._start + self._fields["DURATION"].dt
        return end

    def _change(self, fields: Any) -> str:
        changed = _Entry(fields, self._home)
        if changed._text("STATUS").upper() == "CANCELLED" or changed._start is None:
            outcome = [_("Cancelled")]
        else:
            differing = [
                n
                for n in ("SUMMARY", "LOCATION", "DESCRIPTION")
                if changed._text(n) != self._text(n)
            ]
            outcome = [changed._when(), *filter(None, map(changed._text, differing))]
        return f"{self._day(fields['RECURRENCE-ID'].dt)} → {', '.join(outcome)}"

    def _local(self, at: date) -> datetime:
        if not isinstance(at, datetime):
            return datetime.combine(at, time(), self._zone)
        return at.astimezone(self._zone) if at.tzinfo else at.replace(tzinfo=self._zone)

    def _day(self, at: date) -> str:
        return self._wall(at).date().isoformat()

    def _days(self, name: str) -> list[str]:
        return [self._day(at) for at in self._dates(name)]

    def _dates(self, name: str) -> list[date]:
        values = [value.dt for listed in self._all(name) for value in listed.dts]
        return [value[0] if isinstance(value, tuple) else value for value in values]

    def _all(self, name: str) -> list[Any]:
        values = self._fields.get(name, [])
        return values if isinstance(values, list) else [values]

    def _text(self, name: str) -> str:
        text = "\n".join(map(str, self._all(name))).strip()
        return html.text_of(text.replace("\n", "<br>")) if _MARKUP.search(text) else text


def _listed(values: list[str]) -> str:
    """Years of exceptions would crowd out the event itself, so the latest are kept."""
    return "; ".join(values if len(values) <= _MOST_LISTED else ["…", *values[-_MOST_LISTED:]])
