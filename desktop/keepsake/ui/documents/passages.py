"""One document's passages, in reading order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt

from keepsake.domain.browsing import Listed, Overview
from keepsake.domain.media import Sense, seconds_at
from keepsake.domain.memories import PASSAGE_CHARACTERS, Container, Kind, StoredMemory
from keepsake.domain.transfer import EVERNOTE, KEEP, MAIL
from keepsake.domain.translation import _, plural
from keepsake.text.secrets import masked
from keepsake.text.words import shortened
from keepsake.ui.documents.kept_file import KeptFileView
from keepsake.ui.kit.widgets import button, icon_button, label, row, tooltip, with_role
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import CardLook
from keepsake.ui.memory_list.page import Listing, MemoryPage
from keepsake.ui.memory_list.rows import Outline, Row
from keepsake.ui.memory_list.wording import line_by_line, memory_row, number
from keepsake.ui.review.dialogs import ask_to_distrust

_PASSAGE_LINES = 24  # A whole passage, unless it is a long list or the pane is narrow.
_MOST_SHOWN = 2 * PASSAGE_CHARACTERS  # An edited passage may be of any length.
_LOCATION_CHARACTERS = 70


@dataclass(frozen=True, slots=True)
class Contents(Listing):
    overview: Overview | None = None
    lacks_speech: bool = False


class PassageList(MemoryPage[Contents]):
    def __init__(self, workspace: Workspace) -> None:
        look = CardLook(_PASSAGE_LINES)
        super().__init__(workspace, _("Passages"), _("Find in this document"), {Kind.PASSAGE}, look)
        self.document_id: int | None = None
        self._document: Container | None = None
        with_role(self.title, "heading").setWordWrap(True)
        self.origin = label(role="muted", wrap=False)
        self.origin.setSizePolicy(self.title.sizePolicy())
        self.origin.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.trust_button = button(_("Distrust…"), self._change_trust)
        self.forget_button = button(_("Forget document…"), self._forget, "danger")
        self.file = KeptFileView(workspace)
        self.private_button = icon_button("private", _("Keep from other assistants"), self._mark)
        self.private_button.setCheckable(True)
        actions = row(self.search, self.private_button, self.trust_button, self.forget_button)
        self.arrange([], self.origin, self.file, actions)
        self.list.current_changed.connect(self._cue)

    def show_document(self, document_id: int | None, words: str = "") -> None:
        """With `words`, only the passages that have them, unless it is the name that matched."""
        self.document_id = document_id
        self.search.setText(words)
        self.reload()

    def query(self) -> Callable[[], Contents]:
        document_id, words = self.document_id or 0, self.search.text()

        def work() -> Contents:
            overview, ids = self.browse.passages(document_id, words)
            waits = overview and overview.file and overview.file.is_unread
            lacks_speech = bool(waits) and Sense.SPEECH in self.workspace.api.media.missing()
            return Contents(Outline.of(ids), overview, lacks_speech)

        return work

    def show_listing(self, listing: Contents) -> None:
        self._document = document = listing.overview.document if listing.overview else None
        self.file.show_file(listing.overview, listing.lacks_speech)
        count = listing.outline.count
        total = plural("{count} passage", "{count} passages", count)
        self.bar.show_total(total.format(count=number(count)))
        self.title.setText((masked(document.title) or _("Untitled")) if document else "")
        self.origin.setText(_origin(document) if document else "")
        self.origin.setVisible(self.origin.text() != self.title.text())
        self.origin.setToolTip(tooltip(document.location) if document and document.location else "")
        distrusted = document is not None and document.distrusted
        self.trust_button.setText(_("Trust again") if distrusted else _("Distrust…"))
        self.private_button.setChecked(document is not None and document.private)
        for action in (self.private_button, self.trust_button, self.forget_button):
            action.setEnabled(document is not None)
        self.say_empty(_("No passages"), _("Choose a document to read what Keepsake took from it."))

    def describe(self, item: Listed, words: str) -> Row:
        shown: Row = memory_row(item, words, PASSAGE_CHARACTERS)
        if not words.strip():
            shown = line_by_line(shown, item, _MOST_SHOWN)
        return replace(shown, title="", icon="", when="", thumbnails=())

    def _cue(self, memory_id: int) -> None:
        """The player goes to the chosen passage."""

        def go(found: list[StoredMemory]) -> None:
            if found and self.file.player:
                self.file.player.go_to(seconds_at(found[0].place or ""))

        if self.file.player:
            self.workspace.tasks.run(self, lambda: self.browse.memories([memory_id]), go)

    def _mark(self) -> None:
        mark, is_private = (
            self.workspace.api.edit.mark_source_private,
            self.private_button.isChecked(),
        )
        self.workspace.tasks.command(self, partial(mark, self.document_id or 0, is_private))

    def _change_trust(self) -> None:
        document, workspace = self._document, self.workspace
        if document and document.distrusted:
            workspace.tasks.command(self, lambda: workspace.api.review.trust_again(document.id))
        elif document:
            ask_to_distrust(workspace, self, document.id, self.title.text())

    def _forget(self) -> None:
        if self._document:
            self.workspace.forget_container.emit(self._document.id)


def _origin(document: Container) -> str:
    if document.location:  # The end of a path says the most.
        return shortened(document.location[::-1], _LOCATION_CHARACTERS)[::-1]
    if document.key.startswith("memories:"):
        return _("Written by another assistant. Each is used only once you approve it.")
    return {
        "claude": _("From a Claude export"),
        "file": _("Attached or pasted"),
        MAIL: _("From a mailbox"),
        KEEP: _("From Google Keep"),
        EVERNOTE: _("From Evernote"),
    }.get(document.provider, _("From a chat"))
