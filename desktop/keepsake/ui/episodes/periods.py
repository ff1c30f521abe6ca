"""Episodes by the day on which they happened, in local time, and the bars that chart them."""

from array import array
from bisect import bisect_right
from calendar import monthrange
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from operator import neg

from keepsake.domain.browsing import Dated, Numbers
from keepsake.domain.clock import from_stored, local_time, to_stored
from keepsake.domain.translation import _
from keepsake.ui.kit.when import date_text
from keepsake.ui.memory_list.wording import local_midnight

_FEWEST_DAYS = 28
_MOST_BARS = 150  # Each is then about four pixels wide beside the detail pane.


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    last: date

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def text(self) -> str:
        if self.first == self.last:
            return date_text(self.first, _("d MMM yyyy"))
        if self == _month(self.first):
            return date_text(self.first, _("MMMM yyyy"))
        if self == _year(self.first):
            return str(self.first.year)
        ends = (date_text(day, _("d MMM yyyy")) for day in (self.first, self.last))
        return " – ".join(ends)


@dataclass(frozen=True, slots=True)
class Bar:
    period: Period
    count: int


def by_day(dated: Dated) -> dict[date, Numbers]:
    """Newest day first. Converts one time for each day, not one for each episode."""
    days: dict[date, Numbers] = {}
    start = 0
    while start < len(dated.ids):
        day = local_time(from_stored(dated.times[start])).date()
        midnight = to_stored(local_midnight(day))
        end = max(start + 1, bisect_right(dated.times, -midnight, start, key=neg))
        days.setdefault(day, array("q")).extend(dated.ids[start:end])
        start = end
    return days


def bars(days: Mapping[date, Numbers], today: date) -> list[Bar]:
    """A bar for each day, week, month or year: the shortest of them that fits."""
    if not days:
        return []
    last = max(*days, today)
    first = min(*days, last - timedelta(_FEWEST_DAYS - 1))
    units = ((_day, 70), (_week, 80 * 7), (_month, (_MOST_BARS - 2) * 30))
    unit = next((unit for unit, most_days in units if (last - first).days < most_days), _year)
    counts: Counter[Period] = Counter()
    for day, ids in days.items():
        counts[unit(day)] += len(ids)
    return [Bar(period, counts[period]) for period in _periods(unit, first, last)[-_MOST_BARS:]]


def _periods(unit: Callable[[date], Period], first: date, last: date) -> list[Period]:
    periods = [unit(first)]
    while periods[-1].last < last:
        periods.append(unit(periods[-1].last + timedelta(1)))
    return periods


def _day(day: date) -> Period:
    return Period(day, day)


def _week(day: date) -> Period:
    monday = day - timedelta(day.weekday())
    return Period(monday, monday + timedelta(6))


def _month(day: date) -> Period:
    return Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))


def _year(day: date) -> Period:
    return Period(date(day.year, 1, 1), date(day.year, 12, 31))
