"""The Documents panel: the sources on the left, and the chosen one's passages beside them."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from keepsake.domain.memories import StoredMemory
from keepsake.domain.translation import _
from keepsake.ui.documents.passages import PassageList
from keepsake.ui.documents.sources import SourceList
from keepsake.ui.kit.widgets import EmptyState, button, row
from keepsake.ui.kit.workspace import Workspace


class DocumentsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._words = ""
        self._sought: StoredMemory | None = None
        self.sources = SourceList(workspace)
        self.passages = PassageList(workspace)
        self._import = button(_("Import files…"), workspace.choose_imports.emit)
        self.empty = EmptyState("", "", self._import)
        self._body = QStackedWidget()
        self._body.addWidget(self.passages)
        self._body.addWidget(self.empty)
        self.setLayout(row(self.sources, self._body, spacing=0))
        self.setAccessibleName(_("Documents"))
        self.setFocusProxy(self.sources.search)
        self.sources.listed.connect(self._follow_list)
        self.sources.list.current_changed.connect(self._choose)
        self.sources.list.opened.connect(lambda _id: self.passages.list.setFocus())

    @property
    def busy(self) -> bool:
        """Whether the lists have yet to catch up with the vault."""
        return self.passages.busy or self.sources.refresher.waiting

    def show_passage(self, memory_id: int) -> None:
        def seek(passage: StoredMemory) -> None:
            self._sought = passage
            self.sources.search.clear()
            self.sources.refresher.now()

        self._workspace.tasks.run(self, lambda: self._workspace.api.browse.memory(memory_id), seek)

    def _follow_list(self) -> None:
        """Keep a document chosen for as long as any is listed."""
        listing, sought, self._sought = self.sources.list, self._sought, None
        ids = [key for key in listing.outline.keys if key >= 0]
        self._body.setCurrentWidget(self.passages if ids else self.empty)
        if not ids:
            self._say_empty()
            self.passages.show_document(None)
            return
        wanted = (sought and sought.container_id, self.passages.document_id, listing.current_id())
        chosen = next((id_ for id_ in wanted if id_ and id_ in listing.outline), ids[0])
        if list(listing.selected_ids()) != [chosen]:
            listing.go_to(chosen)
        self._choose(chosen)
        if sought:
            self.passages.search.clear()
            self.passages.seek(sought.id)

    def _choose(self, document_id: int) -> None:
        words = self.sources.search.text()
        if (document_id, words) != (self.passages.document_id, self._words):
            self._words = words
            self.passages.show_document(document_id, words)

    def _say_empty(self) -> None:
        searching = bool(self.sources.search.text().strip())
        self._import.setVisible(not searching)
        self.empty.heading.setText(_("No matches") if searching else _("No documents yet"))
        self.empty.explanation.setText(
            _("No document has these words in its name or its text.")
            if searching
            else _(
                "Drop documents, photos, scans, recordings or mail on this window, "
                "or link a folder of notes. Answers will cite the file and the page."
            )
        )
