from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.text.amounts import amounts_in, totals

DAY = date(2026, 8, 9)


def added(*texts):
    return totals(amounts_in(text, DAY)[0] for text in texts)


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("Roofer on 3 March at 9:30, 1,250 quid", "1250", "£"),
        ("Rechnung über 1.200,50 €", "1200.50", "€"),
        ("3 coats of paint for $48.99", "48.99", "$"),
        ("£2k on the boiler", "2000", "£"),
        ("ran 5k", "5", "km"),
        ("Puncture on the M62, 35.", "35", ""),
        ("修车花了800块", "800", "¥"),
    ],
)
def test_an_amount_is_read_as_people_write_it(text, value, unit):
    assert amounts_in(text, DAY)[0][:2] == (Decimal(value), unit)


def test_bare_numbers_join_the_only_unit():
    assert added("40 quid", "55 this time") == ["40 + 55 = £95"]


def test_currencies_and_units_are_never_added_together():
    assert added("£40", "€10", "5 euros", "12", "3 km") == ["£40", "10 + 5 = €15", "12", "3 km"]


@given(st.lists(st.decimals(1, 99999, places=2), min_size=2, max_size=6))
def test_a_total_is_exact(values):
    assert added(*(f"paid ${value:,}" for value in values))[0].endswith(f"= ${sum(values)}")
