"""The days that a text refers to, counted from the day on which it was said."""

import calendar
import locale
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum, auto
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from keepsake.domain.memories import Span
from keepsake.text.languages import (
    ENGLISH,
    Languages,
    any_of,
    cue,
    languages_in,
    numbered_groups,
    section,
    whole_word,
)
from keepsake.text.spans import replaced

Days = tuple[date, date]
_Parts = dict[str, Any]
"""What a form's blanks were filled with, as numbers: {"month": 3, "day": 14}."""

_SATURDAY, _MONTHS = 5, 12
_MONTH_FIRST = ("US", "PH", "CN", "TW", "JP", "KR", "United States", "China", "Japan", "Korea")
"""Regions, as Unix and as Windows name them."""
_YEARS_TO_A_LEAP_DAY = 8
_FORTNIGHT: _Parts = {"unit": "week", "count": 2}
_HALF_A_WEEK, _HALF_A_MONTH = 4, 15
_LONGEST_AHEAD = 330  # Days. A date with no year that lies further off has just passed.


class Tense(Enum):
    """Which March or Friday is meant, where the words leave it open."""

    PAST = auto()
    NEAREST = auto()
    FUTURE = auto()


class Counted(Enum):
    """Whether words name one day by counting from the day on which they are said."""

    SURELY = auto()  # "Yesterday", "next Tuesday"
    PERHAPS = auto()  # "Friday", "the 9th", "in two weeks"


class Period(NamedTuple):
    first: date
    last: date
    span: Span
    any_year: bool = False
    """The text named no year, so the nearest one was taken."""
    day: date | None = None
    """The one day that it stands for, if any: "in two weeks" does, and "in March" does not."""
    bare: str = ""
    """ "weekday" or "day", if that is all that it gives."""
    counted: Counted | None = None


def periods(
    text: str, today: date, tense: Tense = Tense.NEAREST, language: str = ""
) -> list[Period]:
    """Each period in `text`. In the future tense a day is expected, so a bare "Friday" counts."""
    languages = languages_in(text, language)
    found = []
    for match in _pattern(languages, tense == Tense.FUTURE).finditer(text):
        # Passing over 31 February, 9999 years ago, and a form that only looks like a time.
        with suppress(ValueError, OverflowError, KeyError):
            found.append(_period(_parts(match, languages), Span(*match.span()), today, tense))
    return found


def days_ahead(text: str, today: date, near: date | None = None) -> list[Period]:
    """The single days to come that `text` names. A bare "Friday" or "the 9th" is the one `near`."""
    found = periods(text, today, Tense.FUTURE)
    if near:
        anchors = [max(today, near - timedelta(days)) for days in (_HALF_A_WEEK, _HALF_A_MONTH)]
        by_week, by_month = (periods(text, anchor, Tense.FUTURE) for anchor in anchors)
        found = [
            {"weekday": weekly, "day": monthly}.get(period.bare, period)
            for period, weekly, monthly in zip(found, by_week, by_month, strict=False)
        ]
    return [
        each
        for each in found
        if each.day and each.day >= today and not _has_just_passed(each, today)
    ]


def _has_just_passed(period: Period, today: date) -> bool:
    return period.any_year and (period.first - today).days > _LONGEST_AHEAD


def take_day(text: str, today: date, language: str) -> tuple[date | None, str]:
    """The first day to come that `text` names, and the text without it."""
    space = "" if language in ("zh", "ja") else " "
    for period in periods(text, today, Tense.FUTURE, language):
        owns = text.startswith(("'", "’"), period.span.end)  # "Tomorrow's talk"
        if period.day and period.day >= today and not owns:
            return period.day, replaced(text, [period.span], lambda _day: space)
    rest, soon = cue("soon", "time", (language,)).subn("", text, count=1)
    return today if soon else None, rest


@cache
def calendar_words(languages: Languages = ENGLISH) -> frozenset[str]:
    tables = (_table(name, languages) for name in ("months", "weekdays", "phrases"))
    return frozenset().union(*tables)


def _period(parts: _Parts, span: Span, today: date, tense: Tense) -> Period:
    if "first" in parts:
        parts = parts | _day_and_month(parts["first"], parts["second"])
    if "rolling" in parts:
        parts = parts if "unit" in parts else parts | _FORTNIGHT
        away = parts["step"] * parts.get("count", 1)
        first, last = sorted([today, _day_away(parts["unit"], away, today) or today])
        return Period(first, last, span)
    if "phrase" in parts or "unit" in parts:
        step: int = parts.get("step", 0)
        unit, away = parts.get("phrase") or (parts["unit"], parts.get("count", step))
        away = -away if "ago" in parts else away
        first, last = _units_away(unit, away, today)
        day = _day_away(unit, away, today)
        return Period(first, last, span, day=day, counted=_counted(parts, unit))
    any_year = False
    if "weekday" in parts:
        first = last = _weekday(parts, today, tense)
    elif "year" in parts:
        first, last = _in_year(parts, parts["year"])
    elif "near_year" in parts or "year_step" in parts:
        away = parts["near_year"][1] if "near_year" in parts else parts["year_step"]
        first, last = _in_year(parts, today.year + away)
    else:
        first, last = _in_likeliest_year(parts, today, tense)
        any_year = parts["lead"] is None if "lead" in parts else True
    bare = "".join(parts) if len(parts) == 1 else ""
    return Period(
        first, last, span, any_year, first if first == last else None, bare, _counted(parts)
    )


def _counted(parts: _Parts, unit: str = "") -> Counted | None:
    if unit == "day" and ("phrase" in parts or "ago" in parts):
        return Counted.SURELY
    if "weekday" in parts:
        return Counted.SURELY if parts.get("step") or parts.get("week_step") else Counted.PERHAPS
    return Counted.PERHAPS if "count" in parts or parts.keys() == {"day"} else None


def month_comes_first() -> bool:
    """In the computer's region."""
    name = locale.getlocale(locale.LC_TIME)[0] or locale.getlocale()[0] or ""
    return re.split("[_-]", name)[-1] in _MONTH_FIRST


def _day_and_month(first: int, second: int) -> _Parts:
    """Of "3/4". Where either order makes a date, the computer's region decides."""
    if second > _MONTHS or (first <= _MONTHS and month_comes_first()):
        return {"month": first, "day": second}
    return {"day": first, "month": second}


def _in_likeliest_year(parts: _Parts, today: date, tense: Tense) -> Days:
    options, step = list(_occurrences(parts, today)), parts.get("lead")
    if step == -1:
        return max(days for days in options if days[1] < today)
    if step == 1:
        return min(days for days in options if days[0] > today)
    if tense == Tense.FUTURE:
        return min(days for days in options if days[1] >= today)
    if tense == Tense.PAST and step is None:
        return max(days for days in options if days[0] <= today)
    return min(options, key=lambda days: max(days[0] - today, today - days[1]))


def _occurrences(parts: _Parts, today: date) -> Iterator[Days]:
    monthly = parts.keys() == {"day"}  # "On the 31st"
    for year in range(today.year - 1, today.year + _YEARS_TO_A_LEAP_DAY + 1):
        for each in [{**parts, "month": month} for month in range(1, 13)] if monthly else [parts]:
            with suppress(ValueError):  # 29 February.
                yield _in_year(each, year)


def _in_year(parts: _Parts, year: int) -> Days:
    if "season" in parts:
        first = date(year, 3 * parts["season"], 1)
        return first, _units_away("month", 2, first)[1]
    if "day" in parts:
        day = date(year, parts["month"], parts["day"])
        return day, day
    if "month" in parts:
        return _units_away("month", 0, date(year, parts["month"], 1))
    if not parts:
        raise ValueError("no time")
    return date(year, 1, 1), date(year, 12, 31)


def _units_away(unit: str, away: int, today: date) -> Days:
    if unit == "day":
        return today + timedelta(away), today + timedelta(away)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + away, 12)
        length = calendar.monthrange(year, month + 1)[1]
        return date(year, month + 1, 1), date(year, month + 1, length)
    if unit == "year":
        return date(today.year + away, 1, 1), date(today.year + away, 12, 31)
    monday = today + timedelta(7 * away - today.weekday())
    return monday + timedelta(_SATURDAY if unit == "weekend" else 0), monday + timedelta(6)


def _day_away(unit: str, away: int, today: date) -> date | None:
    if unit in ("day", "weekend"):
        first, last = _units_away(unit, away, today)
        return today if first <= today <= last else first
    if not away:
        return None
    if unit == "week":
        return today + timedelta(weeks=away)
    last = _units_away("month", away * 12 if unit == "year" else away, today)[1]
    return last.replace(day=min(today.day, last.day))


def _weekday(parts: _Parts, today: date, tense: Tense) -> date:
    ahead, step = parts["weekday"] - 1 - today.weekday(), parts.get("step", 0)
    if "week_step" in parts and (parts["week_step"] or tense != Tense.FUTURE):
        return today + timedelta(ahead + 7 * parts["week_step"])
    if step == -1:
        return today - timedelta(-ahead % 7 or 7)
    if step == 1 and ahead == 1:  # Nobody calls tomorrow "next Tuesday".
        return today + timedelta(ahead + 7)
    if step == 1 or tense == Tense.FUTURE:
        return today + timedelta(ahead % 7 or 7)
    if tense == Tense.PAST and "step" not in parts:
        return today - timedelta(-ahead % 7)
    return today + timedelta((ahead + 3) % 7 - 3)


def _parts(match: re.Match[str], languages: Languages) -> _Parts:
    parts: _Parts = {}
    for group, written in match.groupdict().items():
        if written:
            name, word = group.rstrip("0123456789"), written.lower()
            meaning = meanings(languages).get(name, {}).get(word)
            if meaning is None and name not in ("lead", "ago", "rolling"):
                meaning = int(word)
            parts[name] = meaning
    return parts


@cache
def meanings(languages: Languages) -> dict[str, dict[str, Any]]:
    """For each part of a time, what its words stand for."""
    plural = ("weekday", "season", "unit", "step", "phrase")
    found = {name: _table(f"{name}s", languages) for name in plural}
    numbers = _table("numbers", languages)
    return {
        **found,
        **dict.fromkeys(("lead", "year_step", "week_step"), found["step"]),
        **dict.fromkeys(("count", "day"), numbers),
        "month": numbers | _table("months", languages),
        "near_year": {word: each for word, each in found["phrase"].items() if each[0] == "year"},
    }


def _table(name: str, languages: Languages) -> dict[str, Any]:
    """Each word's meaning, which in a list is its place, from one."""
    return {
        word: meaning
        for table in section("time", languages).get(name, ())
        for entry, meaning in (table.items() if isinstance(table, dict) else zip(table, count(1)))
        for word in entry.split("|")
    }


@cache
def _pattern(languages: Languages, terse: bool) -> re.Pattern[str]:
    numerals = any_of(*(word for word in _table("numbers", languages) if not word.isascii()))
    blanks = {name: f"(?P<{name}>{any_of(*known)})" for name, known in meanings(languages).items()}
    blanks |= {
        "day": "(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?",
        "day_numeral": f"(?P<day>[0-3]?[0-9]|{numerals})",
        "month": f"(?P<month>{any_of(*_table('months', languages))})",
        "month_number": "(?P<month>[01]?[0-9])",
        "month_numeral": f"(?P<month>[01]?[0-9]|{numerals})",
        "numeric": "(?P<first>[0-3]?[0-9])/(?P<second>[0-3]?[0-9])",
        "year": "(?P<year>(?:19|20)[0-9][0-9])",
        "lead": f"(?P<lead>{any_of(*_table('leads', languages))})",
        "count": f"(?P<count>[0-9]{{1,3}}|{any_of(*_table('numbers', languages))})",
    }
    time = section("time", languages)
    lists = [*time["forms"], *(time["terse_forms"] if terse else ()), ["{phrase}"]]
    forms = "|".join(form for each in lists for form in each)
    pattern = numbered_groups(re.sub(r"\{([a-z_]+)\}", lambda blank: blanks[blank[1]], forms))
    return re.compile(whole_word(f"(?:{pattern})", also="0-9"), re.IGNORECASE)
