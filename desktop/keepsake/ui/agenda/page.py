"""What is overdue, what is on, and what is left to do."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from keepsake.domain.agenda import Agenda, Entry, EntryKind
from keepsake.domain.changes import Area, Change, ChangeSet
from keepsake.domain.translation import _
from keepsake.text.schedules import in_words
from keepsake.text.secrets import masked
from keepsake.text.words import shortened
from keepsake.ui.agenda.form import EntryForm
from keepsake.ui.agenda.snoozing import SnoozeButton
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.theme import colours
from keepsake.ui.kit.when import clock_text, day_name
from keepsake.ui.kit.widgets import EmptyState, Tabs, button, column, label, row, tooltip
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.undoing import History

_MOST_SHOWN = 400  # Of each part. More would stall the window.
_LONGEST_TITLE = 200
_NEW_DAY_MS = 60_000


class AgendaPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, edit = workspace, workspace.api.edit
        self._refresher = Refresher(workspace.tasks, self, self._query, self._show)
        self._shown: Agenda | None = None
        self._entries: list[Entry] = []
        self.span = Tabs(_("Show"), {7: _("Next 7 days"), 31: _("Next month"), 366: _("Next year")})
        self.span.choose(31)
        self.list = QTreeWidget(columnCount=3)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.setAccessibleName(_("Agenda"))
        self.list.setProperty("roomy", True)
        self.list.setItemsExpandable(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.add_button = button(_("Add a reminder"), partial(self._edit, None), "primary")
        self.done = button(_("Done"), partial(self._change, _("Done."), edit.finish_entry))
        self.snooze = SnoozeButton(workspace, self.chosen)
        self.edit = button(_("Edit…"), lambda: self._edit(self.chosen()))
        self.remove = button(
            _("Remove"), partial(self._change, _("Taken off the agenda."), edit.dismiss_entry)
        )
        self.source = button(_("Show source"), self._show_source)
        self._body = QStackedWidget()
        about = _(
            "Mention an appointment or a to-do in a chat, import a calendar, or add a reminder."
        )
        self._body.addWidget(EmptyState(_("Nothing is on"), about))
        self._body.addWidget(self.list)
        actions = (self.done, self.snooze, self.edit, self.remove, self.source)
        head = row(label(_("Agenda"), "title"), None, self.add_button)
        layout = column(head, row(self.span, None, *actions), margin=20, spacing=12)
        layout.addWidget(self._body, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self.span.currentChanged.connect(self._refresher.now)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemActivated.connect(
            lambda: (self.edit if self.edit.isEnabled() else self.source).click()
        )
        workspace.changed.connect(self._follow)
        timer = QTimer(self, interval=_NEW_DAY_MS)
        timer.timeout.connect(self.refresh)
        timer.start()
        self._enable()

    def refresh(self) -> None:
        self._refresher.soon()

    def chosen(self) -> Entry | None:
        places = [item.data(0, Qt.ItemDataRole.UserRole) for item in self.list.selectedItems()]
        return self._entries[places[0]] if places else None

    def _follow(self, changes: ChangeSet) -> None:
        if changes.kinds or Area.AGENDA in changes.areas:
            self.refresh()

    def _query(self) -> Callable[[], Agenda]:
        api = self._workspace.api
        today = api.vault.now().date()
        return partial(api.agenda.between, today, today + timedelta(self.span.chosen() - 1))

    def _show(self, agenda: Agenda) -> None:
        if agenda == self._shown:
            return
        chosen, scrolled = self.chosen(), self.list.verticalScrollBar().value()
        self.list.clear()
        self._shown, self._entries = agenda, []
        for name, entries in _sections(agenda):
            heading = QTreeWidgetItem(self.list, [name])
            heading.setFirstColumnSpanned(True)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            font = heading.font(0)
            font.setBold(True)
            heading.setFont(0, font)
            for entry in entries:
                item = _item(heading, entry, agenda.today)
                item.setData(0, Qt.ItemDataRole.UserRole, len(self._entries))
                self._entries.append(entry)
                item.setSelected(entry == chosen)
        self.list.expandAll()
        self.list.verticalScrollBar().setValue(scrolled)
        self._body.setCurrentIndex(bool(self._entries))
        self._enable()

    def _enable(self) -> None:
        entry, agenda = self.chosen(), self._shown
        own = entry is not None and entry.kind != EntryKind.CALENDAR
        is_due = bool(entry and agenda and entry.day and entry.day <= agenda.today)
        for action in (self.done, self.edit, self.remove):
            action.setEnabled(own)
        self.snooze.setEnabled(own and is_due)
        self.source.setEnabled(entry is not None)

    def _change(self, notice: str, change: Callable[[Entry], Change]) -> None:
        if entry := self.chosen():
            History.of(self._workspace).perform(_("Agenda"), partial(change, entry), notice)

    def _edit(self, entry: Entry | None) -> None:
        EntryForm(self._workspace, self, entry).open()

    def _show_source(self) -> None:
        if entry := self.chosen():
            self._workspace.show_memory.emit((entry.source, *entry.changes)[-1].memory_id)


def _sections(agenda: Agenda) -> Iterator[tuple[str, list[Entry]]]:
    if agenda.overdue:
        yield _("Overdue"), agenda.overdue[-_MOST_SHOWN:]
    if agenda.undated:
        yield _("To do"), agenda.undated[-_MOST_SHOWN:]
    today = agenda.today
    near = {today: _("Today"), today + timedelta(1): _("Tomorrow")}
    for day, entries in groupby(agenda.dated[:_MOST_SHOWN], lambda e: max(e.day or today, today)):
        yield f"{near[day]} · {day_name(day)}" if day in near else day_name(day), list(entries)


def _item(heading: QTreeWidgetItem, entry: Entry, today: date) -> QTreeWidgetItem:
    origins = {
        EntryKind.NOTED: _("Moved in a later message") if entry.changes else _("From a message"),
        EntryKind.CHECKBOX: _("From a note"),
        EntryKind.CALENDAR: _("From a calendar"),
        EntryKind.REMINDER: _("Reminder"),
    }
    notes = [
        entry.day and entry.day < today and day_name(entry.day),
        entry.rule and in_words(entry.rule),
        entry.snoozed
        and _("snoozed until {when}").format(
            when=f"{day_name(entry.snoozed.date())} {clock_text(entry.snoozed.time())}"
        ),
        origins[entry.kind],
    ]
    title = shortened(masked(entry.title), _LONGEST_TITLE)
    note = " · ".join(each for each in notes if isinstance(each, str) and each)
    item = QTreeWidgetItem(heading, [clock_text(entry.at), title, shortened(note, 70)])
    item.setToolTip(1, tooltip(title))
    item.setForeground(2, QColor(colours().muted))
    return item
