"""The activity chart. A click or a drag chooses dates, and so do the arrow keys and Enter."""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from keepsake.domain.translation import _, plural
from keepsake.ui.episodes.periods import Bar, Period
from keepsake.ui.kit.theme import colours
from keepsake.ui.kit.when import date_text
from keepsake.ui.memory_list.drawing import sized
from keepsake.ui.memory_list.wording import number

_PLOT_HEIGHT = 56
_WIDEST_BAR = 22
_LABEL_GAP = 28


class ActivityChart(QWidget):
    chosen = Signal(object)
    """A Period, or None for all dates."""
    pointed = Signal(str)
    """The bar under the pointer or the keyboard's cursor, in words. Empty when there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self.period: Period | None = None
        self._cursor: int | None = None
        self._pressed: int | None = None
        self.setFixedHeight(_PLOT_HEIGHT + self.fontMetrics().height() + 8)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(_("Activity chart"))

    def show_bars(self, bars: list[Bar], period: Period | None) -> None:
        if len(bars) != len(self.bars):
            self._pressed = None
            self._point_at(None)
        self.bars, self.period = bars, period
        self.update()

    def bar_rect(self, index: int) -> QRect:
        step = self.width() / len(self.bars)
        return QRect(round(index * step), 0, round(step), _PLOT_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        tallest = max(1, *(bar.count for bar in self.bars))
        period = self._dragged() or self.period
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for index, bar in enumerate(self.bars):
                self._paint_bar(painter, index, bar, tallest, period)
            self._paint_axis(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.bars and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._pressed = self._cursor

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(int(event.position().x() * len(self.bars) / self.width()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._choose()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QEvent) -> None:
        self._point_at(len(self.bars) - 1)

    def focusOutEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at = len(self.bars) - 1 if self._cursor is None else self._cursor
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                self._point_at(at + (1 if event.key() == Qt.Key.Key_Right else -1))
            case Qt.Key.Key_Home | Qt.Key.Key_End:
                self._point_at(0 if event.key() == Qt.Key.Key_Home else len(self.bars) - 1)
            case Qt.Key.Key_Return | Qt.Key.Key_Enter | Qt.Key.Key_Space:
                self._pressed = self._cursor
                self._choose()
            case Qt.Key.Key_Escape if self.period:
                self.chosen.emit(None)
            case _:
                super().keyPressEvent(event)

    def _dragged(self) -> Period | None:
        if self._pressed is None or self._cursor is None:
            return None
        first, last = sorted((self._pressed, self._cursor))
        return Period(self.bars[first].period.first, self.bars[last].period.last)

    def _choose(self) -> None:
        period, self._pressed = self._dragged(), None
        if period:
            self.chosen.emit(None if period == self.period else period)

    def _point_at(self, index: int | None) -> None:
        self._cursor, text = None, ""
        if index is not None and self.bars:
            self._cursor = min(max(index, 0), len(self.bars) - 1)
            bar = self.bars[self._cursor]
            count = plural("{count} message", "{count} messages", bar.count)
            text = f"{bar.period.text()} · {count.format(count=number(bar.count))}"
        self.setAccessibleDescription(text)
        self.pointed.emit(text)
        self.update()

    def _paint_bar(
        self, painter: QPainter, index: int, bar: Bar, tallest: int, period: Period | None
    ) -> None:
        slot = QRectF(self.bar_rect(index))
        within = period is not None and period.overlaps(bar.period)
        if index == self._cursor:
            painter.setBrush(QColor(colours().selected))
            painter.drawRoundedRect(slot, 3, 3)
        colour = QColor(colours().accent if bar.count or within else colours().line)
        if bar.count and not within and index != self._cursor:
            colour.setAlphaF(0.25 if period else 0.7)
        width = min(_WIDEST_BAR, slot.width() * 0.72)
        height = max(4, _PLOT_HEIGHT * bar.count / tallest) if bar.count else 2
        painter.setBrush(colour)
        shape = QRectF(slot.center().x() - width / 2, _PLOT_HEIGHT - height, width, height)
        painter.drawRoundedRect(shape, 2, 2)

    def _paint_axis(self, painter: QPainter) -> None:
        font = sized(self.font(), 0.85)
        metrics, free, before = QFontMetrics(font), 0, ""
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        for index, bar in enumerate(self.bars):
            text, left = _tick(bar.period), self.bar_rect(index).left()
            right = left + metrics.horizontalAdvance(text)
            if text != before and left >= free and right <= self.width():
                painter.drawText(left, _PLOT_HEIGHT + 5 + metrics.ascent(), text)
                free = right + _LABEL_GAP
            before = text


def _tick(period: Period) -> str:
    if period.first == period.last:
        return date_text(period.first, _("d MMM"))
    if (period.last - period.first).days > 31:
        return str(period.first.year)
    return date_text(period.last, _("MMM yyyy"))
