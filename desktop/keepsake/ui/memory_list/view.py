"""A list that stays quick at a million rows, and keeps its place and selection as they change."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from keepsake.domain.browsing import Numbers
from keepsake.ui.kit.tasks import Tasks
from keepsake.ui.kit.theme import colours
from keepsake.ui.memory_list.drawing import CardLook, fill, ring
from keepsake.ui.memory_list.model import MARGIN, Index, LoadRows, PagedModel
from keepsake.ui.memory_list.rows import Heading, Outline, Row, Run

_Flag = QItemSelectionModel.SelectionFlag
_SCROLL_STEP = 24
_STYLE = "QTableView { border: none; } QScrollBar::handle:disabled { background: none; }"


class PagedList(QTableView):
    """Shows an Outline. `load_rows` is called off the GUI thread, with the ids that are needed.

    It is a table of one column because a QListView visits every row to lay itself out.
    """

    current_changed = Signal(int)
    """The user went to the row with this id."""
    opened = Signal(int)
    """By Enter or a double click."""
    link_clicked = Signal(str)
    selection_changed = Signal()
    typed = Signal(str)
    laid_out = Signal()

    def __init__(
        self, tasks: Tasks, load_rows: LoadRows, name: str, look: CardLook | None = None
    ) -> None:
        super().__init__()
        self.look = look or CardLook()
        self.rows = PagedModel(tasks, load_rows, self)
        self._hovered = -1
        self._runs: list[Run] = []
        self._adjusting = self._pressed = False
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setStyleSheet(_STYLE)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width, the heights, and so the need for it.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setSingleStep(_SCROLL_STEP)
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _least, most: bar.setEnabled(most > 0))
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.rows.arrived.connect(self._fit)
        self.clicked.connect(self._follow_link)
        self.doubleClicked.connect(self._open)
        self._use_font()

    @property
    def outline(self) -> Outline:
        return self.rows.outline

    def show_outline(self, outline: Outline, *, from_top: bool = False) -> None:
        """Show these rows, and fetch again those on the screen."""
        self.rows.go_stale()
        if outline.keys == self.outline.keys:
            self.rows.outline = outline
        else:
            self._replace(outline)
        if from_top:
            self.scrollToTop()
        self._fit()

    def drop(self, ids: Iterable[int]) -> None:
        """Let go of these rows' text at once, without waiting for a new outline."""
        self.rows.go_stale(ids)
        self.look.clear()
        self.viewport().update()

    def row(self, row_id: int) -> Row | None:
        """None unless it is listed and has been fetched."""
        position = self.outline.position(row_id)
        item = None if position is None else self.rows.item(position)
        return item if isinstance(item, Row) else None

    def rect_of(self, key: int) -> QRect:
        position = self.outline.position(key)
        return QRect() if position is None else self._rect(position)

    def current_id(self) -> int | None:
        position = self.currentIndex().row()
        return key if position >= 0 and (key := self.outline.keys[position]) >= 0 else None

    def selected_ids(self) -> Numbers:
        return self.outline.ids_in(self._runs)

    def go_to(self, row_id: int) -> bool:
        """Select a row and scroll to it, if it is listed."""
        position = self.outline.position(row_id)
        if position is not None:
            index = self.rows.index(position)
            self.selectionModel().setCurrentIndex(index, _Flag.ClearAndSelect)
            self.scrollTo(index)
        return position is not None

    def paintEvent(self, event: QPaintEvent) -> None:
        # One callback for all rows: each call from Qt into Python waits for any busy thread.
        first, last = self._on_screen()
        self.rows.want(first, last)
        runs = [(top, bottom) for top, bottom in self._runs if top <= last and bottom >= first]
        current = self.currentIndex().row()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for position in range(first, last + 1):
                if (rect := self._rect(position)).intersects(event.rect()):
                    selected = any(top <= position <= bottom for top, bottom in runs)
                    focused = position == current and self._shows_focus()
                    self._paint(painter, position, rect, selected, focused)

    def hideEvent(self, event: QHideEvent) -> None:
        self.look.clear()  # Now, or a forget would have every page's to free at once.
        super().hideEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit(margin=0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._use_font()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._fit(margin=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = True
        super().mousePressEvent(event)
        self._pressed = event.button() == Qt.MouseButton.LeftButton

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, False
        super().mouseReleaseEvent(event)
        if pressed and self.isVisible():
            self._announce_current()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(self.rowAt(int(event.position().y())))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
            self._follow_link(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):  # A table would change column.
            index = self.rows.index((len(self.outline.keys) - 1) * (event.key() == Qt.Key.Key_End))
            self.selectionModel().setCurrentIndex(index, self.selectionCommand(index, event))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        self.typed.emit(search)

    def currentChanged(self, current: Index, previous: Index) -> None:
        if not self._adjusting:
            super().currentChanged(current, previous)
            # A pane that opened under a pressed button would move the rows beneath the pointer.
            if not self._pressed:
                self._announce_current()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Qt's own would list every selected cell whenever a screen reader is running.
        self.viewport().update()
        if not self._adjusting:
            selection = self.selectionModel().selection()
            runs = map(selection.at, range(selection.count()))
            self._runs = [(run.top(), run.bottom()) for run in runs]
            self.selection_changed.emit()

    def _use_font(self) -> None:
        self.look.use_font(self.font())
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.look.usual_height())

    def _replace(self, outline: Outline) -> None:
        selected, current, scrolled = self.selected_ids(), self.current_id(), self.verticalOffset()
        first, last = self._on_screen()
        shown = [key for key in self.outline.keys[first : last + 1] if key >= 0]
        anchor = next((key for key in shown if key in outline), None)
        top = 0 if anchor is None else self.rect_of(anchor).top()
        place = self.currentIndex().row()
        self._adjusting = True
        self.rows.replace(outline)
        self.updateGeometries()
        self._select(outline.runs_of(selected) if selected else [])
        if current is not None and outline.keys:
            position = outline.position(current)
            position = min(place, len(outline.keys) - 1) if position is None else position
            self.selectionModel().setCurrentIndex(self.rows.index(position), _Flag.NoUpdate)
        if scrolled and anchor is not None:
            self._hold(outline.position(anchor) or 0, top)
        self._adjusting = False
        self.selection_changed.emit()

    def _select(self, runs: list[Run]) -> None:
        selection = QItemSelection()
        for top, bottom in runs:
            selection.select(self.rows.index(top), self.rows.index(bottom))
        self.selectionModel().select(selection, _Flag.Select)
        self._runs = runs

    def _fit(self, margin: int = MARGIN) -> None:
        """Give the rows near the screen their true heights, without moving what is on it."""
        if self._adjusting:
            return
        self._adjusting = True
        bar, first = self.verticalScrollBar(), max(0, self.rowAt(0))
        top, at_end = self.rowViewportPosition(first), 0 < bar.value() == bar.maximum()
        width, room = self.viewport().width(), self.viewport().height() - top
        follows = self.viewport().rect().contains(self.visualRect(self.currentIndex()))
        position, beyond, resized = max(0, first - margin), margin, False
        while position < len(self.outline.keys) and (room > 0 or (beyond := beyond - 1) >= 0):
            item, height = self.rows.item(position), self.rowHeight(position)
            if item and height != (height := self.look.height(item, width)):
                self.setRowHeight(position, height)
                resized = True
            room -= height * (position >= first)
            position += 1
        if resized:
            self._hold(first, top)
            if at_end:
                bar.setValue(bar.maximum())
            if follows:
                self.scrollTo(self.currentIndex())
        self._adjusting = False
        self.viewport().update()
        self.laid_out.emit()

    def _hold(self, position: int, top: int) -> None:
        self.updateGeometries()
        self.verticalScrollBar().setValue(self.verticalHeader().sectionPosition(position) - top)

    def _on_screen(self) -> tuple[int, int]:
        last = self.rowAt(self.viewport().height() - 1)
        return max(0, self.rowAt(0)), last if last >= 0 else len(self.outline.keys) - 1

    def _rect(self, position: int) -> QRect:
        top, width = self.rowViewportPosition(position), self.viewport().width()
        return QRect(0, top, width, self.rowHeight(position))

    def _paint(
        self, painter: QPainter, position: int, rect: QRect, selected: bool, focused: bool
    ) -> None:
        item, hovered = self.rows.item(position), position == self._hovered
        if isinstance(item, Heading):
            self.look.paint_heading(painter, item, rect, hovered or focused)
            rect = rect.adjusted(0, 10, 0, -1)
        elif selected or hovered or (item and item.featured):
            shade = colours().selected if selected else colours().card
            fill(painter, rect.adjusted(0, 1, 0, -1), shade)
        if isinstance(item, Row):
            self.look.paint_row(painter, item, rect)
        if focused:
            ring(painter, rect.adjusted(0, 1, 0, -1))

    def _shows_focus(self) -> bool:
        """The selection says enough, until the keyboard has moved the focus."""
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        return self.hasFocus() and (by_keyboard or self.current_id() is None or not self._runs)

    def _hover(self, position: int) -> None:
        if position != self._hovered:
            self._hovered = position
            item = self.rows.item(position) if position >= 0 else None
            linked = isinstance(item, Heading) and bool(item.link)
            shape = Qt.CursorShape.PointingHandCursor if linked else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            self.viewport().update()

    def _announce_current(self) -> None:
        if (row_id := self.current_id()) is not None:
            self.current_changed.emit(row_id)

    def _open(self, index: Index) -> None:
        if index.isValid() and (key := self.outline.keys[index.row()]) >= 0:
            self.opened.emit(key)

    def _follow_link(self, index: Index) -> None:
        item = self.rows.item(index.row()) if index.isValid() else None
        if isinstance(item, Heading) and item.link:
            self.link_clicked.emit(item.link)
