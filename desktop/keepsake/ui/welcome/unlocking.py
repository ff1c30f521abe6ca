"""The screen that asks for the passphrase."""

from collections.abc import Callable
from pathlib import Path

from keepsake.domain.translation import _
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.widgets import button, label, row
from keepsake.ui.welcome.screen import Screen, passphrase_field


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
        self.restore_button = button(_("Restore a backup…"), self.restore, "link")
        self.arrange(
            _("Unlock “{name}”").format(name=path.stem),
            label(str(path), "muted"),
            row(self.passphrase, self.unlock_button),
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
        from keepsake.ui.safekeeping.restore import RestoreDialog  # Slow to import.

        dialog = RestoreDialog(self._tasks, self.path, self)
        dialog.restored.connect(self._unlock)
        dialog.open()
