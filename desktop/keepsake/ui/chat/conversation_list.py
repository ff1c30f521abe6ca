"""The list of conversations, which can be searched, pinned, renamed and forgotten."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QInputDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from keepsake.domain.chat import ConversationEntry
from keepsake.domain.translation import _
from keepsake.text.excerpts import headline
from keepsake.text.secrets import masked
from keepsake.text.words import shortened
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.theme import colours, scaled
from keepsake.ui.kit.widgets import (
    DELETE_KEYS,
    button,
    column,
    day_text,
    icon_button,
    label,
    row,
    tooltip,
    with_role,
)
from keepsake.ui.kit.workspace import Workspace

_WIDTH = 230
_PAGE = 100
_LONGEST_TITLE = 80
_DATE = Qt.ItemDataRole.AccessibleDescriptionRole
_DATE_INSET = 11


class _WithDate(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return super().sizeHint(option, index) + QSize(0, option.fontMetrics.height())

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        option.displayAlignment = Qt.AlignmentFlag.AlignTop
        option.decorationPosition = QStyleOptionViewItem.Position.Right
        super().paint(painter, option, index)
        painter.setPen(QColor(colours().muted))
        area = option.rect.adjusted(_DATE_INSET, 0, 0, -_DATE_INSET // 2)
        painter.drawText(area, Qt.AlignmentFlag.AlignBottom, index.data(_DATE))


class ConversationList(QFrame):
    chosen = Signal(int, object)
    """A conversation's id, and the turn that a search found in it or None."""
    new_requested = Signal(bool)
    """Whether it is to be private."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setFixedWidth(scaled(_WIDTH))
        self._workspace = workspace
        self._refresher = Refresher(workspace.tasks, self, self._query, self._show)
        self._titles: dict[ConversationEntry, str] = {}
        self._listed: list[ConversationEntry] = []
        self._limit = _PAGE
        self._current: int | None = None
        self.new_button = button(_("New conversation"), lambda: self.new_requested.emit(False))
        self.new_button.setIcon(icon("add"))
        self.private_button = icon_button(
            "private", _("New private chat"), lambda: self.new_requested.emit(True)
        )
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText(_("Search conversations"))
        self.search.setAccessibleName(_("Search conversations"))
        self.list = with_role(QListWidget(), "side")
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(QSize(15, 15))
        self.list.setItemDelegate(_WithDate(self.list))
        self.list.setAccessibleName(_("Conversations"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.nothing = label("", "muted")
        self.rename_action = self._action(_("Rename…"), "F2")
        self.pin_action = self._action(_("Pin or unpin"))
        self.private_action = self._action(_("Keep from other assistants, or stop"))
        self.forget_action = self._action(_("Forget…"), *DELETE_KEYS)
        top = row(self.new_button, self.private_button, spacing=4)
        self.setLayout(column(top, self.search, self.nothing, self.list, margin=12))
        self.rename_action.triggered.connect(self._rename_current)
        self.pin_action.triggered.connect(self._pin_current)
        self.private_action.triggered.connect(self._mark_current)
        self.forget_action.triggered.connect(self.forget_current)
        self.search.textChanged.connect(self._search)
        self.list.itemSelectionChanged.connect(self._choose)
        self.list.verticalScrollBar().valueChanged.connect(self._extend)

    def refresh(self) -> None:
        self._refresher.soon()

    def mark(self, conversation_id: int | None) -> None:
        self._current = conversation_id
        ids = [listing.id for listing in self._listed]
        self.list.blockSignals(True)
        self.list.setCurrentRow(ids.index(conversation_id) if conversation_id in ids else -1)
        self.list.blockSignals(False)

    def rename(self, conversation_id: int, title: str) -> None:
        def save(text: str) -> None:
            new = shortened(text, _LONGEST_TITLE)
            if new != title:
                rename = self._workspace.api.chat.rename
                self._workspace.tasks.command(self, lambda: rename(conversation_id, new))

        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(_("Rename conversation"))
        dialog.setLabelText(_("Title"))
        dialog.setOkButtonText(_("Rename"))
        dialog.setCancelButtonText(_("Cancel"))
        dialog.setTextValue(title)
        dialog.textValueSelected.connect(save)
        dialog.resize(scaled(400), dialog.sizeHint().height())
        dialog.open()

    def forget_current(self) -> None:
        if self._current is not None:
            self._workspace.forget_container.emit(self._current)

    def _rename_current(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            self.rename(self._listed[index].id, self._listed[index].title)

    def _pin_current(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            listing, pin = self._listed[index], self._workspace.api.chat.pin
            self._workspace.tasks.command(self, lambda: pin(listing.id, not listing.pinned))

    def _mark_current(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            listing, mark = self._listed[index], self._workspace.api.edit.mark_source_private
            self._workspace.tasks.command(self, lambda: mark(listing.id, not listing.private))

    def _action(self, text: str, *keys: str) -> QAction:
        action = QAction(text, self.list)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.addAction(action)
        return action

    def _query(self) -> Callable[[], list[ConversationEntry]]:
        text, limit = self.search.text().strip(), self._limit

        def load() -> list[ConversationEntry]:
            found = self._workspace.api.chat.conversations(text, limit)
            known = self._titles  # Masking every title anew would hold the GIL too long.
            self._titles = titles = {each: known.get(each) or title_of(each) for each in found}
            return [replace(listing, title=titles[listing]) for listing in found]

        return load

    def _search(self) -> None:
        self._limit = _PAGE
        self._refresher.now()

    def _extend(self, value: int) -> None:
        if value == self.list.verticalScrollBar().maximum() and len(self._listed) == self._limit:
            self._limit += _PAGE
            self._refresher.now()

    def _show(self, listed: list[ConversationEntry]) -> None:
        before, self._listed = self._listed, listed
        self.list.blockSignals(True)
        while self.list.count() > len(listed):
            self.list.takeItem(self.list.count() - 1)
        for index, listing in enumerate(listed):
            if before[index : index + 1] != [listing]:
                item = self.list.item(index) or QListWidgetItem(self.list)
                item.setText(listing.title)
                item.setData(_DATE, day_text(listing.updated_at))
                mark = "private" if listing.private else "pin" if listing.pinned else ""
                item.setIcon(icon(mark) if mark else QIcon())
                item.setToolTip(tooltip(listing.title))
        self.list.blockSignals(False)
        self.mark(self._current)
        searching = bool(self.search.text().strip())
        self.nothing.setText(
            _("No conversation matches.") if searching else _("Your conversations will be here.")
        )
        self.nothing.setVisible(not listed)

    def _choose(self) -> None:
        for item in self.list.selectedItems():
            listing = self._listed[self.list.row(item)]
            self.chosen.emit(listing.id, listing.match)


def title_of(listing: ConversationEntry) -> str:
    title = masked(listing.title) or headline(masked(listing.opening))
    return shortened(title, _LONGEST_TITLE) or _("Untitled")
