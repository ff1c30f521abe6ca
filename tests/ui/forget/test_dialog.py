import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from keepsake.domain.memories import State
from keepsake.domain.work import Cancellation
from keepsake.ui.forget.dialog import ForgetController
from keepsake.ui.forget.sentences import SentencesDialog
from tests.scene import Scene


class Driver:
    def __init__(self, qtbot, workspace):
        self.qtbot, self.workspace, self.notices = qtbot, workspace, []
        self.window = QWidget()
        qtbot.addWidget(self.window)
        self.controller = ForgetController(workspace, self.window)
        workspace.notice.connect(lambda *notice: self.notices.append(notice))

    @property
    def dialog(self):
        return self.controller.dialog

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.workspace.busy)

    def shown(self):
        self.wait()
        listing = self.dialog.listing
        groups = map(listing.topLevelItem, range(listing.topLevelItemCount()))
        return {g.text(0): [g.child(n).text(0) for n in range(g.childCount())] for g in groups}

    def toggle(self, text):
        self.wait()
        listing = self.dialog.listing
        listing.setCurrentItem(listing.findItems(text, Qt.MatchFlag.MatchRecursive)[0])
        self.qtbot.keyClick(listing, Qt.Key.Key_Space)

    def confirm(self):
        self.wait()
        self.dialog.confirm_button.click()
        self.wait()


@pytest.fixture
def driver(qtbot, workspace):
    return Driver(qtbot, workspace)


@pytest.fixture
def scene(parts):
    return Scene(parts.database)


@pytest.fixture
def fact(scene):
    scene.conversation("chat", title="Moving to Tromsø")
    message = scene.say("It snows. I live in Tromsø.")
    scene.fact("home", "Ghent", state=State.SUPERSEDED)
    scene.summary("Snow, and a move.", message)
    scene.reply("<b>Tromsø</b> suits you.", to=message)
    return scene.fact("home", "Tromsø", message)


def test_it_shows_all_that_goes_then_forgets_and_offers_undo(driver, scene, fact):
    before = scene.texts()
    driver.workspace.forget_memories.emit([fact.id])
    assert not driver.dialog.confirm_button.isEnabled()
    assert driver.shown() == {
        "What you chose": ["My home: Tromsø"],
        "Its earlier values": ["My home: Ghent"],
        "The sentences that it came from": ["I live in Tromsø."],
        "What was derived from it": ["Snow, and a move."],
        "Replies that answer or repeat it": ["<b>Tromsø</b> suits you."],
        "Titles": ["Moving to Tromsø"],
    }

    driver.confirm()

    assert (driver.dialog, scene.texts()) == (None, ["It snows."])
    [(text, action, undo)] = driver.notices
    assert (text, action) == ("Forgot 5 memories.", "Undo")
    undo()
    driver.wait()
    assert scene.texts() == before


def test_unticked_rows_and_groups_stay(driver, scene, fact):
    driver.workspace.forget_memories.emit([fact.id])
    for text in ("My home: Ghent", "Replies that answer or repeat it", "Moving to Tromsø"):
        driver.toggle(text)
    driver.confirm()
    assert scene.texts() == ["It snows.", "My home: Ghent", "<b>Tromsø</b> suits you."]
    assert scene.conversation("chat").title == "Moving to Tromsø"


def test_enter_cancels(driver, scene, fact):
    before = scene.texts()
    driver.workspace.forget_memories.emit([fact.id])
    driver.wait()
    driver.qtbot.keyClick(driver.dialog, Qt.Key.Key_Return)
    assert (driver.dialog, scene.texts()) == (None, before)


def test_everything_about_follows_the_typing_and_the_ticks(driver, scene):
    kept = scene.say("Odile lent me a ladder.")
    scene.reply("How kind of her.", to=kept)
    scene.say("Odile is ill.", "other")
    driver.workspace.forget_about.emit("")
    assert driver.shown() == {}
    assert not driver.dialog.confirm_button.isEnabled()

    driver.qtbot.keyClicks(driver.dialog.topic, "odile")
    driver.qtbot.waitUntil(driver.dialog.confirm_button.isEnabled)
    assert "Replies that answer or repeat it" in driver.shown()
    driver.toggle(kept.text)
    assert driver.shown() == {"What you chose": [kept.text, "Odile is ill."]}
    driver.confirm()

    assert scene.texts() == [kept.text, "How kind of her."]


def test_a_long_conversation_is_listed_in_part_and_goes_whole(driver, scene):
    conversation = scene.conversation("chat", title="Counting")
    for number in range(103):
        scene.say(f"Number {number}.")
    driver.workspace.forget_container.emit(conversation.id)
    assert driver.shown()["What you chose"][-1] == "and 3 more"
    assert driver.dialog.heading.text() == "Forget “Counting”?"
    driver.confirm()
    assert scene.texts() == []
    assert scene.conversation("chat").id != conversation.id


def test_a_held_secret_is_masked(driver, vault):
    driver.workspace.forget_memories.emit([vault.record("My password is hunter2!xQ").id])
    [row] = driver.shown()["What you chose"]
    assert "hunter2" not in row


def test_a_backup_that_the_scrub_could_not_open_is_reported(driver, scene, parts):
    message = scene.say("Lose me.")
    parts.safekeeping.back_up().write_bytes(b"x" * 4096)
    parts.forgetting.forget([message.id])
    parts.forgetting.scrub_if_needed(Cancellation())
    driver.wait()

    [(text, _action, show)] = driver.notices
    assert "may still hold" in text
    with driver.qtbot.waitSignal(driver.workspace.show_settings) as asked:
        show()
    assert asked.args == ["backups"]


def test_the_sentences_that_go_can_be_chosen(driver, scene):
    scene.say("Tea at four. Mark rang. The roof leaks.")
    driver.workspace.forget_about.emit("Mark")
    assert driver.shown()["What you chose"] == ["Mark rang."]
    assert not driver.dialog.sentences_button.isEnabled()
    listing = driver.dialog.listing
    listing.setCurrentItem(listing.topLevelItem(0).child(0))
    driver.dialog.sentences_button.click()
    choosing = driver.dialog.findChild(SentencesDialog)
    choosing.sentences.item(2).setCheckState(Qt.CheckState.Checked)
    choosing.done_button.click()
    assert driver.shown()["What you chose"] == ["Mark rang. … The roof leaks."]
    driver.confirm()
    assert scene.texts() == ["Tea at four."]


@pytest.mark.parametrize("ticked", [False, True])
def test_a_paraphrase_is_listed_unticked(driver, vault, ticked):
    said = vault.record("I was fired from my job last week.")
    again = vault.record("The company dismissed me and now I'm unemployed.")
    vault.settle()
    driver.workspace.forget_memories.emit([said.id])
    assert again.text in list(driver.shown().values())[-1]
    if ticked:
        driver.toggle(again.text)
    driver.confirm()
    assert list(vault.memories("episode")) == ([] if ticked else [again])
