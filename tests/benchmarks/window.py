"""Drives the real window on a large vault, and prints the longest stall of its event loop.

The app is started by its own `application.run`. Ollama is scripted, and is in another process as
the real one is. `--trace` shows what every thread was doing during each long stall. `--harsh` goes
on to browse and lock while the import and the embedder take both cores.
"""

import argparse
import multiprocessing
import os
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from keepsake.ui import application
from keepsake.ui.window.main_window import MainWindow
from tests.benchmarks import window_inputs
from tests.benchmarks.recall_speed import peak_mb
from tests.benchmarks.stalls import Heartbeat

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier

_PANELS = ("profile", "episodes", "summaries", "documents", "review", "activity", "search", "chat")
_FORGOTTEN = 1000
_STEP_MS = 15
_KEYSTROKE_SECONDS = 0.08
_PATIENCE_SECONDS = 180


class Tour:
    """Each step is a generator that yields to the event loop, so nothing here blocks it."""

    def __init__(self, window, inputs, heartbeat, harsh):
        self.window, self.inputs, self.heartbeat = window, inputs, heartbeat
        self.seconds = {}
        self.notes = []
        self.failure = None
        self._steps = self._all_phases(harsh)
        self._timer = QTimer(interval=_STEP_MS)
        self._timer.timeout.connect(self._advance)
        self._timer.start()

    @property
    def view(self):
        return self.window.view

    def unlock(self):
        yield from until(lambda: not self.window.tasks.busy)
        field = self.window.centralWidget().passphrase
        QTest.keyClicks(field, self.inputs.passphrase)
        QTest.keyClick(field, Key.Key_Return)
        yield from until(lambda: not self.window.tasks.busy)
        assert self.view, "The vault did not open."
        self.view.workspace.tasks.failed.connect(lambda message: self._end(RuntimeError(message)))
        self._unlocked_at = time.monotonic()

    def search_at_once(self):
        yield from pause(0.1)
        page = self.view.show_page("search")
        page.focus_search("Odile sourdough")
        yield from until(lambda: page.list.outline.count and page.list.rows.item(1))
        seconds, count = time.monotonic() - self._unlocked_at, page.list.outline.count
        self.notes.append(f"a first search showed {count:,} found, {seconds:.1f} s after unlocking")
        page.search.clear()

    def open_each_panel(self):
        for name in _PANELS:
            yield from self._open(name)

    def scroll(self):
        for name in _PANELS:
            page = yield from self._open(name)
            for area in page.findChildren(QAbstractScrollArea):
                if area.isVisible() and area.verticalScrollBar().maximum():
                    yield from self._scroll(area.verticalScrollBar())

    def search(self):
        for name, words in [
            ("search", "worried about the garden"),
            ("search", "花生"),
            ("episodes", "the"),
            ("profile", "budget"),
            ("summaries", "piano"),
        ]:
            page = yield from self._open(name)
            yield from self._type(page.search, words)
            yield from until(lambda page=page: not page.busy)
            self.notes.append(f"{name} for “{words}”: {page.list.outline.count:,} found")
            assert page.list.outline.count
            yield from self._browse(page)
            page.search.clear()
        self.view.workspace.show_about.emit("Odile")
        page = yield from self._open("search")
        yield from self._browse(page)
        page.focus_search()

    def select_all(self):
        for name in ("search", "profile", "episodes"):
            page = yield from self._open(name)
            page.list.setFocus()
            QTest.keyClick(page.list, Key.Key_A, CTRL)
            yield from self._scroll(page.list.verticalScrollBar())
            selected = len(page.list.selected_ids())
            assert selected == page.list.outline.count > 0
            self.notes.append(f"{name}: {selected:,} selected")

    def forget_1000(self):
        page = yield from self._open("episodes")
        before = page.list.outline.count
        ids = [key for key in page.list.outline.keys[: _FORGOTTEN * 2] if key >= 0][:_FORGOTTEN]
        for row_id, held in ((ids[0], Qt.KeyboardModifier.NoModifier), (ids[-1], SHIFT)):
            page.list.scrollTo(page.list.rows.index(page.list.outline.position(row_id)))
            yield from pause(0.3)
            place = page.list.rect_of(row_id).center()
            QTest.mouseClick(page.list.viewport(), Qt.MouseButton.LeftButton, held, place)
        assert list(page.list.selected_ids()) == ids
        yield
        click(page.bar.button(page.bar.forget))
        confirm = self.view.forget.dialog.confirm_button
        yield from until(confirm.isEnabled)
        yield from pause(0.3)
        click(confirm)
        yield from until(lambda: page.list.outline.count <= before - _FORGOTTEN)
        self.notes.append(f"forgot {before - page.list.outline.count:,} episodes")
        self.window.activateWindow()

    def stream_during_import(self):
        chat = yield from self._open("chat")
        chat.show_episode(self.inputs.last_turn)
        yield from until(lambda: chat.session.id and not chat.transcript.loading)
        yield from self._type(chat.composer.editor, "Tell me all about the garden.")
        click(chat.composer.send_button)
        yield from until(lambda: chat.session.busy)
        self.view.workspace.import_paths.emit([self.inputs.export])
        importing, overlap = self.view.transfer.progress.cancel, 0
        while chat.session.busy:
            started = time.monotonic()
            yield from self._type(chat.composer.editor, "and ")
            overlap += (time.monotonic() - started) * importing.isVisible()
        yield from until(lambda: not chat.transcript.loading)
        reply = chat.transcript.turns[-1].text
        assert reply.endswith(window_inputs.LAST_WORDS)
        assert overlap
        self.notes.append(f"streamed {len(reply):,} characters, {overlap:.0f} s of it importing")

    def browse_during_intake(self):
        for name in ("episodes", "search"):
            page = yield from self._open(name, settled=False)
            yield from self._scroll(page.list.verticalScrollBar())
            yield from self._type(page.search, "function call")
            yield from self._browse(page)

    def lock(self):
        self.window.menus.actions["lock"].trigger()
        yield from until(lambda: not self.window.tasks.busy)

    def _all_phases(self, harsh):
        self.heartbeat.start()
        for phase in (
            self.unlock,
            self.search_at_once,
            self.open_each_panel,
            self.scroll,
            self.search,
            self.select_all,
            self.forget_1000,
            self.stream_during_import,
            *((self.browse_during_intake, self.lock) if harsh else ()),
        ):
            self.heartbeat.phase = name = phase.__name__.replace("_", " ")
            started = time.monotonic()
            yield from phase()
            yield
            self.seconds[name] = time.monotonic() - started

    def _advance(self):
        if self.view:  # QTest's input skips the window, where real input puts off idle work.
            self.view.workspace.api.vault.note_input()
        try:
            next(self._steps)
        except Exception as ending:  # noqa: BLE001 - raised again once the app has closed
            self._end(None if isinstance(ending, StopIteration) else ending)

    def _end(self, failure):
        self.failure = failure
        self._timer.stop()
        self.heartbeat.stop()
        QApplication.exit()

    def _open(self, name, settled=True):
        page = self.view.show_page(name)
        yield from pause(0.3 if settled else 1)
        if settled and hasattr(page, "list"):
            yield from until(lambda: page.list.outline.count)
        return page

    def _scroll(self, bar):
        """Page by page, and then by jumps, as when the bar's handle is dragged."""
        for _ in range(20):
            bar.triggerAction(bar.SliderAction.SliderPageStepAdd)
            yield
        for share in (0.3, 0.6, 1, 0.5, 0):
            bar.setValue(int(bar.maximum() * share))
            yield from pause(0.1)

    def _type(self, field, text):
        field.setFocus()
        for letter in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click,
                field,
                Key.Key_unknown,
                letter,
                Qt.KeyboardModifier.NoModifier,
            )
            yield from pause(_KEYSTROKE_SECONDS)

    def _browse(self, page):
        """Steps through the results, each of which opens in the detail pane."""
        page.list.setFocus()
        for _ in range(5):
            QTest.keyClick(page.list, Key.Key_Down)
            yield from pause(0.15)


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def pause(seconds):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    yield
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window never got there.")
        yield


def tour_of(inputs, options):
    tours = []

    def toured_window():
        window = MainWindow()
        tours.append(Tour(window, inputs, Heartbeat(options.trace), options.harsh))
        return window

    with patch.object(application, "MainWindow", toured_window):
        application.run(inputs.vault)
    if tours[0].failure:
        raise tours[0].failure
    return tours[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--vault", type=Path, help="copy one that big_vault built, to save time")
    parser.add_argument("--trace", action="store_true")
    parser.add_argument("--harsh", action="store_true")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KEEPSAKE_HOME"] = folder
        vault = Path(folder) / "big.keepsake"
        if options.vault:
            shutil.copy(options.vault, vault)
        ours, theirs = multiprocessing.Pipe()
        helper = multiprocessing.get_context("spawn").Process(
            target=window_inputs.prepare_and_serve, args=(vault, options.count, theirs)
        )
        helper.start()
        theirs.close()
        try:
            tour = tour_of(ours.recv(), options)
        finally:
            ours.close()
            helper.join()
    print(*tour.notes, sep="\n")
    for name, seconds in tour.seconds.items():
        print(f"{name:24}{seconds:6.1f} s, longest stall {tour.heartbeat.longest[name]:4.0f} ms")
    print(f"the app's memory at its peak: {peak_mb()[0]:.0f} MB")
    print(f"longest stall ms: {max(tour.heartbeat.longest.values()):.0f}")


if __name__ == "__main__":
    main()
