"""The pieces of the detail pane. They draw their own text, so none of it can be taken as markup."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from keepsake.domain.memories import Span
from keepsake.ui.kit.theme import colours
from keepsake.ui.memory_list.drawing import Paragraph, fill, ring, sized
from keepsake.ui.memory_list.rows import Row

_PADDING = 7
_NARROWEST = 120
_WIDTHS_KEPT = 4  # A layout tries a few: the least, and with and without a scroll bar.


class Card(QAbstractButton):
    """A few lines of a memory above a caption, which leads somewhere when clicked."""

    indent = 8
    max_lines = 2

    def __init__(self, text: str, caption: str, marks: tuple[Span, ...] = ()) -> None:
        super().__init__()
        self.words, self.caption, self.marks = text, caption, marks
        self._set: dict[int, tuple[Paragraph, Paragraph]] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName(f"{text}, {caption}")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def sizeHint(self) -> QSize:
        return QSize(_NARROWEST, 0)

    def heightForWidth(self, width: int) -> int:
        words, caption = self._paragraphs(width)
        return words.height + caption.height + 2 * _PADDING + 1

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        words, caption = self._paragraphs(self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse():
                fill(painter, self.rect(), colours().selected)
            self.decorate(painter)
            words.draw(painter, self.indent, _PADDING, colours().text)
            caption.draw(painter, self.indent, _PADDING + words.height + 1, self.caption_colour())
            if self.hasFocus():
                ring(painter, self.rect())

    def decorate(self, painter: QPainter) -> None:
        """Draws behind the text."""

    def caption_colour(self) -> str:
        return colours().muted

    def text_font(self) -> QFont:
        return self.font()

    def _paragraphs(self, width: int) -> tuple[Paragraph, Paragraph]:
        if width not in self._set:
            if len(self._set) == _WIDTHS_KEPT:
                self._set.clear()
            room = width - self.indent - _PADDING
            self._set[width] = (
                Paragraph(
                    Row(self.words, marks=self.marks), self.text_font(), room, self.max_lines
                ),
                Paragraph(Row(self.caption), sized(self.font(), 0.88), room, 1),
            )
        return self._set[width]


class QuoteCard(Card):
    indent = 19
    max_lines = 7

    def decorate(self, painter: QPainter) -> None:
        if not self.underMouse():
            fill(painter, self.rect(), colours().page)
        bar = QRect(8, _PADDING + 2, 3, self.height() - 2 * _PADDING - 4)
        fill(painter, bar, colours().accent, 1)

    def caption_colour(self) -> str:
        return colours().accent


class TimelineCard(Card):
    indent = 28

    def __init__(self, text: str, caption: str, *, shown: bool, first: bool, last: bool) -> None:
        super().__init__(text, caption)
        self._shown, self._first, self._last = shown, first, last

    def decorate(self, painter: QPainter) -> None:
        dot = QPoint(13, _PADDING + self.fontMetrics().height() // 2)
        top, bottom = dot.y() * self._first, dot.y() if self._last else self.height()
        painter.fillRect(dot.x() - 1, top, 2, bottom - top, QColor(colours().line))
        painter.setPen(QColor(colours().accent if self._shown else colours().muted))
        painter.setBrush(QColor(colours().accent if self._shown else colours().side))
        painter.drawEllipse(dot, 4, 4)

    def text_font(self) -> QFont:
        return sized(self.font(), 1, QFont.Weight.DemiBold) if self._shown else self.font()
