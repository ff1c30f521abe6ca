"""What the dialogs of this folder share."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QPushButton, QWidget

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.translation import _
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.widgets import Item, button, column, label, row

T = TypeVar("T")


def passphrase_field(name: str) -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=name)
    field.setAccessibleName(name)
    return field


class StepDialog(QDialog):
    """Asks for something, takes one slow step that cannot be stopped, and says how it went."""

    def __init__(self, tasks: Tasks, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self._tasks = tasks
        self._form = QWidget()
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self.problem = label(role="error")
        self.outcome = label()
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.close_button = button(_("Cancel"), self.reject)

    def lay_out(self, action: QPushButton, *items: Item) -> None:
        self._action = action
        action.setDefault(True)
        self._form.setLayout(column(*items, spacing=10))
        self.setLayout(
            column(
                label(self.windowTitle(), "heading"),
                self._form,
                self.outcome,
                self.problem,
                self._progress,
                row(None, self.close_button, action),
                margin=20,
                spacing=10,
            )
        )
        for widget in (self.outcome, self.problem, self._progress):
            widget.hide()

    def take_step(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def succeed(result: T) -> None:
            self._set_busy(False)
            done(result)

        self.problem.hide()
        self._set_busy(True)
        self._tasks.command(self, work, succeed, self.failed)

    def failed(self, error: KeepsakeError) -> None:
        self._set_busy(False)
        self.complain(str(error))

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()

    def conclude(self, *paragraphs: str) -> None:
        self._form.hide()
        self._action.hide()
        self.outcome.setText("\n\n".join(filter(None, paragraphs)))
        self.outcome.show()
        self.close_button.setText(_("Done"))
        self.close_button.setDefault(True)
        self.close_button.setFocus()
        self.adjustSize()

    def reject(self) -> None:
        if self._progress.isHidden():
            super().reject()

    def _set_busy(self, busy: bool) -> None:
        self._progress.setVisible(busy)
        for widget in (self._form, self._action, self.close_button):
            widget.setEnabled(not busy)
