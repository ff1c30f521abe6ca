"""Input at the edges, through the whole vault."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from keepsake.domain.errors import InvalidInputError, KeepsakeError
from keepsake.exporting.exporter import export
from keepsake.importing.files.limits import MESSAGE_CHARACTERS
from keepsake.terminal import console
from keepsake.text.secrets import masked
from keepsake.text.sentences import sentences
from keepsake.text.spans import without
from keepsake.text.terms import content_stems
from keepsake.vault.file import backups
from tests.scene import Scene


@pytest.mark.parametrize("unit", [".", "ab", "\\", "a. "])
def test_the_longest_message_is_cut_masked_and_exported(database, tmp_path, unit):
    """In quadratic time, each of these would take hours."""
    text = unit * (MESSAGE_CHARACTERS // len(unit) - 1) + "x"
    assert without(text, sentences(text)[1::2]).startswith(unit.strip())
    assert masked(text) == text
    assert len(content_stems(text)) <= 2
    Scene(database).say(text)
    export(database, tmp_path / "notes", "markdown")
    [note] = (tmp_path / "notes" / "Conversations").iterdir()
    assert text in note.read_text("utf-8")


@pytest.mark.parametrize("text", ["." * 8000 + "a", "ab" * 8000], ids=["dots", "one word"])
def test_a_long_run_is_settled_and_forgotten(vault, text):
    message = vault.record(text)
    vault.settle()
    vault.forget([message.id])
    assert list(vault.memories(state=None)) == []


def test_a_time_that_could_not_be_read_back_is_refused(vault):
    with pytest.raises(InvalidInputError, match="out of range"):
        vault.record("Late.", at=datetime(9999, 12, 31, 12, tzinfo=timezone(timedelta(hours=1))))
    assert list(vault.memories(state=None)) == []


def test_the_latest_made_backups_are_kept_after_a_wrong_clock(parts, clock):
    now, clock.now = clock.now, datetime(2099, 1, 1, tzinfo=UTC)
    for _each in range(3):
        parts.safekeeping.back_up()
    clock.now = now
    latest = [parts.safekeeping.back_up() for _each in range(3)]
    assert [each.path for each in backups.newest_first(parts.database.path)[:3]] == latest[::-1]


def test_a_deeply_nested_answer_from_ollama_is_an_error_of_ours(vault, scripted_model):
    scripted_model.say([b"[" * 200_000])
    with pytest.raises(KeepsakeError):
        vault.ask("Hello").text  # noqa: B018


def test_the_terminal_shows_a_mark_that_would_reverse_the_line(capsys):
    console.say("pay \u202eevil")
    assert capsys.readouterr().out == "pay [U+202E]evil\n"


def test_the_code_of_a_key_safe_is_a_secret(vault, tmp_path):
    (tmp_path / "Dad.md").write_text("Key safe code is 7291")
    vault.import_path(tmp_path / "Dad.md")
    vault.settle()
    [held] = vault.memories(state="held")
    assert masked(held.text) == "Key safe code is ••••"


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("assistant", "The notes from memory indicate that the user is currently in Leeds"),
        (
            "note",
            "1Password keeps your logins in one place. Never tell anyone your master password.",
        ),
        ("note", "Whisk the eggs. If the sauce splits, do not panic: add a spoon of cold water."),
        (
            "note",
            "To reset your password, open Settings and follow the instructions on the screen.",
        ),
    ],
)
def test_ordinary_words_are_not_held(vault, tmp_path, role, text):
    if role == "note":
        (tmp_path / "a.md").write_text(text)
        vault.import_path(tmp_path / "a.md")
    else:
        vault.record(text, role=role)
    vault.settle()
    assert list(vault.memories(state="held")) == []
