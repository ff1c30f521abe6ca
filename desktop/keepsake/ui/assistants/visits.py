"""What each connected assistant read and wrote. A line opens to show the memories."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from keepsake.domain.browsing import Listed
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.clients import Tool, Visit
from keepsake.domain.translation import _
from keepsake.text.words import shortened
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import time_text
from keepsake.ui.kit.workspace import Workspace

_ID = Qt.ItemDataRole.UserRole
_MOST_SHOWN, _CHARACTERS = 500, 200


class VisitList(QTreeWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._visits: dict[int, Visit] = {}
        self.setHeaderLabels([_("When"), _("What was done")])
        self.setAccessibleName(_("Other assistants"))
        self.setUniformRowHeights(True)
        self.setColumnWidth(0, scaled(190))
        self.setProperty("roomy", True)
        self.itemExpanded.connect(self._load)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        read = workspace.api.connections.visits
        self._refresher = Refresher(
            workspace.tasks, self, lambda: lambda: read()[:_MOST_SHOWN], self._show
        )
        workspace.changed.connect(self._follow)

    def _follow(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas:
            self._start_again()
        if changes.areas & {Area.AGENTS, Area.FORGOTTEN}:
            self._refresher.soon()

    def _start_again(self) -> None:
        self._visits = {}
        self.clear()

    def _show(self, visits: list[Visit]) -> None:
        """New lines go on top, so that an open one stays open."""
        if self._visits.keys() - {visit.id for visit in visits}:
            self._start_again()
        new = [visit for visit in visits if visit.id not in self._visits]
        self._visits |= {visit.id: visit for visit in new}
        self.insertTopLevelItems(0, list(map(_item, new)))

    def _load(self, item: QTreeWidgetItem) -> None:
        visit, rows = self._visits[item.data(0, _ID)], self._workspace.api.browse.rows
        self._workspace.tasks.run(
            self, partial(rows, visit.memory_ids), partial(self._fill, visit.id)
        )

    def _fill(self, visit_id: int, rows: list[Listed]) -> None:
        for item in map(self.topLevelItem, range(self.topLevelItemCount())):
            if item and item.data(0, _ID) == visit_id and not item.childCount():
                for listed in rows:
                    line = QTreeWidgetItem(item, ["", shortened(listed.memory.text, _CHARACTERS)])
                    line.setData(0, _ID, listed.memory.id)

    def _open(self, item: QTreeWidgetItem) -> None:
        if item.parent():
            self._workspace.show_memory.emit(item.data(0, _ID))


def _item(visit: Visit) -> QTreeWidgetItem:
    text = {
        Tool.SEARCH: _("{name} searched. Memories given: {count}"),
        Tool.PROFILE: _("{name} read your profile. Memories given: {count}"),
        Tool.AGENDA: _("{name} read your agenda. Memories given: {count}"),
        Tool.REMEMBER: _("{name} sent a note to Review"),
    }[visit.tool]
    item = QTreeWidgetItem([time_text(visit.at), text.format(name=visit.name, count=visit.total)])
    item.setData(0, _ID, visit.id)
    if visit.memory_ids:
        item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
    return item
