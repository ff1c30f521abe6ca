"""What Profile, Episodes, Summaries and Search have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPushButton, QStackedWidget, QWidget

from keepsake.domain.browsing import Filter, Listed
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import Kind, State
from keepsake.domain.translation import _
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import EmptyState, Item, Tabs, button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.commands import Commands
from keepsake.ui.memory_list.drawing import INSET, CardLook
from keepsake.ui.memory_list.rows import Outline, Row
from keepsake.ui.memory_list.selection_bar import SelectionBar
from keepsake.ui.memory_list.view import PagedList
from keepsake.ui.memory_list.wording import memory_row

_SEARCH_WIDTH = 240


@dataclass(frozen=True, slots=True)
class Listing:
    outline: Outline


L = TypeVar("L", bound=Listing)


class Shelf(Enum):
    """Which of a kind's memories a page shows."""

    ALL = auto()
    CURRENT = auto()
    PINNED = auto()
    FADED = auto()
    HISTORY = auto()

    def filter(self, kind: Kind, words: str) -> Filter:
        states = {
            Shelf.CURRENT: (State.ACTIVE, State.PENDING, State.FADED),
            Shelf.FADED: (State.FADED,),
            Shelf.HISTORY: (State.SUPERSEDED, State.MISTAKEN),
        }.get(self, tuple(State))
        return Filter(kinds=[kind], states=states, pinned=self is Shelf.PINNED, words=words)


class MemoryPage(QWidget, Generic[L]):
    """A subclass calls `arrange`, and says what to list in `query`."""

    def __init__(
        self, workspace: Workspace, title: str, search_name: str, kinds: set[Kind], look: CardLook
    ) -> None:
        super().__init__()
        self.workspace = workspace
        self.browse = workspace.api.browse
        self._kinds = kinds
        self._words = ""
        self._from_top = False
        self._sought: int | None = None
        self.title = label(title, "title", wrap=False)
        self.search = QLineEdit(placeholderText=search_name, clearButtonEnabled=True)
        self.search.setAccessibleName(search_name)
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = PagedList(workspace.tasks, self._load_rows, title, look)
        self.commands = Commands(workspace, self)
        self.bar = SelectionBar(self.list, self.commands, self.edit)
        self.search_everything = button(_("Search everything"), self._search_everything)
        self.empty = EmptyState("", "", self.search_everything)
        self._body = QStackedWidget()
        self._body.addWidget(self.list)
        self._body.addWidget(self.empty)
        self._refresher = Refresher(workspace.tasks, self, self.query, self._take)

        self.setAccessibleName(title)
        self.setFocusProxy(self.search)
        QShortcut(QKeySequence.StandardKey.Find, self, self.focus_search)
        self.search.textChanged.connect(self.reload)
        self.list.typed.connect(self._type_in_search)
        self.list.opened.connect(self.edit)
        self.list.current_changed.connect(self._explain)
        self.commands.made.connect(self.seek)
        workspace.changed.connect(self._follow)

    def arrange(self, header: list[Item], *above_list: Item) -> None:
        heading = row(self.title, *header, spacing=10)
        heading.setStretch(0, 1)
        heading.setStretchFactor(self.search, 100)  # Up to its greatest width, if it is here.
        top = column(heading, *above_list, spacing=10)
        top.setContentsMargins(INSET, 0, INSET, 4)
        layout = column(top, self._body, self.bar, spacing=0)
        layout.setContentsMargins(16, 20, 12, 8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setTabOrder(self.list, self.search_everything)

    def arrange_panel(self, add_button: QPushButton, shelf: Tabs[Shelf], *above_list: Item) -> None:
        self.search.setMaximumWidth(scaled(_SEARCH_WIDTH))
        shelf.currentChanged.connect(self.reload)
        self.arrange([self.search, add_button], *above_list)

    @property
    def busy(self) -> bool:
        """Whether the list has yet to catch up with the vault."""
        return self.workspace.busy or self._refresher.waiting

    def query(self) -> Callable[[], L]:
        """Reads the page's controls, and gives the work to do off the GUI thread."""
        raise NotImplementedError

    def show_listing(self, listing: L) -> None:
        """Says how many there are, and what to do if there are none."""
        raise NotImplementedError

    def describe(self, item: Listed, words: str) -> Row:
        """Runs off the GUI thread."""
        return memory_row(item, words)

    def say_empty(self, heading: str, explanation: str, shelf: Shelf = Shelf.ALL) -> None:
        searching = bool(self._words.strip())
        if searching:
            heading = _("No matches")
            explanation = _("Nothing here has these words. The full search also goes by meaning.")
        elif shelf is Shelf.PINNED:
            heading = _("Nothing is pinned")
            explanation = _(
                "Pin what matters most. It never fades, and the assistant sees it first."
            )
        elif shelf is Shelf.FADED:
            heading = _("Nothing has faded")
            explanation = _("Memories that go unused for long fade. You can restore them here.")
        self.empty.heading.setText(heading)
        self.empty.explanation.setText(explanation)
        self.search_everything.setVisible(searching)

    def focus_search(self, text: str = "") -> None:
        if text:
            self.search.setText(text)
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.search.selectAll()

    def reload(self) -> None:
        self._words = self.search.text()
        self._from_top, self._sought = True, None
        self._refresher.now()

    def seek(self, memory_id: int) -> None:
        """Select a memory as soon as it is listed."""
        self._sought = memory_id
        self._refresher.now()

    def edit(self, memory_id: int) -> None:
        self.commands.with_memories([memory_id], lambda found: self.commands.edit(found[0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes the keys that the search box and the list have no use for."""
        into_list = event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if into_list and self.search.hasFocus() and self.list.outline.count:
            self._go_to(next(key for key in self.list.outline.keys if key >= 0))
        elif event.key() == Qt.Key.Key_Escape and self.search.text():
            self.search.clear()
        else:
            super().keyPressEvent(event)

    def _load_rows(self, ids: list[int]) -> dict[int, Row]:
        words = self._words
        return {item.memory.id: self.describe(item, words) for item in self.browse.rows(ids, words)}

    def _take(self, listing: L) -> None:
        self.list.show_outline(listing.outline, from_top=self._from_top)
        self._body.setCurrentWidget(self.list if listing.outline.count else self.empty)
        self.bar.setVisible(bool(listing.outline.count))
        self.show_listing(listing)
        if self._sought is not None and self._sought in listing.outline:
            self._go_to(self._sought)
        self._from_top, self._sought = False, None

    def _follow(self, changes: ChangeSet) -> None:
        if changes.removed or Area.FORGOTTEN in changes.areas:
            self.list.drop(changes.removed | changes.changed)
        if changes.kinds & self._kinds or Area.SOURCES in changes.areas:
            self._refresher.soon()

    def _go_to(self, memory_id: int) -> None:
        self.list.setFocus()
        self.list.go_to(memory_id)
        self._explain(memory_id)  # The list is silent if this row was already its current one.

    def _explain(self, memory_id: int) -> None:
        self.workspace.show_memory.emit(memory_id)

    def _type_in_search(self, text: str) -> None:
        if text.strip() and text.isprintable():
            self.search.setFocus()
            self.search.setText(self.search.text() + text)

    def _search_everything(self) -> None:
        self.workspace.search_for.emit(self.search.text())
