"""The days that a text refers to, counted from the day on which it was said."""

import calendar
import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cache
from typing import Any, NamedTuple

from keepsake.domain.memories import Span
from keepsake.memory.recall.vocabulary import WORD_END, WORD_START, any_of, word_lists

Days = tuple[date, date]
_SATURDAY = 5


class Period(NamedTuple):
    first: date
    last: date
    span: Span
    any_year: bool = False
    """The text named no year, so the nearest one was taken."""


def periods(text: str, today: date, *, looking_back: bool = False) -> list[Period]:
    """Each period in `text`. "In March" is the nearest March, or the last if `looking_back`."""
    found = []
    for match in _pattern().finditer(text):
        parts = {
            name.rstrip("0123456789"): value.lower()
            for name, value in match.groupdict().items()
            if value
        }
        try:
            days, any_year = _resolve(parts, today, looking_back)
        except (ValueError, OverflowError):  # 31 February, or 9999 years ago.
            continue
        found.append(Period(*days, Span(*match.span()), any_year))
    return found


def _resolve(parts: dict[str, str], today: date, looking_back: bool) -> tuple[Days, bool]:
    if "phrase" in parts:
        unit, count = _meanings("phrases")[parts["phrase"]]
        return _units_away(unit, count, today), False
    step = _meanings("steps").get(parts.get("step", ""))
    if "unit" in parts:
        count = step if step is not None else _number(parts["count"])
        return _units_away(_unit(parts["unit"]), -count if "ago" in parts else count, today), False
    if "weekday" in parts:
        day = _weekday(parts, step or 0, today, looking_back)
        return (day, day), False
    if "year" in parts:
        return _in_year(parts, int(parts["year"])), False
    if "near_year" in parts:
        return _in_year(parts, today.year + _meanings("phrases")[parts["near_year"]][1]), False
    if "year_step" in parts:
        return _in_year(parts, today.year + _meanings("steps")[parts["year_step"]]), False
    years = range(today.year - 1, today.year + 2)
    options = list(_possible(lambda year: _in_year(parts, year), years))
    step = _meanings("steps").get(parts.get("lead", ""))
    if step == -1:
        return max(days for days in options if days[1] < today), False
    if step == 1:
        return min(days for days in options if days[0] > today), False
    if looking_back and step is None:
        return max(days for days in options if days[0] <= today), True
    return min(options, key=lambda days: max(days[0] - today, today - days[1])), step is None


def _possible(make: Callable[[int], Days], years: Iterable[int]) -> Iterable[Days]:
    for year in years:
        try:
            yield make(year)
        except ValueError:  # 29 February.
            continue


def _in_year(parts: dict[str, str], year: int) -> Days:
    if "season" in parts:
        first = date(year, 3 * _position("seasons")[parts["season"]], 1)
        return first, _units_away("month", 2, first)[1]
    if "month" not in parts:
        return date(year, 1, 1), date(year, 12, 31)
    month = _position("months").get(parts["month"]) or _number(parts["month"])
    if "day" in parts:
        day = date(year, month, _number(parts["day"]))
        return day, day
    return _units_away("month", 0, date(year, month, 1))


def _units_away(unit: str, count: int, today: date) -> Days:
    if unit == "day":
        return today + timedelta(count), today + timedelta(count)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        length = calendar.monthrange(year, month + 1)[1]
        return date(year, month + 1, 1), date(year, month + 1, length)
    if unit == "year":
        return date(today.year + count, 1, 1), date(today.year + count, 12, 31)
    monday = today + timedelta(7 * count - today.weekday())
    return monday + timedelta(_SATURDAY if unit == "weekend" else 0), monday + timedelta(6)


def _weekday(parts: dict[str, str], step: int, today: date, looking_back: bool) -> date:
    ahead = _position("weekdays")[parts["weekday"]] - 1 - today.weekday()
    if not parts["step"].isascii():  # Chinese and Japanese name the week, and then its day.
        return today + timedelta(ahead + 7 * step)
    if step == 1:
        return today + timedelta(ahead % 7 or 7)
    if step == -1:
        return today - timedelta(-ahead % 7 or 7)
    if looking_back and parts["step"] == "on":
        return today - timedelta(-ahead % 7)
    return today + timedelta((ahead + 3) % 7 - 3)


def _number(text: str) -> int:
    return _position("numbers").get(text) or int(text)


def _unit(text: str) -> str:
    units: dict[str, str] = word_lists("time")["units"]
    return next(unit for unit, names in units.items() if text in names.split("|"))


@cache
def _position(section: str) -> dict[str, int]:
    entries = enumerate(word_lists("time")[section], start=1)
    return {word: position for position, entry in entries for word in entry.split("|")}


@cache
def _meanings(section: str) -> dict[str, Any]:
    entries = word_lists("time")[section].items()
    return {word: meaning for entry, meaning in entries for word in entry.split("|")}


@cache
def _pattern() -> re.Pattern[str]:
    lists = word_lists("time")
    near_years = [entry for entry, (unit, _count) in lists["phrases"].items() if unit == "year"]
    wide_numbers = any_of(word for word in _position("numbers") if not word.isascii())
    slots = {
        "day": r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?",
        "month": rf"(?P<month>{any_of(lists['months'])})",
        "digits": r"(?P<month>[01]?[0-9])",
        "wide_month": rf"(?P<month>[01]?[0-9]|{wide_numbers}) ?月份?",
        "year": r"(?P<year>(?:19|20)[0-9][0-9])",
        "near_year": rf"(?P<near_year>{any_of(near_years)})",
        "season": rf"(?P<season>{any_of(lists['seasons'])})",
        "lead": rf"(?P<lead>{any_of([lists['leads']])})",
        "step": rf"(?P<step>{any_of(lists['steps'])})",
        "year_step": r"(?P<year_step>last|this|next)",
        "count": rf"(?P<count>[0-9]{{1,3}}|{any_of(lists['numbers'])})",
        "unit": rf"(?P<unit>{any_of(lists['units'].values())})",
        "weekday": rf"(?P<weekday>{any_of(lists['weekdays'])})",
        "phrase": rf"(?P<phrase>{any_of(lists['phrases'])})",
    }
    forms = [
        "{year}[-/]{digits}[-/]{day}",
        "{day} (?:of )?{month}(?:,? ?{year})?",
        "(?:{lead} )?{month} (?:the )?{day}(?:,? ?{year})?",
        "(?:{lead} )?{month},? (?:of )?{year}",
        "(?:{lead} )?{season} (?:of )?{year}",
        "(?:{lead} )?{month} (?:of )?{year_step} year",
        "(?!this may ){lead}[ -]{month}",
        "{lead} {season}",
        "{lead} {year}",
        "(?:{year} ?年|{near_year})の?(?:{wide_month}(?: ?{day} ?[日号])?|{season})",
        "{year} ?年",
        "{wide_month}(?: ?{day} ?[日号])?",
        "{count} ?{unit} ?(?P<ago>ago|back|以前|之前|前)",
        "in {count} {unit}",
        "{count}{unit}(?:以后|之后|后|後)",
        "{step} ?{weekday}",
        "(?!on ){step} {unit}(?! of)",
        "{phrase}",
    ]
    numbers = iter(range(1000))
    pattern = "|".join(form.format(**slots) for form in forms)
    # A group's name may stand only once, so each gets a number.
    pattern = re.sub(r"\(\?P<(\w+)>", lambda group: f"(?P<{group[1]}{next(numbers)}>", pattern)
    return re.compile(f"{WORD_START}(?:{pattern}){WORD_END}", re.IGNORECASE | re.ASCII)
