"""One-line links and labels that shorten their text to the room they get."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QSizePolicy

from keepsake.text.words import shortened
from keepsake.ui.kit.widgets import Role, tooltip, with_role

_LONGEST = 200
_LINK_PADDING = 12
_ICON_WIDTH = 22
_NARROWEST = 40


class Link(QPushButton):
    def __init__(self, text: str, clicked: Callable[[], object], icon: QIcon | None = None) -> None:
        super().__init__(autoDefault=False)
        with_role(self, "link")
        self._padding = _LINK_PADDING + (_ICON_WIDTH if icon else 0)
        self.setIcon(icon or QIcon())
        self.full_text = shortened(text, _LONGEST)
        self.setAccessibleName(self.full_text)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setText(self.full_text.replace("&", "&&"))
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.full_text) + self._padding + 2
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(_NARROWEST, super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - self._padding
        shown = self.fontMetrics().elidedText(self.full_text, Qt.TextElideMode.ElideRight, room)
        self.setText(shown.replace("&", "&&"))
        self.setToolTip("" if shown == self.full_text else tooltip(self.full_text))


class Caption(QLabel):
    def __init__(self, role: Role) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        with_role(self, role)
        self.full_text = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        self.full_text = shortened(text, _LONGEST)
        self._elide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._elide()

    def _elide(self) -> None:
        elide = Qt.TextElideMode.ElideRight
        self.setText(self.fontMetrics().elidedText(self.full_text, elide, self.width()))


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            empty(inner)
            inner.deleteLater()
