"""The days on which something that repeats falls, and its rule in words."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from keepsake.domain.agenda import Schedule
from keepsake.domain.clock import local_time
from keepsake.domain.translation import _, plural
from keepsake.text.times import WEEKDAYS

_MOST_REPEATS = 40_000  # Every day for a century.
_SHORTEST_MONTH = 28
_ZONES_APART = timedelta(days=2)
_WORDED = {"FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "BYMONTH", "COUNT", "UNTIL", "WKST"}
_UNREADABLE = (ValueError, TypeError, KeyError, OverflowError, OSError)


def starts(schedule: Schedule) -> Iterator[datetime]:
    """In order, on the schedule's own wall clock. A rule that cannot be read repeats nothing."""
    first = datetime.combine(schedule.day, schedule.at or time())
    try:
        yield from (
            islice(rrulestr(schedule.rule, dtstart=first), _MOST_REPEATS)
            if schedule.rule
            else [first]
        )
    except _UNREADABLE:
        yield first


def occurrences(schedule: Schedule, first: date, last: date) -> list[datetime]:
    """The starts, on the user's wall clock, of those that touch these days."""
    limit = datetime.combine(last, time.max) + _ZONES_APART
    regular = takewhile(lambda start: start <= limit, starts(schedule))
    length = timedelta(minutes=max(schedule.minutes - 1, 0))
    earliest = datetime.combine(first, time()) - _ZONES_APART
    found = set()
    for start in (*(s for s in regular if s.date() not in schedule.skipped), *schedule.also):
        with suppress(*_UNREADABLE):  # The year 1 or 9999, in another zone.
            if start + length >= earliest:
                here = _here(start, schedule)
                if here.date() <= last and (here + length).date() >= first:
                    found.add(here)
    return sorted(found)


def beginning(now: datetime, day: date | None, at: time | None, rule: str = "") -> Schedule:
    """A reminder's, from its first time. With no day, that is the next time that the clock fits."""
    is_over = day is None and at is not None and at <= now.time()
    day = day or now.date() + timedelta(days=is_over)
    if "MONTHLY" in rule and "BYDAY" not in rule:
        rule, _named, wanted = rule.partition(";BYMONTHDAY=")
        last = int(wanted.partition(";")[0].rpartition(",")[2] or day.day)
        # So that the 31st falls in February too.
        days = ",".join(map(str, range(min(last, _SHORTEST_MONTH), last + 1)))
        rule += f";BYMONTHDAY={days}" + ";BYSETPOS=-1" * (last > _SHORTEST_MONTH)
    schedule = Schedule(day, at, rule=rule)
    return replace(schedule, day=next(starts(schedule)).date())


def next_after(schedule: Schedule, moment: datetime) -> datetime | None:
    return next((start for start in starts(schedule) if start > moment), None)


def _here(start: datetime, schedule: Schedule) -> datetime:
    if schedule.at is None or not schedule.zone:
        return start
    return local_time(start.replace(tzinfo=_zone(schedule.zone))).replace(tzinfo=None)


def _zone(name: str) -> tzinfo | None:
    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)


def in_words(rule: str) -> str:
    """Without its end, which the days that are listed show."""
    parts = {name: values.split(",") for name, values in (p.split("=") for p in rule.split(";"))}
    if "BYMONTHDAY" in parts and parts.pop("BYSETPOS", []):
        del parts["BYMONTHDAY"][:-1]
    return describe({name: parts[name] for name in parts.keys() - {"UNTIL", "COUNT"}}, str)


def weekday_name(number: int) -> str:
    names = _("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday")
    return names.split(", ")[number]


def describe(rule: Mapping[str, list[Any]], day_text: Callable[[date], str]) -> str:
    """Such as "every 2 weeks, on Monday, until 2026-06-01". Rare parts stay as they are written."""
    rule = dict(rule.items())
    days = [str(day) for day in rule.get("BYDAY", [])]
    if len(days) == 1 and len(rule.get("BYSETPOS", [])) == 1:  # Outlook's "second Tuesday".
        days = [f"{rule.pop('BYSETPOS')[0]}{days[0][-2:]}"]
    parts = [_frequency(str(rule["FREQ"][0]), int(rule.get("INTERVAL", [1])[0]))]
    details = [
        (_("on {days}"), [_weekday(day) for day in days]),
        (_("on {days}"), [_day_of_month(int(day)) for day in rule.get("BYMONTHDAY", [])]),
        (_("in {months}"), [month_name(int(month)) for month in rule.get("BYMONTH", [])]),
    ]
    for phrase, values in details:
        if listed := ", ".join(values):
            parts.append(phrase.format(days=listed, months=listed))
    for count in rule.get("COUNT", []):
        parts.append(plural("once", "{count} times", count).format(count=count))
    parts += [_("until {day}").format(day=day_text(day)) for day in rule.get("UNTIL", [])]
    parts += [f"{name}={','.join(map(str, rule[name]))}" for name in sorted(rule.keys() - _WORDED)]
    return ", ".join(parts)


def _frequency(unit: str, count: int) -> str:
    return {
        "SECONDLY": plural("every second", "every {count} seconds", count),
        "MINUTELY": plural("every minute", "every {count} minutes", count),
        "HOURLY": plural("every hour", "every {count} hours", count),
        "DAILY": plural("every day", "every {count} days", count),
        "WEEKLY": plural("every week", "every {count} weeks", count),
        "MONTHLY": plural("every month", "every {count} months", count),
        "YEARLY": plural("every year", "every {count} years", count),
    }[unit.upper()].format(count=count)


def _weekday(code: str) -> str:
    name = weekday_name(WEEKDAYS.index(code[-2:].upper()))
    if not code[:-2]:
        return name
    number = int(code[:-2])
    phrases = {
        1: _("the first {weekday}"),
        2: _("the second {weekday}"),
        3: _("the third {weekday}"),
        4: _("the fourth {weekday}"),
        -1: _("the last {weekday}"),
    }
    return phrases.get(number, "{weekday} ({number:+})").format(weekday=name, number=number)


def _day_of_month(number: int) -> str:
    return _("the last day") if number == -1 else _("day {number}").format(number=number)


def month_name(number: int) -> str:
    names = _(
        "January, February, March, April, May, June, July, August, September, October, "
        "November, December"
    )
    return dict(enumerate(names.split(", "), 1))[number]
