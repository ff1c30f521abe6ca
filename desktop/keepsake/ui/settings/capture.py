"""Settings for being there all day: the tray, starting at login, and the key for notes."""

from PySide6.QtWidgets import QCheckBox, QSystemTrayIcon, QWidget

from keepsake.api import places
from keepsake.domain.settings import AllDay
from keepsake.domain.translation import _
from keepsake.ui.kit import global_key
from keepsake.ui.kit.widgets import column, explained, label
from keepsake.ui.kit.workspace import Workspace


class CaptureSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tray = QCheckBox(_("Keep an icon in the tray"))
        self.at_login = QCheckBox(_("Start when I log in"))
        self.key = QCheckBox(_("Open the note box with {keys}").format(keys=global_key.KEYS))
        self.tray.setEnabled(QSystemTrayIcon.isSystemTrayAvailable())
        self.key.setEnabled(global_key.is_possible())
        for box in (self.tray, self.at_login, self.key):
            box.clicked.connect(self._save)
        tray = _("Closing the window then leaves Keepsake running. It locks as usual.")
        key = _(
            "For another key, or where this is greyed out, bind one to "
            "“keepsake capture” in your system's settings."
        )
        self.setLayout(
            column(
                label(_("Quick notes"), "heading"),
                explained(
                    self.tray, tray if self.tray.isEnabled() else _("This desktop has no tray.")
                ),
                explained(self.at_login, _("With the tray icon, the window stays closed.")),
                explained(self.key, key),
                None,
                spacing=14,
            )
        )
        self._load()

    def _load(self) -> None:
        self._workspace.tasks.command(self, places.all_day, self._show)

    def _show(self, chosen: AllDay) -> None:
        self.tray.setChecked(chosen.tray)
        self.key.setChecked(chosen.capture_key)
        self.at_login.setChecked(chosen.at_login)

    def _save(self) -> None:
        chosen = AllDay(self.tray.isChecked(), self.key.isChecked(), self.at_login.isChecked())
        changed = self._workspace.all_day_changed
        self._workspace.tasks.command(
            self, lambda: places.save_all_day(chosen), lambda _none: changed.emit()
        )
        self._load()
