from datetime import timedelta

import pytest
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.memories import Kind, Scope
from keepsake.ui.summaries import SummariesPage
from tests.memory.curation.stock import Stock
from tests.ui.memory_list import driver as do


@pytest.fixture
def stock(parts):
    return Stock(parts.database)


@pytest.fixture
def journal(stock, clock):
    july = clock.now - timedelta(days=30)
    said = stock.episode("My loaf came out flat.", talk="Bread trouble", at=july)
    loaf = stock.summary("A flat loaf.", talk="Bread trouble", at=july, sources=(said,))
    return {
        "said": said,
        "loaf": loaf,
        "ferns": stock.summary("Ferns planted.", talk="The garden"),
        "july": stock.summary("A month of baking.", Scope.MONTH, label="2026-07"),
        "topic": stock.summary("Sourdough.", Scope.TOPIC, label="bread, rye", sources=(said,)),
        "odile": stock.summary("Came to stay.", Scope.PERSON, label="Odile"),
    }


@pytest.fixture
def page(qtbot, workspace, journal):
    made = do.shown(qtbot, SummariesPage(workspace))
    do.settle(qtbot, made)
    return made


@pytest.fixture
def outdated(qtbot, page, parts, journal):
    parts.curation.edit(journal["loaf"], "My first try.")
    parts.curation.edit(journal["said"], "My loaf came out perfect. " * 40)
    do.settle(qtbot, page)
    do.select(qtbot, page, journal["loaf"])
    assert page.list.row(journal["loaf"]).warnings == ("Out of date",)
    return journal["loaf"]


def test_the_journal_reads_by_month_topic_and_person(qtbot, page, journal):
    assert list(do.sections(page).items()) == [
        ("August 2026", ["Ferns planted."]),
        ("July 2026", ["A month of baking.", "A flat loaf."]),
    ]
    assert page.list.row(journal["loaf"]).title == "Bread trouble"
    do.choose_tab(qtbot, page, page.grouping, "By topic")
    assert do.sections(page) == {"Bread, rye": ["Sourdough."]}
    do.choose_tab(qtbot, page, page.grouping, "By person")
    assert do.sections(page) == {"Odile": ["Came to stay."]}


def test_search_covers_text_and_titles(qtbot, page):
    do.search(qtbot, page, "fern")
    assert do.texts(page) == ["Ferns planted."]
    do.search(qtbot, page, "trouble")
    assert do.sections(page) == {"July 2026": ["A flat loaf."]}


def test_a_long_entry_is_given_room(qtbot, page, stock, journal):
    long = stock.summary("The starter rose well by the boiler. " * 15, talk="Long")
    do.settle(qtbot, page)
    assert page.list.rect_of(long).height() > 1.5 * page.list.rect_of(journal["ferns"]).height()


def test_add_edit_and_delete_a_note(qtbot, workspace, page, stock):
    do.press(qtbot, page, page.add_button)
    form = do.open_form(page)
    qtbot.keyClicks(form.title, "Summer")
    qtbot.keyClicks(form.text, "Mostly outdoors.")
    do.submit(qtbot, page)
    note = stock.all(Kind.SUMMARY)[-1]
    assert (note.scope, note.label, note.text) == (Scope.NOTE, "Summer", "Mostly outdoors.")
    do.act(qtbot, page, page.bar.edit)
    do.open_form(page).text.setPlainText("Mostly indoors.")
    do.submit(qtbot, page)
    assert stock.get(note.id).text == "Mostly indoors."
    with qtbot.waitSignal(workspace.forget_memories) as asked:
        do.act(qtbot, page, page.bar.forget)
    assert asked.args == [[note.id]]


def test_an_outdated_summary_can_be_kept(qtbot, page, stock, outdated):
    do.act(qtbot, page, page.bar.keep)
    assert (stock.get(outdated).text, stock.get(outdated).outdated) == ("My first try.", False)
    assert page.list.row(outdated).warnings == ()


def test_an_outdated_summary_can_be_rebuilt(qtbot, page, parts, stock, outdated):
    do.act(qtbot, page, page.bar.rebuild)
    question = page.findChild(QMessageBox)
    do.press(qtbot, page, next(each for each in question.buttons() if each.text() == "Rebuild"))
    parts.jobs.settle()
    assert "perfect" in stock.get(outdated).text
