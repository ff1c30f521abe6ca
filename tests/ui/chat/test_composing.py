from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent

from keepsake.core import Parts
from keepsake.domain.chat import Draft
from keepsake.domain.memories import Span
from keepsake.ui.kit.workspace import Workspace
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations
from tests.conftest import PASSPHRASE
from tests.fakes.ollama import prompt_text
from tests.serialising import client_of


def test_enter_belongs_to_the_input_method_while_it_composes(chat, qtbot, vault):
    chat.type("你好")
    QGuiApplication.sendEvent(chat.editor, QInputMethodEvent("ma", []))
    qtbot.keyClick(chat.editor, Qt.Key.Key_Return)
    assert not chat.page.session.busy
    chat.type("吗")
    qtbot.keyClick(chat.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    chat.ask("？")
    assert [memory.text for memory in vault.memories()] == ["你好吗\n？"]


def test_pasted_spans_follow_typing_and_undo(chat, qtbot):
    chat.type("😀 ")
    chat.paste("one\n\ntwo")
    qtbot.keyClicks(chat.editor, " typed")
    assert chat.editor.content() == ("😀 one\n\ntwo typed", (Span(2, 10),))
    chat.editor.selectAll()
    qtbot.keyClick(chat.editor, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClick(chat.editor, Qt.Key.Key_Delete)
    chat.editor.undo()
    assert chat.editor.content() == ("😀 one\n\ntwo typed", (Span(2, 10),))


def test_typing_inside_a_paste_is_the_users_own(chat, qtbot):
    chat.paste("abcd")
    qtbot.keyClick(chat.editor, Qt.Key.Key_Left)
    qtbot.keyClick(chat.editor, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClicks(chat.editor, "XY")
    assert chat.editor.content() == ("abXYd", (Span(0, 2), Span(4, 5)))


def test_a_paste_teaches_nothing_unless_it_is_the_users_words(chat, vault, scripted_model):
    chat.paste("I live in Oslo.")
    chat.ask("")
    assert not list(vault.memories(kind="slot"))
    chat.paste("I live in Porto.")
    chat.page.composer.own_words.click()
    chat.ask("")
    assert [fact.value for fact in vault.memories(kind="slot")] == ["Porto"]


def test_a_draft_survives_a_restart_in_its_conversation(open_chat, tmp_path):
    path = tmp_path / "drafts.keepsake"
    workspace = Workspace(client_of(Parts(Database.create(path, PASSPHRASE), PASSPHRASE)))
    chat = open_chat(workspace)
    chat.ask("Hi")
    chat.type("Half a ")
    chat.paste("thought")
    workspace.begin_closing()()
    workspace.api.vault.leave()

    workspace = Workspace(client_of(Parts(Database.open(path, PASSPHRASE), PASSPHRASE)))
    chat = open_chat(workspace)
    chat.wait_until(lambda: chat.texts == ["Hi"] and not workspace.busy)
    assert chat.editor.content() == ("Half a thought", (Span(7, 14),))
    workspace.begin_closing()()
    workspace.api.vault.leave()


def test_each_conversation_has_its_draft_until_it_is_sent(chat, parts, scripted_model):
    chat.ask("Hi")
    first = chat.page.session.id
    chat.type("for the first")
    chat.page.new_conversation()
    assert chat.editor.toPlainText() == ""
    chat.type("for the next")
    chat.page.open_conversation(first)
    chat.wait_until(lambda: chat.editor.toPlainText() == "for the first")
    chat.ask("")
    saved = [parts.database.read(conversations.load_draft, key).text for key in (first, None)]
    assert saved == ["", "for the next"]


def test_an_attached_file_is_read_and_cited(chat, tmp_path, scripted_model):
    notes = tmp_path / "lease.md"
    notes.write_text("# Deposit\n\nThe deposit is 900 euros.\n", "utf-8")
    chat.page.composer.attach([notes])
    chat.type("Summarise this.")
    chat.wait_until(chat.page.composer.send_button.isEnabled)
    chat.ask("")
    assert "lease.md, Deposit" in prompt_text(scripted_model.requests[-1])
    assert "900 euros" in prompt_text(scripted_model.requests[-1])
    assert "lease.md, Deposit" in chat.notes(chat.views[-1])


def test_a_file_that_cannot_be_read_says_why_and_loses_nothing(chat, tmp_path):
    chat.type("See this.")
    chat.page.composer.attach([Path(tmp_path / "absent.pdf")])
    chat.wait_until(chat.page.composer.notice.isVisible)
    assert "absent.pdf" in chat.page.composer.notice.message.text()
    assert chat.page.composer.draft() == Draft("See this.")
