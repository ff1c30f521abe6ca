"""Changes by hand, on the window's Undo stack. A command's own name never quotes a memory."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.translation import _
from keepsake.memory.curation.revisions import Revision
from keepsake.ui.kit.tasks import OnFailure
from keepsake.ui.kit.workspace import Workspace


class _Change(QUndoCommand):
    def __init__(self, name: str, revision: Revision, replay: Callable[[Revision, bool], None]):
        super().__init__(name)
        self.revision = revision
        self._replay = replay
        self._applied = True  # The stack redoes a command as it takes it, but this one is done.

    def undo(self) -> None:
        self._applied = False
        self._replay(self.revision, False)

    def redo(self) -> None:
        if not self._applied:
            self._replay(self.revision, True)


class History(QObject):
    """Makes changes off the GUI thread, and offers to undo them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.changed.connect(self._drop_if_expired)

    @staticmethod
    def of(workspace: Workspace) -> "History":
        return workspace.findChild(History) or History(workspace)

    def perform(
        self,
        name: str,
        change: Callable[[], Revision],
        notice: str = "",
        done: Callable[[Revision], object] | None = None,
        failed: OnFailure | None = None,
    ) -> None:
        def finish(revision: Revision) -> None:
            if revision.reversible:
                self._workspace.undo.push(_Change(name, revision, self._replay))
                if revision.held:
                    self._workspace.notify(
                        _("Saved. It waits in Review until you approve it."),
                        _("Open Review"),
                        lambda: self._workspace.show_page.emit("review"),
                    )
                elif notice:
                    self._workspace.notify(notice, _("Undo"), lambda: self._undo_if_last(revision))
            if done:
                done(revision)

        self._workspace.tasks.command(self, change, finish, failed)

    def _undo_if_last(self, revision: Revision) -> None:
        stack = self._workspace.undo
        last = stack.command(stack.index() - 1)
        if isinstance(last, _Change) and last.revision is revision:
            stack.undo()

    def _replay(self, revision: Revision, forward: bool) -> None:
        def fail(error: KeepsakeError) -> None:
            self._workspace.undo.clear()
            self._workspace.notify(str(error))

        curation = self._workspace.parts.curation
        step = curation.redo if forward else curation.undo
        self._workspace.tasks.command(self, lambda: step(revision), failed=fail)

    def _drop_if_expired(self) -> None:
        stack = self._workspace.undo
        commands = (stack.command(index) for index in range(stack.count()))
        if any(isinstance(each, _Change) and not each.revision.reversible for each in commands):
            stack.clear()
