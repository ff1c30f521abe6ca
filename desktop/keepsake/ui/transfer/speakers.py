"""Asking which of the people in an imported chat is the user."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace


class SpeakersDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, speakers: Sequence[tuple[int, str]]
    ) -> None:
        super().__init__(parent, _("Which of these is you?"))
        self._workspace, self._speakers = workspace, speakers
        explanation = _(
            "Your own messages can join your Agenda, and their facts are offered in Review. "
            "The rest stay other people's words. To be asked again, import the chat again."
        )
        self.names = QListWidget()
        self.names.setAccessibleName(self.windowTitle())
        # The user is in every chat.
        self.names.addItems([name for name, _n in Counter(n for _id, n in speakers).most_common()])
        self.choose = button(_("That's me"), self._claim, "primary")
        self.choose.setEnabled(False)
        self.names.itemSelectionChanged.connect(lambda: self.choose.setEnabled(True))
        buttons = row(None, button(_("None of them"), self.reject), self.choose)
        heading, about = label(self.windowTitle(), "heading"), label(explanation, "muted")
        self.setLayout(column(heading, about, self.names, buttons, margin=20, spacing=10))
        self.resize(scaled(460), 380)

    def _claim(self) -> None:
        name, claim = self.names.currentItem().text(), self._workspace.api.transfer.claim
        ids = [conversation_id for conversation_id, each in self._speakers if each == name]
        self._workspace.tasks.command(self, lambda: claim(ids, name))
        self.accept()
