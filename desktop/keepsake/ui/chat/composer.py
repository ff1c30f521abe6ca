"""Writing a message: its text, its attachments, and the buttons that send and stop."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.domain.browsing import Overview
from keepsake.domain.changes import ChangeSet
from keepsake.domain.chat import Draft
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.events import new_token
from keepsake.domain.memories import Container
from keepsake.domain.transfer import Tally
from keepsake.domain.translation import _
from keepsake.ui.chat.dictation import Dictation
from keepsake.ui.chat.editor import Editor
from keepsake.ui.kit.dialogs import choose_files, name_filter
from keepsake.ui.kit.links import Caption, empty
from keepsake.ui.kit.pictures import as_png
from keepsake.ui.kit.widgets import Banner, button, column, icon_button, label, row, tooltip
from keepsake.ui.kit.workspace import Workspace


class Composer(QWidget):
    submitted = Signal()
    stopped = Signal()
    edited = Signal()
    editing_cancelled = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._documents: list[Container] = []
        self._reading: dict[str, str] = {}
        self._busy = self._private = self._filling = False
        self.notice = Banner()
        self.editor = Editor()
        self.own_words = QCheckBox(_("These are my words"))
        self.own_words.setToolTip(
            tooltip(_("Keepsake learns no facts from pasted text, unless you wrote it."))
        )
        self.think_harder = QCheckBox(_("Think harder"))
        self.think_harder.setToolTip(
            tooltip(_("The model first drafts clues to search your memory with. This is slower."))
        )
        self.attach_button = icon_button("attach", _("Attach a file"), self._choose_files)
        self.dictation = Dictation(workspace, self.notice)
        self.send_button = button(_("Send"), self._submit, "primary")
        self.stop_button = button(_("Stop"), self.stopped.emit)
        self.editing_bar = QWidget()
        self._attachments = column(spacing=0)
        self._lay_out()
        self.editor.submitted.connect(self._submit)
        self.editor.escaped.connect(self._escape)
        self.editor.textChanged.connect(self._follow_text)
        self.editor.pasted.connect(self._offer_own_words)
        self.editor.files_dropped.connect(self.attach)
        self.editor.picture_pasted.connect(self._attach_picture)
        self.dictation.heard.connect(self.editor.add_own_words)
        self.own_words.toggled.connect(self._follow_text)
        workspace.changed.connect(self._drop_forgotten)
        workspace.closing.connect(self._stop_reading)
        self.set_draft(Draft())

    def draft(self) -> Draft:
        text, pasted = self.editor.content()
        return Draft(text, () if self.own_words.isChecked() else pasted, tuple(self._documents))

    def set_draft(self, draft: Draft) -> None:
        self._filling = True
        self._stop_reading()
        self.editor.set_content(draft.text, draft.pasted)
        self.own_words.setChecked(False)
        self.own_words.setVisible(bool(draft.pasted))
        self._documents = list(draft.documents)
        self._show_attachments()
        self._filling = False

    def set_state(self, *, busy: bool, private: bool, reads_memories: bool) -> None:
        self._busy, self._private = busy, private
        self.attach_button.setVisible(not private)
        self.think_harder.setVisible(reads_memories)
        self._show_buttons()

    def attach(self, paths: list[Path]) -> None:
        for path in paths:
            self._read(path.name, partial(self._workspace.api.transfer.attach, path))

    def _attach_picture(self, picture: QImage) -> None:
        path, attach = Path(f"{_('Pasted picture')}.png"), self._workspace.api.transfer.attach
        self._read(path.name, lambda token: attach(path, token, as_png(picture)))

    def _read(self, name: str, attach: Callable[[str], tuple[Tally, list[Container]]]) -> None:
        if self._private:
            self.notice.say(_("A private chat stores nothing, so it cannot take a file."))
            return
        token = new_token()
        self._reading[token] = name
        done, failed = partial(self._attached, token), partial(self._not_attached, token)
        self._workspace.tasks.run(self, partial(attach, token), done, failed)
        self._show_attachments()

    def _lay_out(self) -> None:
        token = button(_("Cancel"), self.editing_cancelled.emit, "link")
        explained = label(_("Editing. Sending replaces this message and all after it."), "muted")
        bar = row(explained, token)
        bar.setStretch(0, 1)
        self.editing_bar.setLayout(bar)
        self.editing_bar.hide()
        buttons = row(
            self.attach_button,
            self.dictation,
            self.think_harder,
            self.own_words,
            None,
            self.stop_button,
            self.send_button,
        )
        self.setLayout(
            column(
                self.notice, self.editing_bar, self._attachments, self.editor, buttons, spacing=6
            )
        )
        self.setFocusProxy(self.editor)

    def _submit(self) -> None:
        if self.send_button.isEnabled():
            self.submitted.emit()

    def _escape(self) -> None:
        (self.stopped if self._busy else self.editing_cancelled).emit()

    def _follow_text(self) -> None:
        if self.editor.document().isEmpty():
            self.own_words.hide()
        self._show_buttons()
        if not self._filling:
            self.edited.emit()

    def _offer_own_words(self) -> None:
        self.own_words.setChecked(False)  # It was said of an earlier paste.
        self.own_words.show()

    def _show_buttons(self) -> None:
        has_text = bool(self.editor.toPlainText().strip())
        if self.focusWidget() in (self.send_button, self.stop_button):
            self.editor.setFocus()
        self.send_button.setEnabled(has_text and not self._busy and not self._reading)
        self.send_button.setVisible(not self._busy)
        self.stop_button.setVisible(self._busy)

    def _choose_files(self) -> None:
        kinds = name_filter(
            _("Files that Keepsake reads"), self._workspace.api.transfer.suffixes(True)
        )
        choose_files(self, _("Attach a file"), self.attach, kinds)

    def _attached(self, token: str, read: tuple[Tally, list[Container]]) -> None:
        report, documents = read
        problems = [f"{skipped.name}: {skipped.reason}" for skipped in report.skipped[:1]]
        remarks = problems if documents and not report.waiting else [*report.lines(), *problems]
        if self._reading.pop(token, None) is None:
            return
        known = {document.id for document in self._documents}
        self._documents += [document for document in documents if document.id not in known]
        if remarks:
            self.notice.say(" ".join(remarks))
        self._show_attachments()
        self.edited.emit()

    def _not_attached(self, token: str, error: KeepsakeError) -> None:
        if self._reading.pop(token, None) is not None:
            self.notice.say(str(error))
            self._show_attachments()

    def _detach(self, attachment: Container | str) -> None:
        if isinstance(attachment, str):
            self._workspace.api.vault.cancel(attachment)
            del self._reading[attachment]
        else:
            self._documents.remove(attachment)
        self._show_attachments()
        self.edited.emit()

    def _stop_reading(self) -> None:
        while self._reading:
            self._workspace.api.vault.cancel(self._reading.popitem()[0])

    def _drop_forgotten(self, changes: ChangeSet) -> None:
        def drop(present: list[Overview]) -> None:
            gone = set(changed) - {overview.document.id for overview in present}
            for document in [document for document in self._documents if document.id in gone]:
                self._detach(document)

        if changed := [each.id for each in self._documents if each.id in changes.containers]:
            read = partial(self._workspace.api.browse.overviews, changed)
            self._workspace.tasks.run(self, read, drop)

    def _show_attachments(self) -> None:
        empty(self._attachments)
        listed: list[tuple[Container | str, str]] = [
            *((d, _("Attached: {name}").format(name=d.title)) for d in self._documents),
            *((c, _("Reading {name}…").format(name=name)) for c, name in self._reading.items()),
        ]
        for attachment, text in listed:
            caption = Caption("muted")
            caption.say(text)
            remove = icon_button("close", _("Remove attachment"), partial(self._detach, attachment))
            self._attachments.addLayout(row(remove, caption, spacing=4))
        self._show_buttons()
