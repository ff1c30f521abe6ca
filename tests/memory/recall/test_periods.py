from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.memory.recall.periods import periods

WEDNESDAY = date(2026, 8, 12)


def days(text, **options):
    return [f"{period.first} {period.last}" for period in periods(text, WEDNESDAY, **options)]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Yesterday it rained", "2026-08-11", None),
        ("the day before yesterday", "2026-08-10", None),
        ("last week", "2026-08-03", "2026-08-09"),
        ("last weekend", "2026-08-08", "2026-08-09"),
        ("two weeks ago", "2026-07-27", "2026-08-02"),
        ("a few days ago", "2026-08-09", None),
        ("in 3 days", "2026-08-15", None),
        ("last Wednesday", "2026-08-05", None),
        ("next Friday", "2026-08-14", None),
        ("next month", "2026-09-01", "2026-09-30"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("last August", "2025-08-01", "2025-08-31"),
        ("last winter", "2025-12-01", "2026-02-28"),
        ("in March last year", "2025-03-01", "2025-03-31"),
        ("in 2019", "2019-01-01", "2019-12-31"),
        ("May 2023", "2023-05-01", "2023-05-31"),
        ("on 16 June, 2023", "2023-06-16", None),
        ("June 16th, 2023", "2023-06-16", None),
        ("2024-02-29", "2024-02-29", None),
        ("我昨天去了", "2026-08-11", None),
        ("上周五", "2026-08-07", None),
        ("上周末", "2026-08-08", "2026-08-09"),
        ("三天前", "2026-08-09", None),
        ("去年十二月", "2025-12-01", "2025-12-31"),
        ("2023年6月16日", "2023-06-16", None),
        ("先週、京都へ", "2026-08-03", "2026-08-09"),
        ("2ヶ月前", "2026-06-01", "2026-06-30"),
    ],
)
def test_a_time_is_counted_from_the_day_on_which_it_was_said(text, first, last):
    assert days(text) == [f"{first} {last or first}"]


def test_a_question_looks_back_where_a_message_may_look_ahead():
    assert days("in October") == ["2026-10-01 2026-10-31"]
    assert days("in October", looking_back=True) == ["2025-10-01 2025-10-31"]


@pytest.mark.parametrize(
    "text",
    ["May I march on?", "this may help", "I run 2000 metres", "31 February 2023", "once a week"],
)
def test_other_uses_of_the_words_name_no_time(text):
    assert days(text) == []


PARTS = ["last ", "next ", "in ", "on ", "29 ", "0", "999 ", "february ", "winter ", "2024 ", "a "]
PARTS += [
    "years ",
    "ago ",
    "friday ",
    "上",
    "周一",
    "13月",
    "二月",
    "前",
    "天",
    "去年",
    "İ",
    "ſ",
    "-",
]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.dates(), st.booleans())
def test_any_text_on_any_day_gives_whole_periods(text, today, looking_back):
    for period in periods(text, today, looking_back=looking_back):
        assert period.first <= period.last
        assert period.span.of(text)
