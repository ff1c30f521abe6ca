"""What the user can do with memories, from a list or from the detail pane."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from keepsake.domain.changes import Change
from keepsake.domain.memories import StoredMemory
from keepsake.domain.translation import _, plural
from keepsake.ui.kit.dialogs import confirm
from keepsake.ui.kit.tasks import OnFailure
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import EditForm, Form, MergeForm, MoveForm
from keepsake.ui.memory_list.undoing import History
from keepsake.ui.memory_list.wording import number


class Commands(QObject):
    made = Signal(int)
    """A dialog added this memory, or left it standing."""

    def __init__(self, workspace: Workspace, view: QWidget) -> None:
        super().__init__(view)
        self._workspace = workspace
        self._view = view
        self._edit = workspace.api.edit
        self._history = History.of(workspace)

    def open(self, form: Form) -> None:
        form.made.connect(self.made)
        form.open()

    def with_memories(
        self, ids: Sequence[int], use: Callable[[list[StoredMemory]], object]
    ) -> None:
        """Lists hold masked snippets, so a change starts by fetching the real thing."""
        browse = self._workspace.api.browse
        self._workspace.tasks.run(
            self, lambda: browse.memories(ids), lambda found: found and use(found)
        )

    def edit(self, memory: StoredMemory) -> None:
        self.open(EditForm(self._workspace, self._view, memory))

    def save(
        self,
        memory_id: int,
        text: str,
        done: Callable[[Change], object] | None = None,
        failed: OnFailure | None = None,
    ) -> None:
        self._history.perform(
            _("Edit"), lambda: self._edit.text(memory_id, text), _("Saved."), done, failed
        )

    def pin(self, ids: Sequence[int], pinned: bool) -> None:
        count = len(ids)
        if pinned:
            name, notice = _("Pin"), plural("Pinned.", "Pinned {count} memories.", count)
        else:
            name, notice = _("Unpin"), plural("Unpinned.", "Unpinned {count} memories.", count)
        notice = notice.format(count=number(count))
        self._history.perform(name, lambda: self._edit.pin(ids, pinned), notice)

    def mark_private(self, ids: Sequence[int], private: bool) -> None:
        notice = _("Kept from other assistants.") if private else _("No longer private.")
        self._history.perform(_("Private"), lambda: self._edit.mark_private(ids, private), notice)

    def restore(self, ids: Sequence[int]) -> None:
        self._history.perform(_("Restore"), lambda: self._edit.restore(ids), _("Restored."))

    def deny(self, ids: Sequence[int]) -> None:
        self._history.perform(
            _("Never true"), lambda: self._edit.deny(ids), _("Marked as never true.")
        )

    def forget(self, ids: Sequence[int]) -> None:
        self._workspace.forget_memories.emit(list(ids))

    def move(self, ids: Sequence[int]) -> None:
        self.open(MoveForm(self._workspace, self._view, ids))

    def merge(self, ids: Sequence[int]) -> None:
        self.with_memories(
            ids, lambda facts: self.open(MergeForm(self._workspace, self._view, facts))
        )

    def keep_summary(self, summary_id: int) -> None:
        self._history.perform(_("Keep mine"), lambda: self._edit.keep_summary(summary_id))

    def rebuild_summary(self, summary_id: int) -> None:
        def rebuild() -> None:
            self._workspace.tasks.command(
                self,
                lambda: self._edit.rebuild_summary(summary_id),
                lambda _none: self._workspace.notify(
                    _("It will be rewritten when Keepsake is idle.")
                ),
            )

        question = _("Write this summary afresh?")
        confirm(self._view, question, _("Your wording will be replaced."), _("Rebuild"), rebuild)
