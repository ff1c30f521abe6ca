from datetime import timedelta

import pytest
from PySide6.QtCore import QDate

from keepsake.domain.forgetting import Choice
from keepsake.domain.memories import State
from keepsake.ui.search.page import SearchPage
from tests.memory.curation.stock import Stock
from tests.ui.memory_list import driver as do


@pytest.fixture
def stock(parts):
    return Stock(parts.database)


@pytest.fixture
def known(stock, clock):
    long_ago = clock.now - timedelta(days=100)
    imported = stock.episode("My sister Lina sells bicycles.", "Old", "chatgpt", at=long_ago)
    return {
        "imported": imported,
        "fact": stock.fact("Lina", "job", "bicycle seller", imported),
        "own": stock.fact("me", "vehicle", "a red bicycle", edited=True),
        "faded": stock.episode("Oiled the bicycle.", state=State.FADED),
        "reply": stock.reply("A bicycle needs oil."),
        "summary": stock.summary("About bicycles."),
        "passage": stock.passage("No bicycles in the hall."),
        "other": stock.episode("The doctor says I am allergic to peanuts."),
    }


@pytest.fixture
def page(qtbot, workspace, known):
    made = do.shown(qtbot, SearchPage(workspace))
    do.settle(qtbot, made)
    return made


def listed(page, known):
    return {name for name in known if known[name] in page.list.outline}


def choose(qtbot, page, box, text):
    box.setCurrentIndex(box.findText(text))
    assert box.currentText() == text
    do.settle(qtbot, page)


def test_one_search_finds_every_kind_and_highlights_the_word(qtbot, page, known):
    do.search(qtbot, page, "bicycle")
    assert listed(page, known) == set(known) - {"other"}
    assert do.highlighted(page.list.row(known["passage"])) == ["bicycles"]


def test_search_also_goes_by_meaning_within_the_filters(qtbot, page, parts, stock):
    parts.recall.index(stock.all())
    parts.recall.warm()
    do.search(qtbot, page, "nut allergy")
    assert do.sections(page)["Close in meaning"][0] == "The doctor says I am allergic to peanuts."
    choose(qtbot, page, page.filters.source, "Documents")
    assert not any("peanuts" in text for text in do.texts(page))


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        ("kind", {"Facts": {"fact", "own"}, "Documents": {"passage"}}),
        ("state", {"Faded": {"faded"}, "Held for review": set()}),
        ("person", {"Lina": {"imported", "fact"}, "Me": {"imported", "own", "faded"}}),
        ("dates", {"Past week": {"fact", "own", "faded", "reply", "summary", "passage"}}),
        (
            "source",
            {
                "The assistant": {"reply"},
                "Documents": {"passage"},
                "Imported chats": {"imported", "fact"},
                "Edited by hand": {"own"},
            },
        ),
    ],
)
def test_filters(qtbot, page, known, box, expected):
    do.search(qtbot, page, "bicycle")
    for choice, names in expected.items():
        choose(qtbot, page, getattr(page.filters, box), choice)
        assert listed(page, known) == names
    do.press(qtbot, page, page.filters.clear_button)
    assert len(listed(page, known)) == 7


def test_a_range_of_dates_includes_both_of_its_ends(qtbot, page, known, stock):
    day = stock.get(known["imported"]).at.astimezone()
    choose(qtbot, page, page.filters.dates, "Between…")
    for field in (page.filters.first, page.filters.last):
        field.setDate(QDate(day.year, day.month, day.day))
    do.settle(qtbot, page)
    assert listed(page, known) == {"imported"}


def test_query_syntax_is_just_text(qtbot, page, known):
    for typed in ['"', "*", "NEAR(", "-- ; DROP", "%_", "\ud83d", "OR " * 300]:
        page.search.setText(typed)
        do.settle(qtbot, page)
        assert "With these words" not in do.sections(page)
    do.search(qtbot, page, '(oiled* "bicycle')
    assert {"faded", "reply"} <= listed(page, known)


def test_a_match_deep_in_a_long_text_is_brought_into_view(qtbot, page, stock):
    long = stock.passage("Nothing of note here. " * 2000 + "The boiler is serviced in May.")
    do.search(qtbot, page, "boiler")
    row = page.list.row(long)
    assert (do.highlighted(row), row.marks[0].end < 80) == (["boiler"], True)


def test_all_about_a_person(qtbot, workspace, page):
    page.show_about("Lina")
    do.settle(qtbot, page)
    assert page.title.text() == "Lina"
    assert do.sections(page) == {
        "Facts": ["bicycle seller"],
        "Messages": ["My sister Lina sells bicycles."],
    }
    with qtbot.waitSignal(workspace.forget_about) as asked:
        do.press(qtbot, page, page.forget_button)
    assert asked.args == ["Lina"]
    page.focus_search()
    do.settle(qtbot, page)
    assert (page.title.text(), page.list.outline.count) == ("Search", 8)


def test_all_about_a_thing_that_has_no_facts(qtbot, page):
    page.show_about("peanuts")
    do.settle(qtbot, page)
    assert do.texts(page) == ["The doctor says I am allergic to peanuts."]
    assert page.filters.person.currentText() == "peanuts"
    assert not page.rename_button.isVisible()


def test_rename_a_person(qtbot, page, stock, known):
    page.show_about("Lina")
    do.settle(qtbot, page)
    do.press(qtbot, page, page.rename_button)
    do.open_form(page).subject.setEditText("Carolina")
    do.submit(qtbot, page)
    assert stock.get(known["fact"]).text == "Carolina's job: bicycle seller"
    assert (page.title.text(), do.sections(page)["Facts"]) == (
        "Carolina",
        ["Lina", "bicycle seller"],
    )


def test_a_forgotten_name_leaves_the_page_too(qtbot, page, parts):
    page.show_about("Lina")
    do.settle(qtbot, page)
    do.press(qtbot, page, page.forget_button)
    parts.forgetting.forget_undoably(Choice(topic="Lina"))
    do.settle(qtbot, page)
    assert (page.title.text(), page.filters.person.findText("Lina")) == ("Search", -1)
