"""Pictures, recordings and dictation, as the window shows them."""

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.media import BYTES_A_SECOND, Sense
from keepsake.ui.chat import dictation
from keepsake.ui.chat.page import ChatPage
from keepsake.ui.documents.page import DocumentsPage
from keepsake.ui.media import player
from keepsake.ui.media.picture import PictureDialog, Thumbnail
from keepsake.ui.search.page import SearchPage
from keepsake.ui.settings.senses import SensesSettings
from keepsake.ui.summaries import SummariesPage
from tests.fakes.ollama import prompt_text
from tests.importing.samples import stored
from tests.media.samples import SENTENCE, drawn, pause, photographed, saved, voice, wav
from tests.ui.chat.driver import ChatDriver
from tests.ui.memory_list import driver as do


def shown(qtbot, page):
    do.settle(qtbot, do.shown(qtbot, page))
    return page


def test_a_thumbnail_shows_in_documents_search_and_the_journal(
    qtbot, workspace, vault, bring, clock
):
    bring("label.jpg", photographed(drawn(), f"{clock():%Y:%m:%d %H:%M:%S}"))
    vault.record("I collected Dad's new tablets from the chemist this morning.")
    vault.record("We had lunch by the river and fed the swans.")
    clock.advance(days=40)
    vault.settle()

    documents = shown(qtbot, DocumentsPage(workspace))
    search = do.shown(qtbot, SearchPage(workspace))
    search.focus_search("Thistlewood")
    do.settle(qtbot, search)
    for listing in (documents.sources, search, shown(qtbot, SummariesPage(workspace))):
        assert any(getattr(row, "thumbnails", ()) for row in do.items(listing))

    documents.findChild(Thumbnail).click()
    qtbot.waitUntil(lambda: documents.findChild(PictureDialog) is not None)
    assert documents.findChild(PictureDialog).picture.pixmap().width() > 400
    vault.forget([each.id for each in vault.memories("passage")])
    qtbot.waitUntil(lambda: documents.findChild(PictureDialog) is None)


def test_a_pasted_picture_is_read_before_the_reply(qtbot, workspace, scripted_model, without):
    chat = ChatDriver(qtbot, do.shown(qtbot, ChatPage(workspace)))
    QGuiApplication.clipboard().setImage(QImage.fromData(saved(drawn(), "PNG")))
    chat.editor.paste()
    QGuiApplication.clipboard().clear()
    chat.wait_until(lambda: bool(chat.page.composer.draft().documents))

    chat.ask("How many do I take?")

    assert "Take one each morning" in prompt_text(scripted_model.requests[-1])
    assert [len(view.findChildren(Thumbnail)) for view in chat.views] == [1, 1]


def test_a_recording_says_what_it_waits_for_and_plays_from_a_passage(
    qtbot, workspace, vault, parts, bring, without, monkeypatch
):
    played = bytearray()

    class Speaker:
        is_silent = True

        def __init__(self, parent):
            self.stop = lambda: None

        def play(self, samples):
            played.extend(samples)
            return len(samples)

    monkeypatch.setattr(player, "Speaker", Speaker)
    without(Sense.SPEECH)
    bring("memo.wav", wav(pause(31), voice(), pause(40)))
    page = shown(qtbot, DocumentsPage(workspace))
    file = page.passages.file
    assert file.state.isVisible()
    settings = do.shown(qtbot, SensesSettings(workspace))
    qtbot.waitUntil(settings.descriptions.ready.isVisible)
    assert settings.speech.fetch_button.isVisible()

    without()
    vault.settle()
    do.settle(qtbot, page)
    assert not file.state.isVisible()
    page.passages.list.go_to(stored(parts.database)[-1].id)
    qtbot.waitUntil(lambda: file.player.slider.value() >= 30)
    file.player.play_button.click()
    qtbot.waitUntil(lambda: file.player.play_button.text() == "Play", timeout=60_000)
    assert 42 < len(played) / BYTES_A_SECOND < 45
    assert any(played[: 3 * BYTES_A_SECOND])

    file.claim_button.click()
    file.findChild(QMessageBox).buttons()[0].click()
    qtbot.waitUntil(lambda: not file.claim_button.isVisible())
    assert {each.origin for each in stored(parts.database)} == {"user"}


def test_dictation_types_what_was_said_and_nothing_for_silence(
    qtbot, workspace, parts, monkeypatch
):
    heard = [wav(pause(3)), wav(voice())]

    class Microphone:
        def __init__(self, parent):
            self.stop = heard.pop

    monkeypatch.setattr(dictation, "Microphone", Microphone)
    chat = ChatDriver(qtbot, do.shown(qtbot, ChatPage(workspace)))
    composer = chat.page.composer
    chat.type("Note:")

    for _each in range(2):
        composer.dictation.start_button.click()
        chat.wait_until(composer.dictation.stop_button.isVisible)
        composer.dictation.stop_button.click()
        chat.wait_until(composer.dictation.start_button.isVisible)

    assert (composer.draft().text, composer.draft().pasted) == (f"Note: {SENTENCE}", ())
    assert composer.notice.isVisible()
    assert stored(parts.database) == []
