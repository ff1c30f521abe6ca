"""The open conversation's title, what can be done with it, and the model that answers."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.models import ModelSettings
from keepsake.domain.translation import _
from keepsake.ui.chat.session import Session
from keepsake.ui.kit.links import Caption
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.widgets import column, icon_button, label, row
from keepsake.ui.kit.workspace import Workspace

_WIDTH_IN_CHARACTERS = 16


class Header(QWidget):
    rename_requested = Signal()
    forget_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.title = Caption("heading")
        self.rename_button = icon_button(
            "edit", _("Rename conversation"), self.rename_requested.emit
        )
        self.forget_button = icon_button(
            "forget", _("Forget conversation"), self.forget_requested.emit
        )
        self.model_picker = ModelPicker(workspace)
        self.use_memories = QCheckBox(_("Use my memories"))
        self._privacy = QWidget()
        promise = label(_("Nothing is stored. This chat ends when you leave it."), "muted")
        privacy = row(promise, self.use_memories)
        privacy.setStretch(0, 1)
        self._privacy.setLayout(privacy)
        top = row(self.title, self.rename_button, self.forget_button, self.model_picker, spacing=4)
        top.setStretch(0, 1)
        layout = column(top, self._privacy, spacing=4)
        layout.setContentsMargins(16, 12, 16, 6)
        self.setLayout(layout)

    def show_session(self, session: Session, title: str = "") -> None:
        untitled = _("Private chat") if session.private else _("New conversation")
        self.title.say(title if session.id else untitled)
        self.rename_button.setVisible(session.id is not None)
        self.forget_button.setVisible(session.id is not None)
        self._privacy.setVisible(session.private)


class ModelPicker(QComboBox):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(minimumContentsLength=_WIDTH_IN_CHARACTERS)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(_("Chat model"))
        self.setPlaceholderText(_("Choose a model"))
        self._workspace = workspace
        self._loads = Latest(workspace.tasks, self)
        self._chosen: str | None = None
        self._installed: list[str] = []
        self.activated.connect(self._choose)
        workspace.changed.connect(self._follow)
        self._fill()
        self._read_choice()

    def showPopup(self) -> None:
        """Ollama is asked only now, since asking may start it."""
        listing = self._workspace.api.models.installed
        # Without Ollama the list still leads to Settings, which says what is wrong.
        self._workspace.tasks.run(self, listing, self._show_installed, lambda error: None)
        super().showPopup()

    def _follow(self, changes: ChangeSet) -> None:
        if Area.SETTINGS in changes.areas:
            self._read_choice()

    def _read_choice(self) -> None:
        self._loads.run(self._workspace.api.models.settings, self._show_choice)

    def _show_choice(self, saved: ModelSettings) -> None:
        if saved.model != self._chosen:
            self._chosen = saved.model
            self._fill()

    def _show_installed(self, names: list[str]) -> None:
        if names != self._installed:
            self._installed = names
            self._fill()
            if self.view().isVisible():
                super().showPopup()  # Again, so that it grows to the new list.

    def _fill(self) -> None:
        self.clear()
        for name in dict.fromkeys(filter(None, [*self._installed, self._chosen])):
            self.addItem(name, name)
        self.addItem(_("More models…"))
        self.setCurrentIndex(self.findData(self._chosen) if self._chosen else -1)

    def _choose(self, index: int) -> None:
        if name := self.itemData(index):
            self._chosen = name
            change = partial(self._workspace.api.models.change, model=name)
            self._workspace.tasks.command(self, change)
        else:
            self._fill()
            self._workspace.show_settings.emit("models")
