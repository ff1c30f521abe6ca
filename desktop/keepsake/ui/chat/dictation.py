"""Speaking into the message box. The sound is held in memory, and dropped once it is text."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from keepsake.domain.errors import CancelledError, KeepsakeError
from keepsake.domain.events import new_token
from keepsake.domain.media import Sense
from keepsake.domain.translation import _
from keepsake.ui.kit.sound import Microphone
from keepsake.ui.kit.widgets import Banner, button, icon_button, label, row
from keepsake.ui.kit.workspace import Workspace

_LONGEST_MS = 5 * 60 * 1000


class Dictation(QWidget):
    heard = Signal(str)

    def __init__(self, workspace: Workspace, notice: Banner) -> None:
        super().__init__()
        self._workspace, self._notice = workspace, notice
        self._microphone: Microphone | None = None
        self._token = new_token()
        self._limit = QTimer(self, singleShot=True, interval=_LONGEST_MS)
        self._limit.timeout.connect(self._finish)
        self.start_button = icon_button("microphone", _("Dictate"), self._look_for_model)
        self.stop_button = button(_("Stop listening"), self._finish, "danger")
        self.working = label(_("Writing it down…"), "muted", wrap=False)
        self.setLayout(row(self.start_button, self.stop_button, self.working))
        workspace.closing.connect(self._drop)
        self._show(self.start_button)

    def hideEvent(self, event: QHideEvent) -> None:
        """The microphone is never on while its button is out of sight."""
        self._finish()

    def _look_for_model(self) -> None:
        self._workspace.tasks.run(self, self._workspace.api.media.missing, self._listen)

    def _listen(self, missing: list[Sense]) -> None:
        if Sense.SPEECH in missing:
            settings = partial(self._workspace.show_settings.emit, "senses")
            self._notice.say(_("Dictation needs the speech model."), _("Get it…"), settings)
        elif self._microphone is None and self.isVisible():
            try:
                self._microphone = Microphone(self)
            except KeepsakeError as error:
                self._notice.say(str(error))
                return
            self._limit.start()
            self._show(self.stop_button)

    def _finish(self) -> None:
        microphone, self._microphone = self._microphone, None
        if microphone:
            self._limit.stop()
            self._show(self.working)
            write = partial(self._workspace.api.media.dictate, microphone.stop(), self._token)
            self._workspace.tasks.run(self, write, self._take, self._fail)

    def _take(self, text: str) -> None:
        self._show(self.start_button)
        if text:
            self.heard.emit(text)
        else:
            self._notice.say(_("No speech was heard. Check the microphone, and try again."))

    def _fail(self, error: KeepsakeError) -> None:
        self._show(self.start_button)
        if not isinstance(error, CancelledError):
            self._notice.say(str(error))

    def _drop(self) -> None:
        microphone, self._microphone = self._microphone, None
        if microphone:
            microphone.stop()

    def _show(self, shown: QWidget) -> None:
        for widget in (self.start_button, self.stop_button, self.working):
            widget.setVisible(widget is shown)
