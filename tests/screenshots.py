"""Pictures of the window on the sample vault.

`python -m tests.screenshots` writes those of the docs. With `--all FOLDER` it writes every screen,
in light, dark, Chinese and large text, for looking over.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from keepsake import Keepsake
from keepsake.api import places
from keepsake.domain.settings import Look, Theme
from keepsake.ui import application
from keepsake.ui.kit import look
from keepsake.ui.settings import dialog as settings
from keepsake.ui.window.main_window import MainWindow
from keepsake.ui.window.menus import AboutDialog
from keepsake.ui.window.navigation import page_titles
from tests.real_ollama import real_ollama

DOCS = Path(__file__).parent.parent / "docs" / "images"
FOR_DOCS = ("chat", "profile", "review")
CHAT_HEIGHT = 790  # The whole of the sample's last conversation.
LOOKS = {
    "light": Look(Theme.LIGHT, 100, "en"),
    "dark": Look(Theme.DARK, 100, "en"),
    "zh": Look(Theme.LIGHT, 100, "zh_CN"),
    "large": Look(Theme.LIGHT, 150, "en"),
}


def rest(window):
    calm = 0
    while calm < 30:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.01)
        busy = window.tasks.busy or (window.view and window.view.workspace.busy)
        calm = 0 if busy else calm + 1


def first_run(window):
    yield "welcome", window
    window.begin_creating()
    window.centralWidget().suggest_button.click()
    yield "create", window
    screen = window.centralWidget()
    screen.repeated.setText(screen.passphrase.text())
    screen.create_button.click()
    yield "models", window
    for name in page_titles():
        window.view.show_page(name)
        yield f"empty-{name}", window
    window.lock()
    yield "unlock", window


def sample_vault(window):
    window.open_sample()
    rest(window)
    view, workspace = window.view, window.view.workspace
    vault = Keepsake(workspace.api)
    vault.settle()
    QTest.qWait(1000)  # The status bar is in no hurry.
    usual = window.size()
    window.resize(usual.width(), CHAT_HEIGHT)
    [latest] = workspace.api.chat.conversations("", 1)
    view.show_page("chat").open_conversation(latest.id)
    yield "chat", window
    window.resize(usual)
    view.search("bread")
    yield "search", window
    for name in ("agenda", "episodes", "summaries", "documents", "review", "activity"):
        view.show_page(name)
        yield name, window
    view.show_page("profile")
    home = next(fact for fact in vault.memories("slot") if fact.value == "Bristol")
    workspace.show_memory.emit(home.id)
    yield "profile", window
    workspace.forget_memories.emit([home.id])
    yield from dialog_of(window, "forget")
    for name in settings._PAGES:
        view.open_settings(name)
        yield from dialog_of(window, f"settings-{name}")
    (about := AboutDialog(window)).open()
    while about.notices.document().isEmpty():
        rest(window)
    yield from dialog_of(window, "about")


def dialog_of(window, name):
    rest(window)
    dialog = QApplication.activeModalWidget()
    yield name, dialog
    dialog.close()


def photograph(chosen, tours, file_for):
    with tempfile.TemporaryDirectory() as home:
        os.environ["KEEPSAKE_HOME"] = home
        places.save_look(chosen)
        look.adopt(chosen)
        window = MainWindow()
        window.start()
        window.show()
        try:
            for name, widget in (screen for tour in tours for screen in tour(window)):
                rest(window)
                if file := file_for(name):
                    file.parent.mkdir(parents=True, exist_ok=True)
                    widget.grab().save(str(file))
        finally:
            window.close()
            window.shut_down()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--look", choices=LOOKS, action="append", help="with --all: just these")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication(["keepsake"])
    application.prepare(app)
    with real_ollama() as url:
        os.environ["OLLAMA_HOST"] = url
        if options.all:
            for each in options.look or LOOKS:
                tours, folder = [first_run, sample_vault], options.all / each
                photograph(LOOKS[each], tours, lambda name, to=folder: to / f"{name}.png")
        else:
            files = {name: DOCS / f"{name}.png" for name in FOR_DOCS}
            photograph(LOOKS["light"], [sample_vault], files.get)


if __name__ == "__main__":
    main()
