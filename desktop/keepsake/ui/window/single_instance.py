"""Makes a second launch raise the first window."""

import hashlib
import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from keepsake.domain.locations import data_folder

_WAIT_MS = 1000


class SingleInstance(QObject):
    launched_again = Signal(object)
    """With the path of the vault that the second launch was asked to open, or None."""

    def __init__(self) -> None:
        super().__init__()
        self._name = "keepsake-" + hashlib.sha256(os.fsencode(data_folder())).hexdigest()[:16]
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)

    def hand_over(self, path: Path | None) -> bool:
        """True if a running window took the request. Otherwise this launch takes the next ones."""
        socket = QLocalSocket()
        socket.connectToServer(self._name)
        if socket.waitForConnected(_WAIT_MS):
            socket.write((os.fsencode(path.absolute()) if path else b"") + b"\n")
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
                self.launched_again.emit(Path(name) if name else None)
