import time

import pytest
import shiboken6
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from keepsake import Keepsake
from keepsake.domain.errors import CancelledError
from keepsake.domain.models import ModelSettings
from keepsake.domain.settings import LockSettings
from keepsake.ui.chat.page import ChatPage
from keepsake.ui.welcome.screens import Unlocking
from keepsake.vault import keychain
from keepsake.vault.tables import settings
from tests.conftest import PASSPHRASE
from tests.serialising import session_behind


@pytest.fixture
def saved(monkeypatch):
    """The entries of a keyring that stands in for the system's."""
    entries = {}
    monkeypatch.setattr(keychain, "available", lambda: True)
    monkeypatch.setattr(keychain, "remember", entries.__setitem__)
    monkeypatch.setattr(keychain, "saved_passphrase", entries.get)
    monkeypatch.setattr(keychain, "discard", lambda path: entries.pop(path, None))
    return entries


def test_locking_destroys_the_views_closes_the_vault_and_unloads_the_model(unlocked, path, ollama):
    app = unlocked
    app.parts.database.write(settings.change, ModelSettings, model=ollama.MODEL)
    app.parts.model.preload()
    view, dialog = app.view, app.view.open_settings("upkeep")
    app.menu("lock")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert isinstance(app.screen, Unlocking)
    assert not shiboken6.isValid(view)
    assert not shiboken6.isValid(dialog)
    assert not app.window.menus.actions["find"].isEnabled()
    assert 0 in [load["keep_alive"] for load in ollama.loads]
    Keepsake.open(path, PASSPHRASE).close()


def test_no_load_can_follow_the_unloading(unlocked, ollama, monkeypatch):
    model, refused = unlocked.parts.model, []

    def load_late():
        monkeypatch.setattr(model, "_settings", lambda: ModelSettings(model=ollama.MODEL))
        try:
            model.preload()
        except CancelledError as error:
            refused.append(error)

    monkeypatch.setattr(model, "unload", load_late)
    unlocked.menu("lock")
    assert refused


def test_the_lock_keys_work_inside_a_dialog(unlocked):
    app = unlocked
    dialog = app.view.open_settings("upkeep")
    app.wait(dialog.isActiveWindow)
    QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    app.rest()
    assert isinstance(app.screen, Unlocking)


def test_a_vault_that_has_gone_is_reported_before_any_passphrase(unlocked, path):
    app = unlocked
    app.quit()
    path.unlink()
    app.launch()
    assert any("There is no vault" in each.text() for each in app.screen.findChildren(QLabel))


def test_a_draft_is_saved_before_the_lock(unlocked):
    app = unlocked
    app.qtbot.keyClicks(app.view.page(ChatPage).composer.editor, "half a thought")
    app.menu("lock")
    app.unlock()
    assert app.view.page(ChatPage).composer.editor.toPlainText() == "half a thought"


def test_after_a_lock_only_the_passphrase_opens_it_even_after_a_restart(unlocked, path, saved):
    app = unlocked
    page = app.view.open_settings().show_page("locking")
    app.rest()
    page.automatic.click()
    app.rest()
    assert page.idle.currentData() == 0
    app.launch()
    assert app.view

    app.menu("lock")
    assert saved == {}
    saved[path] = PASSPHRASE  # As if the keyring had been out of reach during the lock.
    app.launch()
    assert app.view is None

    saved.clear()
    app.unlock()
    app.launch()
    assert app.view


def test_without_a_keyring_the_switch_stays_off_and_says_why(unlocked):
    page = unlocked.view.open_settings().show_page("locking")
    unlocked.rest()
    page.automatic.click()
    unlocked.rest()
    assert not page.automatic.isChecked()
    assert "keyring" in page.error.text()


def test_idle_time_locks_and_a_key_press_puts_it_off(unlocked):
    app, session = unlocked, session_behind(unlocked.view.workspace.api)
    for minutes in (14, 28):
        session.wall_time = lambda minutes=minutes: time.time() + minutes * 60
        session.check_idleness()
        if minutes == 14:
            app.qtbot.keyClick(app.window.windowHandle(), Qt.Key.Key_Shift)
        app.rest()
        assert app.view
    session.wall_time = lambda: time.time() + 30 * 60
    session.check_idleness()
    app.wait(lambda: isinstance(app.screen, Unlocking))


@pytest.mark.parametrize("automatic", [False, True])
def test_the_screen_lock_locks_unless_the_vault_unlocks_automatically(unlocked, automatic):
    unlocked.parts.database.write(settings.change, LockSettings, unlock_automatically=automatic)
    unlocked.rest()
    unlocked.view.auto_lock.screen_lock_changed(True)
    unlocked.rest()
    assert (unlocked.view is not None) == automatic
