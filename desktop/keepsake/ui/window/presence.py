"""Being there without the window: the tray icon, the global key and the capture box."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from keepsake.api import places
from keepsake.domain.translation import _

if TYPE_CHECKING:
    from keepsake.ui.kit.global_key import GlobalKey
    from keepsake.ui.window.capture_box import CaptureBox
    from keepsake.ui.window.main_window import MainWindow


class Presence(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.tray: QSystemTrayIcon | None = None
        self.box: CaptureBox | None = None
        self._key: GlobalKey | None = None
        self._capture_waits = False
        self.follow_choices()

    def follow_choices(self) -> None:
        chosen = places.all_day()
        self.show_tray(chosen.tray and QSystemTrayIcon.isSystemTrayAvailable())
        if chosen.capture_key and self._key is None:
            from keepsake.ui.kit.global_key import GlobalKey

            self._key = GlobalKey(self)
            self._key.pressed.connect(self.capture)
        is_heard = self._key is not None and self._key.switch(chosen.capture_key)
        if chosen.capture_key and not is_heard and self._window.view:
            message = _("The key for notes is taken by another program, or is not allowed here.")
            self._window.view.workspace.tasks.failed.emit(message)

    def capture(self) -> None:
        """While the vault is locked, it asks for the passphrase first."""
        from keepsake.ui.window.capture_box import CaptureBox

        view = self._window.view
        self._capture_waits = view is None
        if view is None:
            self._window.bring_forward(None)
            return
        if self.box is None:
            self.box = CaptureBox(view.workspace)
            self.box.window_needed.connect(lambda: self._window.bring_forward(None))
            view.workspace.closing.connect(self._drop_box)
        self.box.present()

    def vault_opened(self) -> None:
        if self._capture_waits:
            self.capture()

    def show_tray(self, shown: bool) -> None:
        QApplication.setQuitOnLastWindowClosed(not shown)
        if self.tray and not shown:
            self.tray.hide()
            self.tray.deleteLater()
            self.tray = None
        elif shown and not self.tray:
            window, menu = self._window, QMenu(self._window)
            menu.addAction(_("Open Keepsake"), lambda: window.bring_forward(None))
            menu.addAction(_("Quick Note…"), self.capture)
            menu.addAction(_("Lock"), window.lock)
            menu.addAction(_("Quit"), window.quit)
            self.tray = QSystemTrayIcon(window.windowIcon(), self, toolTip="Keepsake")
            self.tray.setContextMenu(menu)
            self.tray.activated.connect(self._open_on_click)
            self.tray.messageClicked.connect(lambda: window.bring_forward(None))
            self.tray.show()

    def _drop_box(self) -> None:
        self.box = None

    def _open_on_click(self, how: QSystemTrayIcon.ActivationReason) -> None:
        if how == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.bring_forward(None)
