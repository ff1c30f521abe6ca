"""Pictures of the window on the sample vault.

`python -m tests.screenshots` writes those of the docs. With `--all FOLDER` it writes every screen,
in light, dark, Chinese and large text, for looking over.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from keepsake import Keepsake
from keepsake.api import places
from keepsake.domain.chat import END
from keepsake.domain.forgetting import Part, Removal
from keepsake.domain.settings import Look, Theme
from keepsake.domain.transfer import Skipped, Tally
from keepsake.domain.translation import _
from keepsake.ui import application
from keepsake.ui.agenda.form import EntryForm
from keepsake.ui.assistants.dialogs import AllowanceDialog, TokenDialog
from keepsake.ui.backups.dialogs import DeletionDialog, PassphraseDialog
from keepsake.ui.backups.restore import RestoreDialog
from keepsake.ui.chat.correcting import CorrectionForm
from keepsake.ui.chat.prompt_dialog import PromptDialog
from keepsake.ui.documents.folders import ExclusionDialog, FoldersDialog
from keepsake.ui.episodes.page import AddEpisodeForm
from keepsake.ui.forget.sentences import SentencesDialog
from keepsake.ui.kit import look
from keepsake.ui.media.picture import PictureDialog
from keepsake.ui.memory_list.forms import EditForm, MergeForm, MoveForm, RenameForm
from keepsake.ui.profile.forms import AddFactForm
from keepsake.ui.review.dialogs import EditDialog, FactDialog, RepliesDialog
from keepsake.ui.settings import dialog as settings
from keepsake.ui.summaries import AddNoteForm
from keepsake.ui.transfer.dialogs import PasteDialog, ReportDialog, ask_to_trust
from keepsake.ui.transfer.speakers import SpeakersDialog
from keepsake.ui.window.main_window import MainWindow
from keepsake.ui.window.menus import AboutDialog
from keepsake.ui.window.navigation import page_titles
from tests.real_ollama import real_ollama

DOCS = Path(__file__).parent.parent / "docs" / "images"
FOR_DOCS = ("chat", "profile", "review")
CHAT_HEIGHT = 790  # The whole of the sample's last conversation.
LOOKS = {
    "light": Look(Theme.LIGHT, 100, "en"),
    "dark": Look(Theme.DARK, 100, "en"),
    "zh": Look(Theme.LIGHT, 100, "zh_CN"),
    "large": Look(Theme.LIGHT, 150, "en"),
}


def rest(window):
    calm = 0
    while calm < 30:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.01)
        busy = window.tasks.busy or (window.view and window.view.workspace.busy)
        calm = 0 if busy else calm + 1


def first_run(window):
    yield "welcome", window
    window.begin_creating()
    window.centralWidget().suggest_button.click()
    yield "create", window
    screen = window.centralWidget()
    screen.repeated.setText(screen.passphrase.text())
    screen.create_button.click()
    yield "models", window
    for name in page_titles():
        window.view.show_page(name)
        yield f"empty-{name}", window
    window.lock()
    yield "unlock", window


def sample_vault(window):
    window.open_sample()
    rest(window)
    view, workspace = window.view, window.view.workspace
    vault = Keepsake(workspace.api)
    vault.settle()
    QTest.qWait(1000)  # The status bar is in no hurry.
    usual = window.size()
    window.resize(usual.width(), CHAT_HEIGHT)
    [latest] = workspace.api.chat.conversations("", 1)
    view.show_page("chat").open_conversation(latest.id)
    yield "chat", window
    window.resize(usual)
    view.search("bread")
    yield "search", window
    for name in ("agenda", "episodes", "summaries", "documents", "review", "activity"):
        view.show_page(name)
        yield name, window
    view.show_page("profile")
    home = next(fact for fact in vault.memories("slot") if fact.value == "Bristol")
    workspace.show_memory.emit(home.id)
    yield "profile", window
    workspace.forget_memories.emit([home.id])
    yield from dialog_of(window, "forget")
    for name in settings._PAGES:
        view.open_settings(name)
        yield from dialog_of(window, f"settings-{name}")
    (about := AboutDialog(window)).open()
    while about.notices.document().isEmpty():
        rest(window)
    yield from dialog_of(window, "about")


def dialogs(window):
    """On the sample vault, once that is open."""
    view, workspace = window.view, window.view.workspace
    api, vault = workspace.api, Keepsake(workspace.api)
    facts = api.browse.memories([fact.id for fact in vault.memories("slot")][:2])
    held = api.review.items([entry.memory_id for entry in api.review.queue().entries])
    said = api.browse.memory(vault.record("The van is booked. Ring Ada about the keys.").id)
    api.models.choose_if_obvious()
    "".join(vault.ask("Where do I live?"))
    [talk] = api.chat.conversations("", 1)
    [reply] = api.chat.turns(talk.id, END, 1).turns
    skipped = (Skipped("scan.tiff", "It is empty: there is no text in it."),)
    for kind, *records in (
        (AllowanceDialog,),
        (TokenDialog, "Editor", "k" * 43),
        (PassphraseDialog,),
        (FoldersDialog,),
        (ExclusionDialog, Path("Notes"), ["drafts"]),
        (PictureDialog, window.grab().toImage()),
        (RepliesDialog, "Lease.pdf", {reply.id: reply.text}),
        (FactDialog, next(item for item in held if item.memory.value)),
        (EditDialog, next(item for item in held if not item.memory.value)),
        (PasteDialog,),
        (ReportDialog, Tally(added=120, held=2, unchanged=4, skipped=skipped)),
        (SpeakersDialog, [(talk.id, "Ada"), (talk.id, "Ben")]),
        (EditForm, facts[0]),
        (MoveForm, [facts[0].id]),
        (RenameForm, "Ada"),
        (MergeForm, facts),
        (AddFactForm, "me"),
        (EntryForm,),
        (CorrectionForm, reply.id),
        (AddEpisodeForm,),
        (AddNoteForm,),
    ):
        kind(workspace, view, *records).open()
        yield from dialog_of(window, kind.__name__)
    for dialog in (
        DeletionDialog(api.vault.path(), view),
        RestoreDialog(workspace.tasks, api.vault.path(), view),
        SentencesDialog(view, Removal(said, Part.CHOSEN)),
    ):
        dialog.open()
        yield from dialog_of(window, type(dialog).__name__)
    ask_to_trust(view, "export.zip", print)
    yield from dialog_of(window, "trust")
    (prompt := PromptDialog(workspace, talk.id, reply.id, view)).open()
    yield "prompt", prompt
    prompt.tabs.setCurrentIndex(1)
    yield from dialog_of(window, "prompt-exact")


def small_things(window):
    """Likewise."""
    view, workspace = window.view, window.view.workspace
    workspace.api.edit.add_summary("Move", "# Keys\n\nFrom **Ada**.\n\n- [ ] Read the meter\n- Van")
    view.show_page("summaries")
    workspace.show_memory.emit([*Keepsake(workspace.api).memories("summary")][-1].id)
    workspace.notice.emit(_("Added."), _("Undo"), print)
    yield "note-and-notice", window
    window.presence.capture()
    yield "quick-note", window.presence.box
    window.presence.box.dictation.start_button.click()
    yield "dictation", window.presence.box
    window.presence.box.hide()
    window.presence.show_tray(True)
    yield "tray", window.presence.tray.contextMenu()
    window.presence.show_tray(False)


def dialog_of(window, name):
    rest(window)
    dialog = QApplication.activeModalWidget()
    yield name, dialog
    dialog.close()


def photograph(chosen, tours, file_for):
    with tempfile.TemporaryDirectory() as home:
        os.environ["KEEPSAKE_HOME"] = home
        places.save_look(chosen)
        look.adopt(chosen)
        window = MainWindow()
        window.start()
        window.show()
        try:
            for name, widget in (screen for tour in tours for screen in tour(window)):
                rest(window)
                if file := file_for(name):
                    file.parent.mkdir(parents=True, exist_ok=True)
                    widget.grab().save(str(file))
        finally:
            window.close()
            window.shut_down()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--look", choices=LOOKS, action="append", help="with --all: just these")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication(["keepsake"])
    application.prepare(app)
    with real_ollama() as url:
        os.environ["OLLAMA_HOST"] = url
        if options.all:
            for each in options.look or LOOKS:
                tours, folder = [first_run, sample_vault, dialogs, small_things], options.all / each
                photograph(LOOKS[each], tours, lambda name, to=folder: to / f"{name}.png")
        else:
            files = {name: DOCS / f"{name}.png" for name in FOR_DOCS}
            photograph(LOOKS["light"], [sample_vault], files.get)


if __name__ == "__main__":
    main()
