"""A repeating event that was changed for "this and all following", as two series."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from typing import Any

from keepsake.domain.agenda import Schedule
from keepsake.text.schedules import starts
from keepsake.text.times import WEEKDAYS

_INHERITED = ("SUMMARY", "LOCATION", "DESCRIPTION")
_COUNTABLE = ("FREQ", "INTERVAL", "COUNT", "WKST", "BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS")


def split_series(entry: Any, changes: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Each series, with the changes to single days of it. It alters the entries."""
    changes, moved = sorted(changes, key=lambda change: _day(change, "RECURRENCE-ID")), timedelta()
    own: list[Any] = []
    for change in changes:
        key = change["RECURRENCE-ID"]
        key.dt += moved  # It names the day that it would have had in the first series.
        if "RRULE" not in entry or key.params.get("RANGE", "").upper() != "THISANDFUTURE":
            own.append(change)
            continue
        day = _day(change, "RECURRENCE-ID")
        shift = _day(change, "DTSTART") - day if "DTSTART" in change else timedelta()
        _hand_over(entry, change, day, shift)
        if _day(entry, "DTSTART") < day:
            yield entry, own
        entry, own, moved = change, [], moved + shift
    yield entry, own


def _hand_over(entry: Any, heir: Any, day: date, shift: timedelta) -> None:
    rule = entry["RRULE"].copy()
    if "COUNT" in rule:
        written = ";".join(f"{n}={','.join(map(str, rule[n]))}" for n in _COUNTABLE if n in rule)
        every = starts(Schedule(_day(entry, "DTSTART"), rule=written))
        past = list(takewhile(lambda start: start < datetime.combine(day, time()), every))
        rule["COUNT"] = [max(1, rule["COUNT"][0] - len(past))]
    if shift and "BYMONTHDAY" in rule:
        rule["BYMONTHDAY"] = [(day + shift).day]
    if shift and "BYDAY" in rule:
        rule["BYDAY"] = [
            code[:-2] + WEEKDAYS[(WEEKDAYS.index(code[-2:].upper()) + shift.days) % 7]
            for code in map(str, rule["BYDAY"])
        ]
    heir["RRULE"] = rule
    heir.update({name: entry[name] for name in _INHERITED if name in entry and name not in heir})
    listed = entry.pop("EXDATE", [])
    for skipped in (
        each for part in (listed if isinstance(listed, list) else [listed]) for each in part.dts
    ):
        is_later = _date(skipped.dt) >= day
        (heir if is_later else entry).add("EXDATE", [skipped.dt + shift * is_later])
    entry["RRULE"].pop("COUNT", None)
    entry["RRULE"]["UNTIL"] = [day - timedelta(days=1)]


def _day(fields: Any, name: str) -> date:
    return _date(fields[name].dt)


def _date(at: date) -> date:
    return at.date() if isinstance(at, datetime) else at
