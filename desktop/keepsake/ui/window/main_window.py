"""The one window, and its way from screen to screen: welcome, unlock, and the open vault."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QWidget

from keepsake.api import places
from keepsake.domain.clients import Identity
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.translation import _
from keepsake.ui.kit import look
from keepsake.ui.kit.dialogs import choose_file
from keepsake.ui.kit.lazy import opening
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import scaled
from keepsake.ui.welcome.creating import Creating
from keepsake.ui.welcome.screens import Screen, Unlocking, Welcome
from keepsake.ui.window.alarm import Alarm
from keepsake.ui.window.menus import Menus
from keepsake.ui.window.presence import Presence

if TYPE_CHECKING:
    from keepsake.api.client import Client
    from keepsake.ui.window.vault_view import VaultView

_WHO = Identity("window")
_FIRST_SIZE = (1180, 660)  # With a title bar and a task bar, this fits 1280×720.
_LEAST_SIZE = (900, 560)


@dataclass(frozen=True)
class _Opened:
    api: "Client"
    first_page: str
    warning: str = ""
    is_sample: bool = False


class MainWindow(QMainWindow):
    """Opening and closing are commands, so a vault is always closed before the next one opens."""

    libraries_loaded = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tasks = Tasks(self)
        self.view: VaultView | None = None
        self.presence = Presence(self)
        self.menus = Menus(self)
        self.alarm = Alarm(self)
        self._unshown: list[_Opened] = []
        self.tasks.failed.connect(self._report)
        self.setAcceptDrops(True)
        self._fit_text()
        self.resize(*_FIRST_SIZE)
        self.restoreGeometry(QByteArray.fromBase64(places.window_geometry().encode()))
        self.statusBar().setSizeGripEnabled(False)

    def start(self, path: Path | None = None) -> None:
        # All that an open vault needs is imported while the first screen is being read.
        self.tasks.command(self, _load_libraries, lambda _none: self.libraries_loaded.emit())
        if path:
            self.open_vault(path)
        else:
            self.open_usual_vault()

    def bring_forward(self, path: Path | None) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        if path:
            self.open_vault(path)

    def open_usual_vault(self) -> None:
        usual = places.usual_vault()
        if usual.exists() or places.recent_vaults():
            self.open_vault(usual)
        else:
            self._welcome()

    def open_vault(self, path: Path) -> None:
        if self.view and self.view.workspace.api.vault.path() == path.resolve():
            return
        screen = self._ask_for_passphrase(path)
        self._open(screen, lambda: _unlock_from_keyring(path), quietly=True)

    def choose_vault(self) -> None:
        kinds = _("Keepsake vaults (*.keepsake);;All files (*)")
        choose_file(self, _("Open a vault"), self.open_vault, kinds, places.usual_vault().parent)

    def begin_creating(self) -> None:
        def create(path: Path, passphrase: str, automatic: bool) -> None:
            self._open(screen, lambda: _create(path, passphrase, automatic))

        screen = Creating(self.tasks, create, self.open_usual_vault)
        self._show(screen)

    def open_sample(self) -> None:
        self._open(
            self._welcome(), lambda: _Opened(opening.open_sample(_WHO), "profile", is_sample=True)
        )

    def lock(self) -> None:
        if self.view is None:
            return
        if self.view.is_sample:
            self.open_usual_vault()
            return
        path = self.view.workspace.api.vault.path()
        self._close_vault(lock=True)
        screen = self._ask_for_passphrase(path)

        def follow_tidying(_none: None) -> None:
            screen.tidying.show()
            tidy = partial(opening.finish_tidying, path)
            self.tasks.run(screen, tidy, lambda _none: screen.tidying.hide())

        self.tasks.command(screen, lambda: None, follow_tidying)  # Once the lock has returned.

    def change_look(self) -> None:
        """Words and sizes are set as a widget is made, so the menus and pages are made again."""
        look.adopt(places.look())
        self.menuBar().clear()
        self.menus = Menus(self)
        self._fit_text()
        if not (old := self.view):
            return
        opened = _Opened(old.workspace.api, old.page_name, is_sample=old.is_sample)
        self._unshown.append(opened)

        def show(_none: None) -> None:
            self._unshown.remove(opened)
            self._show_vault(opened).open_settings("look")

        self.tasks.command(self, self._put_view_away(old), show)

    def shut_down(self) -> None:
        """Close the vault, and wait until its file is whole."""
        self._close_vault()
        self.tasks.stop_accepting()
        self.tasks.finish_commands()
        for opened in self._unshown:
            opened.api.vault.leave()

    def closeEvent(self, event: QCloseEvent) -> None:
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        self.tasks.command(self, lambda: places.save_window_geometry(geometry))
        if not self.presence.tray:  # With one, the vault stays open until it locks.
            self._close_vault()
        super().closeEvent(event)

    def quit(self) -> None:
        self.presence.show_tray(False)
        self.close()
        self._close_vault()  # A window that was closed already is not told again.
        QApplication.quit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        paths = _local_paths(event)
        if paths and (self.view or _is_vault(paths[0])):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _local_paths(event)
        if paths and _is_vault(paths[0]):
            self.open_vault(paths[0])
        elif paths and self.view:
            self.view.workspace.import_paths.emit(paths)

    def _fit_text(self) -> None:
        least = QSize(scaled(_LEAST_SIZE[0]), _LEAST_SIZE[1])
        self.setMinimumSize(
            least.boundedTo(self.screen().availableSize().expandedTo(QSize(*_LEAST_SIZE)))
        )

    def _welcome(self) -> Welcome:
        screen = Welcome(self.begin_creating, self.choose_vault, self.open_sample)
        self._show(screen)
        return screen

    def _ask_for_passphrase(self, path: Path) -> Unlocking:
        def unlock(passphrase: str) -> None:
            self._open(screen, lambda: _unlock(path, passphrase))

        screen = Unlocking(path, self.tasks, unlock, self.choose_vault, self.begin_creating)
        self._show(screen)
        return screen

    def _open(
        self, screen: Screen, work: Callable[[], _Opened | None], quietly: bool = False
    ) -> None:
        def perform() -> _Opened | None:
            if opened := work():
                self._unshown.append(opened)
            return opened

        def done(opened: _Opened | None) -> None:
            if opened is None:
                return
            self._unshown.remove(opened)
            if self.centralWidget() is screen:
                self._show_vault(opened)
            else:  # The user went elsewhere meanwhile.
                self.tasks.command(self, opened.api.vault.leave)

        def failed(error: KeepsakeError) -> None:
            if self.centralWidget() is screen:
                screen.show_failure(str(error))

        if not quietly:
            screen.show_busy()
        self.tasks.command(self, perform, done, failed)

    def _show_vault(self, opened: _Opened) -> "VaultView":
        from keepsake.ui.window.vault_view import VaultView

        view = VaultView(opened.api, opened.first_page, opened.warning, opened.is_sample)
        path = opened.api.vault.path()
        self._show(view)
        self.view = view
        self.menus.follow(view)
        self.statusBar().addWidget(view.status, 1)
        self.statusBar().show()
        self.setWindowTitle(f"{path.stem} – Keepsake")
        view.lock_requested.connect(self.lock)
        view.reminders.expected.connect(self.alarm.expect)
        view.own_vault_requested.connect(self.open_usual_vault)
        view.restore_requested.connect(lambda: self._ask_for_passphrase(path).restore())
        view.delete_requested.connect(lambda: self._delete(path))
        view.workspace.all_day_changed.connect(self.presence.follow_choices)
        view.workspace.look_changed.connect(self.change_look, Qt.ConnectionType.QueuedConnection)
        self.presence.vault_opened()
        return view

    def _delete(self, path: Path) -> None:
        self._welcome()
        self.tasks.command(self, lambda: opening.delete(path))

    def _show(self, screen: QWidget) -> None:
        self._close_vault()
        view = self.centralWidget()
        self.menus.follow(None)
        self.statusBar().hide()
        self.setWindowTitle("Keepsake")
        self.setCentralWidget(screen)  # Qt destroys the one before.
        screen.setFocus()
        if view and not isinstance(view, Screen):
            # Destroying a full view is slow, so the new screen is drawn first.
            QCoreApplication.removePostedEvents(view, QEvent.Type.DeferredDelete)
            self.tasks.soon(view, lambda: shiboken6.delete(view))

    def _close_vault(self, lock: bool = False) -> None:
        if view := self.view:
            vault = view.workspace.api.vault
            self.tasks.command(self, self._put_view_away(view))
            self.tasks.command(self, vault.lock if lock else vault.leave)

    def _put_view_away(self, view: "VaultView") -> Callable[[], None]:
        """Returns the rest of that, which blocks."""
        self.view = None
        finish = view.workspace.begin_closing()
        for dialog in view.findChildren(QDialog):
            dialog.hide()  # Not closed, which a dialog could refuse.
        self.statusBar().removeWidget(view.status)
        view.status.deleteLater()
        view.hide()
        return finish

    def _report(self, message: str) -> None:
        screen = self.centralWidget()
        if isinstance(screen, Screen):
            screen.show_failure(message)
        elif self.view:
            self.view.banner.say(message)


def _create(path: Path, passphrase: str, automatic: bool) -> _Opened:
    api = opening.create(path, passphrase, _WHO)
    return _Opened(api, "finishing", api.vault.make_usual(automatic))


def _unlock(path: Path, passphrase: str) -> _Opened:
    api = opening.unlock(path, passphrase, _WHO)
    return _Opened(api, "chat", api.vault.make_usual())


def _unlock_from_keyring(path: Path) -> _Opened | None:
    opening.check(path)
    passphrase = opening.automatic_passphrase(path)
    return _unlock(path, passphrase) if passphrase else None


def _load_libraries() -> None:
    import_module("keepsake.api.opening")
    import_module("keepsake.ui.window.vault_view")


def _local_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _is_vault(path: Path) -> bool:
    return path.suffix.lower() == ".keepsake"
