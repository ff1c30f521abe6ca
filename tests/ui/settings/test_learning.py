from PySide6.QtCore import Qt

from keepsake.domain.settings import LearningSettings
from keepsake.ui.settings.learning import LearningSettingsPage
from keepsake.vault.tables import rulings, settings


def test_each_change_is_saved_at_once(qtbot, workspace, parts):
    parts.database.write(settings.change, LearningSettings, never=("salary", "age"))
    page = LearningSettingsPage(workspace)
    qtbot.addWidget(page)
    qtbot.waitUntil(page.isEnabled)

    page.pause.click()
    for entry in ("health", " Health ", "  "):
        qtbot.keyClicks(page.entry, entry)
        qtbot.keyClick(page.entry, Qt.Key.Key_Return)
    page.never.setCurrentRow(0)
    page.remove.click()
    page.show()
    page.activateWindow()
    page.never.setFocus()
    qtbot.waitUntil(page.never.hasFocus)
    page.never.setCurrentRow(0)
    qtbot.keyClick(page.never, Qt.Key.Key_Backspace)

    qtbot.waitUntil(lambda: not workspace.busy)
    saved = parts.database.read(settings.load, LearningSettings)
    assert (saved.paused, saved.never) == (True, ("health",))


def test_what_review_has_taught_can_be_reset(qtbot, workspace, parts):
    parts.database.write(rulings.reject, [bytes(48)])
    page = LearningSettingsPage(workspace)
    qtbot.addWidget(page)
    qtbot.waitUntil(lambda: page.isEnabled() and page.learned.text().endswith("1."))
    page.reset.click()
    qtbot.waitUntil(lambda: not page.reset.isEnabled())
    assert parts.database.read(rulings.latest) == ((), ())
