import os

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from keepsake import Keepsake
from keepsake.memory import sample
from keepsake.ui.application import SingleInstance
from keepsake.ui.kit.look import language_for
from keepsake.ui.welcome.screens import Welcome
from keepsake.ui.window.navigation import page_titles
from keepsake.vault import preferences
from keepsake.vault.file import opening
from tests.conftest import PASSPHRASE
from tests.serialising import public


@pytest.fixture
def creating(app):
    app.launch()
    app.click(app.screen.create_button)
    app.rest()
    return app


def test_a_suggested_passphrase_must_be_typed_again_and_then_opens_the_vault(creating, home):
    app = creating
    app.click(app.screen.suggest_button)
    suggested = app.screen.passphrase.displayText()
    app.click(app.screen.create_button)
    assert "differ" in app.screen.error.text()
    assert not list(home.glob("*.keepsake"))
    app.create_vault(suggested)
    assert app.view
    app.launch()
    app.unlock(suggested)
    assert app.parts.database.path == home / "memory.keepsake"


def test_a_short_passphrase_is_refused(creating):
    creating.create_vault("short")
    assert "at least 8" in creating.screen.error.text()


def test_without_a_keyring_the_wizard_says_so(creating):
    assert not creating.screen.automatic.isEnabled()
    assert "no keyring" in creating.screen.keyring_note.text()


def test_creating_never_overwrites(creating, path):
    before = path.read_bytes()
    creating.screen.use_place(path)
    creating.create_vault()
    assert "already exists" in creating.screen.error.text()
    assert creating.screen.passphrase.text() == PASSPHRASE
    assert path.read_bytes() == before


def test_a_synced_folder_is_warned_of(creating, tmp_path):
    creating.screen.use_place(tmp_path / "Dropbox" / "memory.keepsake")
    creating.rest()
    assert "Dropbox manages" in creating.screen.sync_note.text()


def from_a_newer_keepsake(path):
    connection = opening.connect(path, PASSPHRASE)
    connection.execute("PRAGMA user_version = 999")
    connection.close()


@pytest.mark.parametrize(
    ("spoil", "passphrase", "cause"),
    [
        (lambda path: None, "another phrase", "does not open"),
        (lambda path: path.write_bytes(b""), PASSPHRASE, "empty"),
        (lambda path: os.truncate(path, 10_000), PASSPHRASE, "cut off"),
        (lambda path: path.chmod(0o400), PASSPHRASE, "read-only"),
        (from_a_newer_keepsake, PASSPHRASE, "newer"),
    ],
)
def test_a_vault_that_cannot_be_opened_is_explained_and_untouched(
    app, path, spoil, passphrase, cause
):
    spoil(path)
    before = path.read_bytes()
    app.launch(path)
    app.unlock(passphrase)
    assert app.view is None
    assert cause in app.screen.error.text()
    assert app.screen.passphrase.isEnabled()
    assert path.read_bytes() == before


def test_a_vault_that_is_open_elsewhere_opens_once_it_is_free(app, path):
    with Keepsake.open(path, PASSPHRASE):
        app.launch(path)
        app.unlock()
        assert "another copy" in app.screen.error.text()
    app.unlock()
    assert app.view


def test_the_sample_has_something_on_every_page_and_is_not_kept(app):
    app.launch()
    app.click(app.screen.sample_button)
    app.rest()
    found = {(m.kind, m.state) for m in public(app.parts).memories(state=None)}
    assert {(kind, "active") for kind in ("slot", "episode", "summary", "passage")} <= found
    assert {("slot", "superseded"), ("slot", "held"), ("passage", "held")} <= found
    assert app.view.navigation.badge.text() == "2"
    for name in page_titles():
        app.click(app.view.navigation.buttons[name])
        app.rest()
    app.click(app.view.banner.action)
    app.rest()
    assert isinstance(app.screen, Welcome)
    assert not sample.path().parent.exists()


def test_open_recent_switches_between_vaults(unlocked, path):
    app = unlocked
    app.menu("new_vault")
    app.create_vault()
    recent = app.window.menus.recent
    recent.aboutToShow.emit()
    assert [action.text() for action in recent.actions()][1] == str(path)
    recent.actions()[1].trigger()
    app.rest()
    app.unlock()
    assert app.parts.database.path == path


def test_a_dropped_file_is_imported(unlocked, tmp_path):
    note = tmp_path / "note.md"
    note.write_text("The fuse box is in the porch.")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(note))])
    keys = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0))
    QApplication.sendEvent(unlocked.window, QDragEnterEvent(QPointF(5, 300), *keys))
    QApplication.sendEvent(unlocked.window, QDropEvent(QPointF(5, 300), *keys))
    unlocked.rest()
    passages = public(unlocked.parts).memories("passage", None)
    assert [passage.text for passage in passages] == [note.read_text()]


def test_the_window_keeps_its_size_and_fits_a_small_screen(unlocked):
    for name in page_titles():
        unlocked.view.show_page(name)
    unlocked.view.workspace.show_memory.emit(1)
    unlocked.rest()
    least = unlocked.window.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 660
    unlocked.window.resize(unlocked.window.width(), 590)
    unlocked.launch()
    assert unlocked.window.height() == 590


def test_a_second_launch_hands_its_vault_to_the_first(qtbot, path):
    first = SingleInstance()
    assert not first.hand_over(None)
    with qtbot.waitSignal(first.launched_again) as launch:
        assert SingleInstance().hand_over(path)
    first.close()
    assert launch.args == [path]


def test_deleting_the_vault_leaves_nothing_and_returns_to_the_start(unlocked, path):
    unlocked.view.open_settings("backups").delete_confirmed.emit()
    unlocked.rest()
    assert isinstance(unlocked.screen, Welcome)
    assert [file.name for file in path.parent.iterdir()] == ["home"]
    assert preferences.load().recent == ()


@pytest.mark.parametrize(
    ("preferred", "language"),
    [
        (["zh-Hans-CN", "en"], "zh_CN"),
        (["en-GB", "zh"], "en"),
        (["fi", "zh_CN"], "zh_CN"),
        ([], "en"),
    ],
)
def test_the_language_follows_the_system(preferred, language):
    assert language_for(preferred) == language
