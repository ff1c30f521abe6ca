"""A calendar's rule of repetition, in words."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from keepsake.domain.translation import _, plural

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_WORDED = {"FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "BYMONTH", "COUNT", "UNTIL", "WKST"}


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
        (_("in {months}"), [_month_name(int(month)) for month in rule.get("BYMONTH", [])]),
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
    name = weekday_name(_WEEKDAYS.index(code[-2:].upper()))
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


def _month_name(number: int) -> str:
    names = _(
        "January, February, March, April, May, June, July, August, September, October, "
        "November, December"
    )
    return dict(enumerate(names.split(", "), 1))[number]
