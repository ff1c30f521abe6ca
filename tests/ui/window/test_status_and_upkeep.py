from PySide6.QtWidgets import QMessageBox

from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.models import ModelSettings
from keepsake.ui.activity import ActivityPage
from keepsake.ui.settings.upkeep import UpkeepSettingsPage
from keepsake.ui.window.status import Status
from keepsake.vault.tables import jobs, settings
from tests.serialising import session_behind


def shown(qtbot, workspace, widget):
    qtbot.addWidget(widget)
    widget.show()
    qtbot.waitUntil(lambda: not workspace.busy)
    return widget


def test_the_status_bar_marks_an_ollama_on_another_computer(qtbot, workspace, vault):
    vault.record("Hello there.")
    status = shown(qtbot, workspace, Status(workspace))
    assert (status.model.text(), status.work.text()) == ("No model chosen", "1 background task")
    assert status.locality.isVisible()
    host = "http://studio.invalid:11434"  # Only shown: no model is chosen, so nothing is contacted.
    session_behind(workspace.api).parts.database.write(
        settings.change, ModelSettings, ollama_host=host
    )
    qtbot.waitUntil(status.remote.isVisible)
    assert "studio.invalid" in status.remote.text()
    assert not status.locality.isVisible()


def test_activity_shows_what_was_done_and_what_failed(qtbot, workspace, vault):
    database = session_behind(workspace.api).parts.database
    vault.record("The ferry leaves at dawn. " * 40)
    vault.settle()
    database.write(jobs.enqueue, JobKind.SUMMARISE, [1], Priority.LIVE)
    [job] = database.read(jobs.next_batch, JobKind.SUMMARISE, Priority.LIVE, 1)
    for _ in range(jobs.MAX_ATTEMPTS):
        database.write(jobs.count_failure, job, "It made no sense.")
    page = shown(qtbot, workspace, ActivityPage(workspace))
    assert page.done.topLevelItem(0).text(1) == "Wrote 1 summary"
    assert page.failures.text() == "Summarising – It made no sense."
    page.retry_button.click()
    qtbot.waitUntil(lambda: page.waiting.text() == "Summarising: 1")
    assert database.read(jobs.failed) == []


def test_each_switch_is_saved_and_deleting_needs_a_confirmation(qtbot, workspace):
    upkeep = session_behind(workspace.api).parts.upkeep
    page = shown(qtbot, workspace, UpkeepSettingsPage(workspace))
    for name, switch in page.switches.items():
        switch.click()
        qtbot.waitUntil(lambda: not workspace.busy)
        assert not getattr(upkeep.settings(), name)
    page.retention.setCurrentIndex(1)
    page.retention.activated.emit(1)
    qtbot.waitUntil(lambda: not workspace.busy)
    assert upkeep.settings().retention_days == 0
    box = page.findChild(QMessageBox)
    next(button for button in box.buttons() if button is not box.defaultButton()).click()
    qtbot.waitUntil(lambda: page.retention.currentData() == 30)
    assert upkeep.settings().retention_days == 30
