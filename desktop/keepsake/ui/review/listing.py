"""The list of held items. It holds ids, and fetches the rows that come into view."""

from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from keepsake.domain.translation import _
from keepsake.memory.screening import queue
from keepsake.memory.screening.exhibits import snippet
from keepsake.ui.kit.theme import colours
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.review import wording

Index = QModelIndex | QPersistentModelIndex
_PAGE = 40
_PADDING = 10
_LINE_GAP = 2


@dataclass(frozen=True, slots=True)
class Row:
    headline: str
    snippet: str
    source: str


class QueueModel(QAbstractListModel):
    def __init__(self, workspace: Workspace, parent: QListView) -> None:
        super().__init__(parent)
        self.ids: list[int] = []
        self._workspace = workspace
        self._rows: dict[int, Row] = {}
        self._fresh_pages: set[int] = set()

    def show(self, ids: list[int]) -> None:
        """Rows already fetched stay on show until they have been fetched again."""
        self._fresh_pages.clear()
        if ids == self.ids:
            self._announce()
            return
        self.beginResetModel()
        self.ids = ids
        self._rows = {i: self._rows[i] for i in self._rows.keys() & ids}
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or not (row := self.row(index.row())):
            return None
        return f"{row.headline}. {row.snippet} {row.source}"

    def row(self, position: int) -> Row | None:
        page = position // _PAGE
        if page not in self._fresh_pages:
            self._fresh_pages.add(page)
            ids = self.ids[page * _PAGE : (page + 1) * _PAGE]
            self._workspace.tasks.run(self, lambda: self._read(ids), self._receive)
        return self._rows.get(self.ids[position])

    def _read(self, ids: list[int]) -> dict[int, Row]:
        return {
            item.memory.id: Row(
                wording.headline(item.concern.reason),
                snippet(item.memory.text, item.concern.span),
                wording.source_name(item.source) if item.source else wording.kind_name(item.memory),
            )
            for item in self._workspace.parts.database.read(queue.items, ids)
        }

    def _receive(self, rows: dict[int, Row]) -> None:
        self._rows |= rows
        self._announce()

    def _announce(self) -> None:
        if self.ids:
            self.dataChanged.emit(self.index(0), self.index(len(self.ids) - 1))


class QueueList(QListView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.queue = QueueModel(workspace, self)
        self.setModel(self.queue)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(_("Items waiting for review"))

    def selected_ids(self) -> list[int]:
        # By ranges, since asking Qt for each selected index is slow with thousands.
        selection = self.selectionModel().selection()
        ranges = sorted(
            (selection.at(n).top(), selection.at(n).bottom()) for n in range(len(selection))
        )
        return [i for top, bottom in ranges for i in self.queue.ids[top : bottom + 1]]

    def show_ids(self, ids: list[int]) -> None:
        """Keep the selection. If all of it has been decided, move on to the next item."""
        if ids == self.queue.ids:
            self.queue.show(ids)
            return
        selected, scrolled = set(self.selected_ids()), self.verticalScrollBar().value()
        place = next((n for n, i in enumerate(self.queue.ids) if i in selected), 0)
        following = set(self.queue.ids[place:])
        self.queue.show(ids)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        if ids:
            fallback = len(ids) - 1 if place else 0
            kept = [n for n, i in enumerate(ids) if i in selected]
            self._select(kept or [next((n for n, i in enumerate(ids) if i in following), fallback)])

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, and a search would fetch every row."""

    def _select(self, rows: list[int]) -> None:
        wanted = set(rows)
        selection = QItemSelection()
        starts = [row for row in rows if row - 1 not in wanted]
        ends = [row for row in rows if row + 1 not in wanted]
        for start, end in zip(starts, ends, strict=True):
            selection.select(self.queue.index(start), self.queue.index(end))
        flags = QItemSelectionModel.SelectionFlag
        self.setAutoScroll(False)  # A refresh must not take the list away from the reader.
        self.selectionModel().setCurrentIndex(self.queue.index(rows[0]), flags.NoUpdate)
        self.setAutoScroll(True)
        self.selectionModel().select(selection, flags.ClearAndSelect)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: QueueList) -> None:
        super().__init__(view)
        self._queue = view.queue

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 3 * (option.fontMetrics.height() + _LINE_GAP) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, area = colours(), option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, QColor(theme.selected))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRect(area.topLeft(), QSize(3, area.height())), QColor(theme.accent))
        painter.setPen(QColor(theme.line))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        if row := self._queue.row(index.row()):
            bold = QFont(option.font)
            bold.setWeight(QFont.Weight.DemiBold)
            line = area.adjusted(_PADDING + 2, _PADDING, -_PADDING, 0)
            line.setHeight(option.fontMetrics.height() + _LINE_GAP)
            for text, font, colour in (
                (row.headline, bold, theme.text),
                (row.snippet, option.font, theme.text),
                (row.source, option.font, theme.muted),
            ):
                painter.setFont(font)
                painter.setPen(QColor(colour))
                cut = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, line.width())
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, cut)
                line.translate(0, line.height())
        painter.restore()
