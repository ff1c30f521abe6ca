"""The menu bar. Every command is here, and so has a way to it by keyboard."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QWidget

from keepsake.api import places
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.window.navigation import page_titles

if TYPE_CHECKING:
    from keepsake.ui.window.main_window import MainWindow
    from keepsake.ui.window.vault_view import VaultView

Keys = str | QKeySequence.StandardKey
LOCK_KEYS = "Ctrl+L"
_Standard = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._need_vault: list[QAction] = []
        self.actions: dict[str, QAction] = {}
        bar = window.menuBar()
        self._fill_file(bar.addMenu(_("&File")))
        self._fill_edit(bar.addMenu(_("&Edit")))
        go = bar.addMenu(_("&Go"))
        for number, (name, title) in enumerate(page_titles().items(), start=1):
            self._on_vault(go, name, title, partial(_show_page, name), f"Ctrl+{number}")
        go.addSeparator()
        self._on_vault(go, "pane", _("Other Pane"), lambda v: v.switch_pane(), "F6")
        about = bar.addMenu(_("&Help"))
        self._add(about, "about", _("About Keepsake"), lambda: AboutDialog(window).open())
        self.actions["about"].setMenuRole(QAction.MenuRole.AboutRole)

    def follow(self, view: "VaultView | None") -> None:
        for action in self._need_vault:
            action.setEnabled(view is not None)
        for name in ("undo", "redo"):
            self.actions[name].setEnabled(False)
        if view:
            view.workspace.undo.canUndoChanged.connect(self.actions["undo"].setEnabled)
            view.workspace.undo.canRedoChanged.connect(self.actions["redo"].setEnabled)

    def _fill_file(self, menu: QMenu) -> None:
        window, on_vault = self._window, partial(self._on_vault, menu)
        on_vault("new_chat", _("New Conversation"), lambda v: v.new_conversation(), _Standard.New)
        on_vault(
            "private", _("New Private Chat"), lambda v: v.new_conversation(True), "Ctrl+Shift+N"
        )
        on_vault("capture", _("Quick Note…"), lambda v: window.presence.capture())
        menu.addSeparator()
        on_vault("import", _("Import Files…"), lambda v: v.transfer.choose_files(), "Ctrl+I")
        on_vault("import_folder", _("Import a Folder…"), lambda v: v.transfer.choose_folder())
        on_vault("paste", _("Paste Saved Memories…"), lambda v: v.transfer.paste_memories())
        export = partial(self._on_vault, menu.addMenu(_("Export")))
        export("json", _("Everything as JSON…"), lambda v: v.transfer.export("json"))
        export("markdown", _("Everything as Markdown…"), lambda v: v.transfer.export("markdown"))
        export("csv", _("Profile as CSV…"), lambda v: v.transfer.export("csv"))
        export("ics", _("Agenda as iCalendar…"), lambda v: v.transfer.export("ics"))
        menu.addSeparator()
        self._add(menu, "new_vault", _("New Vault…"), window.begin_creating)
        self._add(menu, "open", _("Open Vault…"), window.choose_vault, _Standard.Open)
        self.recent = menu.addMenu(_("Open Recent"))
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "sample", _("Open the Sample Vault"), window.open_sample)
        on_vault("backups", _("Backups…"), lambda v: v.open_settings("backups"))
        on_vault("lock", _("Lock"), lambda v: v.lock_requested.emit(), LOCK_KEYS)
        menu.addSeparator()
        self._add(menu, "quit", _("Quit"), window.quit, "Ctrl+Q")
        self.actions["quit"].setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_edit(self, menu: QMenu) -> None:
        on_vault = partial(self._on_vault, menu)
        on_vault("undo", _("Undo"), lambda v: v.workspace.undo.undo(), _Standard.Undo)
        on_vault("redo", _("Redo"), lambda v: v.workspace.undo.redo(), _Standard.Redo)
        menu.addSeparator()
        on_vault("find", _("Search Everything"), lambda v: v.search(), "Ctrl+K")
        on_vault("settings", _("Settings…"), lambda v: v.open_settings(), "Ctrl+,")
        self.actions["settings"].setMenuRole(QAction.MenuRole.PreferencesRole)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in places.recent_vaults():
            action = self.recent.addAction(str(path).replace("&", "&&"))
            action.triggered.connect(partial(self._window.open_vault, path))
        if self.recent.isEmpty():
            self.recent.addAction(_("No vaults yet")).setEnabled(False)

    def _add(
        self, menu: QMenu, name: str, text: str, run: Callable[[], object], keys: Keys = ""
    ) -> None:
        action = self.actions[name] = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: run())

    def _on_vault(
        self,
        menu: QMenu,
        name: str,
        text: str,
        run: Callable[["VaultView"], object],
        keys: Keys = "",
    ) -> None:
        self._add(menu, name, text, lambda: self._window.view and run(self._window.view), keys)
        self._need_vault.append(self.actions[name])


def _show_page(name: str, view: "VaultView") -> None:
    view.show_page(name)


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        from keepsake.domain import distribution  # Reading package data would slow start-up.

        super().__init__(parent, _("About Keepsake"))
        self.notices = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notices.setAccessibleName(_("Third-party licences"))
        self.notices.setPlaceholderText(_("Reading the licences…"))
        self.setLayout(
            column(
                label(f"Keepsake {distribution.version()}", "title"),
                label(_("An assistant that remembers you, on your own computer."), "muted"),
                label(_("Third-party licences"), "heading"),
                self.notices,
                row(None, button(_("Close"), self.accept)),
                margin=20,
                spacing=10,
            )
        )
        self.resize(scaled(680), 520)
        tasks = Tasks(self)
        self.finished.connect(tasks.stop_accepting)
        tasks.run(self, distribution.licence_notices, self.notices.setPlainText)
