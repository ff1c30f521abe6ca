"""The button that puts a reminder off."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from keepsake.domain.agenda import Entry
from keepsake.domain.translation import _
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.undoing import History

_MORNING = time(9)


class SnoozeButton(QPushButton):
    def __init__(self, workspace: Workspace, chosen: Callable[[], Entry | None]) -> None:
        super().__init__(_("Snooze"), autoDefault=False)
        self._workspace, self._chosen = workspace, chosen
        menu = QMenu(self)
        for text, later in (
            (_("For 10 minutes"), timedelta(minutes=10)),
            (_("For an hour"), timedelta(hours=1)),
            (_("Until tomorrow"), timedelta(days=1)),
            (_("For a week"), timedelta(weeks=1)),
        ):
            menu.addAction(text, partial(self._snooze, later))
        self.setMenu(menu)

    def _snooze(self, later: timedelta) -> None:
        if entry := self._chosen():
            api = self._workspace.api
            until = api.vault.now().replace(tzinfo=None) + later
            if later.days:
                until = datetime.combine(until.date(), _MORNING if entry.at is None else entry.at)
            change = partial(api.edit.snooze_entry, entry, until)
            History.of(self._workspace).perform(_("Snooze"), change)
