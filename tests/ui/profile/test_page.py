from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from keepsake.domain.memories import Kind, State
from keepsake.ui.profile.page import ProfilePage
from tests.memory.curation.stock import Stock
from tests.ui.memory_list import driver as do
from tests.ui.profile.driver import delete_fact, edit_fact

Key = Qt.Key


@pytest.fixture
def stock(parts):
    return Stock(parts.database)


@pytest.fixture
def facts(stock):
    return {
        "home": stock.fact("me", "home", "Leeds", stock.episode("I live in Leeds.")),
        "dog": stock.fact("me", "pet", "dog"),
        "hound": stock.fact("me", "pet", "hound"),
        "lina": stock.fact("Lina", "job", "potter"),
    }


@pytest.fixture
def page(qtbot, workspace, facts):
    made = do.shown(qtbot, ProfilePage(workspace))
    do.settle(qtbot, made)
    return made


def test_an_empty_profile_says_how_to_fill_it(qtbot, workspace):
    page = do.shown(qtbot, ProfilePage(workspace))
    do.settle(qtbot, page)
    assert page.empty.isVisible()
    assert page.empty.heading.text() == "Nothing about you yet"


def test_facts_are_grouped_by_subject_and_follow_the_vault(qtbot, page, stock):
    stock.fact("amir", "likes", "chess")
    stock.fact("assistant", "instruction", "Answer briefly.")
    stock.fact("me", "reminder", "Post the form", due_on=date(2026, 9, 1))
    stock.fact("me", "job", "spy", state=State.HELD)
    do.settle(qtbot, page)
    assert list(do.sections(page).items()) == [
        ("About me", ["Leeds", "dog", "hound"]),
        ("Standing instructions", ["Answer briefly."]),
        ("Reminders", ["Post the form"]),
        ("amir", ["chess"]),
        ("Lina", ["potter"]),
    ]


def test_search_narrows_as_the_word_is_typed(qtbot, page, facts):
    do.search(qtbot, page, "pott")
    assert do.sections(page) == {"Lina": ["potter"]}
    assert do.highlighted(page.list.row(facts["lina"])) == ["potter"]
    do.key(qtbot, page, Key.Key_Escape)
    assert len(do.texts(page)) == 4


def test_a_search_that_finds_nothing_leads_to_the_full_search(qtbot, workspace, page):
    do.search(qtbot, page, "ceramics")
    with qtbot.waitSignal(workspace.search_for) as asked:
        do.press(qtbot, page, page.search_everything)
    assert asked.args == ["ceramics"]


def test_edit_in_place_then_undo_and_redo(qtbot, workspace, page, stock, facts):
    edit_fact(qtbot, page, "home", "York")
    assert stock.get(facts["home"]).value == "York"
    assert do.texts(page) == ["York"]
    do.choose_tab(qtbot, page, page.shelf, "History")
    assert do.texts(page) == ["Leeds"]
    do.undo(qtbot, page, workspace)
    assert (stock.get(facts["home"]).value, stock.profile(State.SUPERSEDED)) == ("Leeds", [])
    do.redo(qtbot, page, workspace)
    assert stock.get(facts["home"]).value == "York"


def test_a_double_click_edits_and_escape_changes_nothing(qtbot, page, stock, facts):
    do.select(qtbot, page, facts["home"])
    qtbot.mouseDClick(page.list.viewport(), do.LEFT, pos=page.list.rect_of(facts["home"]).center())
    do.settle(qtbot, page)
    assert page.list.rect_of(facts["home"]).contains(page.editor.geometry())
    qtbot.keyClicks(page.editor, "York")
    do.key(qtbot, page, Key.Key_Escape)
    assert stock.get(facts["home"]).value == "Leeds"
    assert page.list.hasFocus()


def test_an_edit_survives_a_refresh_and_is_saved_on_leaving(qtbot, page, stock, facts):
    do.select(qtbot, page, facts["lina"])
    do.key(qtbot, page, Key.Key_F2)
    qtbot.keyClicks(page.editor, "bak")
    stock.fact("me", "job", "nurse")
    do.settle(qtbot, page)
    assert page.list.rect_of(facts["lina"]).contains(page.editor.geometry())
    qtbot.keyClicks(page.editor, "er")
    page.search.setFocus()
    do.settle(qtbot, page)
    assert stock.get(facts["lina"]).value == "baker"


def test_a_half_typed_edit_is_saved_before_the_vault_locks(qtbot, workspace, page, stock, facts):
    do.select(qtbot, page, facts["home"])
    do.key(qtbot, page, Key.Key_Return)
    qtbot.keyClicks(page.editor, "York")
    workspace.closing.emit()
    do.settle(qtbot, page)
    assert stock.get(facts["home"]).value == "York"


def test_all_by_keyboard_from_the_search_box(qtbot, page, stock, facts):
    page.setFocus()
    for pressed in (Key.Key_Down, Key.Key_End):
        do.key(qtbot, page, pressed)
    assert list(page.list.selected_ids()) == [facts["lina"]]
    do.key(qtbot, page, Key.Key_D, do.CTRL)
    assert stock.get(facts["lina"]).pinned
    do.key(qtbot, page, Key.Key_D, do.CTRL)
    assert not stock.get(facts["lina"]).pinned
    do.key(qtbot, page, Key.Key_H)
    assert (page.search.hasFocus(), page.search.text()) == (True, "h")


def test_add_a_fact_about_someone_new(qtbot, workspace, page, stock):
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    form.subject.setEditText("Tomas")
    qtbot.keyClicks(form.slot, "City")
    qtbot.keyClicks(form.value, "Brno")
    do.submit(qtbot, page)
    [added] = page.list.selected_ids()
    assert (stock.get(added).text, stock.get(added).edited) == ("Tomas's home: Brno", True)
    do.undo(qtbot, page, workspace)
    assert stock.get(added) is None


def test_add_an_instruction(qtbot, page, stock):
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    do.choose_tab(qtbot, page, form.sort, "Standing instruction")
    qtbot.keyClicks(form.value, "Use metric units.")
    do.submit(qtbot, page)
    instruction = stock.all(Kind.SLOT, State.ACTIVE)[-1]
    assert (instruction.subject, instruction.text) == ("assistant", "Use metric units.")


def test_a_refused_form_keeps_what_was_typed(qtbot, page):
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    form.slot.setText("x" * 200)
    qtbot.keyClicks(form.value, "Brno")
    do.press(qtbot, page, form.save_button)
    assert "at most" in form.error.text()
    assert (form.isVisible(), form.value.text(), form.save_button.isEnabled()) == (
        True,
        "Brno",
        True,
    )


def test_a_secret_that_is_added_says_that_it_waits_in_review(qtbot, workspace, page, stock):
    notices = []
    workspace.notice.connect(lambda text, *_: notices.append(text))
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    qtbot.keyClicks(form.slot, "wifi password")
    qtbot.keyClicks(form.value, "Tr0ub4dor&3x")
    do.submit(qtbot, page)
    assert stock.profile(State.HELD) == [("me", "wifi password", "Tr0ub4dor&3x")]
    assert "Review" in notices[-1]


def test_merge(qtbot, workspace, page, stock, facts):
    do.select(qtbot, page, facts["dog"], facts["hound"])
    do.act(qtbot, page, page.bar.merge)
    do.open_form(page).kept.setCurrentIndex(1)
    do.submit(qtbot, page)
    assert do.sections(page)["About me"] == ["Leeds", "hound"]
    assert stock.get(facts["dog"]) is None
    do.undo(qtbot, page, workspace)
    assert stock.get(facts["dog"]).value == "dog"


def test_move(qtbot, workspace, page, stock, facts):
    before = stock.profile()
    do.select(qtbot, page, facts["home"], facts["dog"])
    do.act(qtbot, page, page.bar.move_to)
    subject = do.open_form(page).subject
    subject.setCurrentIndex(subject.findText("Lina"))
    do.submit(qtbot, page)
    assert [f for f in stock.profile() if f[0] == "me"] == [("me", "pet", "hound")]
    assert sorted(do.sections(page)["Lina"]) == ["Leeds", "dog", "potter"]
    do.undo(qtbot, page, workspace)
    assert stock.profile() == before


def test_delete_asks_the_forget_dialog(qtbot, workspace, page, facts):
    with qtbot.waitSignal(workspace.forget_memories) as asked:
        delete_fact(qtbot, page, "Leeds")
    assert asked.args == [[facts["home"]]]


def test_forgetting_empties_undo_and_the_page(qtbot, workspace, page, parts, facts):
    edit_fact(qtbot, page, "home", "York")
    assert "York" not in workspace.undo.undoText()
    parts.forgetting.forget([facts["home"]])
    do.settle(qtbot, page)
    assert workspace.undo.count() == 0
    assert page.list.rows.fetched([facts["home"]]) == []
    assert page.empty.isVisible()


def test_a_secret_is_masked_in_the_list_but_edited_as_it_is(qtbot, page, stock):
    secret = stock.fact("me", "wifi password", "Tr0ub4dor&3x", approved=True)
    do.settle(qtbot, page)
    assert page.list.row(secret).text == "•" * 12
    do.select(qtbot, page, secret)
    do.act(qtbot, page, page.bar.edit)
    assert page.editor.text() == "Tr0ub4dor&3x"


def test_a_name_leads_to_all_about_them_and_a_fact_to_its_details(qtbot, workspace, page, facts):
    with qtbot.waitSignal(workspace.show_about) as about:
        do.click_heading(qtbot, page, "Lina")
    with qtbot.waitSignal(workspace.show_memory) as details:
        do.click_row(qtbot, page, facts["lina"])
    assert (about.args, details.args) == (["Lina"], [facts["lina"]])


def test_the_context_menu_offers_what_suits_the_selection(qtbot, page, facts):
    do.select(qtbot, page, facts["dog"], facts["hound"])
    page.list.customContextMenuRequested.emit(page.list.rect_of(facts["dog"]).center())
    menu = page.bar.findChild(QMenu)
    offered = [action.text() for action in menu.actions()]
    assert offered == ["Merge…", "Move…", "Never true", "Pin", "Private", "Forget…"]
    menu.close()
