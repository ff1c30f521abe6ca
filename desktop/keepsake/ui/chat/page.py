"""The chat page."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from keepsake.ui.kit.widgets import column
from keepsake.ui.kit.workspace import Workspace


class ChatPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.transcript = QPlainTextEdit(readOnly=True)
        self.composer = QLineEdit()
        self.composer.returnPressed.connect(self._send)
        self.setLayout(column(self.transcript, self.composer))

    def new_conversation(self, private: bool = False) -> None:
        self.transcript.clear()

    def show_episode(self, memory_id: int) -> None:
        self._workspace.show_memory.emit(memory_id)

    def _send(self) -> None:
        text, chat = self.composer.text(), self._workspace.parts.chat
        self._workspace.tasks.run(
            self, lambda: chat.ask(text, None).text, self.transcript.appendPlainText
        )
