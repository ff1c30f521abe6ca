"""A scrolled column that stays at its end, or keeps one widget still while others come and go."""

import shiboken6
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from keepsake.ui.kit.widgets import column, row

READING_WIDTH = 800
_NEAR_THE_END = 24


class SteadyScroll(QScrollArea):
    reached_top = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items = column(margin=16, spacing=10)
        self._column = QWidget(maximumWidth=READING_WIDTH)
        self._column.setLayout(column(self.items, None, spacing=0))
        content = QWidget()
        content.setLayout(centred(self._column))
        self._anchor: tuple[QWidget, int] | None = None
        """The widget that is kept still and its distance from the top, or None for the end."""
        self._steering = False
        self.setWidget(content)
        self.verticalScrollBar().rangeChanged.connect(self._steer)
        self.verticalScrollBar().valueChanged.connect(self._follow_user)

    def keep_at_end(self) -> None:
        self._anchor = None
        self._steer()

    def keep_in_view(self, widget: QWidget, distance: int) -> None:
        self._anchor = (widget, distance)
        widget.installEventFilter(self)
        self._steer()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Move and self._anchor and watched is self._anchor[0]:
            self._steer()
        return super().eventFilter(watched, event)

    def can_anchor(self, widget: QWidget) -> bool:
        return widget.isVisible()

    def _steer(self) -> None:
        bar = self.verticalScrollBar()
        self._steering = True
        if self._anchor is None:
            bar.setValue(bar.maximum())
        elif shiboken6.isValid(self._anchor[0]):
            bar.setValue(self._anchor[0].y() - self._anchor[1])
        self._steering = False

    def _follow_user(self, value: int) -> None:
        if self._steering:
            return
        if value >= self.verticalScrollBar().maximum() - _NEAR_THE_END:
            self._anchor = None
            return
        for index in range(self.items.count()):
            item = self.items.itemAt(index)
            widget = item.widget() if item else None
            if widget and self.can_anchor(widget) and widget.geometry().bottom() >= value:
                self.keep_in_view(widget, widget.y() - value)
                break
        if value == 0:
            self.reached_top.emit()


def centred(widget: QWidget) -> QVBoxLayout:
    """A layout in which `widget` takes all the width that it may, between equal margins."""
    across = row(None, widget, None, spacing=0)
    across.setStretchFactor(widget, 1000)
    return column(across, spacing=0)
