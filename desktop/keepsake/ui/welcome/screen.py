"""The frame that the screens before an open vault share."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QLineEdit, QProgressBar, QWidget

from keepsake.domain.locations import resource
from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import Item, column, label, row

_WIDTH = 480


class Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.error = label("", "error")
        self.error.hide()
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setAccessibleName(_("Opening the vault"))
        self._progress.hide()
        self._form = QWidget()
        self._form.setFixedWidth(_WIDTH)

    def arrange(self, title: str, *fields: Item, actions: Item) -> None:
        logo = QLabel()
        mark = QIcon(str(resource("icons", "keepsake.svg")))
        logo.setPixmap(mark.pixmap(44, 44))
        heading = row(logo, label(title, "title"), spacing=12)
        heading.setStretch(1, 1)
        self._form.setLayout(
            column(None, heading, *fields, self.error, self._progress, actions, None, spacing=12)
        )
        self.setLayout(row(None, self._form, None, margin=16))

    def show_busy(self) -> None:
        self.error.hide()
        self._progress.show()
        self._form.setEnabled(False)

    def show_failure(self, message: str) -> None:
        self._progress.hide()
        self._form.setEnabled(True)
        self.error.setText(message)
        self.error.show()
        self.setFocus(Qt.FocusReason.TabFocusReason)  # Selects what was typed, ready to retype.


def passphrase_field(name: str) -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=name)
    field.setAccessibleName(name)
    return field
