import threading
from contextlib import closing

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from keepsake.domain.memories import Kind, State
from keepsake.domain.work import Progress
from keepsake.exporting.exporter import export
from keepsake.memory.profile import facts
from keepsake.ui.kit.widgets import column
from keepsake.ui.transfer.controller import TransferController
from keepsake.ui.transfer.dialogs import PasteDialog, ReportDialog
from keepsake.ui.transfer.progress import time_left
from tests.importing.samples import as_bytes, chatgpt, stored, texts
from tests.ui.memory_list import driver as do

CUT_OFF = b"%PDF-1.7\n1 0 obj"


class Window(QWidget):
    def __init__(self, workspace):
        super().__init__()
        self.workspace = workspace
        self.transfer = TransferController(workspace, self)
        self.setLayout(column(None, self.transfer.progress))

    @property
    def busy(self):
        return self.workspace.busy

    def dialog(self, kind):
        [found] = [each for each in self.findChildren(kind) if each.isVisible()]
        return found


@pytest.fixture
def window(qtbot, workspace):
    return do.shown(qtbot, Window(workspace))


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(as_bytes(content))
        return tmp_path / name

    return write


def drop(qtbot, window, *paths):
    window.workspace.import_paths.emit(list(paths))
    do.settle(qtbot, window)


def answer(qtbot, window, text):
    [choice] = [each for each in window.dialog(QMessageBox).buttons() if each.text() == text]
    do.press(qtbot, window, choice)


def pick(qtbot, window, path):
    dialog = window.dialog(QFileDialog)
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    do.settle(qtbot, window)


def test_dropped_files_end_in_one_report(qtbot, window, parts, save):
    drop(qtbot, window, save("cut.pdf", CUT_OFF), save("c.json", [chatgpt("a", "One.", "Two.")]))

    strip = window.transfer.progress
    assert strip.message.text() == "Added 2 memories. Skipped 1 item."
    do.press(qtbot, window, strip.details)
    assert "damaged or cut off" in window.dialog(ReportDialog).skipped.toPlainText()
    assert texts(parts.database) == ["One.", "Two."]


def test_one_file_that_gives_nothing_says_why(qtbot, window, workspace, save):
    with qtbot.waitSignal(workspace.tasks.failed) as failure:
        drop(qtbot, window, save("cut.pdf", CUT_OFF))

    assert failure.args[0].startswith("cut.pdf was not imported. The PDF is damaged")
    assert window.transfer.progress.isHidden()


def test_files_are_chosen_in_a_dialog(qtbot, window, parts, save):
    window.transfer.choose_files()

    pick(qtbot, window, save("note.txt", "Tea."))

    assert texts(parts.database) == ["Tea."]


def test_cancel_stops_this_import_and_those_waiting(qtbot, window, workspace, parts, save):
    chats = [chatgpt(str(n), "word " * 2000) for n in range(100)]
    clicked, strip = threading.Event(), window.transfer.progress
    parts.database.subscribe(lambda changes: clicked.wait(30))

    workspace.import_paths.emit([save("c.json", chats), save("later.txt", "Later.")])
    qtbot.waitUntil(strip.cancel.isVisible, timeout=do.PATIENCE_MS)
    assert strip.message.text() == "Importing c.json"
    qtbot.mouseClick(strip.cancel, do.LEFT)
    clicked.set()
    do.settle(qtbot, window)

    assert strip.message.text().startswith("Stopped.")
    assert len(stored(parts.database)) < 100
    assert not stored(parts.database, Kind.PASSAGE)


@pytest.mark.parametrize(
    ("choice", "states"),
    [("Use them", [State.ACTIVE]), ("Review them first", [State.HELD]), ("Cancel", [])],
)
def test_a_keepsake_export_asks_first(qtbot, window, parts, database, tmp_path, choice, states):
    with closing(database):
        database.write(facts.set_by_hand, "me", "home", "York")
        export(database, tmp_path / "mine.json", "json")
    drop(qtbot, window, tmp_path / "mine.json")
    assert not stored(parts.database)

    answer(qtbot, window, choice)

    assert [memory.state for memory in stored(parts.database)] == states


def test_pasted_memories_go_to_review(qtbot, window, workspace, parts):
    window.transfer.paste_memories()
    dialog = window.dialog(PasteDialog)
    do.press(qtbot, window, dialog.save_button)
    assert dialog.error.isVisible()

    dialog.text.setPlainText("- Is vegetarian.\n- Keeps bees.")
    do.press(qtbot, window, dialog.save_button)

    assert texts(parts.database, state=State.HELD) == ["Is vegetarian.", "Keeps bees."]
    with qtbot.waitSignal(workspace.show_page, check_params_cb=lambda name: name == "review"):
        do.press(qtbot, window, window.dialog(ReportDialog).review)


@pytest.mark.parametrize(
    ("format", "name", "file"),
    [("json", "all", "all.json"), ("csv", "me.csv", "me.csv"), ("markdown", "n", "n/Profile.md")],
)
def test_each_export_warns_first(qtbot, window, parts, tmp_path, format, name, file):
    parts.database.write(facts.set_by_hand, "me", "home", "York")
    window.transfer.export(format)
    assert "not encrypted" in window.dialog(QMessageBox).text()

    answer(qtbot, window, "Export…")
    pick(qtbot, window, tmp_path / name)

    assert "York" in (tmp_path / file).read_text("utf-8")


def test_linked_folders_are_rescanned_after_unlocking(
    qtbot, workspace, parts, tmp_path, monkeypatch
):
    monkeypatch.setattr("keepsake.api.session.RESCAN_AFTER_SECONDS", 0)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.md").write_text("Old.")
    parts.importer.import_path(tmp_path / "notes")
    (tmp_path / "notes" / "a.md").write_text("Newer.")

    with qtbot.waitSignal(workspace.notice, timeout=do.PATIENCE_MS):
        window = do.shown(qtbot, Window(workspace))
        workspace.api.vault.start()

    assert texts(parts.database) == ["Newer."]
    assert window.transfer.progress.isHidden()


@pytest.mark.parametrize(
    ("done", "elapsed", "words"),
    [
        (10, 1, ""),
        (0, 9, ""),
        (50, 12, "About 15 seconds left"),
        (25, 20, "About a minute left"),
        (10, 60, "About 9 minutes left"),
    ],
)
def test_time_left(done, elapsed, words):
    assert time_left(Progress("", done, 100), elapsed) == words
