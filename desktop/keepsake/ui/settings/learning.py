"""Settings for learning: the pause switch, reading again, and what is never to be learned."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QWidget

from keepsake.domain.settings import LearningSettings
from keepsake.domain.translation import _, plural
from keepsake.text.words import normalised
from keepsake.ui.kit.widgets import DELETE_KEYS, button, column, label, row
from keepsake.ui.kit.workspace import Workspace

_LONGEST_ENTRY = 80
_LIST_HEIGHT = 110


def read_again(workspace: Workspace, parent: QWidget) -> None:
    def report(count: int) -> None:
        words = plural(
            "{count} message will be read when Keepsake is idle. Activity shows the time left.",
            "{count} messages will be read when Keepsake is idle. Activity shows the time left.",
            count,
        )
        workspace.notify(words.format(count=f"{count:,}"))

    workspace.tasks.command(parent, workspace.api.settings.read_again, report)


class LearningSettingsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.pause = QCheckBox(_("Pause learning"))
        self.pause.clicked.connect(self._save_pause)
        self.entry = QLineEdit(maxLength=_LONGEST_ENTRY)
        self.entry.setPlaceholderText(_("For example: health, salary, or a name"))
        self.entry.setAccessibleName(_("Kind of fact, topic or word never to learn"))
        self.entry.returnPressed.connect(self._add)
        self.add = button(_("Add"), self._add)
        self.never = QListWidget()
        self.never.setAccessibleName(_("Never learn"))
        self.never.setFixedHeight(_LIST_HEIGHT)
        self.remove = button(_("Remove"), self._remove)
        self.remove.setEnabled(False)
        self.never.currentRowChanged.connect(lambda index: self.remove.setEnabled(index >= 0))
        shortcut = QShortcut(self.never)
        shortcut.setKeys([QKeySequence(key) for key in DELETE_KEYS])
        shortcut.activated.connect(self._remove)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.read = button(_("Read my messages again"), lambda: read_again(workspace, self))
        self.learned = label(role="muted")
        self.reset = button(_("Reset what Review has taught"), self._reset)
        self._lay_out()
        self.setEnabled(False)
        workspace.tasks.run(self, workspace.api.settings.learning, self._show)
        workspace.tasks.run(self, workspace.api.review.decisions_learned, self._show_learned)

    def _lay_out(self) -> None:
        paused = _(
            "While paused, messages are still stored and recalled, but they add no facts to "
            "your profile. “Remember that…” still saves."
        )
        never = _(
            "Name a kind of fact such as home, a word, or one of these topics: health, family, "
            "work, places, food, beliefs. Facts that are already in your profile stay until you "
            "forget them."
        )
        pausing = column(label(_("Learning"), "heading"), self.pause, label(paused, "muted"))
        ruling_out = column(
            label(_("Never learn"), "heading"),
            label(never, "muted"),
            row(self.entry, self.add),
            row(self.never, column(self.remove, None)),
        )
        again = _(
            "A better chat model finds more, and drops what was misread. Your edits, pins and "
            "rejections are kept, and what you forgot stays forgotten."
        )
        reading = column(row(self.read, None), label(again, "muted"))
        review = column(label(_("Review"), "heading"), self.learned, row(self.reset, None))
        self.setLayout(column(pausing, reading, ruling_out, review, None, spacing=20))

    def _show_learned(self, count: int) -> None:
        words = _("The check learns from what you approve and reject. Decisions in use: {count}.")
        self.learned.setText(words.format(count=count))
        self.reset.setEnabled(count > 0)

    def _reset(self) -> None:
        unlearn = self._workspace.api.review.unlearn_decisions
        self._workspace.tasks.command(self, unlearn, lambda _nothing: self._show_learned(0))

    def _show(self, saved: LearningSettings) -> None:
        self.pause.setChecked(saved.paused)
        self.never.addItems(saved.never)
        self.setEnabled(True)

    def _entries(self) -> tuple[str, ...]:
        return tuple(self.never.item(index).text() for index in range(self.never.count()))

    def _add(self) -> None:
        entry = " ".join(self.entry.text().split())
        self.entry.clear()
        if entry and normalised(entry) not in map(normalised, self._entries()):
            self.never.addItem(entry)
            self.never.scrollToBottom()
            self._save_entries()

    def _remove(self) -> None:
        if self.never.currentRow() >= 0:
            self.never.takeItem(self.never.currentRow())
            self._save_entries()

    def _save_entries(self) -> None:
        never = self._entries()
        self._workspace.tasks.command(self, lambda: self._workspace.api.settings.never_learn(never))

    def _save_pause(self, paused: bool) -> None:
        pause = self._workspace.api.settings.pause_learning
        self._workspace.tasks.command(self, lambda: pause(paused))
