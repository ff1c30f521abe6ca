"""The folders whose documents follow their files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from keepsake.domain.browsing import LinkedFolder
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog, choose_folder
from keepsake.ui.kit.resuming import Resumable
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row, time_text, typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import text_field


class FoldersDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, _("Linked folders"))
        self._workspace = workspace
        self._listed: list[LinkedFolder] = []
        explanation = _(
            "Keepsake follows these while it is unlocked: changed files update, and removed "
            "ones leave. It never writes to them. Unlinking a folder keeps its documents."
        )
        self.folders = QListWidget()
        self.folders.setSpacing(3)
        self.folders.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.folders.setAccessibleName(_("Linked folders"))
        self.folders.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.link = button(
            _("Link a folder…"),
            lambda: choose_folder(self, _("Import a folder"), self._ask_what_to_exclude),
        )
        self.rescan = button(_("Rescan now"), lambda: self._import(self._chosen()))
        self.exclude = button(_("Leave out…"), lambda: self._ask_what_to_exclude(self._chosen()))
        self.unlink = button(_("Unlink"), self._unlink)
        close = button(_("Close"), self.accept, "primary")
        self.setLayout(
            column(
                label(_("Linked folders"), "heading"),
                label(explanation, "muted"),
                self.folders,
                row(self.link, self.rescan, self.exclude, self.unlink, None, close),
                margin=20,
                spacing=10,
            )
        )
        self.resize(scaled(580), 340)
        self._show([])
        self._load()

    def _load(self) -> None:
        self._workspace.tasks.run(self, self._workspace.api.browse.linked_folders, self._show)

    def _show(self, folders: list[LinkedFolder]) -> None:
        self._listed = folders
        self.folders.clear()
        for folder in folders:
            scanned = _("Last scanned {time}").format(time=time_text(folder.scanned_at))
            self.folders.addItem(f"{folder.path}\n{scanned}")
        self.folders.setCurrentRow(0)
        if not folders:
            empty = QListWidgetItem(_("No folder is linked yet."), self.folders)
            empty.setFlags(Qt.ItemFlag.NoItemFlags)
        for action in (self.rescan, self.exclude, self.unlink):
            action.setEnabled(bool(folders))

    def _chosen(self) -> Path:
        return self._listed[self.folders.currentRow()].path

    def _ask_what_to_exclude(self, path: Path) -> None:
        known = next((folder.excluded for folder in self._listed if folder.path == path), ())
        dialog = ExclusionDialog(self._workspace, self, path, known)
        dialog.accepted.connect(self.accept)
        dialog.open()

    def _import(self, path: Path) -> None:
        self.accept()
        self._workspace.import_paths.emit([path])

    def _unlink(self) -> None:
        unlink, path = self._workspace.api.transfer.unlink_folder, self._chosen()
        self._workspace.tasks.command(self, lambda: unlink(path), lambda _done: self._load())


class ExclusionDialog(Resumable):
    def __init__(
        self, workspace: Workspace, parent: QWidget, folder: Path, excluded: Sequence[str]
    ) -> None:
        super().__init__(parent, _("Leave out"))
        self.records = (folder, excluded)
        explanation = _(
            "Names of files or folders, one to a line. A * stands for anything. Documents that "
            "they fit leave the vault. To clear them from backups too, forget them first."
        )
        self.names = text_field(placeholder="Private\n*.jpg")
        self.names.setPlainText("\n".join(excluded))
        self.names.setAccessibleName(_("Leave out"))

        def save() -> None:
            names = [line.strip() for line in typed_text(self.names).splitlines() if line.strip()]
            exclude = workspace.api.transfer.exclude
            workspace.tasks.run(self, lambda: exclude(folder, names), scan)

        def scan(_report: object) -> None:
            self.accept()
            workspace.import_paths.emit([folder])

        self.save_button = button(_("Save and scan"), save, "primary")
        heading = label(
            _("What should Keepsake leave out of {name}?").format(name=folder.name), "heading"
        )
        buttons = row(None, button(_("Cancel"), self.reject), self.save_button)
        self.setLayout(column(heading, label(explanation, "muted"), self.names, buttons, margin=20))
        self.resize(scaled(500), 380)
