"""The list of documents, grouped by linked folder."""

import os
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from keepsake.api.browsing import Browsing
from keepsake.domain.browsing import Overview
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import Kind
from keepsake.domain.translation import _, plural
from keepsake.text.secrets import masked
from keepsake.ui.documents.folders import FoldersDialog
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, day_text, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import INSET, CardLook
from keepsake.ui.memory_list.rows import Heading, Outline, Row
from keepsake.ui.memory_list.view import PagedList

_WIDTH = 290


class SourceList(QWidget):
    listed = Signal()
    """A new outline is on show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._browse = workspace.api.browse
        self.search = QLineEdit(placeholderText=_("Search documents"), clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search documents"))
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = PagedList(workspace.tasks, self._load_rows, _("Documents"), CardLook(2))
        self.list.setSelectionMode(PagedList.SelectionMode.SingleSelection)
        self.import_button = button(_("Import…"), workspace.choose_imports.emit, "primary")
        self.folders_button = button(
            _("Linked folders…"), lambda: FoldersDialog(workspace, self).open()
        )
        self.refresher = Refresher(workspace.tasks, self, self._query, self._show)

        top = column(label(_("Documents"), "title"), self.search, spacing=10)
        foot = row(self.import_button, self.folders_button, None)
        for part in (top, foot):
            part.setContentsMargins(INSET, 0, INSET, 4)
        layout = column(top, self.list, foot, spacing=6)
        layout.setContentsMargins(16, 20, 0, 8)
        self.setLayout(layout)
        self.setFixedWidth(scaled(_WIDTH))
        self.search.textChanged.connect(self.refresher.now)
        self.search.returnPressed.connect(self.list.setFocus)
        workspace.changed.connect(self._follow)

    def _query(self) -> Callable[[], Outline]:
        words = self.search.text()
        return lambda: _outline(self._browse, words)

    def _show(self, outline: Outline) -> None:
        self.list.show_outline(outline)
        self.listed.emit()

    def _load_rows(self, ids: list[int]) -> dict[int, Row]:
        found = self._browse.overviews(ids)
        return {overview.document.id: _row(overview) for overview in found}

    def _follow(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas:
            self.list.drop(changes.containers)
        if Kind.PASSAGE in changes.kinds or changes.areas & {Area.SOURCES, Area.FOLDERS}:
            self.refresher.soon()


def _outline(browse: Browsing, words: str) -> Outline:
    folders = [folder.path for folder in browse.linked_folders()]
    groups: dict[str, list[int]] = {f"{folder}{os.sep}": [] for folder in folders}
    others: list[int] = []
    for document_id, location in browse.documents(words):
        within = [ids for prefix, ids in groups.items() if location.startswith(prefix)]
        (within[-1] if within else others).append(document_id)
    headings = [Heading(folder.name, _("Linked folder")) for folder in folders]
    return Outline([(None, others), *zip(headings, groups.values(), strict=True)])


def _row(overview: Overview) -> Row:
    document = overview.document
    count = plural("{count} passage", "{count} passages", overview.passages)
    lines = [f"{count.format(count=f'{overview.passages:,}')} · {day_text(document.updated_at)}"]
    if document.distrusted:
        lines.append(_("Distrusted"))
    elif overview.held:
        lines.append(_("{count} in Review").format(count=f"{overview.held:,}"))
    elif overview.file and overview.file.is_unread:
        lines.append(_("Not read yet"))
    elif overview.pending:
        lines.append(_("Being checked"))
    return Row(
        "\n".join(lines),
        masked(document.title) or _("Untitled"),
        dimmed=document.distrusted,
        thumbnails=(overview.thumbnail,) if overview.thumbnail else (),
    )
