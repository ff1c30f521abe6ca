"""The clock starts on Sunday 9 August 2026, at 10:00."""

import pytest
from PySide6.QtCore import QDate, QTime
from PySide6.QtWidgets import QTreeWidgetItemIterator

from keepsake.ui.agenda.form import EntryForm
from keepsake.ui.agenda.page import AgendaPage


class Driver:
    def __init__(self, qtbot, workspace):
        self.qtbot, self.workspace = qtbot, workspace
        self.page = AgendaPage(workspace)
        qtbot.addWidget(self.page)
        self.page.show()

    def items(self):
        self.qtbot.waitUntil(lambda: not (self.workspace.busy or self.page._refresher.waiting))
        return [each.value() for each in QTreeWidgetItemIterator(self.page.list)]

    def lines(self):
        return [f"{item.text(0)} {item.text(1)}".strip() for item in self.items()]

    def choose(self, words):
        self.page.list.setCurrentItem(next(i for i in self.items() if words in i.text(1)))

    def form(self, button):
        button.click()
        return self.page.findChildren(EntryForm)[-1]


@pytest.fixture
def agenda(qtbot, workspace, vault, parts):
    vault.record("The boiler service is booked for 11 August at 9am")
    vault.record("I need to renew the parking permit by Friday")
    parts.jobs.catch_up()
    return Driver(qtbot, workspace)


def test_an_appointment_passes_and_a_to_do_becomes_overdue(agenda, clock):
    assert agenda.lines() == [
        "Tue 11 Aug 2026",
        "09:00 The boiler service is booked for 11 August at 9am",
        "Fri 14 Aug 2026",
        "I need to renew the parking permit by Friday",
    ]
    clock.advance(days=6)
    agenda.page.refresh()
    assert agenda.lines() == ["Overdue", "I need to renew the parking permit by Friday"]


def test_done_can_be_undone(agenda, workspace):
    agenda.choose("permit")
    agenda.page.done.click()
    assert len(agenda.lines()) == 2
    workspace.undo.undo()
    assert len(agenda.lines()) == 4


def test_an_entry_that_is_edited_stands_once_and_goes_with_its_message(agenda, vault):
    agenda.choose("boiler")
    form = agenda.form(agenda.page.edit)
    form.title.setText("Boiler")
    form.day.setDate(QDate(2026, 8, 10))
    form.time.setTime(QTime(14, 30))
    form.save_button.click()
    assert agenda.lines()[:3] == ["Tomorrow · Mon 10 Aug 2026", "14:30 Boiler", "Fri 14 Aug 2026"]

    vault.forget([each.id for each in vault.memories("slot")])
    assert len(agenda.lines()) == 2


def test_a_repeating_reminder_is_added_and_removed_whole(agenda):
    form = agenda.form(agenda.page.add_button)
    form.title.setText("Pill box <i>")
    form.time.setTime(QTime(19, 0))
    form.repeat.setCurrentText("every week")
    form.save_button.click()
    assert agenda.lines().count("19:00 Pill box <i>") == 5

    agenda.choose("Pill box")
    agenda.page.remove.click()
    assert len(agenda.lines()) == 4


def test_an_empty_title_is_refused_in_the_form(agenda):
    form = agenda.form(agenda.page.add_button)
    form.save_button.click()
    assert len(agenda.lines()) == 4
    assert form.error.text()
