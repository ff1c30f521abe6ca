"""The system's notification of a reminder. It holds times and no words, so it outlasts locking."""

from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from keepsake.domain.clock import Clock, system_clock
from keepsake.domain.translation import _

if TYPE_CHECKING:
    from keepsake.ui.window.main_window import MainWindow

CHECK_MS = 15_000  # Polled, since a timer set for later would sleep when the computer does.
_SHOWN_MS = 30_000


class Alarm(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.clock: Clock = system_clock
        self._window = window
        self._times: list[datetime] = []
        timer = QTimer(self, interval=CHECK_MS)
        timer.timeout.connect(self.check)
        timer.start()

    def expect(self, times: list[datetime]) -> None:
        """These are on the wall clock, and replace those expected so far."""
        self.check()
        self._times = times

    def check(self) -> None:
        now = self.clock().replace(tzinfo=None)
        if any(time <= now for time in self._times):
            self._times = [time for time in self._times if time > now]
            self.notify(_("A reminder is due."))

    def notify(self, text: str) -> None:
        QApplication.alert(self._window)
        if own := self._window.presence.tray:
            own.showMessage("Keepsake", text, msecs=_SHOWN_MS)
        elif QSystemTrayIcon.isSystemTrayAvailable():
            tray = QSystemTrayIcon(self._window.windowIcon(), self)
            tray.messageClicked.connect(self._window.activateWindow)
            tray.show()
            tray.showMessage("Keepsake", text, msecs=_SHOWN_MS)
            QTimer.singleShot(_SHOWN_MS, tray, tray.deleteLater)
