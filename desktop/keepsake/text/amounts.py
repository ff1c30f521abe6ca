"""Amounts of money and other quantities, and their totals."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from keepsake.domain.memories import Span
from keepsake.text.dates import Tense, periods
from keepsake.text.languages import any_of, languages_in, section
from keepsake.text.spans import blanked
from keepsake.text.times import clock_in
from keepsake.text.words import words

_GROUPED = re.compile(r"[.,\u202f\u00a0](?=\d{3}(?!\d))")


class Amount(NamedTuple):
    value: Decimal
    unit: str
    """Empty if none is given."""
    span: Span


def amounts_in(text: str, said_on: date) -> list[Amount]:
    """Those with a unit first. Days and times are none."""
    when = [period.span for period in periods(text, said_on, Tense.FUTURE)]
    # "At 85" may as well be a price.
    when += [c.span for c in [clock_in(text)] if c and re.search("[:apm点]", c.span.of(text)[2:])]
    units, found = _units(languages_in(text)), []
    for each in _pattern(languages_in(text)).finditer(blanked(text, when, " ")):
        digits = each["number"] if each["number"][0] == "0" else _GROUPED.sub("", each["number"])
        if re.fullmatch(r"\d+(?:[.,]\d+)?", digits):
            unit = units.get((each["before"] or each["after"] or "").lower(), "")
            value = Decimal(digits.replace(",", ".")) * (1000 if each["thousands"] else 1)
            found.append(Amount(value, unit, Span(*each.span())))
    return sorted(found, key=lambda amount: not amount.unit)


def units_in(text: str) -> set[str]:
    units = _units(languages_in(text))
    return {units[word] for word in words(text) if word in units}


def totals(amounts: Iterable[Amount]) -> list[str]:
    """One sum for each unit, as "340 + 85 = £425". Bare numbers join a unit only if it is alone."""
    amounts = list(amounts)
    named = {amount.unit for amount in amounts} - {""}
    usual = named.pop() if len(named) == 1 else ""
    groups = defaultdict(list)
    for amount in amounts:
        groups[amount.unit or usual].append(amount.value)
    return [
        " + ".join(map(str, values)) + " = " + _written(sum(values, Decimal()), unit)
        if len(values) > 1
        else _written(values[0], unit)
        for unit, values in groups.items()
    ]


def _written(value: Decimal, unit: str) -> str:
    return f"{value} {unit}" if unit.isalpha() else f"{unit}{value}"


@cache
def _units(languages: tuple[str, ...]) -> dict[str, str]:
    tables = section("measures", languages)["names"]
    return {w: unit for table in tables for unit, names in table.items() for w in names.split()}


@cache
def _pattern(languages: tuple[str, ...]) -> re.Pattern[str]:
    units = _units(languages)
    signs = any_of(*(word for word in units if not word.isalpha()), "usd", "eur", "gbp")
    return re.compile(
        rf"(?:(?P<before>{signs}) ?|(?<![a-z\d.,/#-]))"
        r"(?P<number>\d{1,12}(?:[.,\u202f\u00a0]\d{1,3}){0,5})"
        rf"(?(before)(?P<thousands>k)?)(?: ?(?P<after>{any_of(*units)}))?(?![a-z\d%/])",
        re.IGNORECASE,
    )
