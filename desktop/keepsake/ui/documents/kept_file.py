"""Above a document's passages: the picture or recording that they were read from."""

from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake.domain.browsing import Overview
from keepsake.domain.media import Medium
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import confirm
from keepsake.ui.kit.links import empty
from keepsake.ui.kit.widgets import Banner, button, column, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.media.picture import Thumbnail
from keepsake.ui.media.player import Player


class KeptFileView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._document_id: int | None = None
        self.player: Player | None = None
        self.state = Banner()
        self.claim_button = button(_("These are my words…"), self._claim)
        self._file = row()
        self.setLayout(column(row(self._file, self.claim_button), self.state))
        self.hide()

    def show_file(self, overview: Overview | None, lacks_speech: bool) -> None:
        file = overview and overview.file
        self.setVisible(file is not None)
        document_id = overview.document.id if overview and file else None
        if document_id != self._document_id:
            empty(self._file)
            self._document_id, self.player = document_id, None
        if not (overview and file):
            return
        is_recording = file.medium == Medium.RECORDING
        if is_recording and not self._file.count():
            self.player = Player(self._workspace, overview.document.id)
            self._file.addWidget(self.player, 1)
        elif not self._file.count():
            self._file.addWidget(
                Thumbnail(self._workspace, overview.document.id, overview.thumbnail)
            )
            self._file.addStretch(1)
        self.claim_button.setVisible(is_recording and not file.is_own)
        if is_recording and file.is_unread and lacks_speech:
            settings = partial(self._workspace.show_settings.emit, "senses")
            self.state.say(_("It waits for the speech model."), _("Get it…"), settings)
        elif file.is_unread:
            self.state.say(_("It is being read. Its text appears here bit by bit."))
        else:
            self.state.hide()

    def _claim(self) -> None:
        claim = partial(self._workspace.api.transfer.claim, [self._document_id or 0])
        confirm(
            self,
            _("Is it only you who speaks in this recording?"),
            _("Its plans then join your Agenda, and its facts are offered in Review."),
            _("These are my words"),
            lambda: self._workspace.tasks.command(self, claim),
        )
