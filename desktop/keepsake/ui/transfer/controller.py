"""Asks for imports and exports, and shows how their queue gets on."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from keepsake.domain import transfer
from keepsake.domain.events import (
    TRANSFERS,
    Event,
    Exported,
    FoldersChanged,
    Progressed,
    TransferFailed,
    TransfersEnded,
)
from keepsake.domain.transfer import Format, Tally
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import choose_files, choose_folder, choose_place, confirm, name_filter
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.transfer.dialogs import PasteDialog, ReportDialog, ask_to_trust, outcome
from keepsake.ui.transfer.progress import ProgressStrip
from keepsake.ui.transfer.speakers import SpeakersDialog


class TransferController(QObject):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.progress = ProgressStrip(parent)
        self._workspace = workspace
        self._window = parent
        self._transfer = workspace.api.transfer
        self.progress.cancelled.connect(lambda: workspace.api.vault.cancel(TRANSFERS))
        workspace.import_paths.connect(self.import_paths)
        workspace.happened.connect(self._follow)

    def choose_files(self) -> None:
        kinds = name_filter(_("Files that Keepsake reads"), self._transfer.suffixes())
        choose_files(self._window, _("Import files"), self.import_paths, kinds)

    def choose_folder(self) -> None:
        choose_folder(self._window, _("Import a folder"), lambda path: self.import_paths([path]))

    def paste_memories(self) -> None:
        PasteDialog(self._workspace, self._window).open()

    def import_paths(self, chosen: Sequence[str | Path]) -> None:
        paths = [Path(path) for path in chosen]

        def start(own_exports: list[Path]) -> None:
            if own_exports:
                names = ", ".join(path.name for path in own_exports)
                ask_to_trust(self._window, names, partial(enqueue, own_exports))
            else:
                enqueue([], False)

        def enqueue(asked_about: list[Path], trusted: bool) -> None:
            self._workspace.transferring = True
            self._transfer.queue_imports(paths, asked_about if trusted else [])

        self._workspace.tasks.run(self, lambda: self._transfer.own_exports(paths), start)

    def export(self, format: Format) -> None:
        today = self._workspace.api.vault.now().date()
        question, name = {
            "json": (_("Export everything as JSON?"), f"Keepsake {today}.json"),
            "markdown": (_("Export everything as a folder of Markdown?"), f"Keepsake {today}"),
            "csv": (_("Export the profile as CSV?"), f"Keepsake profile {today}.csv"),
            "ics": (_("Export the agenda for a calendar?"), f"Keepsake agenda {today}.ics"),
        }[format]

        def start(path: Path) -> None:
            self._workspace.transferring = True
            self._transfer.queue_export(path, format)

        confirm(
            self._window,
            question,
            transfer.not_encrypted_warning(),
            _("Export…"),
            lambda: choose_place(self._window, _("Export"), start, Path.home() / name),
        )

    def _follow(self, event: Event) -> None:
        workspace = self._workspace
        match event:
            case Progressed(token, progress) if token == TRANSFERS:
                self.progress.advance(progress)
            case Exported(path):
                workspace.notify(_("Exported to {path}. It is not encrypted.").format(path=path))
            case TransferFailed(message):
                workspace.tasks.failed.emit(message)
            case TransfersEnded(report):
                workspace.transferring = False
                if report:
                    self.progress.conclude(outcome(report), partial(self._show_report, report))
                    if report.speakers:
                        SpeakersDialog(workspace, self._window, report.speakers).open()
                else:
                    self.progress.hide()
            case FoldersChanged(report):
                workspace.notify(
                    _("Your linked folders changed, and their documents were updated."),
                    _("Show report"),
                    partial(self._show_report, report),
                )

    def _show_report(self, report: Tally) -> None:
        ReportDialog(self._workspace, self._window, report).open()
