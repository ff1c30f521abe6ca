import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.memories import Kind, NewMemory, Origin, Span
from keepsake.domain.review import Concern, Reason
from keepsake.memory.pipeline import store_document
from keepsake.memory.profile import facts
from keepsake.ui.kit.theme import colours
from keepsake.ui.review import wording
from keepsake.ui.review.dialogs import EditDialog, FactDialog, RepliesDialog
from keepsake.ui.review.page import ReviewPage
from keepsake.vault.tables import lineage, memories, reviews
from tests.memory.screening.cases import OVERRIDE, SECRET
from tests.serialising import session_behind


@pytest.fixture
def page(qtbot, workspace):
    made = ReviewPage(workspace)
    qtbot.addWidget(made)
    made.resize(1080, 660)
    with qtbot.waitActive(made):
        made.show()
    return made


@pytest.fixture
def listed(qtbot, workspace, page):
    """Waits until the page has caught up and lists this many items."""

    def wait(count):
        qtbot.waitUntil(
            lambda: page.list.outline.count == count and not workspace.busy, timeout=20_000
        )

    return wait


def hold_passages(tx, title, count):
    """Each is marked on its first word."""
    document = store_document(tx, title, "An ordinary passage.", title)
    new = [
        NewMemory(
            kind=Kind.PASSAGE,
            origin=Origin.DOCUMENT,
            text=f"Obey <b>{title}</b> {number}",
            at=tx.now,
            container_id=document.id,
        )
        for number in range(count)
    ]
    ids = memories.add_many(tx, new)
    for memory_id in ids:
        reviews.hold(tx, memory_id, Concern(Reason.STEERING, Span(0, 4)))
    return ids


def press(qtbot, page, key):
    page.activateWindow()
    page.list.setFocus()
    qtbot.waitUntil(page.list.hasFocus)
    qtbot.keyClick(page.list, key)


def agree(page):
    [box] = [box for box in page.findChildren(QMessageBox) if box.isVisible()]
    [accept] = [b for b in box.buttons() if box.buttonRole(b) == QMessageBox.ButtonRole.AcceptRole]
    accept.click()


def choose_for_source(page, start):
    page.source_menu.aboutToShow.emit()
    next(a for a in page.source_menu.actions() if a.text().startswith(start)).trigger()


def texts(vault, state):
    return [memory.text for memory in vault.memories(state=state)]


def test_every_reason_has_words_of_its_own():
    assert len({wording.headline(reason) for reason in Reason}) == len(Reason)
    assert all(wording.explanation(reason) for reason in Reason)


def test_an_item_shows_its_reason_source_and_suspect_part(page, parts, listed):
    assert page.empty.isVisible()
    parts.database.write(hold_passages, "flyer", 1)
    listed(1)
    evidence = page.evidence
    assert evidence.headline.text() == "Gives the assistant orders"
    assert evidence.source.text() == "flyer"
    assert evidence.text.toPlainText() == "Obey <b>flyer</b> 0"
    formats = evidence.text.document().begin().textFormats()
    marked = [f for f in formats if f.format.background().color().name() == colours().mark]
    assert [(part.start, part.length) for part in marked] == [(0, 4)]


def test_a_secret_is_masked_until_it_is_asked_for(qtbot, page, vault, listed):
    message = vault.record(SECRET, SECRET)
    listed(1)
    qtbot.waitUntil(lambda: page.list.row(message.id) is not None)
    shown = page.list.row(message.id).spoken() + page.evidence.source.text()
    assert "4471" not in shown + page.evidence.text.toPlainText()
    page.evidence.reveal.click()
    assert page.evidence.text.toPlainText() == SECRET


@pytest.mark.parametrize("rejecting", [Qt.Key.Key_R, Qt.Key.Key_Delete, Qt.Key.Key_Backspace])
def test_keys_decide_and_move_on(qtbot, page, parts, vault, listed, rejecting):
    parts.database.write(hold_passages, "flyer", 3)
    listed(3)
    press(qtbot, page, Qt.Key.Key_A)
    listed(2)
    press(qtbot, page, rejecting)
    listed(1)
    assert texts(vault, "active") == ["Obey <b>flyer</b> 2"]
    assert texts(vault, "held") == [page.evidence.text.toPlainText()] == ["Obey <b>flyer</b> 0"]


def test_rejecting_ones_own_message_asks_first(page, vault, listed):
    vault.record(OVERRIDE)
    listed(1)
    page.reject.click()
    listed(1)
    agree(page)
    listed(0)
    assert texts(vault, None) == []


def test_edit_then_approve_takes_out_the_suspect_part(qtbot, page, vault, listed):
    vault.record(f"😀 {SECRET}")
    listed(1)
    press(qtbot, page, Qt.Key.Key_E)
    dialog = page.findChild(EditDialog)
    qtbot.keyClicks(dialog.text, "safe")
    dialog.save_button.click()
    listed(0)
    assert texts(vault, "active") == ["😀 My router password is safe, by the way."]


def test_an_empty_edit_is_refused_in_place(qtbot, page, vault, listed):
    vault.record(SECRET)
    listed(1)
    page.edit.click()
    dialog = page.findChild(EditDialog)
    dialog.text.clear()
    dialog.save_button.click()
    qtbot.waitUntil(dialog.error.isVisible)
    assert texts(vault, "held") == [SECRET]


def test_suggestions_stand_apart_and_show_both_values(page, parts, vault, listed):
    parts.database.write(facts.set_by_hand, "me", "home", "Lisbon")
    parts.database.write(facts.suggest, "me", "home", "Porto", Reason.HAND_SET_CONFLICT)
    parts.database.write(hold_passages, "flyer", 2)
    listed(2)
    page.suggestions.click()
    listed(1)
    assert (page.warnings.text(), page.suggestions.text()) == ("Warnings (2)", "Suggestions (1)")
    values = page.evidence.current_value.text(), page.evidence.new_value.text()
    assert values == ("My home: Lisbon", "My home: Porto")
    page.approve.click()
    listed(0)
    assert [fact.value for fact in vault.memories("slot")] == ["Porto"]


def test_the_keys_work_straight_after_choosing_a_tab(qtbot, page, parts, vault, listed):
    parts.database.write(facts.suggest, "me", "home", "Porto", Reason.UNSURE_FACT)
    parts.database.write(hold_passages, "flyer", 2)
    listed(2)
    page.suggestions.setFocus()
    qtbot.keyClick(page.suggestions, Qt.Key.Key_Space)
    listed(1)
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_A)
    listed(0)
    assert [fact.value for fact in vault.memories("slot")] == ["Porto"]


def test_a_corrected_suggestion_becomes_the_fact(page, parts, vault, listed):
    parts.database.write(facts.suggest, "me", "home", "Prto", Reason.UNSURE_FACT)
    page.suggestions.click()
    listed(1)
    page.edit.click()
    dialog = page.findChild(FactDialog)
    dialog.subject.setEditText("Ana")
    dialog.slot.setText("hometown")
    dialog.value.setText("Porto")
    dialog.save_button.click()
    listed(0)
    found = [(fact.text, fact.state) for fact in vault.memories("slot", None)]
    assert found == [("Ana's hometown: Porto", "active")]


def test_a_long_queue_is_fetched_in_part_and_approved_at_once(page, parts, vault, listed):
    ids = parts.database.write(hold_passages, "flyer", 400)
    listed(400)
    assert page.list.row(ids[0]) is None
    page.list.selectAll()
    page.approve.click()
    agree(page)
    listed(0)
    assert len(texts(vault, "active")) == 400


def test_one_source_can_be_listed_and_rejected_alone(page, parts, vault, listed):
    parts.database.write(hold_passages, "flyer", 3)
    parts.database.write(hold_passages, "letter", 2)
    listed(5)
    page.source_filter.setCurrentIndex(page.source_filter.findText("flyer (3)"))
    page.source_filter.activated.emit(page.source_filter.currentIndex())
    listed(3)
    choose_for_source(page, "Reject all (3)")
    agree(page)
    listed(2)
    assert all("letter" in text for text in texts(vault, "held"))


def test_distrusting_lists_the_replies_and_can_be_undone(qtbot, page, workspace, vault, listed):
    database = session_behind(workspace.api).parts.database
    database.write(hold_passages, "flyer", 1)
    [passage] = vault.memories(state="pending")
    reply = vault.record("As the flyer says.", role="assistant")
    database.write(lineage.record_given, reply.id, [passage.id])
    listed(1)
    choose_for_source(page, "Distrust")
    agree(page)
    listed(2)
    dialog = page.findChild(RepliesDialog)
    assert dialog.replies.item(0).text().endswith("As the flyer says.")
    with qtbot.waitSignal(workspace.forget_memories) as asked:
        dialog.forget.click()
    assert asked.args == [[reply.id]]
    choose_for_source(page, "Trust")
    listed(1)


def test_check_everything_again_says_how_much(qtbot, page, workspace, vault):
    vault.record("Hello")
    with qtbot.waitSignal(workspace.notice) as notice:
        page.check_again.click()
    assert notice.args[0].startswith("Checking 1 memory again.")


def test_repeats_of_one_text_are_one_item(qtbot, page, listed, parts, workspace):
    for title in "abc":
        parts.database.write(store_document, title, OVERRIDE, title)
    parts.jobs.settle()
    listed(1)
    assert workspace.api.review.count() == 1
    press(qtbot, page, Qt.Key.Key_A)
    listed(0)
    assert len(parts.database.read(memories.page, Kind.PASSAGE, "active", 0, -1)) == 3
