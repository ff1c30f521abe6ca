import re

import pytest
from PySide6.QtWidgets import QApplication

from keepsake.api import places
from keepsake.domain.settings import Look, Theme
from keepsake.ui.kit import look, theme
from keepsake.ui.settings.look import LookSettings
from keepsake.vault import preferences
from tests.translations import marked_strings


@pytest.fixture
def choose(unlocked):
    def pick(field, value):
        box = getattr(unlocked.view.open_settings("look").findChild(LookSettings), field)
        box.setCurrentIndex(box.findData(value))
        box.activated.emit(box.currentIndex())
        unlocked.rest()
        unlocked.qtbot.wait(1)
        unlocked.rest()

    application = theme.application()
    palette, sheet = application.palette(), application.styleSheet()
    yield pick
    unlocked.quit()
    look.adopt(Look(language="en"))
    application.setPalette(palette)
    application.setStyleSheet(sheet)


def test_each_choice_shows_at_once_without_locking_and_is_kept(unlocked, choose):
    first_view, points = unlocked.view, QApplication.font().pointSizeF()
    unlocked.view.show_page("profile")
    choose("theme", Theme.DARK)
    assert (theme.colours(), unlocked.view) == (theme.DARK, first_view)
    width = unlocked.view.navigation.width()
    choose("text_size", 150)
    assert QApplication.font().pointSizeF() == pytest.approx(1.5 * points)
    assert unlocked.view.navigation.width() == 1.5 * width
    choose("language", "zh_CN")
    assert unlocked.view.navigation.buttons["episodes"].text() == "消息"
    assert unlocked.window.menus.actions["lock"].text() == "锁定"
    assert unlocked.view.page_name == "profile"
    assert unlocked.view.findChild(LookSettings).isVisible()
    assert unlocked.view.workspace.api.browse.recall("marmalade", 1)
    assert places.look() == Look(Theme.DARK, 150, "zh_CN")


def test_with_large_text_the_detail_pane_stays_wide_enough_to_read(unlocked, choose):
    choose("text_size", 150)
    QApplication.activeModalWidget().close()
    view = unlocked.view
    page = view.show_page("profile")
    view.workspace.show_memory.emit(view.workspace.api.browse.recall("marmalade", 1)[0].memory.id)
    for width, is_beside in ((900, False), (1800, True), (900, False)):
        unlocked.window.resize(width, 660)
        unlocked.rest()
        assert view.detail.width() >= 360
        assert (view.detail.height() == page.height() and view.detail.x() > 0) == is_beside


@pytest.mark.parametrize("spoilt", [Look(text_percent=0), Look(language="tlh"), Look("sepia"), 3])
def test_a_look_that_is_not_known_costs_no_other_preference(path, spoilt):
    preferences.note_locked(path)
    preferences.note_look(spoilt)
    assert places.look() == Look()
    assert preferences.is_locked(path)


def test_no_message_has_a_developers_word():
    jargon = re.compile(r"(?i)\b(slot|episode|container|passage id|embedder|intake|scrub)s?\b(?!})")
    assert [text for forms in marked_strings() for text in forms if jargon.search(text)] == []
