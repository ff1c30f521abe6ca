"""A page to print: where the vault and its backups are, with room for the passphrase."""

from datetime import datetime
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QPageSize, QPdfWriter, QTextDocument
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QTextEdit, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog, choose_place
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, day_text, label, row


def sheet_html(vault: Path, backup_folder: Path, today: datetime) -> str:
    """The passphrase is left for a pen: a printer and its queue may keep what they print."""
    steps = (
        _("Install Keepsake, choose Open, and pick the vault. Enter the passphrase."),
        _("If the vault is lost or damaged, choose Restore a backup on the unlock screen."),
        _("Each backup is a whole vault. Any program that reads SQLCipher 4 can open it too."),
    )
    warning = _(
        "Nobody can recover the passphrase. Anyone who has it and the file can read everything, "
        "so keep this sheet as you would a passport."
    )
    return f"""
        <h1>{escape(_("Keepsake recovery sheet"))}</h1><p>{escape(day_text(today))}</p>
        <h3>{escape(_("The vault"))}</h3><p>{escape(str(vault))}</p>
        <h3>{escape(_("Its backups"))}</h3><p>{escape(str(backup_folder))}</p>
        <h3>{escape(_("The passphrase, written by hand"))}</h3>
        <table width="100%" border="1" cellspacing="0" cellpadding="24"
            style="border-collapse: collapse; border-color: gray"><tr><td></td></tr></table>
        <p>{escape(warning)}</p>
        <h3>{escape(_("To get your memories back"))}</h3>
        <ol>{"".join(f"<li>{escape(step)}</li>" for step in steps)}</ol>"""


class RecoverySheetDialog(Dialog):
    def __init__(self, tasks: Tasks, html: str, parent: QWidget) -> None:
        super().__init__(parent, _("Recovery sheet"))
        self._tasks = tasks
        self._sheet = QTextDocument(self)
        self._sheet.setHtml(html)
        self.preview = QTextEdit(readOnly=True)
        self.preview.setAccessibleName(self.windowTitle())
        self.preview.document().setDocumentMargin(20)
        self.preview.setHtml(html)
        self.status = label(role="muted")
        actions = row(
            None,
            button(_("Close"), self.reject),
            button(_("Save as PDF…"), self._choose_file),
            button(_("Print…"), self._print, "primary"),
        )
        self.setLayout(column(self.preview, self.status, actions, margin=20))
        self.resize(scaled(640), 640)

    def save_pdf(self, path: Path) -> None:
        pdf = QBuffer()
        pdf.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(pdf)
        writer.setPageSize(QPageSize.PageSizeId.A4)
        self._sheet.print_(writer)
        content = bytes(pdf.data().data())

        def write() -> str:
            try:
                path.write_bytes(content)
            except OSError as error:
                failed = _("Could not save {path}: {reason}. Choose another place.")
                return failed.format(path=path, reason=error.strerror)
            return _("Saved as {path}.").format(path=path)

        self._tasks.run(self, write, self.status.setText)

    def _choose_file(self) -> None:
        suggested = Path.home() / f"{_('Keepsake recovery sheet')}.pdf"
        choose_place(self, _("Save as PDF…"), self.save_pdf, suggested)

    def _print(self) -> None:
        printer = QPrinter()
        chooser = QPrintDialog(printer, self)
        chooser.finished.connect(lambda accepted: self._sheet.print_(printer) if accepted else None)
        chooser.finished.connect(chooser.deleteLater)
        QDialog.open(chooser)  # QPrintDialog's own wants a slot by name.
