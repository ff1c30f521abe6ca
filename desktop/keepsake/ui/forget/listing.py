"""The ticked list of all that one act of forgetting takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from keepsake.domain.forgetting import Part, Plan, Removal
from keepsake.domain.memories import Kind, Origin, State, StoredMemory
from keepsake.domain.translation import _
from keepsake.text.secrets import masked
from keepsake.text.words import shortened
from keepsake.ui.kit.widgets import tooltip

# Nobody reads further, and each row costs the window time. A group's tick covers the rest.
_MOST_ROWS = 100
_ROW_CHARACTERS = 200
_TOOLTIP_CHARACTERS = 600
OFFERED = (Part.CHOSEN, Part.SIMILAR)
"""The parts whose ticks change what else goes."""
_INDEX = Qt.ItemDataRole.UserRole
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    note: str


@dataclass(frozen=True, slots=True)
class Group:
    part: Part | None
    """None for the titles, whose ids are those of conversations."""
    ids: list[int]
    rows: list[Row]
    """For the first of the ids."""


def groups_of(plan: Plan, offered: Sequence[Removal]) -> list[Group]:
    """`offered` stands in for the chosen and the similar, so that an unticked one keeps its row."""
    groups, planned = [], {removal.memory.id: removal for removal in plan.removals}
    for part in Part:
        found = [r for r in (offered if part in OFFERED else plan.removals) if r.part == part]
        found = [planned.get(r.memory.id, r) for r in found]
        ids = [removal.memory.id for removal in found]
        groups.append(Group(part, ids, [_row(removal) for removal in found[:_MOST_ROWS]]))
    titles = [Row(each.title or each.key, _("Title")) for each in plan.titles[:_MOST_ROWS]]
    groups.append(Group(None, [each.id for each in plan.titles], titles))
    return [group for group in groups if group.ids]


class Listing(QTreeWidget):
    ticks_changed = Signal(object)
    """The Part whose ticks changed, or None for the titles."""

    def __init__(self) -> None:
        super().__init__()
        self.spared: dict[Part | None, set[int]] = {part: set() for part in (*Part, None)}
        self._groups: list[Group] = []
        self.setAccessibleName(_("What will be forgotten"))
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setStyleSheet("QTreeView::item { padding: 3px 2px; }")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemChanged.connect(self._ticked)

    @property
    def ticked_count(self) -> int:
        return sum(len(set(group.ids) - self.spared[group.part]) for group in self._groups)

    def current_chosen(self) -> int | None:
        """The id of the chosen memory whose row has the focus."""
        item = self.currentItem()
        heading = item.parent() if item else None
        if not (item and heading) or item.data(0, _INDEX) is None:
            return None
        group = self._groups[self.indexOfTopLevelItem(heading)]
        return group.ids[int(item.data(0, _INDEX))] if group.part == Part.CHOSEN else None

    def show_groups(self, groups: list[Group]) -> None:
        if groups == self._groups:
            return
        # Rows are kept where they can be, so that the keyboard's place is too.
        same = next(
            (
                n
                for n, pair in enumerate(zip(groups, self._groups, strict=False))
                if pair[0] != pair[1]
            ),
            min(len(groups), len(self._groups)),
        )
        self._groups = groups
        with QSignalBlocker(self):
            while self.topLevelItemCount() > same:
                self.takeTopLevelItem(same)
            for group in groups[same:]:
                self._add(group)

    def _add(self, group: Group) -> None:
        heading = QTreeWidgetItem([_heading(group.part), f"{len(group.ids):,}"])
        font = heading.font(0)
        font.setBold(True)
        heading.setFont(0, font)
        for index, row in enumerate(group.rows):
            item = QTreeWidgetItem(heading, [shortened(row.text, _ROW_CHARACTERS), row.note])
            item.setToolTip(0, tooltip(shortened(row.text, _TOOLTIP_CHARACTERS)))
            item.setData(0, _INDEX, index)
            item.setForeground(1, self.palette().placeholderText())
        if hidden := len(group.ids) - len(group.rows):
            QTreeWidgetItem(heading, [_("and {count} more").format(count=f"{hidden:,}")])
        self.addTopLevelItem(heading)
        heading.setExpanded(True)
        self._show_ticks(heading, group)

    def _ticked(self, item: QTreeWidgetItem) -> None:
        heading = item.parent() or item
        group = self._groups[self.indexOfTopLevelItem(heading)]
        index = item.data(0, _INDEX)
        if item is heading:
            ids = group.ids
        else:
            ids = group.ids[len(group.rows) :] if index is None else [group.ids[index]]
        if item.checkState(0) == _UNTICKED:
            self.spared[group.part].update(ids)
        else:
            self.spared[group.part].difference_update(ids)
        with QSignalBlocker(self):
            self._show_ticks(heading, group)
        self.ticks_changed.emit(group.part)

    def _show_ticks(self, heading: QTreeWidgetItem, group: Group) -> None:
        spared = self.spared[group.part]
        for index in range(heading.childCount()):
            if item := heading.child(index):
                item.setCheckState(0, _UNTICKED if group.ids[index] in spared else _TICKED)
        if spared.isdisjoint(group.ids):
            heading.setCheckState(0, _TICKED)
        else:
            everything = spared.issuperset(group.ids)
            heading.setCheckState(0, _UNTICKED if everything else Qt.CheckState.PartiallyChecked)


def _heading(part: Part | None) -> str:
    return {
        Part.CHOSEN: _("What you chose"),
        Part.HISTORY: _("Its earlier values"),
        Part.EVIDENCE: _("The sentences that it came from"),
        Part.DERIVED: _("What was derived from it"),
        Part.REPLY: _("Replies that answer or repeat it"),
        Part.FILE: _("The picture, scan or recording that it was read from"),
        Part.ATTACHED: _("Its attachments"),
        Part.SIMILAR: _("May say the same in other words. Tick what should go too."),
        None: _("Titles"),
    }[part]


def _row(removal: Removal) -> Row:
    text = " … ".join(removal.pieces)[:_TOOLTIP_CHARACTERS]
    kind = _kind(removal.memory)
    note = kind if removal.whole else _("{kind}, in part").format(kind=kind)
    return Row(masked(text) if removal.memory.state == State.HELD else text, note)


def _kind(memory: StoredMemory) -> str:
    if memory.kind == Kind.EPISODE:
        return _("Reply") if memory.origin == Origin.ASSISTANT else _("Message")
    return {Kind.SLOT: _("Fact"), Kind.SUMMARY: _("Summary")}.get(memory.kind, _("Passage"))
