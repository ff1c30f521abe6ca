from PySide6.QtWidgets import QInputDialog

from keepsake.domain.review import Verdict
from keepsake.memory.forgetting.erasing import erase_container
from tests.fakes.ollama import Stall, prompt_text


def titles(chat):
    listed = chat.page.conversations.list
    return [listed.item(row).text() for row in range(listed.count())]


def test_what_was_remembered_is_shown_and_can_be_undone(chat, vault, scripted_model):
    scripted_model.say("Saved!")
    chat.ask("remember my locker is 42")
    assert "Remembered: " in chat.notes(chat.views[0])
    assert "42" in chat.notes(chat.views[0])
    chat.click(chat.views[0].buttons["undo"])
    chat.wait_until(lambda: "Remembered" not in chat.notes(chat.views[0]))
    assert not list(vault.memories(kind="slot"))
    assert chat.texts == ["remember my locker is 42", "Saved!"]


def test_forget_that_opens_the_dialog_and_stores_nothing(
    chat, qtbot, workspace, vault, scripted_model
):
    with qtbot.waitSignal(workspace.forget_about) as asked:
        chat.send("Forget that I live in Porto.")
    assert "Porto" in asked.args[0]
    assert not list(vault.memories(state=None))
    chat.click(chat.page.composer.notice.action)
    assert chat.wait_for_reply() == "Noted."
    assert "cannot erase" in prompt_text(scripted_model.requests[-1])


def test_a_held_message_has_a_notice_until_it_is_approved(chat, vault, scripted_model):
    chat.ask("My bank password is hunter2Quux!9")
    assert "only this conversation" in chat.notes(chat.views[0])
    chat.wait_until(lambda: len(titles(chat)) == 1)
    assert "hunter2" not in titles(chat)[0] + chat.page.header.title.full_text
    vault.approve(chat.views[0].turn.id)
    chat.wait_until(lambda: "conversation" not in "".join(map(chat.notes, chat.views)))


def test_forgetting_leaves_the_open_conversation_and_the_reply_under_way(
    chat, vault, scripted_model
):
    chat.ask("The ferry leaves from pier nine.")
    scripted_model.say(["From pier nine", Stall()])
    chat.send("Which pier?")
    chat.wait_for_words()
    vault.forget([chat.views[0].turn.id])
    chat.wait_for_reply()
    assert chat.texts == ["Which pier?"]
    assert "dropped" in chat.problem
    chat.wait_until(lambda: titles(chat) == ["Which pier?"])


def test_a_private_chat_writes_no_row_not_even_a_draft(chat, parts, workspace, scripted_model):
    def rows_written():
        return parts.database.read(lambda tx: tx.connection.total_changes)

    before = rows_written()
    chat.click(chat.page.conversations.private_button)
    assert chat.ask("I live in Porto.") == "Noted."
    chat.type("a draft")
    chat.page.new_conversation()
    chat.wait_until(lambda: not workspace.busy)
    assert rows_written() == before
    assert (chat.texts, chat.editor.toPlainText()) == ([], "")


def test_a_private_chat_can_be_told_to_read_no_memories(chat, vault, scripted_model):
    vault.record("I live in Porto.", "earlier")
    chat.page.new_conversation(private=True)
    chat.ask("Where do I live?")
    chat.page.header.use_memories.click()
    chat.ask("And now?")
    assert ["Porto" in prompt_text(request) for request in scripted_model.requests] == [True, False]


def test_conversations_are_searched_opened_and_renamed(chat, vault):
    vault.record("The ferry was late.", "Islands")
    vault.record("我对花生过敏", "Food")
    chat.wait_until(lambda: titles(chat) == ["Food", "Islands"])
    for query, found in (("isl", ["Islands"]), ('"(', []), ("花生", ["Food"])):
        chat.page.conversations.search.setText(query)
        chat.wait_until(lambda found=found: titles(chat) == found)
    chat.page.conversations.list.setCurrentRow(0)
    chat.wait_until(lambda: chat.texts == ["我对花生过敏"])
    chat.click(chat.page.header.rename_button)
    dialog = chat.page.findChild(QInputDialog)
    dialog.setTextValue("<b>Allergies</b>")
    dialog.accept()
    chat.wait_until(
        lambda: titles(chat) == [chat.page.header.title.full_text] == ["<b>Allergies</b>"]
    )


def test_a_forgotten_conversation_closes_and_keeps_what_is_typed(chat, parts, workspace):
    workspace.forget_container.connect(
        lambda container: parts.database.write(erase_container, container, Verdict.FORGOTTEN)
    )
    chat.ask("Hi")
    chat.type("still typing")
    chat.wait_until(chat.page.header.forget_button.isVisible)
    chat.click(chat.page.header.forget_button)
    chat.wait_until(lambda: chat.page.session.id is None and not workspace.busy)
    assert (titles(chat), chat.texts, chat.editor.toPlainText()) == ([], [], "still typing")
