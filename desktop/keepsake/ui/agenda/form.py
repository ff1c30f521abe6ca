"""Adding a reminder, and changing any entry of the user's own."""

from collections.abc import Callable
from datetime import time

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QTimeEdit, QWidget

from keepsake.domain.agenda import Entry, Schedule
from keepsake.domain.changes import Change
from keepsake.domain.translation import _
from keepsake.text import schedules
from keepsake.ui.kit.widgets import row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import DayField, Form

_USUAL_TIME = time(9)
_RULES = (
    *("FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2"),
    *("FREQ=MONTHLY", "FREQ=YEARLY"),
)


class EntryForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, entry: Entry | None = None) -> None:
        title = _("Edit entry") if entry else _("Add a reminder")
        explanation = _("Keepsake reminds you while it is running, even when the vault is locked.")
        super().__init__(workspace, parent, title, _("Save") if entry else _("Add"), explanation)
        self.notice = _("Saved.") if entry else _("Added.")
        self.shown_ids = {entry.source.memory_id} if entry else set()
        self.records = (entry,)
        self._entry, self._now = entry, workspace.api.vault.now()
        at = entry.at if entry and entry.at is not None else _USUAL_TIME
        self.title = QLineEdit(
            entry.title if entry else "", placeholderText=_("Renew the passport")
        )
        self.day = DayField((entry and entry.day) or self._now.date())
        self.time = QTimeEdit(QTime(at.hour, at.minute))
        self.time.setDisplayFormat("HH:mm")
        self.time.setButtonSymbols(QTimeEdit.ButtonSymbols.NoButtons)
        self.day.setAccessibleName(_("Day"))
        self.time.setAccessibleName(_("Time"))
        self.has_day = QCheckBox(_("Day"))
        self.has_day.setChecked(not entry or bool(entry.day))
        self.has_time = QCheckBox(_("Time"))
        self.has_time.setChecked(not entry or entry.at is not None)
        self.repeat = QComboBox()
        self.repeat.addItem(_("never"), "")
        for rule in dict.fromkeys(filter(None, [*_RULES, entry.rule if entry else ""])):
            self.repeat.addItem(schedules.in_words(rule), rule)
        self.repeat.setCurrentIndex(self.repeat.findData(entry.rule if entry else ""))
        when = QWidget()
        when.setLayout(row(self.has_day, self.day, self.has_time, self.time, None))
        self.add_field(_("What"), self.title)
        self.add_field("", when)
        self.add_field(_("Repeat"), self.repeat)
        for box in (self.has_day, self.has_time):
            box.toggled.connect(self._enable)
        self._enable()

    def change(self) -> Callable[[], Change]:
        title, chosen = self.title.text(), self.time.time()
        at = time(chosen.hour(), chosen.minute()) if self.has_time.isChecked() else None
        when: Schedule | None = None
        if self.has_day.isChecked():
            when = schedules.beginning(self._now, self.day.day(), at, self.repeat.currentData())
        return lambda: self.edit.save_entry(self._entry, title, when)

    def _enable(self) -> None:
        dated = self.has_day.isChecked()
        for field in (self.day, self.has_time, self.repeat):
            field.setEnabled(dated)
        self.time.setEnabled(dated and self.has_time.isChecked())
