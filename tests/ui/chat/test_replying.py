from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.errors import VaultError
from keepsake.domain.models import ModelSettings
from keepsake.ui.chat.prompt_dialog import PromptDialog
from keepsake.ui.chat.transcript import PAGE
from keepsake.vault.tables import settings
from tests.chat.talk import record_talk
from tests.fakes.ollama import Fail, Stall, prompt_text, tool_call


def stored(vault):
    return [memory.text for memory in vault.memories(kind="episode", state=None)]


def test_a_reply_is_shown_as_markdown_and_copied_as_written(chat, scripted_model):
    scripted_model.say("Some **bold** words.")
    assert chat.ask("Hi <b>there</b>") == "Some bold words."
    assert chat.texts[0] == "Hi <b>there</b>"
    assert "No memory matched" in chat.notes(chat.views[-1])
    chat.click(chat.views[-1].buttons["copy"])
    assert QGuiApplication.clipboard().text() == "Some **bold** words."


def test_one_click_on_a_reply_opens_the_memory_behind_it(
    chat, qtbot, workspace, vault, scripted_model
):
    told = vault.record("The ferry leaves from pier nine.", "earlier")
    chat.ask("Which pier does the ferry leave from?")
    with qtbot.waitSignal(workspace.show_memory) as shown:
        chat.click(chat.views[-1].memory_links[0])
    assert shown.args == [told.id]


def test_what_the_model_saw_lists_the_parts_and_drops_the_forgotten(chat, vault, scripted_model):
    told = vault.record("The ferry leaves from pier nine.", "earlier")
    chat.ask("Which pier does the ferry leave from?")
    chat.click(chat.views[-1].buttons["sight"])
    dialog = chat.page.findChild(PromptDialog)
    chat.wait_until(lambda: dialog.parts.topLevelItemCount() == 3)
    assert dialog.parts.topLevelItem(2).child(0).text(0) == told.text
    assert 0 < dialog.bar.shares["recalled"] < sum(dialog.bar.shares.values()) < 0.1
    sent = [f"── {m['role']} ──\n{m['content']}" for m in scripted_model.requests[-1]["messages"]]
    assert dialog.exact.toPlainText().endswith("\n\n".join(sent))
    vault.forget([told.id])
    chat.wait_until(lambda: dialog.parts.topLevelItem(2).childCount() == 0)
    assert dialog.exact.toPlainText() == ""


def test_stop_keeps_the_words_so_far_and_retry_replaces_them(chat, vault, scripted_model):
    scripted_model.say(["Half ", Stall()], "Whole.")
    chat.send("Hi")
    chat.wait_for_words()
    chat.click(chat.page.composer.stop_button)
    assert chat.wait_for_reply() == "Half"
    assert "incomplete" in chat.notes(chat.views[-1])
    chat.click(chat.views[-1].buttons["retry"])
    assert chat.wait_for_reply() == "Whole."
    assert stored(vault) == chat.texts == ["Hi", "Whole."]
    assert "Half" not in prompt_text(scripted_model.requests[-1])


def test_an_error_in_mid_stream_is_marked_and_offers_retry(chat, scripted_model):
    scripted_model.say(["One ", "two ", "three", Fail("out of memory")], "One two three four.")
    assert chat.ask("Count.") == "One two three"
    assert "incomplete" in chat.notes(chat.views[-1])
    assert "out of memory" in chat.problem
    chat.click(chat.page.transcript.retry_button)
    assert chat.wait_for_reply() == "One two three four."
    assert chat.problem == ""


def test_a_failed_retry_keeps_the_earlier_reply(chat, scripted_model):
    chat.ask("Hi")
    scripted_model.stop()
    chat.click(chat.views[-1].buttons["retry"])
    assert chat.wait_for_reply() == scripted_model.DEFAULT_REPLY
    assert "Ollama" in chat.problem


def test_with_no_model_the_message_waits_for_one(chat, parts, vault, ollama):
    assert chat.ask("Keep this.") == ""
    assert "No chat model" in chat.problem
    assert chat.page.transcript.settings_button.isVisible()
    assert stored(vault) == ["Keep this."]

    picker = chat.page.header.model_picker
    picker.showPopup()
    chat.wait_until(lambda: picker.count() == 2)
    picker.hidePopup()
    picker.activated.emit(0)
    chat.click(chat.page.transcript.retry_button)
    assert chat.wait_for_reply() == ollama.DEFAULT_REPLY
    assert parts.database.read(settings.load, ModelSettings).model == ollama.MODEL


def test_a_message_that_cannot_be_stored_returns_to_the_box(chat, parts, monkeypatch):
    def refuse(*arguments):
        raise VaultError("The disk is full.")

    monkeypatch.setattr(parts.chat, "send", refuse)
    chat.ask("Keep this.")
    assert chat.editor.toPlainText() == "Keep this."
    assert chat.page.composer.notice.message.text() == "The disk is full."


def test_edit_and_resend_replaces_the_message_and_keeps_the_draft(chat, vault, scripted_model):
    chat.ask("I live in Porto.")
    chat.type("unsent")
    chat.click(chat.views[0].buttons["edit"])
    chat.editor.selectAll()
    chat.ask("I live in Braga.")
    assert stored(vault) == chat.texts == ["I live in Braga.", "Noted."]
    assert [fact.value for fact in vault.memories(kind="slot", state=None)] == ["Braga"]
    assert chat.editor.toPlainText() == "unsent"


def test_editing_an_earlier_message_asks_first(chat, vault, scripted_model):
    chat.ask("One")
    chat.ask("Two")
    chat.click(chat.views[0].buttons["edit"])
    chat.send(" again")
    assert len(stored(vault)) == 4
    chat.click(next(b for b in chat.page.findChild(QMessageBox).buttons() if b.text() == "Replace"))
    chat.wait_for_reply()
    assert stored(vault) == ["One again", "Noted."]


def test_a_reply_goes_on_while_another_conversation_is_open(chat, vault, scripted_model):
    scripted_model.say(["First ", stall := Stall(), "half."])
    chat.send("Hi")
    chat.wait_for_words()
    first = chat.page.session.id
    chat.page.new_conversation()
    assert chat.ask("Other") == "Noted."
    chat.page.open_conversation(first)
    chat.wait_for_words()
    stall.release.set()
    assert chat.wait_for_reply() == "First half."
    assert chat.texts == ["Hi", "First half."]


def test_a_tool_chain_is_watched_and_forgetting_takes_a_click(
    chat, qtbot, workspace, scripted_model
):
    scripted_model.capabilities.append("tools")
    scripted_model.say(tool_call("forget", about="Porto"), [Stall()])
    chat.send("Tidy up. Remove what is out of date.")
    transcript = chat.page.transcript
    chat.wait_until(lambda: bool(transcript.live and "Porto" in transcript.live.status.text()))
    chat.click(chat.page.composer.stop_button)
    assert not chat.page.session.busy
    with qtbot.waitSignal(workspace.forget_about) as asked:
        chat.click(chat.page.composer.notice.action)
    assert asked.args == ["Porto"]


def test_typing_and_stop_work_while_a_huge_reply_streams_into_a_long_chat(
    chat, parts, vault, scripted_model, long_conversation
):
    chat.page.open_conversation(long_conversation)
    paragraphs = [f"{number} " + "word " * 50 + "\n\n" for number in range(400)]  # Not a loop.
    scripted_model.say([*paragraphs, "The end.", Stall()])
    chat.send("Go on.")
    transcript = chat.page.transcript
    chat.wait_until(lambda: bool(transcript.live and "The end." in transcript.live.body.text()))
    chat.type("next")
    chat.click(chat.page.composer.stop_button)
    assert chat.wait_for_reply().split() == f"{''.join(paragraphs)}The end.".split()
    assert chat.editor.toPlainText() == "next"
    assert len(chat.views) == PAGE


def test_a_long_chat_is_paged_through_from_a_found_turn(chat, vault):
    record_talk(vault, "long", turns=5 * PAGE, sentences=1)
    ids = [memory.id for memory in vault.memories(kind="episode")]
    transcript = chat.page.transcript
    chat.page.show_episode(ids[30])
    chat.wait_until(lambda: ids[30] in transcript.views and not transcript.loading)
    chat.wait_until(lambda: not transcript.views[ids[30]].visibleRegion().isEmpty())
    seen = set(transcript.views)
    for button in (transcript.earlier_button, transcript.later_button):
        while not button.isHidden():
            button.click()
            chat.wait_until(lambda: not transcript.loading)
            assert len(transcript.views) <= 3 * PAGE
            seen |= set(transcript.views)
    assert seen == set(ids)
