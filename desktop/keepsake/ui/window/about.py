"""About Keepsake, with the licences of what it is built on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.widgets import button, column, label, row


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        from keepsake.domain import distribution  # Reading package data would slow start-up.

        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("About Keepsake"))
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
        self.resize(680, 520)
        tasks = Tasks(self)
        self.finished.connect(tasks.stop_accepting)
        tasks.run(self, distribution.licence_notices, self.notices.setPlainText)
