"""The bar that shows a reminder once its time has come."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from keepsake.domain.agenda import Entry
from keepsake.domain.changes import ChangeSet
from keepsake.domain.memories import Kind
from keepsake.domain.translation import _, plural
from keepsake.text.words import shortened
from keepsake.ui.agenda.snoozing import SnoozeButton
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.when import clock_text, day_name
from keepsake.ui.kit.widgets import button, label, row, with_role
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.undoing import History
from keepsake.ui.window.alarm import CHECK_MS

_LONGEST_SHOWN = 160


class ReminderBar(QFrame):
    """Shows one reminder at a time, oldest first, and hides itself when none is due."""

    expected = Signal(list)
    """The times of those still to come."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        with_role(self, "card")
        self.setAccessibleName(_("Reminders"))
        self._workspace = workspace
        self._latest = Latest(workspace.tasks, self)
        self._shown: Entry | None = None
        self.message = label()
        self.detail = label(role="muted", wrap=False)
        self.done = button(_("Done"), self._finish)
        self.snooze = SnoozeButton(workspace, lambda: self._shown)
        layout = row(self.message, self.detail, self.snooze, self.done)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        timer = QTimer(self, interval=CHECK_MS)
        timer.timeout.connect(self.refresh)
        timer.start()
        workspace.changed.connect(self._follow)
        self.refresh()

    def refresh(self) -> None:
        agenda = self._workspace.api.agenda
        self._latest.run(lambda: (agenda.due(), agenda.alarms()), lambda read: self._show(*read))

    def _follow(self, changes: ChangeSet) -> None:
        if Kind.SLOT in changes.kinds:
            self.refresh()

    def _show(self, due: list[Entry], alarms: list[datetime]) -> None:
        self.expected.emit(alarms)
        self._shown = due[0] if due else None
        self.setVisible(bool(due))
        text = shortened(due[0].title, _LONGEST_SHOWN) if due else ""
        self.message.setText(_("Reminder: {text}").format(text=text) if due else "")
        self.detail.setText(self._details(due) if due else "")

    def _details(self, due: list[Entry]) -> str:
        day, others = due[0].day, len(due) - 1
        when = _("Today")
        if day and day != self._workspace.api.vault.now().date():
            when = _("Was due on {day}").format(day=day_name(day))
        when = f"{when} {clock_text(due[0].at)}".strip()
        more = plural("{count} more reminder", "{count} more reminders", others)
        return f"{when} · {more.format(count=others)}" if others else when

    def _finish(self) -> None:
        if self._shown:
            change = partial(self._workspace.api.edit.finish_entry, self._shown)
            History.of(self._workspace).perform(_("Done"), change)
