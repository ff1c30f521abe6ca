"""What the panels of one unlocked vault share. Locking destroys it, and them."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from keepsake.domain.changes import MOST_UNDONE, ChangeSet
from keepsake.domain.events import Event, Replying
from keepsake.ui.kit.tasks import Tasks

if TYPE_CHECKING:
    from keepsake.api.client import Client

_REFRESH_MS = 100  # An import commits more often than a view could usefully refresh.


class Workspace(QObject):
    changed = Signal(object)
    """A ChangeSet of all that was committed since the last one."""
    happened = Signal(object)
    """Any other event, but for those of a reply."""
    closing = Signal()
    """The vault is about to lock: cancel long work, and save drafts with `tasks.command`."""
    notice = Signal(str, str, object)
    """A passing message, with an action's label and callback, or "" and None."""

    # Requests to the main window, so that panels need not know each other.
    show_memory = Signal(int)
    show_in_context = Signal(int)
    """Open the conversation or document at this episode or passage."""
    show_about = Signal(str)
    """Show all that is known about this person or thing."""
    search_for = Signal(str)
    show_page = Signal(str)
    """One of chat, agenda, profile, episodes, summaries, documents, review, activity."""
    show_settings = Signal(str)
    """The name of one of its pages, such as models."""
    forget_memories = Signal(list)
    forget_container = Signal(int)
    forget_about = Signal(str)
    import_paths = Signal(list)
    choose_imports = Signal()
    all_day_changed = Signal()
    look_changed = Signal()

    def __init__(self, api: "Client", parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.api = api
        self.tasks = Tasks(self)
        self.undo = QUndoStack(self, undoLimit=MOST_UNDONE)
        self.transferring = False
        self._unannounced = ChangeSet()
        self._lock = threading.Lock()
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._announce)
        self._unsubscribe = api.subscribe(self._collect)

    @property
    def busy(self) -> bool:
        """Whether a task or a refresh is still to come."""
        return self.tasks.busy or self.transferring or bool(self._unannounced)

    def notify(
        self, text: str, action: str = "", callback: Callable[[], object] | None = None
    ) -> None:
        self.notice.emit(text, action, callback)

    def begin_closing(self) -> Callable[[], None]:
        """Stop the panels' work. Returns the wait for their last commands, which blocks."""
        self.closing.emit()
        self._unsubscribe()
        self._timer.stop()
        self.undo.clear()
        self.tasks.stop_accepting()
        return self.tasks.finish_commands

    def _collect(self, event: Event) -> None:
        if isinstance(event, ChangeSet):
            with self._lock:
                first = not self._unannounced
                self._unannounced |= event
            if first:
                self.tasks.post(self, self._timer.start)
        elif not isinstance(event, Replying):  # A fast model would flood the event loop.
            self.tasks.post(self, lambda: self.happened.emit(event))

    def _announce(self) -> None:
        with self._lock:
            changes, self._unannounced = self._unannounced, ChangeSet()
        self.changed.emit(changes)
