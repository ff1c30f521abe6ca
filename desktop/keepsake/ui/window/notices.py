"""A passing message that floats over the page, so that nothing moves for it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from keepsake.ui.kit.widgets import Banner

_WIDTH = 520
_TOP = 150  # Below every page's search box, tabs and filters, and far from the chat's composer.
_READ_MS = 6000
_ACT_MS = 20000


class Notices(Banner):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("notice")
        self.setParent(parent)
        self.hide()
        self._over = parent
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        parent.installEventFilter(self)

    def say(
        self, text: str, action: str = "", callback: Callable[[], object] | None = None
    ) -> None:
        super().say(text, action, callback)
        self._timer.start(_ACT_MS if action else _READ_MS)
        self._place()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        height = max(self.heightForWidth(_WIDTH), self.minimumSizeHint().height())
        left = (self._over.width() - _WIDTH) // 2
        self.setGeometry(left, _TOP, _WIDTH, height)
