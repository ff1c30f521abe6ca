from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.text.dates import Tense, periods, take_day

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
        ("in a fortnight", "2026-08-24", "2026-08-30"),
        ("over the last fortnight", "2026-07-29", "2026-08-12"),
        ("on Friday next week", "2026-08-21", None),
        ("Mi hermana llegó ayer de Lima", "2026-08-11", None),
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
    assert days("in October", tense=Tense.PAST) == ["2025-10-01 2025-10-31"]


@pytest.mark.parametrize(
    "text",
    ["May I march on?", "this may help", "I run 2000 metres", "31 February 2023", "once a week"],
)
def test_other_uses_of_the_words_name_no_time(text):
    assert days(text) == []


@pytest.mark.parametrize(
    ("text", "language", "day", "rest"),
    [
        ("in a fortnight", "en", date(2026, 8, 26), ""),
        ("in a couple of weeks", "en", date(2026, 8, 26), ""),
        ("next weekend", "en", date(2026, 8, 22), ""),
        ("at the weekend", "en", date(2026, 8, 15), ""),
        ("on the 31st", "en", date(2026, 8, 31), ""),
        ("next month", "en", date(2026, 9, 12), ""),
        ("next Thursday", "en", date(2026, 8, 20), ""),
        ("Wednesday", "en", date(2026, 8, 19), ""),
        ("pay for yesterday tomorrow morning", "en", date(2026, 8, 13), "pay for yesterday"),
        ("tomorrow's talk", "en", None, "tomorrow's talk"),
        ("a coat for winter", "en", None, "a coat for winter"),
        ("这周一交房租", "zh", date(2026, 8, 17), "交房租"),
        ("3日後に電話", "ja", date(2026, 8, 15), "電話"),
        ("Übermorgen", "de", date(2026, 8, 14), ""),
        ("por la mañana", "es", None, "por la mañana"),
    ],
)
def test_a_reminder_takes_one_day_to_come(text, language, day, rest):
    found, left = take_day(text, WEDNESDAY, language)
    assert (found, left.strip()) == (day, rest)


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


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.dates(), st.sampled_from(Tense))
def test_any_text_on_any_day_gives_whole_periods(text, today, tense):
    for period in periods(text, today, tense):
        assert period.first <= period.last
        assert period.span.of(text)
