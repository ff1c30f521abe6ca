"""The time of day that a text names, and how often it says that something repeats."""

import re
from datetime import datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from keepsake.domain.memories import Span
from keepsake.text.dates import meanings
from keepsake.text.languages import (
    Languages,
    any_of,
    either,
    languages_in,
    numbered_groups,
    section,
    whole_word,
)

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_NOON = 12
_EARLIEST = 7  # "At six" is in the evening, and "at seven" in the morning.


class Clock(NamedTuple):
    at: time
    span: Span


class Repeat(NamedTuple):
    rule: str
    """An iCalendar RRULE."""
    span: Span


def clock_in(text: str, roughly: bool = False) -> Clock | None:
    """The last one, as "from 3pm to 5pm" may be a move. `roughly` lets "evening" stand for one."""
    languages = languages_in(text)
    part = _forms("parts", languages).search(text)
    usual = _table("hours", languages)[_given(part)["part"].lower()] if part else None
    for found in reversed(list(_forms("clocks", languages).finditer(text))):
        given = _given(found)
        hour, minute = (_number(given.get(name, "0"), languages) for name in ("hour", "minute"))
        is_plain = hour <= _NOON and not given.get("hour", "").startswith("0")
        if "pm" in given or "am" in given:
            hour = hour % _NOON + _NOON * ("pm" in given) if hour <= _NOON else hour
        elif "noon" in given:
            hour = _NOON
        elif is_plain and hour < _NOON and (usual >= _NOON if usual else hour < _EARLIEST):
            hour += _NOON
        if hour < 24 and minute < 60:
            return Clock(time(hour, 30 if "half" in given else minute), Span(*found.span()))
    return Clock(time(usual), Span(*part.span())) if part and usual and roughly else None


def part_in(text: str) -> Span | None:
    """Where it names a part of the day."""
    found = _forms("parts", languages_in(text)).search(text)
    return Span(*found.span()) if found else None


def shortly(text: str, now: datetime) -> tuple[datetime, Span] | None:
    """As in "in twenty minutes"."""
    languages = languages_in(text)
    if not (found := _forms("shortly", languages).search(text)):
        return None
    given = _given(found)
    count = 0.5 if "half" in given else _number(given["count"], languages)
    return now + timedelta(minutes=count * (60 if "hours" in given else 1)), Span(*found.span())


def repeat_in(text: str) -> Repeat | None:
    languages = languages_in(text)
    if not (found := _forms("repeats", languages).search(text)):
        return None
    given, known = _given(found), meanings(languages)
    days = [
        WEEKDAYS[known["weekday"][name.lower()] - 1]
        for name in re.findall(any_of(*known["weekday"]), given.get("days", ""), re.IGNORECASE)
    ]
    unit = next((name for name in _FREQUENCIES if name in given), "week")
    unit = known["unit"].get(given.get("unit", "").lower(), unit)
    if "workdays" in given or unit == "weekend":
        days = list(WEEKDAYS[:5] if "workdays" in given else WEEKDAYS[5:6])
    every = 2 if "other" in given else _number(given.get("count", "1"), languages)
    parts = {
        "FREQ": _FREQUENCIES.get(unit, "WEEKLY"),
        "INTERVAL": every if every > 1 else "",
        "BYDAY": ",".join(dict.fromkeys(days)),
        "BYMONTHDAY": min(_number(given.get("date", "0"), languages), 31) or "",
    }
    rule = ";".join(f"{name}={value}" for name, value in parts.items() if value)
    return Repeat(rule, Span(*found.span()))


def _given(found: re.Match[str]) -> dict[str, str]:
    return {name.rstrip("0123456789"): text for name, text in found.groupdict().items() if text}


def _number(word: str, languages: Languages) -> int:
    return int(word) if word.isdigit() else int(meanings(languages)["count"][word.lower()])


def _table(name: str, languages: Languages) -> dict[str, int]:
    return {
        word: value
        for table in section("clock", languages).get(name, ())
        for entry, value in table.items()
        for word in entry.split("|")
    }


@cache
def _forms(name: str, languages: Languages) -> re.Pattern[str]:
    known = meanings(languages)
    blanks = {
        "number": f"(?:[0-9]{{1,3}}|{any_of(*known['count'])})",
        "weekday": f"(?:{any_of(*known['weekday'])})",
        "unit": f"(?P<unit>{any_of(*known['unit'])})",
        "part": f"(?:{any_of(*_table('hours', languages))})",
    }
    forms = either(*(form for each in section("clock", languages)[name] for form in each))
    filled = re.sub(r"\{([a-z]+)\}", lambda blank: blanks[blank[1]], forms)
    return re.compile(whole_word(numbered_groups(filled), also="0-9"), re.IGNORECASE)
