"""Uses the chat page as a person would, through its widgets.

chat = ChatDriver(qtbot, page)
assert "Porto" in chat.ask("Where do I live?")
"""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtWidgets import QLabel


class ChatDriver:
    def __init__(self, qtbot, page, timeout_seconds=120):
        self.qtbot = qtbot
        self.page = page
        self.timeout = timeout_seconds * 1000

    @property
    def editor(self):
        return self.page.composer.editor

    @property
    def views(self):
        """The turns on the screen, oldest first."""
        return [view for _id, view in sorted(self.page.transcript.views.items())]

    @property
    def texts(self):
        return [shown_text(view.body) for view in self.views]

    @property
    def problem(self):
        """What the page says about a reply that failed, or ""."""
        label = self.page.transcript.problem
        return label.text() if label.isVisibleTo(self.page) else ""

    def type(self, text):
        """Types as an input method does, which works for any script."""
        event = QInputMethodEvent()
        event.setCommitString(text)
        QGuiApplication.sendEvent(self.editor, event)

    def paste(self, text):
        QGuiApplication.clipboard().setText(text)
        self.editor.paste()

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def send(self, text=""):
        """Type `text` and press Enter, without waiting for the reply."""
        self.type(text)
        self.qtbot.keyClick(self.editor, Qt.Key.Key_Return)

    def wait_for_words(self):
        """Until the reply that is being written shows something."""
        transcript = self.page.transcript
        self.wait_until(lambda: bool(transcript.live and shown_text(transcript.live.body)))

    def wait_for_reply(self):
        """The text of the reply once it has ended and is drawn, or "" if there is none."""
        self.wait_until(lambda: not self.page.session.busy and not self.page.transcript.loading)
        last = self.views[-1:]
        return shown_text(last[0].body) if last and last[0].is_reply else ""

    def ask(self, text):
        self.send(text)
        return self.wait_for_reply()

    def notes(self, view):
        """All that stands around a turn's text: its notices, and the memories that it links to."""
        labels = [found.text() for found in view.findChildren(QLabel) if found.isVisibleTo(view)]
        return "\n".join([*labels, *(link.full_text for link in view.memory_links)])

    def wait_until(self, condition):
        self.qtbot.waitUntil(condition, timeout=self.timeout)
        QGuiApplication.processEvents()  # A widget added to a layout is shown one turn later.


def shown_text(view):
    """Of Markdown, as it is drawn."""
    return "\n".join(piece.toPlainText() for piece in view._pieces)
