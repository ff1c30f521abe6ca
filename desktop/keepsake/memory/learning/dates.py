"""The day that a reminder names, counted from the day on which it was said."""

import calendar
import re
from datetime import date, timedelta

from keepsake.memory.learning.grammar import Language

_WEEK = 7
_YEAR = 12
_YEARS_TO_A_LEAP_DAY = 8


def take_day(text: str, today: date, language: Language) -> tuple[date | None, str]:
    """The first day named in `text`, and the text without it."""
    for pattern, meaning in language.table("days"):
        if found := pattern.search(text):
            try:
                day = _resolve(meaning, _numbers(found, language), today)
            except (ValueError, OverflowError):
                continue
            return day, text[: found.start()] + language.space + text[found.end() :]
    return None, text


def _numbers(found: re.Match[str], language: Language) -> dict[str, int]:
    return {
        name: int(language.rewrite(word, "numbers"))
        for name, word in found.groupdict().items()
        if word
    }


def _resolve(meaning: str, numbers: dict[str, int], today: date) -> date:
    """`meaning` is a unit, perhaps with a count: "days 1", "weeks", "weekday", "date"."""
    unit, _space, fixed = meaning.partition(" ")
    count = int(fixed) if fixed else numbers.get("count", 1)
    if unit == "days":
        return today + timedelta(days=count)
    if unit == "weeks":
        return today + timedelta(weeks=count)
    if unit == "months":
        year, month = _months_on(today, count)
        return date(year, month, min(today.day, calendar.monthrange(year, month)[1]))
    if unit == "weekday":
        return today + timedelta(days=(count - today.isoweekday() - 1) % _WEEK + 1)
    if unit == "next_week_on":
        return today + timedelta(days=_WEEK - today.isoweekday() + count)
    return _next_date(numbers, today)


def _next_date(numbers: dict[str, int], today: date) -> date:
    day = numbers["day"]
    if "year" in numbers:
        return date(numbers["year"], numbers["month"], day)
    for ahead in range(_YEAR * _YEARS_TO_A_LEAP_DAY):
        year, month = _months_on(today, ahead)
        exists = month == numbers.get("month", month) and day <= calendar.monthrange(year, month)[1]
        if exists and date(year, month, day) >= today:
            return date(year, month, day)
    raise ValueError("no such day")


def _months_on(today: date, count: int) -> tuple[int, int]:
    years, month = divmod(today.month - 1 + count, _YEAR)
    return today.year + years, month + 1
