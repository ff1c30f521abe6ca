import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.transfer import Skipped
from keepsake.importing.documents import calendar
from keepsake.importing.files.findings import Section
from keepsake.text.schedules import starts
from tests.importing.samples import stored

BERLIN = "DTSTART;TZID=Europe/Berlin:20260302T090000"


def ics(*events, head="X-WR-TIMEZONE:America/New_York"):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\n{head}\n{body}END:VCALENDAR\n".replace("\n", "\r\n").encode()


def lines(*events, **options):
    [section] = calendar.read(ics(*events, **options))
    return section.text.strip().split("\n")


def test_an_event_is_a_passage_at_its_own_time(bring, database):
    event = f"SUMMARY:Dentist\n{BERLIN}\nDURATION:PT45M\nLOCATION:Hill Road\\, 4\nDESCRIPTION:Fast."

    bring("Work.ICS", ics(event))

    [passage] = stored(database)
    assert (passage.at, passage.place) == (datetime(2026, 3, 2, 8, tzinfo=UTC), "2026-03-02")
    assert passage.text.split("\n") == [
        "Dentist",
        "When: Monday 2026-03-02 09:00–09:45 (Europe/Berlin)",
        "Where: Hill Road, 4",
        "Fast.",
    ]


@pytest.mark.parametrize(
    ("times", "when"),
    [
        ("DTSTART:20260702T020000Z", "Wednesday 2026-07-01 22:00 (America/New_York)"),
        ("DTSTART:20260702T020000", "Thursday 2026-07-02 02:00 (America/New_York)"),
        (
            "DTSTART;TZID=W. Europe Standard Time:20260702T020000",
            "Thursday 2026-07-02 02:00 (Europe/Berlin)",
        ),
        ("DTSTART;TZID=Mars:20260702T020000", "Thursday 2026-07-02 02:00 (Mars)"),
        ("DTSTART;VALUE=DATE:20260702\nDTEND;VALUE=DATE:20260703", "Thursday 2026-07-02, all day"),
        (
            "DTSTART;VALUE=DATE:20260702\nDTEND;VALUE=DATE:20260705",
            "Thursday 2026-07-02 – 2026-07-04, all day",
        ),
    ],
)
def test_time_zones_and_whole_days(times, when):
    assert lines(f"SUMMARY:Call\n{times}") == ["Call", f"When: {when}"]


def test_a_zone_that_the_file_defines_after_its_events():
    zone = (
        "BEGIN:VTIMEZONE\nTZID:Our office\nBEGIN:STANDARD\nDTSTART:19700101T000000\n"
        "TZOFFSETFROM:+0530\nTZOFFSETTO:+0530\nEND:STANDARD\nEND:VTIMEZONE\nEND:VCALENDAR"
    )
    data = ics("DTSTART;TZID=Our office:20260702T120000").replace(b"END:VCALENDAR", zone.encode())

    [section] = calendar.read(data)

    assert section.at == datetime(2026, 7, 2, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("FREQ=SECONDLY", "every second"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH", "every 2 weeks, on Monday, Thursday"),
        ("FREQ=MONTHLY;BYDAY=-1FR;COUNT=6", "every month, on the last Friday, 6 times"),
        ("FREQ=MONTHLY;BYDAY=TU;BYSETPOS=2", "every month, on the second Tuesday"),
        ("FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=2", "every year, on day 2, in March"),
        ("FREQ=DAILY;UNTIL=20260531T230000Z", "every day, until 2026-06-01"),
        ("FREQ=YEARLY;BYWEEKNO=20", "every year, BYWEEKNO=20"),
    ],
)
def test_a_repeating_event_says_how_it_repeats(rule, words):
    assert lines(f"{BERLIN}\nRRULE:{rule}")[-1] == f"Repeats: {words}"


def test_a_series_with_exceptions_is_one_entry():
    series = f"UID:1\nSUMMARY:Choir\n{BERLIN}\nRRULE:FREQ=WEEKLY\nEXDATE:20260309T080000Z"
    moved = (
        "UID:1\nSUMMARY:Choir\nRECURRENCE-ID:20260316T080000Z\nLOCATION:Hall\n"
        "DTSTART;TZID=Europe/Berlin:20260317T180000"
    )

    assert lines(moved, series)[3:] == [
        "Except: 2026-03-09",
        "Changed: 2026-03-16 → Tuesday 2026-03-17 18:00 (Europe/Berlin), Hall",
    ]


def test_a_fold_inside_a_character():
    data = ics(f"SUMMARY:看牙医\n{BERLIN}").replace("牙".encode(), b"\xe7\r\n \x89\x99")

    assert next(calendar.read(data)).text.startswith("看牙医\n")


def test_spaces_at_the_ends_of_lines_do_not_matter():
    clean = ics(f"SUMMARY:Dentist\n{BERLIN}")
    [section] = calendar.read(re.sub(rb"(?=\r\n)", b" ", clean))
    assert [section] == list(calendar.read(clean))
    assert "09:00" in section.text


def test_a_broken_event_is_reported_and_the_rest_are_kept():
    found = list(calendar.read(ics("SUMMARY:Bad\nDTSTART:soon", f"SUMMARY:Good\n{BERLIN}")))

    assert [each.name for each in found if isinstance(each, Skipped)] == ["Bad"]
    assert [each.text[:4] for each in found if isinstance(each, Section)] == ["Good"]


NAMES = ["DTSTART", "DTEND", "DURATION", "RRULE", "EXDATE", "RDATE", "RECURRENCE-ID", "ATTENDEE"]
VALUES = ["20260302", "00010101T000000Z", "99991231T235959Z", "PT1H", "FREQ=X", "120000", "", "x"]
VALUES += ["FREQ=DAILY;BYDAY=9XX", "FREQ=YEARLY;BYMONTH=13", "20260302T090000Z/PT1H"]


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(VALUES)), max_size=4))
def test_no_event_sinks_the_next(properties):
    odd = "\n".join(f"{name}:{value}" for name, value in properties)

    found = list(calendar.read(ics(f"SUMMARY:Odd\n{odd}", f"SUMMARY:Good\n{BERLIN}")))

    assert len(found) == 2
    assert found[-1].text.startswith("Good")


@pytest.mark.parametrize(
    ("rule", "repeats"),
    [("FREQ=DAILY;BYDAY=MO, TU", ["Repeats: every day, on Monday, Tuesday"]), ("", [])],
)
def test_a_rule_with_spaces_or_with_nothing_keeps_its_event(rule, repeats):
    assert lines(f"SUMMARY:Gym\n{BERLIN}\nRRULE:{rule}")[2:] == repeats


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
@pytest.mark.parametrize("until", ["20200916T230000Z", "20200917T225959Z", "20200917"])
def test_an_all_day_series_keeps_its_days_in_any_zone(zone, until):
    series = f"UID:1\nSUMMARY:Bins\nDTSTART;VALUE=DATE:20200402\nRRULE:FREQ=WEEKLY;UNTIL={until}"
    moved = (
        "UID:1\nRECURRENCE-ID;TZID=GMT Standard Time:20200416T000000\nDTSTART;VALUE=DATE:20200417"
    )

    found = lines(series, f"{moved}\nSUMMARY:Bins", head=f"X-WR-TIMEZONE:{zone}")

    assert found[2:] == [
        "Repeats: every week, until 2020-09-17",
        "Changed: 2020-04-16 → Friday 2020-04-17, all day",
    ]


def test_a_change_to_all_following_moves_them_all():
    zone = "TZID=Europe/Berlin"
    series = f"UID:1\nSUMMARY:Choir\n{BERLIN}\nRRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=5"
    change = f"UID:1\nRECURRENCE-ID;RANGE=THISANDFUTURE;{zone}:20260316T090000"
    events = f"{series}\nEXDATE;{zone}:20260323T090000", f"{change}\nDTSTART;{zone}:20260317T180000"

    sections = list(calendar.read(ics(*events)))

    days = [
        f"{start:%d %H}"
        for schedule in (section.schedule for section in sections)
        for start in starts(schedule)
        if start.date() not in schedule.skipped
    ]
    assert days == ["02 09", "09 09", "17 18", "31 18"]
    assert sections[1].text.startswith("Choir")


def test_one_days_own_description_is_kept_as_plain_text():
    series = (
        f"UID:1\nSUMMARY:Choir\n{BERLIN}\nRRULE:FREQ=WEEKLY\nDESCRIPTION:<p>Bring <b>tea</b></p>"
    )
    change = f"UID:1\nSUMMARY:Choir\nRECURRENCE-ID:20260302T080000Z\n{BERLIN}\nDESCRIPTION:1 < 2"

    *_rest, changed, description = lines(series, change)

    assert (changed.endswith(", 1 < 2"), description) == (True, "Bring tea")


def test_a_to_do_with_a_start_is_due_at_its_deadline():
    data = ics(f"SUMMARY:Tax\n{BERLIN}\nDUE;VALUE=DATE:20260331").replace(b"VEVENT", b"VTODO")

    [section] = calendar.read(data)

    assert section.text.strip() == "Tax\nDue: Tuesday 2026-03-31, all day"
    assert str(section.schedule.day) == "2026-03-31"
