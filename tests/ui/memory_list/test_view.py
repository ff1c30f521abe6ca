import pytest
from PySide6.QtCore import Qt

from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.memory_list.rows import Heading, Outline, Row
from keepsake.ui.memory_list.view import PagedList
from tests.ui.memory_list import driver as do

EVERY = list(range(1, 100_001))


@pytest.fixture
def asked():
    return []


@pytest.fixture
def view(qtbot, asked):
    def load(ids):
        asked.extend(ids)
        return {key: Row(f"Row {key} " + "word " * (key % 3 * 20), title="You") for key in ids}

    tasks = Tasks()
    made = do.shown(qtbot, PagedList(tasks, load, "Rows"), (600, 400))
    made.tasks = tasks
    made.setFocus()
    show(qtbot, made, Outline.of(EVERY))
    yield made
    tasks.stop_accepting()


def wait(qtbot, view):
    qtbot.waitUntil(lambda: bool(view.grab()) and not view.tasks.busy)


def show(qtbot, view, outline):
    view.show_outline(outline)
    wait(qtbot, view)


def test_only_rows_near_the_screen_are_fetched(qtbot, view, asked):
    qtbot.keyClick(view, Qt.Key.Key_End)
    wait(qtbot, view)
    assert list(view.selected_ids()) == [100_000]
    assert view.viewport().rect().contains(view.rect_of(100_000))
    assert view.row(100_000).text.startswith("Row 100000")
    assert len(asked) < 100


def test_new_rows_above_move_neither_the_view_nor_the_selection(qtbot, view):
    view.go_to(50_000)
    wait(qtbot, view)
    qtbot.keyClick(view, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    before = view.rect_of(50_000)
    assert view.viewport().rect().contains(before)
    show(qtbot, view, Outline([(Heading("New"), [200_001, 200_002]), (Heading("Old"), EVERY)]))
    assert list(view.selected_ids()) == [49_999, 50_000]
    assert view.rect_of(50_000) == before


def test_a_row_that_arrives_is_never_added_to_the_selection(qtbot, view):
    view.selectAll()
    show(qtbot, view, Outline([(Heading("A"), [1, 200_001, 2]), (Heading("B"), [200_002, 3, 4])]))
    assert list(view.selected_ids()) == [1, 2, 3, 4]


def test_when_the_current_row_goes_the_keyboard_carries_on_from_there(qtbot, view):
    view.go_to(5)
    show(qtbot, view, Outline.of([key for key in EVERY if key != 5]))
    assert (list(view.selected_ids()), view.current_id()) == ([], 6)


def test_a_screen_reader_is_told_each_row(view):
    assert view.model().index(2).data(Qt.ItemDataRole.AccessibleTextRole) == "You, Row 3 "
