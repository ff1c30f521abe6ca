import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.memories import State
from keepsake.domain.review import Verdict
from keepsake.memory.forgetting.erasing import erase_container
from keepsake.ui.documents.folders import FoldersDialog
from keepsake.ui.documents.page import DocumentsPage
from keepsake.vault.tables import documents
from tests.importing.samples import pdf, stored
from tests.ui.memory_list import driver as do


@pytest.fixture
def notes(tmp_path, parts):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "garden.md").write_text("# Beds\nTwo raised beds.\n# Shed\nPainted red.")
    (tmp_path / "lease.pdf").write_bytes(pdf(["The rent is 900."], ["No pets."]))
    for path in (folder, tmp_path / "lease.pdf"):
        parts.importer.import_path(path)
    return folder


@pytest.fixture
def page(qtbot, workspace, notes):
    made = do.shown(qtbot, DocumentsPage(workspace))
    do.settle(qtbot, made)
    return made


def names(page):
    return [item.title for item in do.items(page.sources)]


def test_with_no_documents_it_says_how_to_get_some(qtbot, workspace):
    page = do.shown(qtbot, DocumentsPage(workspace))
    do.settle(qtbot, page)

    assert page.empty.isVisible()
    assert page.empty.heading.text() == "No documents yet"
    with qtbot.waitSignal(workspace.choose_imports):
        do.press(qtbot, page, page.sources.import_button)


def test_each_source_shows_its_passages_with_their_places(qtbot, page):
    assert names(page) == ["lease.pdf", "notes", "garden.md"]
    assert [(row.note, row.text) for row in do.items(page.passages)] == [
        ("page 1", "The rent is 900."),
        ("page 2", "No pets."),
    ]

    page.sources.list.setFocus()
    do.key(qtbot, page, Qt.Key.Key_End)

    assert page.passages.title.text() == "garden.md"
    assert [row.note for row in do.items(page.passages)] == ["Beds", "Shed"]


@pytest.mark.parametrize(("words", "places"), [("paint", ["Shed"]), ("garden", ["Beds", "Shed"])])
def test_a_search_goes_by_text_and_by_name(qtbot, page, words, places):
    qtbot.keyClicks(page.sources.search, words)
    do.settle(qtbot, page)

    assert names(page) == ["notes", "garden.md"]
    assert [row.note for row in do.items(page.passages)] == places


def test_a_citation_opens_at_its_passage_whatever_was_searched(qtbot, page, parts):
    shed = stored(parts.database)[1]
    qtbot.keyClicks(page.sources.search, "rent")
    do.settle(qtbot, page)

    page.show_passage(shed.id)
    do.settle(qtbot, page)

    assert page.passages.title.text() == "garden.md"
    assert list(page.passages.list.selected_ids()) == [shed.id]


def test_a_forgotten_document_leaves_the_page(qtbot, page, workspace, parts):
    with qtbot.waitSignal(workspace.forget_container) as asked:
        do.press(qtbot, page, page.passages.forget_button)

    parts.database.write(erase_container, asked.args[0], Verdict.FORGOTTEN)
    do.settle(qtbot, page)

    assert names(page) == ["notes", "garden.md"]
    assert page.passages.title.text() == "garden.md"


def test_a_source_can_be_distrusted_and_trusted_again(qtbot, page, parts):
    do.press(qtbot, page, page.passages.trust_button)
    [distrust] = [b for b in page.findChild(QMessageBox).buttons() if b.text() == "Distrust"]
    do.press(qtbot, page, distrust)
    assert len(stored(parts.database, state=State.HELD)) == 2

    do.press(qtbot, page, page.passages.trust_button)

    assert not stored(parts.database, state=State.HELD)


def test_a_folder_can_be_rescanned_and_unlinked(qtbot, page, workspace, parts, notes):
    def opened():
        do.press(qtbot, page, page.sources.folders_button)
        return next(dialog for dialog in page.findChildren(FoldersDialog) if dialog.isVisible())

    with qtbot.waitSignal(workspace.import_paths) as asked:
        do.press(qtbot, page, opened().rescan)
    do.press(qtbot, page, opened().unlink)

    assert asked.args == [[notes]]
    assert parts.database.read(documents.linked_folders) == []
    assert sorted(names(page)) == ["garden.md", "lease.pdf"]
