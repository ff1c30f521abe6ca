"""Dates such as 03/04/25, whose order only the other dates in the same file can tell."""

from collections.abc import Sequence
from datetime import date
from enum import Enum

DAY = r"(\d{4}|\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)"
"""Its four groups are a written day. They have to be a pattern's first."""
_LAST_CENTURY_FROM = 69


class Order(Enum):
    """The places of the year, the month and the day."""

    DAY_FIRST = (3, 2, 0)
    MONTH_FIRST = (3, 0, 2)
    YEAR_FIRST = (0, 2, 3)


def day_of(written: Sequence[str], order: Order) -> date:
    """Raises ValueError if there is no such day."""
    year, month, day = (written[place] for place in order.value)
    if len(year) == 1:  # As in version 1.2.3.
        raise ValueError
    century = 0 if len(year) == 4 else 1900 if int(year) >= _LAST_CENTURY_FROM else 2000
    return date(century + int(year), int(month), int(day))


def possible_orders(days: Sequence[Sequence[str]]) -> list[Order]:
    """Those in which all of them are dates. Two that give the same dates count as one."""
    orders = [Order.DAY_FIRST, Order.MONTH_FIRST]
    if any(len(written[0]) == 4 for written in days):
        orders = [Order.YEAR_FIRST]
    readings: dict[tuple[date, ...], Order] = {}
    for order in orders:
        try:
            readings.setdefault(tuple(day_of(written, order) for written in days), order)
        except ValueError:
            continue
    found = list(readings.values())
    return found[:1] if all(written[1] == "." for written in days) else found  # As Europe writes.
