"""Copies and earlier wordings of what is forgotten: headings, edits, rescans, names and exports."""

import pytest

from keepsake import Keepsake
from keepsake.domain.forgetting import Choice
from keepsake.exporting.exporter import export
from keepsake.vault.tables import documents, memories
from tests.conftest import PASSPHRASE
from tests.decrypted import traces_of

pytestmark = pytest.mark.stock_keys

WORD = "Quixbarnhold"
FILLER = "\n\n".join(f"Paragraph {n} is about the weather. " * 20 for n in range(3))


@pytest.fixture
def traces(vault, parts):
    def find(word=WORD):
        vault.settle()
        return traces_of([word], parts.database.path, PASSPHRASE)

    return find


@pytest.fixture
def notes(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    return folder


@pytest.fixture
def scan(vault, parts):
    def import_and_back_up(path):
        vault.import_path(path)
        vault.settle()
        parts.safekeeping.back_up()

    return import_and_back_up


def having(vault, words):
    return [m.id for m in vault.memories(state=None) if words in m.text and m.kind != "summary"]


def places(parts):
    return [each.place for each in parts.database.read(memories.page, "passage", None, 0, -1)]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("a.md", f"# Visits  to {WORD}"),
        ("a.md", f"# Visits\xa0to {WORD}"),
        ("a.md", f"# 探访\u3000{WORD}"),
        ("a.md", f"# {WORD} and  " + "so on " * 20),
        ("a.html", f"<h1>Visits<br>to {WORD}</h1>"),
    ],
)
def test_a_heading_takes_its_copies(vault, scan, traces, notes, name, heading):
    (notes / name).write_text(f"{heading}\n\n{FILLER}", "utf-8")
    scan(notes)
    vault.forget(having(vault, WORD))
    assert having(vault, "Paragraph 2")
    assert traces() == []
    (notes / name).write_text(f"{heading}\n\n{FILLER}\n\n" + "And more. " * 90, "utf-8")
    scan(notes)
    assert traces() == []


def test_undo_gives_the_passages_their_heading_back(vault, parts, scan, notes):
    (notes / "a.md").write_text(f"# Visits  to {WORD}\n\n{FILLER}", "utf-8")
    scan(notes)
    parts.forgetting.forget_undoably(Choice(having(vault, WORD)))
    assert places(parts) == [None, None]
    parts.forgetting.undo()
    assert places(parts) == [f"Visits to {WORD}"] * 3


def test_a_restored_heading_takes_its_copies_too(vault, parts, scan, notes, tmp_path):
    (notes / "a.md").write_text(f"# Visits\xa0to  {WORD}\n\n{FILLER}", "utf-8")
    scan(notes)
    export(parts.database, tmp_path / "all.json", "json")
    with Keepsake.create(tmp_path / "other.keepsake", PASSPHRASE) as other:
        other.import_path(tmp_path / "all.json")
        other.forget(having(other, WORD))
    assert traces_of([WORD], tmp_path / "other.keepsake", PASSPHRASE) == []


def test_an_export_does_not_bring_back_the_words_before_an_edit(vault, parts, tmp_path):
    copy = tmp_path / "all.json"
    vault.record(f"I owe money to {WORD}.")
    export(parts.database, copy, "json")
    with Keepsake.create(tmp_path / "other.keepsake", PASSPHRASE) as other:
        other.import_path(copy)
        for each in (vault, other):
            [message] = having(each, WORD)
            each.edit(message, "I owe somebody something.")
            each.forget([message])
            each.import_path(copy)
            assert list(each.memories(state=None)) == []


def test_a_reworded_note_leaves_the_backups_in_all_its_wordings(vault, scan, traces, notes):
    (notes / "other.txt").write_text("Buy string.")
    for place in (WORD, "the shed", "the attic"):
        (notes / "a.md").write_text(f"The letters are hidden at {place}.")
        scan(notes)
    assert traces()
    vault.forget(having(vault, "letters"))
    assert traces() == []


@pytest.mark.parametrize("text", ["The letters are in the shed.", "The letters have moved."])
def test_a_renamed_note_takes_its_old_name(vault, scan, traces, notes, text):
    (notes / "other.txt").write_text("Buy string.")
    (notes / f"{WORD}.md").write_text("The letters are in the shed.")
    scan(notes)
    (notes / f"{WORD}.md").rename(notes / "b.md").write_text(text)
    scan(notes)
    assert traces()
    vault.forget(having(vault, "letters"))
    assert traces() == []


def test_a_folders_last_note_takes_its_name_until_undone(vault, parts, scan, traces, tmp_path):
    (folder := tmp_path / WORD).mkdir()
    for name in "ab":
        (folder / f"{name}.txt").write_text(f"Note {name}.")
    scan(folder)
    vault.forget(having(vault, "Note a"))
    parts.forgetting.forget_undoably(Choice(having(vault, "Note b")))
    parts.forgetting.undo()
    assert len(parts.database.read(documents.linked_folders)) == 1
    vault.forget(having(vault, "Note b"))
    assert traces() == []


def test_a_reply_goes_that_repeats_a_word_edited_out(vault, traces):
    message = vault.record(f"My appointment is with Dr {WORD} on Friday.", "chat")
    vault.record(f"Good luck with Dr {WORD}!", "chat", role="assistant")
    vault.record("Anything else?", "chat", role="assistant")
    vault.edit(message.id, "My appointment is on Friday.")
    vault.forget([message.id])
    assert traces() == []
    assert having(vault, "Anything else?")


def test_a_reply_goes_that_repeats_a_note_since_reworded(
    vault, scan, traces, notes, scripted_model
):
    (notes / "a.md").write_text(f"The spare key is kept at {WORD} Farm.")
    scan(notes)
    scripted_model.responder = lambda _request: f"Try {WORD}."
    assert WORD in vault.ask("Where is my spare key kept?").text
    (notes / "a.md").write_text("The spare key is kept under the mat.")
    scan(notes)
    vault.forget(having(vault, "under the mat"))
    assert traces() == []
