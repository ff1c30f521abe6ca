"""The small box for a note."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QWidget

from keepsake.domain.chat import Draft, ForgetRequest, Sent
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.translation import _
from keepsake.ui.chat.dictation import Dictation
from keepsake.ui.chat.editor import Editor
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Banner, button, column, row
from keepsake.ui.kit.workspace import Workspace

_WIDTH = 480


class CaptureBox(QWidget):
    """A window of its own, so that it does not raise the main one. Closing keeps its text."""

    window_needed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle(_("Note to Keepsake"))
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._workspace = workspace
        self.notice = Banner()
        self.editor = Editor()
        self.editor.setPlaceholderText(_("Enter saves, Esc closes."))
        self.dictation = Dictation(workspace, self.notice)
        self.save_button = button(_("Save"), self._save, "primary")
        actions = row(self.dictation, None, self.save_button)
        self.setLayout(column(self.notice, self.editor, actions, margin=12))
        self.setMinimumWidth(scaled(_WIDTH))
        self.editor.submitted.connect(self._save)
        self.editor.escaped.connect(self.hide)
        self.dictation.heard.connect(self.editor.add_own_words)
        workspace.show_settings.connect(self._give_way)
        workspace.closing.connect(self._end)

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.editor.setFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # Qt makes no room for a notice that wraps.
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)

    def _save(self) -> None:
        draft = Draft(*self.editor.content())
        if draft.text.strip():
            self.editor.clear()
            note = partial(self._workspace.api.chat.note, draft)
            self._workspace.tasks.command(self, note, self._saved, partial(self._failed, draft))

    def _saved(self, sent: Sent | ForgetRequest) -> None:
        if isinstance(sent, ForgetRequest):
            self._give_way()
            self._workspace.forget_about.emit(sent.about)
        self.hide()

    def _failed(self, draft: Draft, error: KeepsakeError) -> None:
        self.editor.set_content(draft.text, draft.pasted)
        self.notice.say(str(error))

    def _give_way(self) -> None:
        if self.isVisible():
            self.hide()
            self.window_needed.emit()

    def _end(self) -> None:
        """Locking must not lose what was typed, so it is saved as it stands."""
        self._save()
        self.hide()
        self.deleteLater()
