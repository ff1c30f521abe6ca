import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSystemTrayIcon

from keepsake.ui.application import SingleInstance
from keepsake.ui.forget.dialog import ForgetDialog
from tests.importing.samples import texts

HEARS_THE_KEY = """
import subprocess
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from keepsake.ui.kit.global_key import GlobalKey
application = QGuiApplication([])
first, second = GlobalKey(application), GlobalKey(application)
assert first.switch(True) and not second.switch(True)
assert not first.switch(False) and second.switch(True)
second.pressed.connect(application.quit)
QTimer.singleShot(20_000, lambda: application.exit(3))
subprocess.run(["xdotool", "key", "ctrl+alt+k"], check=True)
raise SystemExit(application.exec())
"""


@pytest.fixture
def opened(app):
    app.launch()
    app.window.begin_creating()
    app.create_vault()
    return app


def note(app, text):
    box = app.window.presence.box
    app.qtbot.keyClicks(box.editor, text)
    app.qtbot.keyClick(box.editor, Qt.Key.Key_Return)
    app.rest()
    return box


def test_a_second_launch_opens_the_box_and_its_note_gets_no_reply(opened, ollama):
    running = SingleInstance()
    assert not running.hand_over(None)
    running.capture_asked.connect(opened.window.presence.capture)
    assert SingleInstance().hand_over(None, capture=True)
    opened.wait(lambda: opened.window.presence.box)
    running.close()

    assert not note(opened, "Buy stamps.").isVisible()
    assert (texts(opened.parts.database), ollama.requests) == (["Buy stamps."], [])


def test_locking_keeps_what_was_typed_and_capture_waits_for_unlocking(opened):
    opened.menu("capture")
    opened.qtbot.keyClicks(opened.window.presence.box.editor, "Half a thou")

    opened.menu("lock")
    opened.window.presence.capture()
    assert opened.window.presence.box is None
    opened.unlock()

    assert opened.window.presence.box.isVisible()
    assert texts(opened.parts.database) == ["Half a thou"]


def test_a_request_to_forget_is_not_stored(opened):
    opened.menu("capture")

    note(opened, "Forget that I smoke")

    assert opened.view.findChild(ForgetDialog)
    assert texts(opened.parts.database) == []


@pytest.mark.qt_log_ignore("QSystemTrayIcon", ".*systemTrayWindowChanged", extend=True)
def test_with_a_tray_icon_closing_leaves_the_vault_open_and_quit_does_not(opened, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    page = opened.view.open_settings().show_page("capture")
    opened.rest()
    page.tray.click()
    opened.rest()

    opened.window.close()
    assert opened.view and not opened.window.isVisible()
    opened.window.presence.tray.contextMenu().actions()[-1].trigger()
    assert opened.view is None


@pytest.mark.skipif(sys.platform != "linux", reason="it would change the user's own login items")
def test_starting_at_login_is_a_choice(opened, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    entry, page = (
        tmp_path / "autostart" / "keepsake.desktop",
        opened.view.open_settings().show_page("capture"),
    )
    opened.rest()

    page.at_login.click()
    opened.rest()
    assert f'Exec="{sys.executable}" "-P" "-m" "keepsake" "--at-login"' in entry.read_text()
    page.at_login.click()
    opened.rest()
    assert not entry.exists()


@pytest.mark.skipif(not all(map(shutil.which, ("xvfb-run", "xdotool"))), reason="there is no Xvfb")
def test_the_global_key_is_heard_under_x11_and_only_by_one():
    command = ["xvfb-run", "--auto-servernum", sys.executable, "-c", HEARS_THE_KEY]

    assert subprocess.call(command, env=os.environ | {"QT_QPA_PLATFORM": "xcb"}) == 0
