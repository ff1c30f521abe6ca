"""Keeps a view in step with the vault while it is on show, at a pace that leaves the vault free."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from keepsake.ui.kit.tasks import Latest, Tasks

T = TypeVar("T")

_REST = 5  # After a query, rest this many times as long: an import then keeps 80% of the vault.
_LONGEST_REST = 3.0


class Refresher(QObject, Generic[T]):
    """`prepare` runs on the GUI thread and gives the query, whose result goes to `show`."""

    def __init__(
        self,
        tasks: Tasks,
        view: QWidget,
        prepare: Callable[[], Callable[[], T]],
        show: Callable[[T], object],
    ) -> None:
        super().__init__(view)
        self._view = view
        self._prepare = prepare
        self._show = show
        self._latest = Latest(tasks, self)
        self._stale = True
        self._asked = 0
        self._rested_at = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        view.installEventFilter(self)

    @property
    def waiting(self) -> bool:
        return self._timer.isActive()

    def now(self) -> None:
        """The user asked for something else, so any answer still on its way is dropped."""
        self._asked += 1
        self._timer.stop()
        self._start()

    def soon(self) -> None:
        """The vault changed."""
        self._stale = True
        if self._view.isVisible() and not self._timer.isActive():
            self._timer.start(max(0, int((self._rested_at - time.monotonic()) * 1000)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._stale:
            self._start()
        return False

    def _start(self) -> None:
        self._stale = not self._view.isVisible()
        if self._stale:
            return
        query, asked = self._prepare(), self._asked

        def timed() -> T:
            started = time.monotonic()
            result = query()
            ended = time.monotonic()
            self._rested_at = ended + min(_LONGEST_REST, (ended - started) * _REST)
            return result

        self._latest.run(timed, lambda result: asked == self._asked and self._show(result))
