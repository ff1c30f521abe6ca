"""Starts the window, or raises the one that is open."""

import gc
import hashlib
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QApplication

from keepsake.api import places
from keepsake.domain.locations import data_folder, resource
from keepsake.ui.kit import look
from keepsake.ui.window.main_window import MainWindow

# A busy thread keeps the interpreter this long each time that the GUI thread calls into Python.
# At the usual 5 ms, painting one list during an import takes a visible fraction of a second.
_SWITCH_SECONDS = 0.0005
_WAIT_MS = 1000
_CHECK_MS = 200
_CAPTURE = "capture"  # No absolute path.


class Application(QApplication):
    vault_opened = Signal(object)
    """With its path. macOS names a double-clicked file by an event, and not by an argument."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file().lower().endswith(".keepsake"):
            self.vault_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def prepare(application: QApplication) -> None:
    """Give the application its name, language and look."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    collect_on_this_thread(application)
    application.setApplicationName("Keepsake")
    application.setDesktopFileName("keepsake")
    application.setWindowIcon(QIcon(str(resource("icons", "keepsake.svg"))))
    application.setStyle("Fusion")
    application.styleHints().colorSchemeChanged.connect(lambda: look.paint(places.look()))
    look.adopt(places.look())


def run(path: Path | None, capture: bool = False, at_login: bool = False) -> int:
    application = Application(["keepsake"])
    instance = SingleInstance()
    if instance.hand_over(path, capture):
        return 0
    prepare(application)
    window = MainWindow()
    instance.launched_again.connect(window.bring_forward)
    instance.capture_asked.connect(window.presence.capture)
    application.vault_opened.connect(window.bring_forward)
    # Full collections would walk every object of every library, on the GUI thread.
    window.libraries_loaded.connect(gc.freeze)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_arguments: window.quit())
    window.start(path)
    if not (at_login and window.presence.tray):
        window.show()
    if capture:
        window.presence.capture()
    try:
        return application.exec()
    finally:
        instance.close()  # First, or a launch meanwhile would be handed to a window that is gone.
        window.shut_down()


class SingleInstance(QObject):
    launched_again = Signal(object)
    """With the path of the vault that the second launch was asked to open, or None."""
    capture_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._name = "keepsake-" + hashlib.sha256(os.fsencode(data_folder())).hexdigest()[:16]
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)

    def hand_over(self, path: Path | None, capture: bool = False) -> bool:
        """True if a running window took the request. Otherwise this launch takes the next ones."""
        socket = QLocalSocket()
        socket.connectToServer(self._name)
        if socket.waitForConnected(_WAIT_MS):
            named = os.fsencode(path.absolute()) if path else b""
            socket.write((_CAPTURE.encode() if capture else named) + b"\n")
            socket.waitForBytesWritten(_WAIT_MS)
            return True
        QLocalServer.removeServer(self._name)  # Left by a crash.
        self._server.listen(self._name)
        return False

    def close(self) -> None:
        self._server.close()

    def _answer(self) -> None:
        self._server.nextPendingConnection().readyRead.connect(self._read)
        self._read()

    def _read(self) -> None:
        for socket in self._server.findChildren(QLocalSocket):
            if socket.canReadLine():
                name = os.fsdecode(bytes(socket.readLine().data()).removesuffix(b"\n"))
                socket.deleteLater()
                if name == _CAPTURE:
                    self.capture_asked.emit()
                else:
                    self.launched_again.emit(Path(name) if name else None)


def collect_on_this_thread(owner: QObject) -> None:
    """Left alone, the cycle collector runs on whichever thread allocates next.

    On a worker it would destroy Qt objects that the GUI thread is using, and crash the program.
    """
    gc.disable()
    timer = QTimer(owner, interval=_CHECK_MS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    due = [generation for generation, (count, limit) in enumerate(counts) if count > limit]
    if due:
        gc.collect(due[-1])
