"""The Summaries panel."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from keepsake.domain.browsing import Listed, SummaryKey
from keepsake.domain.changes import Change
from keepsake.domain.clock import from_stored, local_time
from keepsake.domain.memories import Kind, Scope
from keepsake.domain.translation import _, plural
from keepsake.ui.kit.widgets import Tabs, button, row, typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import CardLook
from keepsake.ui.memory_list.forms import Form, text_field
from keepsake.ui.memory_list.page import Listing, MemoryPage, Shelf
from keepsake.ui.memory_list.rows import Heading, Outline, Row
from keepsake.ui.memory_list.wording import (
    capitalised,
    line_by_line,
    memory_row,
    month_text,
    number,
)

_ENTRY_LINES = 14  # Enough for the longest summary that upkeep writes.
_ENTRY_LENGTH = 1100


class SummariesPage(MemoryPage[Listing]):
    def __init__(self, workspace: Workspace) -> None:
        look = CardLook(_ENTRY_LINES, title_scale=1.05, padding=12)
        super().__init__(workspace, _("Summaries"), _("Search summaries"), {Kind.SUMMARY}, look)
        self._grouped_by = Scope.MONTH
        self.add_button = button(_("Add a note"), self._add, "primary")
        self.shelf = Tabs(
            _("Show"), {Shelf.ALL: _("All"), Shelf.PINNED: _("Pinned"), Shelf.FADED: _("Faded")}
        )
        self.grouping = Tabs(
            _("Group"),
            {Scope.MONTH: _("By date"), Scope.PERSON: _("By person"), Scope.TOPIC: _("By topic")},
        )
        self.grouping.currentChanged.connect(self.reload)
        self.arrange_panel(self.add_button, self.shelf, row(self.shelf, None, self.grouping))

    def query(self) -> Callable[[], Listing]:
        wanted = self.shelf.chosen().filter(Kind.SUMMARY, self.search.text())
        self._grouped_by = grouping = self.grouping.chosen()

        def work() -> Listing:
            summaries = self.browse.summaries(wanted)
            if grouping == Scope.MONTH:
                return Listing(by_month(summaries))
            return Listing(by_label(summaries, grouping))

        return work

    def show_listing(self, listing: Listing) -> None:
        count = listing.outline.count
        total = plural("{count} summary", "{count} summaries", count)
        self.bar.show_total(total.format(count=number(count)))
        self.say_empty(
            _("Your journal is still empty"),
            _("When it is idle, Keepsake writes up your days, people and topics here."),
            self.shelf.chosen(),
        )

    def describe(self, item: Listed, words: str) -> Row:
        shown: Row = replace(memory_row(item, words, _ENTRY_LENGTH), icon="")
        if not words:  # A journal has a line for each entry.
            shown = line_by_line(shown, item, _ENTRY_LENGTH)
        if item.memory.scope == self._grouped_by:  # The heading above it gives its name.
            return replace(shown, title=shown.note, note="", when="", featured=True)
        return shown

    def _add(self) -> None:
        self.commands.open(AddNoteForm(self.workspace, self))


class AddNoteForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        explanation = _("A summary in your own words, which the assistant can recall.")
        super().__init__(workspace, parent, _("Add a note"), _("Add"), explanation)
        self.notice = _("Added.")
        self.title = QLineEdit(placeholderText=_("Optional"))
        self.text = text_field()
        self.add_field(_("Title"), self.title)
        self.add_field(_("Text"), self.text)

    def change(self) -> Callable[[], Change]:
        title, text = self.title.text(), typed_text(self.text)
        return lambda: self.edit.add_summary(title, text)


def by_month(summaries: Sequence[SummaryKey]) -> Outline:
    months: dict[str, list[int]] = defaultdict(list)
    for summary in summaries:
        if summary.scope == Scope.MONTH and summary.label:
            months[summary.label].insert(0, summary.id)
        elif summary.scope not in (Scope.PERSON, Scope.TOPIC):
            months[f"{local_time(from_stored(summary.at)):%Y-%m}"].append(summary.id)
    return Outline((Heading(month_text(month)), months[month]) for month in sorted(months)[::-1])


def by_label(summaries: Sequence[SummaryKey], scope: Scope) -> Outline:
    own = (summary for summary in summaries if summary.scope == scope)
    return Outline((Heading(capitalised(each.label or "")), [each.id]) for each in own)
