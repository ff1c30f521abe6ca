"""The Activity page."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from keepsake.domain.jobs import JobKind, LogEntry, UpkeepEvent, Workload
from keepsake.domain.translation import _, plural
from keepsake.ui.assistants.visits import VisitList
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import (
    EmptyState,
    Tabs,
    button,
    column,
    day_text,
    label,
    row,
    time_text,
    with_role,
)
from keepsake.ui.kit.workspace import Workspace

_REFRESH_MS = 1500  # Obstacles are not in the vault, so no change set announces them.
_MOST_FAILURES = 5


class ActivityPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._latest = Latest(workspace.tasks, self)
        self._shown: list[LogEntry] = []
        self.waiting = label()
        self.failures = label()
        self.retry_button = button(_("Try again"), self._retry)
        self.done = QTreeWidget()
        self.done.setRootIsDecorated(False)
        self.done.setUniformRowHeights(True)
        self.done.setHeaderLabels([_("When"), _("What was done")])
        self.done.setAccessibleName(_("What was done"))
        self.done.setColumnWidth(0, scaled(170))
        self.done.setProperty("roomy", True)
        self.done.itemClicked.connect(self._open)
        self.done.itemActivated.connect(self._open)
        self._history = QStackedWidget()
        self._history.addWidget(
            EmptyState(
                _("Nothing done yet"),
                _("When you pause, Keepsake summarises, merges and tidies. It is listed here."),
            )
        )
        self._history.addWidget(self.done)
        settings = button(_("Upkeep settings…"), lambda: workspace.show_settings.emit("upkeep"))
        layout = column(
            row(label(_("Activity"), "title"), None, settings),
            row(
                _card(_("Waiting"), self.waiting),
                _card(_("Failed"), self.failures, self.retry_button),
                spacing=12,
            ),
            margin=20,
            spacing=12,
        )
        self.visits = VisitList(workspace)
        self.tabs = Tabs(_("Show"), {0: _("Upkeep"), 1: _("Other assistants")})
        lists = QStackedWidget()
        lists.addWidget(self._history)
        lists.addWidget(self.visits)
        self.tabs.currentChanged.connect(lists.setCurrentIndex)
        layout.addLayout(row(self.tabs, None))
        layout.addWidget(lists, 1)
        self.setLayout(layout)
        timer = QTimer(self, interval=_REFRESH_MS)
        timer.timeout.connect(self.refresh)
        timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        vault = self._workspace.api.vault
        if self.isVisible():
            self._latest.run(
                lambda: (vault.workload(), vault.log()), lambda read: self._show(*read)
            )

    def _show(self, work: Workload, entries: list[LogEntry]) -> None:
        queued = [
            _("{task}: {count}").format(task=_job_name(kind), count=f"{count:,}")
            for kind, count in work.waiting.items()
        ]
        if work.reading_seconds:
            queued.append(time_left(work.reading_seconds))
        self.waiting.setText("\n".join([*queued, *work.obstacles]) or _("Nothing is waiting."))
        failures = [f"{_job_name(job.kind)} – {job.error}" for job in work.failed[:_MOST_FAILURES]]
        self.failures.setText("\n".join(dict.fromkeys(failures)) or _("Nothing has failed."))
        self.retry_button.setVisible(bool(failures))
        self._history.setCurrentIndex(bool(entries))
        if entries != self._shown:
            self._shown = entries
            self.done.clear()
            self.done.addTopLevelItems([_item(entry) for entry in _folded(entries)])

    def _retry(self) -> None:
        retry = self._workspace.api.vault.retry_failed
        self._workspace.tasks.command(self, retry, lambda _none: self.refresh())

    def _open(self, item: QTreeWidgetItem) -> None:
        if memory_id := item.data(0, Qt.ItemDataRole.UserRole):
            self._workspace.show_memory.emit(memory_id)


def time_left(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    count = minutes if minutes < 120 else round(minutes / 60)
    if minutes < 120:
        words = plural(
            "about {count} minute of reading left", "about {count} minutes of reading left", count
        )
    else:
        words = plural(
            "about {count} hour of reading left", "about {count} hours of reading left", count
        )
    return words.format(count=f"{count:,}")


def _card(heading: str, text: QWidget, *actions: QWidget) -> QFrame:
    card = with_role(QFrame(), "card")
    card.setLayout(column(label(heading, "heading"), text, row(*actions, None), None, margin=14))
    return card


def _folded(entries: list[LogEntry]) -> Iterator[LogEntry]:
    """A day's run of summaries as one line."""
    for (event, _day), group in groupby(entries, lambda entry: (entry.event, day_text(entry.at))):
        run = list(group)
        if event == UpkeepEvent.SUMMARISED and len(run) > 1:
            yield replace(run[0], count=len(run), memory_id=None)
        else:
            yield from run


def _item(entry: LogEntry) -> QTreeWidgetItem:
    item = QTreeWidgetItem([time_text(entry.at), _event_text(entry)])
    item.setData(0, Qt.ItemDataRole.UserRole, entry.memory_id)
    return item


def _job_name(kind: JobKind) -> str:
    return {
        JobKind.INTAKE: _("Checking new memories"),
        JobKind.LEARN: _("Learning facts"),
        JobKind.LEARN_WITH_MODEL: _("Messages for the model to read"),
        JobKind.SUMMARISE: _("Summarising"),
        JobKind.RECOGNISE: _("Pictures and scans to read"),
        JobKind.TRANSCRIBE: _("Recordings to transcribe"),
        JobKind.DESCRIBE: _("Pictures to describe"),
    }[kind]


def _event_text(entry: LogEntry) -> str:
    count = entry.count
    texts: dict[str, str] = {
        UpkeepEvent.SUMMARISED: plural("Wrote {count} summary", "Wrote {count} summaries", count),
        UpkeepEvent.SUMMARY_FELL_BACK: _(
            "The model gave no usable summary, so your words were quoted"
        ),
        UpkeepEvent.SUMMARY_OUTDATED: _(
            "Flagged a summary that you edited, as its sources changed"
        ),
        UpkeepEvent.MERGED: _("Merged {count} facts that said the same"),
        UpkeepEvent.REFLECTED: _("Noticed a pattern, and proposed it in Review"),
        UpkeepEvent.FADED: plural("{count} memory faded", "{count} memories faded", count),
        UpkeepEvent.EXPIRED: plural(
            "Deleted {count} old message", "Deleted {count} old messages", count
        ),
    }
    return texts.get(entry.event, entry.event).format(count=f"{count:,}")
