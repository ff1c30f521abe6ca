from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.agenda import Schedule
from keepsake.text import schedules, times

NOW = datetime.fromisoformat("2027-01-20T10:00")  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("at 6pm to call", "18:00"),
        ("next Tuesday at 10.30", "10:30"),
        ("it's at 9:20", "09:20"),
        ("at 3 on Friday", "15:00"),
        ("at 8 in the evening", "20:00"),
        ("at 06:15", "06:15"),
        ("half past two", "14:30"),
        ("12am", "00:00"),
        ("at noon", "12:00"),
        ("from 3pm to 5.30pm", "17:30"),
        ("明天下午三点半看牙", "15:30"),
        ("it cost 10.30", None),
        ("half a day", None),
        ("at 25:61", None),
    ],
)
def test_the_time_of_day(text, at):
    found = times.clock_in(text)
    assert (found and f"{found.at:%H:%M}") == at


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("every sunday evening", "FREQ=WEEKLY;BYDAY=SU"),
        ("on Mondays and Thursdays", "FREQ=WEEKLY;BYDAY=MO,TH"),
        ("every other Friday", "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"),
        ("every morning", "FREQ=DAILY"),
        ("every three days", "FREQ=DAILY;INTERVAL=3"),
        ("every weekday", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("on the 1st of every month", "FREQ=MONTHLY;BYMONTHDAY=1"),
        ("每周三", "FREQ=WEEKLY;BYDAY=WE"),
        ("on Monday", None),
    ],
)
def test_repeats(text, rule):
    found = times.repeat_in(text)
    assert (found and found.rule) == rule


def test_the_end_of_a_month_falls_in_february_too():
    rent = schedules.beginning(NOW, date(2027, 1, 31), None, "FREQ=MONTHLY")
    found = schedules.occurrences(rent, date(2027, 1, 1), date(2027, 4, 30))
    assert [f"{each:%d %m}" for each in found] == ["31 01", "28 02", "31 03", "30 04"]
    assert schedules.in_words(rent.rule) == "every month, on day 31"


def test_a_time_that_has_passed_today_is_tomorrows():
    assert schedules.beginning(NOW, None, time(9)).day == date(2027, 1, 21)
    assert schedules.beginning(NOW, None, time(18)).day == date(2027, 1, 20)


def test_a_rule_that_cannot_be_read_leaves_the_first_day():
    broken = Schedule(NOW.date(), rule="FREQ=SOMETIMES")
    assert len(schedules.occurrences(broken, NOW.date(), NOW.date() + timedelta(30))) == 1


@given(st.dates(), st.none() | st.times(), st.lists(st.dates(), max_size=3), st.booleans())
def test_a_schedule_is_read_back_as_it_was_stored(day, at, skipped, is_task):
    schedule = Schedule(
        day, at, 90, "Europe/London", "FREQ=DAILY", (NOW,), tuple(skipped), NOW, is_task
    )
    assert Schedule.from_json(schedule.to_json()) == schedule


@given(st.text("0123456789 :.apm点半every day at", max_size=30))
def test_any_text_can_be_searched(text):
    for found in filter(None, [times.clock_in(text, roughly=True), times.repeat_in(text)]):
        assert found.span.of(text).strip()
