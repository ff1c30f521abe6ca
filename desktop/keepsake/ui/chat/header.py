"""The open conversation's title, what can be done with it, and the model that answers."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.domain.translation import _
from keepsake.ui.chat.links import Caption
from keepsake.ui.chat.model_picker import ModelPicker
from keepsake.ui.chat.session import Session
from keepsake.ui.kit.widgets import column, icon_button, label, row
from keepsake.ui.kit.workspace import Workspace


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
