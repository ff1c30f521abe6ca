"""A file that would hurt the vault, or take the computer, costs only itself."""

import io
import struct
import tracemalloc
import zipfile

import pytest

from keepsake.domain.transfer import NothingImportedError
from keepsake.exporting.exporter import export
from keepsake.importing import parsing
from keepsake.importing.files import limits
from tests.importing.samples import stored
from tests.importing.test_calendar import BERLIN, ics

GOOD = f"SUMMARY:Dentist\n{BERLIN}"


def titles(database):
    return [memory.text.partition("\n")[0] for memory in stored(database)]


@pytest.mark.parametrize(
    "start", ["DTSTART;TZID=America/New_York:99991231T235900", "DTSTART;VALUE=DATE:00010101"]
)
def test_a_date_at_the_end_of_time_costs_only_its_event(bring, database, tmp_path, start):
    report = bring("a.ics", ics(f"SUMMARY:Odd\n{start}", GOOD, head="X-WR-TIMEZONE:Europe/Berlin"))
    assert [each.name for each in report.skipped] == ["a.ics: Odd"]
    assert titles(database) == ["Dentist"]
    for kind in ("json", "markdown", "ics"):
        export(database, tmp_path / f"out.{kind}", kind)


def test_a_zone_that_changes_every_minute_is_skipped(bring, database):
    zone = (
        "BEGIN:VTIMEZONE\nTZID:Restless\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
        "RRULE:FREQ=MINUTELY\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nEND:STANDARD\nEND:VTIMEZONE"
    )
    event = "SUMMARY:Odd\nDTSTART;TZID=Restless:20260302T090000"
    [skipped] = bring("a.ics", ics(event, GOOD, head=zone)).skipped
    assert "clocks change" in skipped.reason
    assert sorted(titles(database)) == ["Dentist", "Odd"]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_member_that_lies_about_its_size_is_not_unpacked(bring, database, method):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr("bomb.txt", bytes(120_000_000 if method == zipfile.ZIP_BZIP2 else 10**6))
        archive.writestr("note.txt", "An honest note.")
        size = struct.pack("<I", archive.getinfo("bomb.txt").file_size)
    lying = packed.getvalue().replace(size, struct.pack("<I", 1000))
    tracemalloc.start()
    report = bring("a.zip", lying)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000
    assert [each.name for each in report.skipped] == ["bomb.txt"]
    assert titles(database) == ["An honest note."]


@pytest.mark.parametrize(
    ("limit", "value", "named"),
    [("PARSING_SECONDS", 0, "0 seconds"), ("PARSING_BYTES", limits.MEGABYTE, "1 MB of memory")],
)
def test_passing_a_limit_costs_that_file_and_names_the_limit(
    bring, database, monkeypatch, limit, value, named
):
    with monkeypatch.context() as strict:
        strict.setattr(limits, "PARSING_SECONDS_A_MEGABYTE", 0)
        strict.setattr(limits, limit, value)
        with pytest.raises(NothingImportedError, match=f"limit of {named}"):
            bring("long.ics", ics(*[GOOD] * 5000))
    bring("note.txt", "The next file.")
    assert titles(database) == ["The next file."]


def test_a_parser_that_dies_costs_one_file_of_a_folder(importer, save, database, monkeypatch):
    send = parsing.Helper.send

    def die_on_the_first(helper, **message):
        if "source" in message and message["source"][0] == "a.txt":
            helper.kill()
        send(helper, **message)

    monkeypatch.setattr(parsing.Helper, "send", die_on_the_first)
    save("a.txt", "First.")
    [skipped] = importer.import_path(save("b.txt", "Second.").parent).skipped
    assert (skipped.name, "stopped unexpectedly" in skipped.reason) == ("a.txt", True)
    assert titles(database) == ["Second."]
