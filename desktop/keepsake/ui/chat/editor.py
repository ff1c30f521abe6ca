"""The box that messages are typed in. It knows which words were pasted."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QInputMethodEvent,
    QKeyEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit

from keepsake.domain.memories import Span
from keepsake.domain.translation import _

_PASTED = QTextFormat.Property.UserProperty + 1
_PASTED_TINT = QColor(128, 128, 128, 45)  # Translucent, so that it suits light and dark.
_FEWEST_LINES, _MOST_LINES = 2, 8
_PADDING = 22


class Editor(QPlainTextEdit):
    submitted = Signal()
    escaped = Signal()
    pasted = Signal()
    files_dropped = Signal(list)
    picture_pasted = Signal(QImage)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(_("Message"))
        self.setPlaceholderText(_("Write a message. Enter sends, Shift+Enter adds a line."))
        self._composing = False
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def content(self) -> tuple[str, tuple[Span, ...]]:
        """The text, and its pasted spans. A format marks them, so that undo and moves keep them."""
        pieces: list[str] = []
        spans: list[Span] = []
        length, follows_paste = 0, False
        block = self.document().begin()
        while block.isValid():
            part = block.begin()
            while not part.atEnd():
                text = part.fragment().text().replace("\u2028", "\n")
                is_pasted = part.fragment().charFormat().boolProperty(_PASTED)
                if is_pasted:
                    start = spans.pop().start if follows_paste else length
                    spans.append(Span(start, length + len(text)))
                follows_paste = is_pasted
                pieces.append(text)
                length += len(text)
                part += 1
            pieces.append("\n")
            length += 1
            block = block.next()
        return "".join(pieces[:-1]), tuple(spans)

    def set_content(self, text: str, pasted: tuple[Span, ...]) -> None:
        self.clear()
        cursor = self.textCursor()
        cursor.beginEditBlock()
        position = 0
        for span in pasted:
            cursor.insertText(text[position : span.start], QTextCharFormat())
            cursor.insertText(span.of(text), _pasted_format())
            position = span.end
        cursor.insertText(text[position:], QTextCharFormat())
        cursor.endEditBlock()
        self.document().clearUndoRedoStacks()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def add_own_words(self, text: str) -> None:
        cursor = self.textCursor()
        gap = "" if cursor.atBlockStart() or cursor.block().text().endswith(" ") else " "
        cursor.insertText(gap + text, QTextCharFormat())
        self.setFocus()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() or source.hasImage() or bool(_files(source))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := _files(source):
            self.files_dropped.emit(files)
        # Office programs offer a picture of copied text too, and browsers a picture's address.
        elif source.hasImage() and (source.hasUrls() or not source.text()):
            self.picture_pasted.emit(QImage(source.imageData()))
        elif source.text():
            self.textCursor().insertText(source.text(), _pasted_format())
            self.ensureCursorVisible()
            self.pasted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self._composing:
            return  # It belongs to the input method, which uses it to choose a candidate.
        if is_enter and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.textCursor().insertText("\n", QTextCharFormat())
            self.ensureCursorVisible()
        elif is_enter:
            self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            if event.text().isprintable() and event.text() and not _is_shortcut(event):
                self._begin_typing()
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        if event.commitString():
            self._begin_typing()
        super().inputMethodEvent(event)

    def _begin_typing(self) -> None:
        """Typed text would otherwise take the format of the paste beside it."""
        if self.currentCharFormat().boolProperty(_PASTED):
            self.textCursor().removeSelectedText()
            self.setCurrentCharFormat(QTextCharFormat())

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + _PADDING)


def _pasted_format() -> QTextCharFormat:
    marked = QTextCharFormat()
    marked.setProperty(_PASTED, True)
    marked.setBackground(_PASTED_TINT)
    return marked


def _is_shortcut(event: QKeyEvent) -> bool:
    held = event.modifiers()
    # Windows reports AltGr, which types, as Control with Alt.
    return bool(held & Qt.KeyboardModifier.ControlModifier) and not (
        held & Qt.KeyboardModifier.AltModifier
    )


def _files(source: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in source.urls() if url.isLocalFile()]
