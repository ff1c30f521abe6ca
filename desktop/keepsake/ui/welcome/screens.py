"""The welcome and unlock screens, and the frame that they share with `creating`."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from keepsake.domain.locations import resource
from keepsake.domain.translation import _
from keepsake.ui.backups.restore import RestoreDialog
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Item, Problem, button, column, label, passphrase_field, row

_WIDTH = 480


class Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.error = Problem()
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setAccessibleName(_("Opening the vault"))
        self._progress.hide()
        self._form = QWidget()
        self._form.setFixedWidth(scaled(_WIDTH))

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
        self.error.say(message)
        self.setFocus(Qt.FocusReason.TabFocusReason)  # Selects what was typed, ready to retype.


class Welcome(Screen):
    def __init__(
        self, create: Callable[[], None], choose: Callable[[], None], sample: Callable[[], None]
    ) -> None:
        super().__init__()
        self.create_button = button(_("Create my vault"), create, "primary")
        self.sample_button = button(_("Look around a sample"), sample)
        self.open_button = button(_("Open a vault that I already have…"), choose, "link")
        self.arrange(
            _("Welcome to Keepsake"),
            label(_("An assistant that remembers you, on your own computer."), "heading"),
            label(
                _(
                    "What you tell it is kept in one encrypted file, your vault. You can read, "
                    "correct and erase every memory in it, and nothing is sent anywhere."
                ),
                "muted",
            ),
            actions=column(
                row(self.create_button, self.sample_button, None), row(self.open_button, None)
            ),
        )
        self.setFocusProxy(self.create_button)


class Unlocking(Screen):
    def __init__(
        self,
        path: Path,
        tasks: Tasks,
        unlock: Callable[[str], None],
        choose: Callable[[], None],
        create: Callable[[], None],
    ) -> None:
        super().__init__()
        self.path = path
        self._tasks = tasks
        self._unlock = unlock
        self.passphrase = passphrase_field(_("Passphrase"))
        self.unlock_button = button(_("Unlock"), lambda: unlock(self.passphrase.text()), "primary")
        self.tidying = label(
            _("Locked. Keepsake is still tidying the vault and its backups. You need not wait."),
            "muted",
        )
        self.tidying.hide()
        self.restore_button = button(_("Restore a backup…"), self.restore, "link")
        self.arrange(
            _("Unlock “{name}”").format(name=path.stem),
            label(str(path), "muted"),
            row(self.passphrase, self.unlock_button),
            self.tidying,
            actions=row(
                button(_("Open another…"), choose, "link"),
                button(_("New vault…"), create, "link"),
                self.restore_button,
                None,
            ),
        )
        self.setFocusProxy(self.passphrase)
        self.passphrase.returnPressed.connect(self.unlock_button.click)

    def restore(self) -> None:
        dialog = RestoreDialog(self._tasks, self.path, self)
        dialog.restored.connect(self._unlock)
        dialog.open()
