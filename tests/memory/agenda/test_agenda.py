"""The clock starts on Sunday 9 August 2026, at 10:00."""

import time
from datetime import date, datetime, timedelta

import pytest
from icalendar import Calendar

from keepsake import Keepsake
from keepsake.domain.settings import LearningSettings
from keepsake.exporting import exporter
from keepsake.memory.agenda import listing, reminders
from keepsake.memory.learning import permission
from keepsake.vault.tables import settings
from tests.conftest import PASSPHRASE


@pytest.fixture
def say(vault, parts, clock):
    def record(text, conversation=None):
        clock.advance(minutes=1)
        message = vault.record(text, conversation)
        parts.jobs.catch_up()
        return message

    return record


@pytest.fixture
def entries(parts, clock):
    def read(days=366, database=parts.database):
        found = listing.between(database, clock.now.date(), clock.now.date() + timedelta(days))
        return [*found.overdue, *found.dated, *found.undated]

    return read


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    if not hasattr(time, "tzset"):
        pytest.skip("Only Unix changes a process's zone.")
    yield move_to
    monkeypatch.undo()
    time.tzset()


def when(found):
    return [f"{each.day or ''} {each.at or ''}"[:16].strip() for each in found]


def import_calendar(vault, tmp_path, *events):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    (tmp_path / "diary.ics").write_text(f"BEGIN:VCALENDAR\n{body}END:VCALENDAR\n")
    vault.import_path(tmp_path / "diary.ics")
    vault.settle()


def test_one_sentence_with_two_days_is_two_whole_entries(say, entries):
    say("dad has cardiology next Tuesday at 10.30 and Rory's got the orthodontist on the 31st")
    assert when(entries()) == ["2026-08-11 10:30", "2026-08-31"]
    assert [each.title for each in entries()] == [
        "dad has cardiology next Tuesday at 10.30",
        "Rory's got the orthodontist on the 31st",
    ]


def test_a_later_message_moves_it_and_forgetting_that_moves_it_back(say, entries, vault):
    say("The boiler service is booked for 14 October at 9am")
    later = say("They've pushed the boiler service back to the 21st")
    assert when(entries()) == ["2026-10-21 09:00"]
    assert entries()[0].title == "The boiler service is booked"
    vault.forget([later.id])
    assert when(entries()) == ["2026-10-14 09:00"]


def test_later_messages_finish_and_cancel_only_what_they_name(say, entries):
    say("I need to renew the parking permit")
    say("I still have to post the meter reading")
    say("Noor's swimming gala is on 20 August")
    say("Noor has the optician on 25 August")
    say("Finally renewed the parking permit")
    say("The swimming gala has been cancelled")
    say("Noor's party is cancelled")
    say("Viewing a flat in Otley on 28 August")
    say("The Otley trip is cancelled")
    assert [each.title for each in entries()] == [
        "Noor has the optician on 25 August",
        "I still have to post the meter reading",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "I need to know the capital of Peru",
        "Saw the optician on Monday",
        "Is the museum open on 20 August?",
        'Translate this: "I have the dentist on Friday at 3pm"',
    ],
)
def test_requests_and_the_past_are_not_noted(say, entries, text):
    say(text)
    assert entries() == []


def test_nothing_is_noted_while_learning_is_paused(say, entries, parts):
    parts.database.write(permission.set_paused, True)
    assert parts.database.read(settings.load, LearningSettings).paused
    say("The boiler service is booked for 14 October at 9am")
    assert entries() == []


def test_undo_keeps_the_message_and_lasts(say, entries, parts, vault):
    message = say("The boiler service is booked for 14 October at 9am")
    parts.database.write(reminders.unnote, message.id, entries()[0])
    parts.screening.check_everything_again()
    vault.settle()
    assert entries() == []
    assert message in vault.memories("episode")


@pytest.mark.parametrize(
    ("text", "title", "first", "rule"),
    [
        (
            "remind me every sunday evening to fill dads pill box",
            "fill dads pill box",
            "2026-08-09 19:00",
            "FREQ=WEEKLY;BYDAY=SU",
        ),
        ("remind me at 6pm to call Tom", "call Tom", "2026-08-09 18:00", ""),
        ("remind me in thirteen days to water the fern", "water the fern", "2026-08-22", ""),
        ("remind me in 20 minutes to check the oven", "check the oven", "2026-08-09 10:21", ""),
        ("Remind me tomorrow morning to ring the vet", "ring the vet", "2026-08-10 09:00", ""),
        (
            "remind me on Friday to book the evening class",
            "book the evening class",
            "2026-08-14",
            "",
        ),
        ("每天晚上八点提醒我吃药", "吃药", "2026-08-09 20:00", "FREQ=DAILY"),
    ],
)
def test_a_reminder_has_its_time_and_repeat(say, entries, parts, text, title, first, rule):
    say(text)
    found = entries()
    assert {(each.title, each.rule) for each in found} == {(title, rule)}
    assert when(found)[0] == first
    assert parts.database.read(reminders.due) == []


def test_a_missed_repeat_is_due_once_and_then_goes_on(say, parts, clock, entries):
    say("remind me every day at 9am to feed the hens")
    clock.advance(days=5)
    [missed] = parts.database.read(reminders.due)
    parts.database.write(reminders.finish, missed)
    assert parts.database.read(reminders.due) == []
    assert when(entries(2)) == ["2026-08-15 09:00", "2026-08-16 09:00"]


@pytest.mark.parametrize(("region", "day"), [("en_GB", "2026-10-09"), ("en_US", "2026-09-10")])
def test_an_ambiguous_date_is_read_by_the_locale(say, entries, monkeypatch, region, day):
    monkeypatch.setattr("locale.getlocale", lambda *_category: (region, "UTF-8"))
    say("The boiler service is booked for 9/10")
    assert when(entries()) == [day]


def test_a_calendar_brings_its_repeats_and_their_exceptions(vault, tmp_path, entries, zone):
    zone("Europe/London")
    import_calendar(
        vault,
        tmp_path,
        "UID:a\nSUMMARY:Choir\nDTSTART;TZID=Europe/London:20260303T193000\nRRULE:FREQ=WEEKLY\n"
        "EXDATE;TZID=Europe/London:20260818T193000",
        "UID:a\nSUMMARY:Choir\nRECURRENCE-ID;TZID=Europe/London:20260825T193000\n"
        "DTSTART;TZID=Europe/London:20260827T180000",
        "UID:b\nSUMMARY:Fair\nSTATUS:CANCELLED\nDTSTART;VALUE=DATE:20260815",
    )
    assert when(entries(20)) == ["2026-08-11 19:30", "2026-08-27 18:00"]


def test_no_zone_or_clock_change_moves_an_all_day_entry(vault, tmp_path, entries, zone):
    zone("Europe/London")
    import_calendar(
        vault,
        tmp_path,
        "UID:a\nSUMMARY:Bins\nDTSTART;VALUE=DATE:20261018\nRRULE:FREQ=WEEKLY;COUNT=3",
        "UID:b\nSUMMARY:Call\nDTSTART;TZID=Europe/London:20261201T010000",
    )
    days = ["2026-10-18", "2026-10-25", "2026-11-01"]
    assert when(entries()) == [*days, "2026-12-01 01:00"]
    zone("America/Los_Angeles")
    assert when(entries()) == [*days, "2026-11-30 17:00"]


def test_a_note_brings_its_open_checkboxes(vault, tmp_path, entries):
    (tmp_path / "House.md").write_text(
        "- [x] Bleed radiators\n- [ ] Oil the gate\n* [ ] Sweep 2026-09-01\n"
    )
    vault.import_path(tmp_path / "House.md")
    vault.settle()
    assert [(each.title, each.day) for each in entries()] == [
        ("Sweep 2026-09-01", date(2026, 9, 1)),
        ("Oil the gate", None),
    ]


def test_the_agenda_comes_through_an_export_with_what_was_done_by_hand(
    say, entries, parts, tmp_path
):
    say("remind me every Monday at 8am to put the bins out")
    say("I need to renew the parking permit")
    say("I still have to post the meter reading")
    parts.database.write(reminders.finish, entries()[-1])
    exporter.export(parts.database, tmp_path / "all.json", "json")
    with Keepsake.create(tmp_path / "other.keepsake", PASSPHRASE) as other:
        database = other._client.vault._database
        database.clock = parts.database.clock
        other._client.transfer.import_path(tmp_path / "all.json", "token", trust=True)
        other.settle()
        found = entries(7, database)
    assert [(each.title, each.rule) for each in found] == [
        ("put the bins out", "FREQ=WEEKLY;BYDAY=MO"),
        ("I need to renew the parking permit", ""),
    ]


def test_the_agenda_exports_as_a_calendar(say, parts, tmp_path):
    say("remind me every Monday at 8am to put the bins out; and the glass")
    say("Noor's swimming gala is on 20 August")
    exporter.export(parts.database, tmp_path / "agenda.ics", "ics")
    bins, gala = Calendar.from_ical((tmp_path / "agenda.ics").read_bytes()).walk("VEVENT")
    assert bins["SUMMARY"] == "put the bins out; and the glass"
    assert (bins["DTSTART"].dt, bins["RRULE"]["BYDAY"]) == (
        datetime.fromisoformat("2026-08-10T08:00"),
        ["MO"],
    )
    assert gala["DTSTART"].dt == date(2026, 8, 20)
