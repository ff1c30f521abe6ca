import pytest

from keepsake.ui.window.alarm import Alarm
from keepsake.ui.window.reminder_bar import ReminderBar


@pytest.fixture
def bar(qtbot, workspace, vault, parts):
    vault.record("Remind me tomorrow at 6pm to call <b>the vet</b>")
    parts.jobs.catch_up()
    made = ReminderBar(workspace)
    qtbot.addWidget(made)
    return made


@pytest.fixture
def shown_after(qtbot, workspace, clock, bar):
    def wait(**length):
        clock.advance(**length)
        bar.refresh()
        qtbot.waitUntil(lambda: not workspace.busy)
        return bar.isVisible()

    return wait


def test_a_reminder_shows_from_its_time_until_done(qtbot, bar, shown_after, vault):
    assert not shown_after(hours=31)
    assert shown_after(hours=1)
    assert bar.message.text() == "Reminder: call <b>the vet</b>"
    assert bar.detail.text() == "Today 18:00"

    bar.snooze.menu().actions()[1].trigger()
    qtbot.waitUntil(bar.isHidden)
    assert not shown_after(minutes=59)
    assert shown_after(days=3)
    assert bar.detail.text() == "Was due on Mon 10 Aug 2026 18:00"

    bar.done.click()
    qtbot.waitUntil(bar.isHidden)
    assert len(list(vault.memories("slot", "superseded"))) == 1


def test_the_notification_comes_once_with_no_private_text_and_needs_no_vault(
    bar, shown_after, clock, monkeypatch
):
    alarm, said = Alarm(bar), []
    alarm.clock = clock
    monkeypatch.setattr(alarm, "notify", said.append)
    bar.expected.connect(alarm.expect)
    shown_after(hours=31)
    alarm.check()
    assert said == []

    bar.expected.disconnect()
    for _check in range(2):
        clock.advance(hours=1)
        alarm.check()
    assert said == ["A reminder is due."]
