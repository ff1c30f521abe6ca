"""The sections that tell a memory's story: its quotes, its history and its uses."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from keepsake.domain.browsing import Explanation, Listed, Some
from keepsake.domain.memories import ASSISTANT, ME, Kind, Origin, Span, State, StoredMemory
from keepsake.domain.translation import _
from keepsake.text.words import shortened
from keepsake.ui.detail.cards import Card, QuoteCard, TimelineCard
from keepsake.ui.kit.widgets import button, column, day_text, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import sized
from keepsake.ui.memory_list.wording import body, caption, number, readable

INSET = 8
_SNIPPET = 160
_QUOTE = 280
_AROUND_QUOTE = 60
_MOST_VALUES = 30
_MOST_NAMES = 8
_NAME_LENGTH = 16
_NAMES_WIDTH = 270


class Story(QWidget):
    more_wanted = Signal()

    def __init__(self, workspace: Workspace, explanation: Explanation, can_grow: bool) -> None:
        super().__init__()
        self._workspace = workspace
        self._can_grow = can_grow
        self._subject = explanation.unmasked.subject
        self.sections: dict[str, list[Card]] = {}
        """The cards under each heading."""
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self._add_sources(explanation)
        self._add_timeline(explanation)
        self._add_some(_("What the model was given"), explanation.given)
        self._add_some(_("Derived from it"), explanation.derived)
        self._add_some(_("Replies that were given it"), explanation.replies, in_context=True)

    def add_connections(self, names: Sequence[str], related: Sequence[Listed]) -> None:
        named = [
            n for n in dict.fromkeys([self._subject, *names]) if n and n not in (ME, ASSISTANT)
        ]
        if named:
            self._add_heading(_("People and things"))
            self._add_names(named[:_MOST_NAMES])
        self._add_section(_("Related"), [self._card(item) for item in related])

    def _add_sources(self, explanation: Explanation) -> None:
        memory, sources = explanation.unmasked, explanation.sources
        cards = [
            self._quote(item, explanation.quotes.get(item.memory.id))
            if memory.kind == Kind.SLOT
            else self._card(item, in_context=item.memory.kind != Kind.SUMMARY)
            for item in sources.shown
        ]
        answers = (memory.kind, memory.origin) == (Kind.EPISODE, Origin.ASSISTANT)
        self._add_section(_("In answer to") if answers else _("Came from"), cards, sources.total)

    def _add_timeline(self, explanation: Explanation) -> None:
        values, cards = explanation.values[:_MOST_VALUES], []
        for value in values:
            card = TimelineCard(
                shortened(_value_text(value, explanation.unmasked), _SNIPPET),
                _validity(value),
                shown=value.id == explanation.unmasked.id,
                first=value is values[0],
                last=value is values[-1],
            )
            cards.append(self._leading_to(card, value.id, in_context=False))
        self._add_section(_("Timeline"), cards)

    def _add_some(self, heading: str, some: Some, *, in_context: bool = False) -> None:
        cards = [self._card(item, in_context=in_context) for item in some.shown]
        self._add_section(heading, cards, some.total)

    def _add_section(self, heading: str, cards: list[Card], total: int = 0) -> None:
        if not cards:
            return
        self.sections[heading] = cards
        self._add_heading(f"{heading} · {number(total)}" if total > len(cards) else heading)
        for card in cards:
            self._column.addWidget(card)
            self._column.addSpacing(4 * isinstance(card, QuoteCard))
        if total > len(cards) and self._can_grow:
            self._column.addLayout(
                row(button(_("Show more"), self.more_wanted.emit, "link"), None, margin=3)
            )

    def _add_heading(self, text: str) -> None:
        heading = label(text, "muted")
        heading.setFont(sized(self.font(), 0.9, QFont.Weight.DemiBold))
        heading.setContentsMargins(INSET, 16, 0, 5)
        self._column.addWidget(heading)

    def _add_names(self, names: Sequence[str]) -> None:
        line, room = row(), 0
        for name in names:
            chip = button(shortened(name, _NAME_LENGTH).replace("&", "&&"), self._about(name))
            chip.setAccessibleName(_("All about {name}").format(name=name))
            chip.setStyleSheet("QPushButton { padding: 3px 10px; border-radius: 11px; }")
            width = chip.sizeHint().width() + 6
            if width > room:
                line, room = row(None, spacing=6), _NAMES_WIDTH
                line.setContentsMargins(INSET, 2, 0, 4)
                self._column.addLayout(line)
            line.insertWidget(line.count() - 1, chip)
            room -= width

    def _about(self, name: str) -> Callable[[], None]:
        return lambda: self._workspace.show_about.emit(name)

    def _card(self, item: Listed, *, in_context: bool = False) -> Card:
        card = Card(shortened(readable(item), _SNIPPET), _caption(item))
        return self._leading_to(card, item.memory.id, in_context)

    def _quote(self, item: Listed, span: Span | None) -> Card:
        text, marks = quoted(item.memory.text, span)
        where = item.source_title or caption(item)[0]
        card = QuoteCard(text, f"{day_text(item.memory.at)} · {where}", marks)
        return self._leading_to(card, item.memory.id, item.memory.kind != Kind.SUMMARY)

    def _leading_to(self, card: Card, memory_id: int, in_context: bool) -> Card:
        signal = self._workspace.show_in_context if in_context else self._workspace.show_memory
        card.clicked.connect(lambda: signal.emit(memory_id))
        if in_context:
            card.setAccessibleDescription(_("Show in context"))
            card.setToolTip(_("Show in context"))
        return card


def quoted(text: str, span: Span | None) -> tuple[str, tuple[Span, ...]]:
    """The quote among the words around it, and where in that it stands."""
    if span is None or span.of(text).strip() == text.strip():
        return shortened(text, _QUOTE), ()
    before, after = " ".join(text[: span.start].split()), text[span.end :]
    if len(before) > _AROUND_QUOTE:
        before = "…" + before[-_AROUND_QUOTE:].split(" ", 1)[-1]
    before += " " * (bool(before) and text[: span.start][-1:].isspace())
    quote = before + shortened(span.of(text), _QUOTE)
    gap = " " * after[:1].isspace()
    return (quote + gap + shortened(after, _AROUND_QUOTE)).rstrip(), (
        Span(len(before), len(quote)),
    )


def _caption(item: Listed) -> str:
    title, note = caption(item)
    parts = (title, note) if item.memory.kind == Kind.SLOT else (day_text(item.memory.at), title)
    return " · ".join(part for part in parts if part)


def _value_text(value: StoredMemory, shown: StoredMemory) -> str:
    """Likes and dislikes share a timeline, so each says which it is."""
    return body(value) if value.slot == shown.slot else f"{body(value)} ({value.slot})"


def _validity(value: StoredMemory) -> str:
    if value.state == State.SUPERSEDED and value.valid_until:
        return f"{day_text(value.at)} – {day_text(value.valid_until)}"
    return _("Since {day}").format(day=day_text(value.at))
