"""All that the window shows of an unlocked vault. Locking destroys it."""

from collections.abc import Callable
from typing import TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from keepsake.api.client import Client
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import Kind, StoredMemory
from keepsake.domain.translation import _
from keepsake.ui.activity import ActivityPage
from keepsake.ui.agenda.page import AgendaPage
from keepsake.ui.chat.page import ChatPage
from keepsake.ui.detail.pane import DetailPane
from keepsake.ui.documents.page import DocumentsPage
from keepsake.ui.episodes.page import EpisodesPage
from keepsake.ui.forget.dialog import ForgetController
from keepsake.ui.kit import resuming
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Banner, column, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.profile.page import ProfilePage
from keepsake.ui.review.page import ReviewPage
from keepsake.ui.search.page import SearchPage
from keepsake.ui.settings.dialog import SettingsDialog
from keepsake.ui.setup.first_run import Finishing
from keepsake.ui.summaries import SummariesPage
from keepsake.ui.transfer.controller import TransferController
from keepsake.ui.window.auto_lock import AutoLock
from keepsake.ui.window.navigation import Navigation
from keepsake.ui.window.reading_bar import ReadingBar
from keepsake.ui.window.reminder_bar import ReminderBar
from keepsake.ui.window.status import Status

W = TypeVar("W", bound=QWidget)

_PAGES: dict[str, Callable[[Workspace], QWidget]] = {
    "chat": ChatPage,
    "agenda": AgendaPage,
    "search": SearchPage,
    "profile": ProfilePage,
    "episodes": EpisodesPage,
    "summaries": SummariesPage,
    "documents": DocumentsPage,
    "review": ReviewPage,
    "activity": ActivityPage,
    "finishing": Finishing,
}
_DETAIL_WIDTH, _LEAST_DETAIL_WIDTH = 330, 240
_LEAST_PAGE_HEIGHT = 280


class VaultView(QWidget):
    lock_requested = Signal()
    restore_requested = Signal()
    delete_requested = Signal()
    own_vault_requested = Signal()

    def __init__(self, api: Client, first_page: str, warning: str, is_sample: bool) -> None:
        super().__init__()
        self.is_sample = is_sample
        self.page_name = first_page
        self.workspace = Workspace(api, self)
        self.navigation = Navigation(self.open_settings, self.lock_requested.emit)
        self.banner = Banner()
        self.reminders = ReminderBar(self.workspace)
        self.status = Status(self.workspace)
        self.detail = DetailPane(self.workspace)
        self.transfer = TransferController(self.workspace, self)
        self.forget = ForgetController(self.workspace, self)
        self.auto_lock = AutoLock(self.workspace)
        self._pages = QStackedWidget()
        self._built: dict[str, QWidget] = {}
        self._review_count = Latest(self.workspace.tasks, self)
        self._lay_out()
        self.notices = self.status.notices
        self._connect()
        # In three turns of the event loop, since all in one would be a visible stall.
        self.workspace.tasks.soon(self, lambda: self._greet(first_page, warning))

    def page(self, kind: type[W]) -> W:
        """Show the page of this class. Pages are built on first use, so that unlocking is quick."""
        name = next(name for name, build in _PAGES.items() if build is kind)
        return cast(W, self.show_page(name))

    def show_page(self, name: str) -> QWidget:
        if name not in self._built:
            self._built[name] = _PAGES[name](self.workspace)
            self._pages.addWidget(self._built[name])
        self.page_name, page = name, self._built[name]
        if page is not self._pages.currentWidget() and self.detail.isVisible():
            self.detail.dismiss()
        self._pages.setCurrentWidget(page)
        in_rail = name in self.navigation.buttons
        self.navigation.setVisible(in_rail)
        if in_rail:
            self.navigation.buttons[name].setChecked(True)
        self.focus_page()
        return page

    def focus_page(self) -> None:
        if page := self._pages.currentWidget():
            page.setFocus()

    def new_conversation(self, private: bool = False) -> None:
        self.page(ChatPage).new_conversation(private)

    def search(self, text: str = "") -> None:
        self.page(SearchPage).focus_search(text)

    def switch_pane(self) -> None:
        if self.detail.isHidden() or self.detail.isAncestorOf(self.focusWidget()):
            self.focus_page()
        else:
            self.detail.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel) and self.detail.isVisible():
            self.detail.dismiss()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.detail.isVisible() and self._splitter.orientation() != self._orientation():
            self._place_detail()

    def open_settings(self, page: str = "models") -> SettingsDialog:
        dialog = self.findChild(SettingsDialog)
        if dialog is None:  # It is kept once made, so that a download in it can go on.
            dialog = SettingsDialog(self.workspace, self)
            dialog.delete_confirmed.connect(self.delete_requested)
        dialog.show_page(page)
        dialog.open()
        return dialog

    def _lay_out(self) -> None:
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._pages.setMinimumHeight(_LEAST_PAGE_HEIGHT)
        self._splitter.addWidget(self._pages)
        self._splitter.addWidget(self.detail)
        self._splitter.setStretchFactor(0, 1)
        self.detail.hide()
        body = column(self.banner, self.reminders, ReadingBar(self.workspace), spacing=0)
        body.addWidget(self._splitter, 1)
        body.addWidget(self.transfer.progress)
        self.setLayout(row(self.navigation, body, spacing=0))

    def _connect(self) -> None:
        workspace = self.workspace
        self.navigation.chosen.connect(self.show_page)
        self.detail.closed.connect(self.detail.hide)
        self.detail.closed.connect(self.focus_page)
        workspace.search_for.connect(self.search)
        self.auto_lock.due.connect(self.lock_requested)
        workspace.changed.connect(self._follow)
        workspace.closing.connect(lambda: resuming.keep(workspace, self))
        workspace.notice.connect(self.notices.say)
        workspace.tasks.failed.connect(self._report)
        workspace.show_page.connect(self.show_page)
        workspace.choose_imports.connect(self.transfer.choose_files)
        workspace.show_settings.connect(self.open_settings)
        workspace.show_memory.connect(self._show_memory)
        workspace.show_in_context.connect(self._show_in_context)
        workspace.show_about.connect(lambda name: self.page(SearchPage).show_about(name))

    def _greet(self, first_page: str, warning: str) -> None:
        self.show_page(first_page)
        if self.is_sample:
            self.banner.say(
                _("A sample: an invented person and scripted replies. It is not private or kept."),
                _("Use my own vault"),
                self.own_vault_requested.emit,
            )
        elif warning:
            self.banner.say(warning)
        self.workspace.tasks.soon(self, self._start_working)

    def _start_working(self) -> None:
        self._count_reviews()
        self.workspace.api.vault.start()
        resuming.reopen(self.workspace, self)
        if not self.is_sample:
            self.workspace.tasks.command(self, self.workspace.api.connections.host)

    def _report(self, message: str) -> None:
        if self.workspace.api.vault.is_damaged():
            self.banner.say(message, _("Restore a backup…"), self.restore_requested.emit)
        else:
            self.banner.say(message)

    def _follow(self, changes: ChangeSet) -> None:
        if Area.REVIEW in changes.areas:
            self._count_reviews()

    def _count_reviews(self) -> None:
        self._review_count.run(self.workspace.api.review.count, self.navigation.show_review_count)

    def _show_memory(self, memory_id: int) -> None:
        self.detail.show_memory(memory_id)
        if self.detail.isHidden():
            self.detail.show()
            self._place_detail()

    def _orientation(self) -> Qt.Orientation:
        """With large text in a small window, the pane has no room beside the page."""
        room = self._splitter.width() - self._pages.minimumSizeHint().width()
        fits = room >= scaled(_LEAST_DETAIL_WIDTH)
        return Qt.Orientation.Horizontal if fits else Qt.Orientation.Vertical

    def _place_detail(self) -> None:
        self._splitter.setOrientation(self._orientation())
        if self._splitter.orientation() == Qt.Orientation.Horizontal:
            whole, share = self._splitter.width(), scaled(_DETAIL_WIDTH)
        else:
            whole, share = self._splitter.height(), self._splitter.height() // 2
        self._splitter.setSizes([whole - share, share])

    def _show_in_context(self, memory_id: int) -> None:
        def show(memory: StoredMemory) -> None:
            if memory.kind == Kind.PASSAGE:
                self.page(DocumentsPage).show_passage(memory.id)
            else:
                self.page(ChatPage).show_episode(memory.id)

        self.workspace.tasks.run(self, lambda: self.workspace.api.browse.memory(memory_id), show)
