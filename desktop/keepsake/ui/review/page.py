"""The Review panel: what was held, and the user's decisions on it."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QMenu, QPushButton, QStackedWidget, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import ASSISTANT, Container, Kind, Origin
from keepsake.domain.review import SUGGESTIONS, Queue, QueueEntry, Reason
from keepsake.domain.translation import _, plural
from keepsake.text.exhibits import snippet
from keepsake.ui.kit.dialogs import confirm
from keepsake.ui.kit.tasks import Latest, Refresher
from keepsake.ui.kit.widgets import DELETE_KEYS, EmptyState, button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import CardLook
from keepsake.ui.memory_list.rows import Outline, Row
from keepsake.ui.memory_list.view import PagedList
from keepsake.ui.review import wording
from keepsake.ui.review.dialogs import EditDialog, FactDialog, ask_to_distrust
from keepsake.ui.review.evidence import Case, Evidence

_SOURCES_OFFERED = 50  # The fullest ones. A longer menu is of no use, and slow to build.


class ReviewPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listing = Queue([], {})
        self._deciding: set[int] = set()
        self._cases = Latest(workspace.tasks, self)
        self._review = workspace.api.review
        self._refresher = Refresher(
            workspace.tasks, self, lambda: self._review.queue, self._receive
        )
        self._just_opened = True

        self.warnings = self._tab()
        self.suggestions = self._tab()
        self.warnings.setChecked(True)
        tabs = QButtonGroup(self)
        tabs.addButton(self.warnings)
        tabs.addButton(self.suggestions)
        self.source_filter = QComboBox(minimumContentsLength=24)
        self.source_filter.setAccessibleName(_("Source"))
        self.source_filter.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.source_filter.activated.connect(self._show_entries)
        self.check_again = button(_("Check everything again"), self._check_again)

        self.list = PagedList(
            workspace.tasks,
            self._load_rows,
            _("Items waiting for review"),
            CardLook(max_lines=2),
        )
        self.list.selection_changed.connect(self._show_selection)
        self.evidence = Evidence()
        self.evidence.source_requested.connect(self._open_source)
        self._several = EmptyState("", _("Approve or reject them all at once."))
        self._detail = QStackedWidget()
        self._detail.addWidget(self._several)
        self._detail.addWidget(self.evidence)
        self.approve = self._action(_("Approve"), ["A"], self._approve_selected)
        self.approve.setProperty("role", "primary")
        self.edit = self._action(_("Edit…"), ["E", "F2"], self._edit)
        self.reject = self._action(_("Reject"), ["R", *DELETE_KEYS], self._reject_selected)
        self.reject.setProperty("role", "danger")
        self.whole_source = QPushButton(_("Whole source"))
        self.source_menu = QMenu(self.whole_source)
        self.source_menu.aboutToShow.connect(self._fill_source_menu)
        self.whole_source.setMenu(self.source_menu)

        self.empty = EmptyState("", "")
        self._body = QStackedWidget()
        self._body.addWidget(self.empty)
        self._body.addWidget(self._two_columns())
        self.setLayout(
            column(
                row(label(_("Review"), "title", wrap=False), None, self.check_again),
                row(self.warnings, self.suggestions, None, self.source_filter),
                self._body,
                margin=20,
                spacing=12,
            )
        )
        self.setFocusProxy(self.list)
        self._show_entries()
        workspace.changed.connect(self._notice)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._just_opened = True

    def _tab(self) -> QPushButton:
        tab = button("", self._show_entries)
        tab.setCheckable(True)
        tab.clicked.connect(lambda: self.list.setFocus())  # Where the keys decide.
        return tab

    def _action(self, text: str, keys: list[str], act: Callable[[], None]) -> QPushButton:
        made = button(text, act)
        made.setToolTip(_("Key: {key}").format(key=keys[0]))
        for key in keys:
            shortcut = QShortcut(QKeySequence(key), self.list, made.click)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.setAutoRepeat(False)
        return made

    def _two_columns(self) -> QWidget:
        keys = label(_("Keys: A approves, E edits, R rejects."), "muted")
        actions = row(self.approve, self.edit, self.reject, None, self.whole_source)
        layout = row(column(self.list, keys), column(self._detail, actions), spacing=20)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        both = QWidget()
        both.setLayout(layout)
        return both

    def _load_rows(self, ids: list[int]) -> dict[int, Row]:
        times = {
            entry.memory_id: (_("{count} times").format(count=len(entry.repeats) + 1),)
            for entry in self._listing.entries
            if entry.repeats
        }
        return {
            item.memory.id: Row(
                snippet(item.memory.text, item.concern.span),
                title=wording.headline(item.concern.reason),
                tags=times.get(item.memory.id, ())
                + ((wording.source_name(item.source),) if item.source else ()),
            )
            for item in self._review.items(ids)
        }

    def _notice(self, changes: ChangeSet) -> None:
        self.list.drop(changes.removed)
        if self.evidence.case and self.evidence.case.item.memory.id in changes.removed:
            self._show_case(None)
        retitled = changes.containers & self._listing.sources.keys()
        if Area.REVIEW in changes.areas or (Area.SOURCES in changes.areas and retitled):
            self._refresher.soon()

    def _receive(self, listing: Queue) -> None:
        undecided = [e for e in listing.entries if e.memory_id not in self._deciding]
        self._listing = Queue(undecided, listing.sources)
        opened, self._just_opened = self._just_opened, False
        if opened and undecided and not self._entries_of_tab():
            (self.suggestions if self.warnings.isChecked() else self.warnings).setChecked(True)
        self._show_entries()

    def _entries_of_tab(self) -> list[QueueEntry]:
        offers = self.suggestions.isChecked()
        return [e for e in self._listing.entries if (e.reason in SUGGESTIONS) == offers]

    def _show_entries(self) -> None:
        entries = self._entries_of_tab()
        offers = sum(entry.reason in SUGGESTIONS for entry in self._listing.entries)
        warnings = len(self._listing.entries) - offers
        self.warnings.setText(_("Warnings ({count})").format(count=warnings))
        self.suggestions.setText(_("Suggestions ({count})").format(count=offers))
        chosen = self._offer_sources(entries)
        ids = [entry.memory_id for entry in entries if chosen in (None, entry.source_id)]
        self.list.show_outline(Outline.of(ids))
        if ids and not self.list.selected_ids():
            self.list.go_to(self.list.current_id() or ids[0])
        self._body.setCurrentIndex(1 if entries else 0)
        if self.warnings.isChecked():
            heading = _("Nothing suspicious")
            hint = _("Text that tries to steer the assistant, or holds a secret, waits here.")
        else:
            heading = _("No suggestions")
            hint = _("Facts that Keepsake is unsure of, and imported memories, wait here.")
        self.empty.heading.setText(heading)
        self.empty.explanation.setText(hint)
        self._show_selection()

    def _offer_sources(self, entries: list[QueueEntry]) -> int | None:
        """Fill the filter, and give the source that it is set to."""
        box, chosen = self.source_filter, self.source_filter.currentData()
        counts = Counter(entry.source_id for entry in entries if entry.source_id is not None)
        if not box.view().isVisible():
            box.clear()
            box.addItem(_("All sources"))
            for source_id, count in counts.most_common(_SOURCES_OFFERED):
                name = wording.source_name(self._listing.sources[source_id])
                box.addItem(f"{name} ({count})", source_id)
            box.setCurrentIndex(max(0, box.findData(chosen)))
        box.setVisible(len(counts) > 1)
        current: int | None = box.currentData()
        return current

    def _show_selection(self) -> None:
        ids = self.list.selected_ids()
        shown = self.evidence.case
        if len(ids) != 1:
            words = plural("{count} item selected", "{count} items selected", len(ids))
            self._several.heading.setText(words.format(count=len(ids)))
            self._several.explanation.setVisible(bool(ids))
            self._show_case(None)
            return
        self._enable_actions(shown is not None and [shown.item.memory.id] == ids)
        self._cases.run(
            lambda: [Case.of(item) for item in self._review.items(ids)], self._receive_case
        )

    def _receive_case(self, found: list[Case]) -> None:
        if [case.item.memory.id for case in found] == list(self.list.selected_ids()[:2]) and found:
            self._show_case(found[0])

    def _show_case(self, case: Case | None) -> None:
        self._detail.setCurrentWidget(self.evidence if case else self._several)
        self.evidence.show_case(case)
        asks = case is not None and case.item.concern.reason == Reason.STILL_TRUE
        self.approve.setText(_("Still true") if asks else _("Approve"))
        self.reject.setText(_("It has passed") if asks else _("Reject"))
        self._enable_actions(bool(self.list.selected_ids()))

    def _enable_actions(self, on_show: bool) -> None:
        """A decision applies only to what the user can see, so it waits for the item to load."""
        self.approve.setEnabled(on_show)
        self.reject.setEnabled(on_show)
        self.edit.setEnabled(on_show and self.evidence.case is not None)
        self.whole_source.setEnabled(on_show and self._source() is not None)

    def _source(self) -> Container | None:
        return self.evidence.case.item.source if self.evidence.case else None

    def _approve_selected(self) -> None:
        self._approve(list(self.list.selected_ids()))

    def _reject_selected(self) -> None:
        self._reject(list(self.list.selected_ids()))

    def _approve(self, ids: list[int]) -> None:
        approve = self._review.approve
        if len(ids) == 1 or self.suggestions.isChecked():
            self._decide(approve, ids)
            return
        question = _("Approve {count} warnings?").format(count=len(ids))
        detail = _("The assistant will be able to recall them in any conversation.")
        confirm(self, question, detail, _("Approve"), lambda: self._decide(approve, ids))

    def _reject(self, ids: list[int]) -> None:
        reject, case = self._review.reject, self.evidence.case
        memory = case.item.memory if case else None
        own_message = memory and memory.kind == Kind.EPISODE and memory.origin == Origin.USER
        if len(ids) == 1 and not own_message:
            self._decide(reject, ids)
            return
        question = plural("Reject {count} item?", "Reject {count} items?", len(ids))
        detail = _("What you reject is erased for good, with all that was made from it.")
        question = question.format(count=len(ids))
        confirm(self, question, detail, _("Reject"), lambda: self._decide(reject, ids))

    def _decide(self, decide: Callable[[list[int]], None], ids: list[int]) -> None:
        """The items leave the list at once, so that the next key press meets the next item."""

        listed = set(ids)
        ids = [
            *ids,
            *(r for e in self._listing.entries if e.memory_id in listed for r in e.repeats),
        ]

        def finish(error: Exception | None) -> None:
            self._deciding.difference_update(ids)
            self._refresher.now()
            if error:
                self._workspace.notify(str(error))

        self._deciding.update(ids)
        self._receive(self._listing)
        self.list.setFocus()
        self._workspace.tasks.command(self, lambda: decide(ids), finish, finish)

    def _edit(self) -> None:
        if self.evidence.case:
            item = self.evidence.case.item
            about_someone = item.memory.subject not in (None, ASSISTANT)
            (FactDialog if about_someone else EditDialog)(self._workspace, self, item).open()

    def _fill_source_menu(self) -> None:
        menu, source, workspace = self.source_menu, self._source(), self._workspace
        menu.clear()
        if source is None:
            return
        ids = [e.memory_id for e in self._entries_of_tab() if e.source_id == source.id]
        name, review = wording.source_name(source), self._review
        menu.addAction(
            _("Approve all ({count})").format(count=len(ids)), lambda: self._approve(ids)
        )
        menu.addAction(_("Reject all ({count})").format(count=len(ids)), lambda: self._reject(ids))
        menu.addSeparator()
        if source.distrusted:
            menu.addAction(
                _("Trust this source again"),
                lambda: workspace.tasks.command(self, lambda: review.trust_again(source.id)),
            )
        else:
            menu.addAction(
                _("Distrust this source…"),
                lambda: ask_to_distrust(workspace, self, source.id, name),
            )

    def _open_source(self) -> None:
        if self.evidence.case is None:
            return
        memory = self.evidence.case.item.memory
        has_place = memory.kind in (Kind.EPISODE, Kind.PASSAGE)
        signal = self._workspace.show_in_context if has_place else self._workspace.show_memory
        signal.emit(memory.id)

    def _check_again(self) -> None:
        def report(count: int) -> None:
            words = plural(
                "Checking {count} memory again. Anything suspicious will appear in Review.",
                "Checking {count} memories again. Anything suspicious will appear in Review.",
                count,
            )
            self._workspace.notify(words.format(count=count))

        self._workspace.tasks.run(self, self._review.check_everything_again, report)
