"""The Episodes panel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime

from PySide6.QtWidgets import QWidget

from keepsake.domain.browsing import Listed
from keepsake.domain.changes import Change
from keepsake.domain.clock import local_time
from keepsake.domain.memories import Kind
from keepsake.domain.translation import _, plural
from keepsake.ui.episodes.chart import ActivityChart
from keepsake.ui.episodes.periods import Bar, Period, bars, by_day
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.when import date_text
from keepsake.ui.kit.widgets import Tabs, button, label, row, typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import CardLook
from keepsake.ui.memory_list.forms import DayField, Form, text_field
from keepsake.ui.memory_list.page import Listing, MemoryPage, Shelf
from keepsake.ui.memory_list.rows import Heading, Outline, Row
from keepsake.ui.memory_list.wording import memory_row, number


@dataclass(frozen=True, slots=True)
class EpisodeListing(Listing):
    bars: list[Bar]


class EpisodesPage(MemoryPage[EpisodeListing]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _("Messages"), _("Search messages"), {Kind.EPISODE}, CardLook())
        self._period: Period | None = None
        self.add_button = button(_("Add what happened"), self._add, "primary")
        self.shelf = Tabs(
            _("Show"), {Shelf.ALL: _("All"), Shelf.PINNED: _("Pinned"), Shelf.FADED: _("Faded")}
        )
        reading = label(role="muted", wrap=False)
        self.all_dates = button("", lambda: self.show_period(None), "link")
        self.all_dates.setIcon(icon("close"))
        self.all_dates.setAccessibleName(_("Show all dates"))
        self.chart = ActivityChart()
        self.chart.chosen.connect(self.show_period)
        self.chart.pointed.connect(reading.setText)
        self.list.link_clicked.connect(self._show_day)
        filters = row(self.shelf, self.all_dates, None, reading)
        self.arrange_panel(self.add_button, self.shelf, filters, self.chart)
        self.all_dates.hide()

    def show_period(self, period: Period | None) -> None:
        self._period = period
        self.all_dates.setText(period.text() if period else "")
        self.all_dates.setVisible(period is not None)
        self.reload()

    def query(self) -> Callable[[], EpisodeListing]:
        wanted = self.shelf.chosen().filter(Kind.EPISODE, self.search.text())
        period = self._period

        def work() -> EpisodeListing:
            days = by_day(self.browse.dated(wanted))
            today = local_time(self.workspace.api.vault.now()).date()
            outline = Outline(
                (_heading(day, today), ids)
                for day, ids in days.items()
                if period is None or day in period
            )
            return EpisodeListing(outline, bars(days, today))

        return work

    def show_listing(self, listing: EpisodeListing) -> None:
        count = listing.outline.count
        total = plural("{count} message", "{count} messages", count)
        self.bar.show_total(total.format(count=number(count)))
        self.chart.show_bars(listing.bars, self._period)
        self.chart.setVisible(bool(listing.bars))
        if self._period and listing.bars:
            self.say_empty(_("Nothing on these dates"), _("Choose another bar of the chart."))
        else:
            self.say_empty(
                _("No messages yet"),
                _("Every message is kept here, word for word. Start a chat, or import old ones."),
                self.shelf.chosen(),
            )

    def describe(self, item: Listed, words: str) -> Row:
        return replace(memory_row(item, words), icon="", when=f"{local_time(item.memory.at):%H:%M}")

    def _show_day(self, link: str) -> None:
        day = date.fromisoformat(link)
        self.show_period(None if self._period == Period(day, day) else Period(day, day))

    def _add(self) -> None:
        self.commands.open(AddEpisodeForm(self.workspace, self))


class AddEpisodeForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        explanation = _("Keepsake learns from it as if you had said it in a chat.")
        super().__init__(workspace, parent, _("Add what happened"), _("Add"), explanation)
        self.notice = _("Added.")
        self._clock = workspace.api.vault.now
        self.text = text_field()
        self.day = DayField(local_time(self._clock()).date())
        self.add_field(_("What happened"), self.text)
        self.add_field(_("Day"), self.day)

    def change(self) -> Callable[[], Change]:
        text = typed_text(self.text)
        at = local_time(datetime.combine(self.day.day(), local_time(self._clock()).time()))
        return lambda: self.edit.add_episode(text, at)


def _heading(day: date, today: date) -> Heading:
    name = {0: _("Today"), 1: _("Yesterday")}.get((today - day).days)
    note = date_text(day, _("d MMMM yyyy") if name else "dddd")
    return Heading(name or date_text(day, _("d MMMM yyyy")), note, link=day.isoformat())
