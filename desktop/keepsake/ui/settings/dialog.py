"""The Settings dialog. Each page saves a change as it is made."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QListWidget, QScrollArea, QStackedWidget, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, button, column, row, with_role
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.settings.assistants import AssistantSettings
from keepsake.ui.settings.backups import BackupSettingsPage
from keepsake.ui.settings.capture import CaptureSettings
from keepsake.ui.settings.embedder import EmbedderSettings
from keepsake.ui.settings.learning import LearningSettingsPage
from keepsake.ui.settings.locking import LockingSettingsPage
from keepsake.ui.settings.look import LookSettings
from keepsake.ui.settings.models import ModelSettingsPage
from keepsake.ui.settings.senses import SensesSettings
from keepsake.ui.settings.upkeep import UpkeepSettingsPage

_PAGES = {
    "models": ModelSettingsPage,
    "look": LookSettings,
    "embedder": EmbedderSettings,
    "senses": SensesSettings,
    "memory": LearningSettingsPage,
    "upkeep": UpkeepSettingsPage,
    "capture": CaptureSettings,
    "assistants": AssistantSettings,
    "locking": LockingSettingsPage,
    "backups": BackupSettingsPage,
}


class SettingsDialog(QDialog):
    delete_confirmed = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Settings"))
        self._workspace = workspace
        self._built: dict[str, QScrollArea] = {}
        self._stack = QStackedWidget()
        self.sections = with_role(QListWidget(), "side")
        self.sections.setAccessibleName(_("Settings"))
        self.sections.ensurePolished()  # Or rows are measured without the style's padding.
        self.sections.addItems(
            [
                _("Models"),
                _("Appearance"),
                _("Search by meaning"),
                _("Pictures and voice"),
                _("Learning"),
                _("Upkeep"),
                _("Quick notes"),
                _("Other assistants"),
                _("Locking"),
                _("Backups"),
            ]
        )
        self.sections.currentRowChanged.connect(lambda index: self.show_page(list(_PAGES)[index]))
        side = with_role(QFrame(), "side")
        side.setFixedWidth(scaled(175))
        side.setLayout(column(self.sections, button(_("Close"), self.accept), margin=10))
        # The main window's banner is behind this dialog.
        self.error = Problem()
        self.error.setMargin(12)
        workspace.tasks.failed.connect(self.error.say)
        self.setLayout(row(side, column(self._stack, self.error), spacing=0))
        self.resize(scaled(820), 600)

    def show_page(self, name: str) -> QWidget | None:
        if name not in self._built:
            page = _PAGES[name](self._workspace)
            if isinstance(page, BackupSettingsPage):
                page.delete_confirmed.connect(self.delete_confirmed)
            if layout := page.layout():
                layout.setContentsMargins(24, 20, 24, 20)
            area = self._built[name] = QScrollArea(widgetResizable=True)
            area.setFrameShape(QFrame.Shape.NoFrame)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.setWidget(page)
            self._stack.addWidget(area)
        self.error.hide()
        self._stack.setCurrentWidget(self._built[name])
        self.sections.setCurrentRow(list(_PAGES).index(name))
        return self._built[name].widget()
