"""Dialogs that take one slow step, such as changing the passphrase, and deleting a vault."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QProgressBar, QPushButton, QWidget

from keepsake.domain.backups import PassphraseChange
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.translation import _
from keepsake.text.words import normalised
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Item, Problem, button, column, label, passphrase_field, row

if TYPE_CHECKING:  # The unlock screen loads this module, and must not wait for a vault's records.
    from keepsake.ui.kit.workspace import Workspace

T = TypeVar("T")


class StepDialog(Dialog):
    """Asks for something, takes one slow step that cannot be stopped, and says how it went."""

    def __init__(self, tasks: Tasks, parent: QWidget | None, title: str) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(scaled(520))
        self._tasks = tasks
        self._form = QWidget()
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self.problem = Problem()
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
        self.problem.say(text)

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


class PassphraseDialog(StepDialog):
    def __init__(self, workspace: "Workspace", parent: QWidget) -> None:
        super().__init__(workspace.tasks, parent, _("Change the passphrase"))
        self._backups = workspace.api.backups
        self.current = passphrase_field(_("Current passphrase"))
        self.new = passphrase_field(_("New passphrase"))
        self.repeated = passphrase_field(_("New passphrase, again"))
        self.change_button = button(_("Change"), self._change, "primary")
        explanation = _(
            "Nobody can recover the new passphrase for you. The backups that Keepsake keeps get "
            "it too. Copies that you made yourself keep the old one."
        )
        self.lay_out(self.change_button, label(explanation), self.current, self.new, self.repeated)

    def _change(self) -> None:
        current, new = self.current.text(), self.new.text()
        if new != self.repeated.text():
            self.complain(_("The two new passphrases differ. Type them again."))
        else:
            self.take_step(lambda: self._backups.change_passphrase(current, new), self._report)

    def _report(self, change: PassphraseChange) -> None:
        keyring = {
            None: "",
            True: _("The system keyring has the new one."),
            False: _("The system keyring did not take the new one, so type it at the next start."),
        }[change.in_keyring]
        backups = _("Every backup that Keepsake keeps now opens with it.")
        if change.unchanged_backups:
            unchanged = _("These backups could not be opened, and keep the passphrase they had:")
            backups = "\n".join([unchanged, *map(str, change.unchanged_backups)])
        self.conclude(
            _("The passphrase has been changed. Write it on your recovery sheet."), backups, keyring
        )


class DeletionDialog(Dialog):
    def __init__(self, vault: Path, parent: QWidget) -> None:
        super().__init__(parent, _("Delete this vault"))
        self.setMinimumWidth(scaled(520))
        request = _("To confirm, type its name: {name}").format(name=vault.stem)
        self.typed = QLineEdit()
        self.typed.setAccessibleName(request)
        self.delete_button = button(_("Delete for ever"), self.accept, "danger")
        self.delete_button.setEnabled(False)
        self.typed.textChanged.connect(
            lambda text: self.delete_button.setEnabled(normalised(text) == normalised(vault.stem))
        )
        warning = _(
            "This deletes {path}, every backup that Keepsake keeps of it, and its passphrase in "
            "the system keyring. It cannot be undone. Exports and your own copies stay."
        )
        self.setLayout(
            column(
                label(self.windowTitle(), "heading"),
                label(warning.format(path=vault)),
                label(request),
                self.typed,
                row(None, button(_("Cancel"), self.reject), self.delete_button),
                margin=20,
                spacing=10,
            )
        )
