from datetime import timedelta

import pytest
from PySide6.QtCore import QDate, Qt

from keepsake.domain.memories import Kind, State
from keepsake.ui.episodes.page import EpisodesPage
from tests.memory.curation.stock import Stock
from tests.ui.memory_list import driver as do


@pytest.fixture
def stock(parts):
    return Stock(parts.database)


@pytest.fixture
def said(stock, clock):
    return [
        stock.episode("Planted ferns.", at=clock.now - timedelta(days=9)),
        stock.episode("我对花生过敏", at=clock.now - timedelta(days=1)),
        stock.episode("Baked a rye loaf."),
        stock.reply("Rye is **lovely**."),
    ]


@pytest.fixture
def page(qtbot, workspace, said):
    made = do.shown(qtbot, EpisodesPage(workspace))
    do.settle(qtbot, made)
    return made


def bar_centre(page, days_ago):
    return page.chart.bar_rect(len(page.chart.bars) - 1 - days_ago).center()


def test_episodes_are_listed_by_day_newest_first(page, said):
    assert list(do.sections(page).items())[:2] == [
        ("Today", ["Rye is lovely.", "Baked a rye loaf."]),
        ("Yesterday", ["我对花生过敏"]),
    ]
    assert [page.list.row(each).title for each in said[2:]] == ["You", "Assistant"]


def test_a_click_on_the_chart_filters_by_date_and_a_second_lifts_it(qtbot, page):
    assert [bar.count for bar in page.chart.bars[-3:]] == [0, 1, 2]
    for expected in (1, 4):
        qtbot.mouseClick(page.chart, do.LEFT, pos=bar_centre(page, 9))
        do.settle(qtbot, page)
        assert (len(do.texts(page)), do.texts(page)[-1]) == (expected, "Planted ferns.")


def test_a_drag_across_the_chart_chooses_a_range(qtbot, page):
    qtbot.mousePress(page.chart, do.LEFT, pos=bar_centre(page, 1))
    qtbot.mouseRelease(page.chart, do.LEFT, pos=bar_centre(page, 12))
    do.settle(qtbot, page)
    assert do.texts(page) == ["我对花生过敏", "Planted ferns."]
    do.press(qtbot, page, page.all_dates)
    assert len(do.texts(page)) == 4


def test_the_chart_works_by_keyboard_and_says_what_it_shows(qtbot, page):
    page.chart.setFocus()
    do.key(qtbot, page, Qt.Key.Key_Left)
    assert page.chart.accessibleDescription().endswith("1 message")
    do.key(qtbot, page, Qt.Key.Key_Return)
    assert do.texts(page) == ["我对花生过敏"]


def test_search_finds_chinese_and_narrows_the_chart(qtbot, page, said):
    do.search(qtbot, page, "花生")
    assert do.highlighted(page.list.row(said[1])) == ["花生"]
    assert sum(bar.count for bar in page.chart.bars) == len(do.texts(page)) == 1


def test_add_an_episode_on_an_earlier_day(qtbot, workspace, page, stock):
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    qtbot.keyClicks(form.text, "Finished the shed.")
    form.day.setDate(QDate(2026, 7, 4))
    do.submit(qtbot, page)
    added = stock.all(Kind.EPISODE)[-1]
    assert (added.text, added.at.astimezone().day) == ("Finished the shed.", 4)
    assert do.sections(page)["4 July 2026"] == ["Finished the shed."]
    do.undo(qtbot, page, workspace)
    assert stock.get(added.id) is None


def test_edit_then_undo_and_redo(qtbot, workspace, page, stock, said):
    do.select(qtbot, page, said[2])
    do.act(qtbot, page, page.bar.edit)
    qtbot.keyClicks(do.open_form(page).text, " It rose.")
    do.submit(qtbot, page)
    assert stock.get(said[2]).text == page.list.row(said[2]).text == "Baked a rye loaf. It rose."
    do.undo(qtbot, page, workspace)
    assert (stock.get(said[2]).text, stock.get(said[2]).edited) == ("Baked a rye loaf.", False)
    do.redo(qtbot, page, workspace)
    assert stock.get(said[2]).text == "Baked a rye loaf. It rose."


def test_an_open_edit_closes_when_its_memory_is_forgotten(qtbot, page, parts, said):
    do.select(qtbot, page, said[0])
    do.act(qtbot, page, page.bar.edit)
    with qtbot.waitSignal(do.open_form(page).rejected):
        parts.forgetting.forget([said[0]])


def test_select_all_pins_and_forgets_rows_that_were_never_fetched(qtbot, workspace, page, stock):
    stock.many_episodes(f"Message {n}" for n in range(1500))
    everything = {memory.id for memory in stock.all()}
    do.settle(qtbot, page)
    page.list.setFocus()
    do.key(qtbot, page, Qt.Key.Key_A, do.CTRL)
    assert page.bar.count.text() == "1,504 selected"
    assert len(page.list.rows.fetched(everything)) < 100
    do.act(qtbot, page, page.bar.pin)
    assert all(memory.pinned for memory in stock.all())
    assert page.bar.pin.text() == "Unpin"
    with qtbot.waitSignal(workspace.forget_memories) as asked:
        do.key(qtbot, page, Qt.Key.Key_Delete)
    assert set(asked.args[0]) == everything
    with qtbot.waitSignal(workspace.forget_memories):
        do.key(qtbot, page, Qt.Key.Key_Backspace)
    do.undo(qtbot, page, workspace)
    assert not any(memory.pinned for memory in stock.all())


def test_faded_episodes_are_browsable_and_restorable(qtbot, workspace, page, stock):
    faded = stock.episode("An old errand.", state=State.FADED)
    do.choose_tab(qtbot, page, page.shelf, "Faded")
    assert (do.texts(page), page.list.row(faded).tags) == (["An old errand."], ("Faded",))
    do.select(qtbot, page, faded)
    do.act(qtbot, page, page.bar.restore)
    assert stock.get(faded).state == State.ACTIVE
    assert page.empty.heading.text() == "Nothing has faded"
    do.undo(qtbot, page, workspace)
    assert stock.get(faded).state == State.FADED


def test_pending_and_held_episodes_are_marked_and_secrets_masked(qtbot, page, stock):
    pending = stock.episode("Just imported.", state=State.PENDING)
    held = stock.episode("My password is Tr0ub4dor&3x", state=State.HELD)
    do.settle(qtbot, page)
    assert page.list.row(pending).tags == ("Not checked yet",)
    assert page.list.row(held).warnings == ("Held for review",)
    assert "Tr0ub4dor" not in page.list.row(held).spoken()


def test_a_hidden_page_asks_nothing_and_catches_up_when_shown(qtbot, page, stock):
    page.hide()
    stock.episode("While hidden.")
    do.settle(qtbot, page)
    assert page.list.outline.count == 4
    page.show()
    do.settle(qtbot, page)
    assert do.texts(page)[0] == "While hidden."
