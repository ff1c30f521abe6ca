import csv
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from keepsake.domain.errors import CancelledError, InvalidInputError
from keepsake.domain.transfer import FORMATS
from keepsake.domain.work import Cancellation
from keepsake.exporting.exporter import export
from keepsake.exporting.inert import inert
from keepsake.memory.pipeline import record
from keepsake.memory.profile import facts
from tests.importing.samples import chatgpt


@pytest.fixture
def out(tmp_path, database):
    database.write(record, "I keep bees.", "Bees")
    database.write(facts.set_by_hand, "me", "home", "York")
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("value", ["=1+2", "+44 20", "-x", "@SUM(A1)"])
def test_a_csv_value_stays_text(database, out, value):
    database.write(facts.set_by_hand, "me", "home", value)
    database.write(facts.set_by_hand, "王芳", "note", 'a;=b, "c"\nd')

    export(database, out / "p.csv", "csv")

    with (out / "p.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["subject"], row["value"], row["state"]) for row in csv.DictReader(file)]
    assert rows == [
        ("me", "York", "superseded"),
        ("me", f"'{value}", "active"),
        ("王芳", 'a;=b, "c"\nd', "active"),
    ]


def test_markdown_is_a_folder_of_notes_whatever_the_titles(database, bring, out):
    names = ["../../Up: a/b", "../../up: A/B", "", "长" * 300]
    bring("c.json", [chatgpt(str(n), "Hello.", "Hi.", title=name) for n, name in enumerate(names)])
    bring("lease.md", "# Rent\nDue on the 5th.")

    export(database, out / "notes", "markdown")

    notes = {path: path.read_text("utf-8") for path in out.rglob("*.md")}
    assert sorted(path.parent.name for path in notes) == (
        ["Conversations"] * 5 + ["Documents"] + ["notes"] * 2
    )
    assert "- **home:** York (since " in notes[out / "notes" / "Profile.md"]
    assert any(
        text.startswith("# Bees\n\n### You · ") and "I keep bees." in text
        for text in notes.values()
    )
    assert any("Due on the 5th." in text for text in notes.values())


@given(st.lists(st.sampled_from(["!", "[a]", "(b)", "\\", "<", "img src=c>", " ", "\n", "[a]: b"])))
def test_no_text_becomes_an_image_or_a_tag(pieces):
    assert "<img" not in MarkdownIt().render(inert("".join(pieces)))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("format", FORMATS)
def test_only_the_owner_can_read_it(database, out, format):
    export(database, out / "export", format)

    assert {path.stat().st_mode & 0o077 for path in out.rglob("*")} == {0}


@pytest.mark.parametrize("format", FORMATS)
def test_a_cancel_leaves_nothing(database, out, format):
    cancel = Cancellation()
    cancel.cancel()

    with pytest.raises(CancelledError):
        export(database, out / "export", format, cancel=cancel)

    assert not list(out.iterdir())


def test_an_earlier_export_is_replaced_only_by_a_whole_one(database, out, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (out / "e.json").write_text("Earlier")
    with monkeypatch.context() as patch, pytest.raises(InvalidInputError, match="No space left"):
        patch.setattr(os, "fsync", full)
        export(database, out / "e.json", "json")
    assert [path.read_text() for path in out.iterdir()] == ["Earlier"]

    export(database, out / "e.json", "json")

    assert "I keep bees." in (out / "e.json").read_text()


@pytest.mark.parametrize("format", FORMATS)
def test_no_vault_is_overwritten(database, out, format):
    renamed = shutil.copy(database.path, out / "copy.json")
    before = renamed.read_bytes()

    for path in (database.path, database.path.with_name("test.keepsake-wal"), renamed):
        with pytest.raises(InvalidInputError, match=r"vault|already exists"):
            export(database, path, format)

    assert renamed.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("..", "markdown", "new or empty folder"),
        (".", "json", "is a folder"),
        ("absent/e.csv", "csv", "could not write"),
        ("e.xml", "xml", "not one of"),
    ],
)
def test_the_cause_is_named(database, out, name, format, cause):
    with pytest.raises(InvalidInputError, match=cause):
        export(database, out / name, format)
