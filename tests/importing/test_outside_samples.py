"""Other projects' fixtures, where they are at hand."""

import pytest

from keepsake.domain.memories import Kind, State
from tests.importing.samples import stored, texts, titles
from tests.outside_samples import OUTSIDE

SAMPLES = OUTSIDE / "exports"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="KEEPSAKE_SAMPLES names no exports")


@pytest.mark.parametrize(
    ("name", "chats", "roles", "skipped", "documents", "held"),
    [
        ("chatgpt-classic", 1, "uauauauaua", 0, 0, 1),
        ("chatgpt-modern", 2, "uauaua", 1, 0, 2),
        ("chatgpt-bare", 1, "uaa", 0, 0, 0),
        ("claude-thinking", 1, "ua", 0, 0, 0),
        ("claude-split", 2, "uau", 0, 1, 0),
        ("claude-memory", 0, "", 0, 0, 2),
        ("openwebui", 3, "uauaua", 0, 0, 0),
        ("openwebui-bare", 1, "ua", 0, 0, 0),
    ],
)
def test_sample(importer, database, name, chats, roles, skipped, documents, held):
    report = importer.import_path(SAMPLES / f"{name}.json")

    assert len(titles(database)) == chats
    assert "".join(turn.origin[0] for turn in stored(database, Kind.EPISODE)) == roles
    assert (report.added, report.held) == (len(roles) + documents, held)
    assert (len(report.skipped), len(report.documents)) == (skipped, documents)
    assert len(stored(database, state=State.HELD)) == held
    again = importer.import_path(SAMPLES / f"{name}.json")
    assert (again.added, again.held) == (0, 0)


def test_no_thinking_is_kept(importer, database):
    importer.import_path(SAMPLES / "openwebui.json")
    importer.import_path(SAMPLES / "claude-thinking.json")

    assert texts(database)[1] == "255"
    assert texts(database)[-1].startswith("Hello there!")


FILES = OUTSIDE / "files"


@pytest.mark.parametrize("path", sorted(FILES.glob("*/*")), ids=lambda path: path.name)
def test_every_everyday_file_gives_something(importer, path):
    assert importer.import_path(path).added


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("equations.docx", "The angle is θ=sin^-1"),
        ("unit_test_headers_numbered.docx", "1.2. Section 1.2"),
        ("libreoffice-form.pdf", "First Name: Alice"),
        ("right_to_left_01.pdf", "المشكلات"),
        ("multicolumn.pdf", "\nAustria | 8.9 | 83,879 | Vienna | German\nBelgium"),
    ],
)
def test_a_hard_file_reads_as_it_looks(importer, database, name, words):
    importer.import_path(FILES / "misread" / name)

    assert words in "\n".join(texts(database))
