"""The make-up of a prompt, as ids and spans, and the present words behind them.

The words are read from the vault for each request, so an edit, a hold or a forget changes the very
next one, and nothing here needs to be erased.
"""

import json
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from keepsake.chat import days, prompt
from keepsake.chat.budget import Pace
from keepsake.domain.chat import Shape
from keepsake.domain.memories import Kind, Scope, Span, State, StoredMemory, is_own_words
from keepsake.memory.agenda.listing import DaysArranged
from keepsake.memory.profile.corrected import outdated_spans
from keepsake.text.spans import blanked, quoted, without
from keepsake.vault.tables import containers, memories
from keepsake.vault.tables.transaction import Transaction

_UNCLEARED = (State.PENDING, State.HELD, State.MISTAKEN)


class Quote(NamedTuple):
    id: int
    revision: int
    spans: tuple[Span, ...] = ()
    """Empty for the whole text."""
    past: bool = False
    """Whether it was chosen as history. A fact that becomes an earlier value later is dropped."""
    later: bool = False
    """It corrects the quote before it."""

    @classmethod
    def of(cls, memory: StoredMemory, spans: tuple[Span, ...] = ()) -> "Quote":
        return cls(memory.id, memory.revision, spans, memory.state == State.SUPERSEDED)


Quotes = tuple[Quote, ...]


class Row(NamedTuple):
    quote: Quote
    day: str = ""
    at: str = ""
    items: tuple[Span, ...] = ()
    """Its amount, or the members that it names, as places in the quoted words."""
    changes: Quotes = ()
    counts: bool = False
    """The model found that it bears on the question."""


@dataclass(frozen=True, slots=True)
class Table:
    shape: Shape
    rows: tuple[Row, ...] = ()
    first: str = ""
    last: str = ""
    partial: bool = False
    """Rows that may belong did not fit."""

    @property
    def quotes(self) -> Quotes:
        if self.shape == Shape.TOLD:  # It quotes only its own message.
            return ()
        return tuple(quote for row in self.rows for quote in (row.quote, *row.changes))


@dataclass(frozen=True, slots=True)
class Layout:
    instructions: Quotes = ()
    profile: Quotes = ()
    summary: Quotes = ()
    first_turn: int = 0
    """Turns with lower ids have been paged out."""
    turns: Quotes = ()
    notes: Mapping[int, Quotes] = field(default_factory=dict)
    """What was recalled for each message. It stays in place, to keep Ollama's cache valid."""
    tables: Mapping[int, Table] = field(default_factory=dict)
    """Likewise."""

    @property
    def noted(self) -> Quotes:
        blocks = (*self.notes.values(), *(table.quotes for table in self.tables.values()))
        return tuple(quote for block in blocks for quote in block)

    def with_notes_for(self, ids: Container[int | None]) -> "Layout":
        return replace(
            self,
            notes={i: block for i, block in self.notes.items() if i in ids},
            tables={i: table for i, table in self.tables.items() if i in ids},
        )


@dataclass(frozen=True, slots=True)
class Record:
    """What one reply was given."""

    message_id: int
    layout: Layout
    matched: Quotes
    """What was found for this message, by recall or by a tool."""
    tokens: Mapping[str, int]
    """The size of each part of the prompt."""
    window: int
    pace: Pace

    @property
    def given(self) -> list[int]:
        """The memories besides the conversation itself, those that matched first."""
        layout = self.layout
        quotes = (*self.matched, *layout.instructions, *layout.profile, *layout.noted)
        return list(dict.fromkeys(quote.id for quote in quotes))

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Record":
        saved = json.loads(text)
        parts = saved["layout"]
        layout = Layout(
            _quotes(parts["instructions"]),
            _quotes(parts["profile"]),
            _quotes(parts["summary"]),
            parts["first_turn"],
            _quotes(parts["turns"]),
            {int(message): _quotes(block) for message, block in parts["notes"].items()},
            {int(message): _table(**table) for message, table in parts.get("tables", {}).items()},
        )
        matched, pace = _quotes(saved["matched"]), Pace(**saved["pace"])
        return cls(saved["message_id"], layout, matched, saved["tokens"], saved["window"], pace)


def _quotes(saved: list[Any]) -> Quotes:
    return tuple(
        Quote(memory_id, revision, tuple(Span(*span) for span in spans), *flags)
        for memory_id, revision, spans, *flags in saved
    )


def _table(shape: str, rows: list[Any], **rest: Any) -> Table:
    read = (
        Row(
            _quotes([quote])[0],
            day,
            at,
            tuple(Span(*span) for span in items),
            _quotes(changes),
            counts,
        )
        for quote, day, at, items, changes, counts in rows
    )
    return Table(Shape(shape), tuple(read), **rest)


@dataclass(frozen=True, slots=True)
class Source:
    memory: StoredMemory
    cuts: Sequence[Span] = ()
    """The words behind values that have since been corrected."""
    title: str = ""
    """The name of a passage's document."""
    slips: Sequence[Span] = ()
    """Those of the cuts that were never true."""
    arranged: Callable[[], Collection[date]] = tuple

    @property
    def text(self) -> str:
        return without(self.memory.text, self.cuts)

    @property
    def in_place(self) -> str:
        """As `text`, with space for what is left out, so that spans into it fit the memory."""
        return blanked(self.memory.text, self.cuts, " ")

    def words(self, quote: Quote, gap: str = " … ") -> str:
        cuts = self.slips if quote.past else self.cuts
        if not quote.spans:
            return without(self.memory.text, cuts)
        left = blanked(self.memory.text, cuts, " ")
        return quoted(left, [span for span in quote.spans if span.of(left).strip()], gap).strip()

    def dated(self, words: str, known: date | None = None) -> str:
        """Some of its words, with their dates. When a paste was written, nobody knows."""
        memory, said_on = self.memory, self.memory.at.date()
        if memory.pasted or not (is_own_words(memory) or memory.speaker):
            return words
        return days.with_dates(words, said_on, self.arranged(), known or said_on)

    def line(self, quote: Quote) -> str:
        return prompt.line(self.memory, self.dated(self.words(quote)), self.title, quote.later)


class Material:
    """Sources for one conversation's prompt. It decides what that conversation may be given."""

    def __init__(self, conversation_id: int | None) -> None:
        self._conversation_id = conversation_id
        self._sources: dict[int, Source] = {}
        self._arranged = DaysArranged()

    def __getitem__(self, memory_id: int) -> Source:
        return self._sources[memory_id]

    def get(self, memory_id: int) -> Source | None:
        return self._sources.get(memory_id)

    def load(self, tx: Transaction, ids: Iterable[int]) -> None:
        self.add(tx, memories.get_many(tx, (i for i in ids if i not in self._sources)))

    def add(self, tx: Transaction, found: Sequence[StoredMemory]) -> None:
        cuts = outdated_spans(tx, found)
        slips = outdated_spans(tx, [memory for memory in found if cuts[memory.id]], history=True)
        documents = {m.container_id for m in found if m.kind == Kind.PASSAGE}
        titles: dict[int | None, str] = {i: containers.get(tx, i).title for i in documents if i}
        self._arranged.load(tx, [memory.id for memory in found])
        for memory in found:
            title = titles.get(memory.container_id, "")
            arranged = partial(self._arranged.by, memory.id)
            self._sources[memory.id] = Source(
                memory, cuts[memory.id], title, slips.get(memory.id, []), arranged
            )

    def add_verbatim(self, found: Iterable[StoredMemory]) -> None:
        self._sources.update((memory.id, Source(memory)) for memory in found)

    def allows(self, quote: Quote) -> bool:
        source = self._sources.get(quote.id)
        if source is None or not self._may_see(source.memory):
            return False
        if quote.spans and source.memory.revision != quote.revision:
            return False
        memory = source.memory
        moved_on = memory.kind == Kind.SLOT and (memory.state == State.SUPERSEDED) != quote.past
        stale = memory.scope in (Scope.ANSWER, Scope.CORRECTION) and memory.outdated
        return not (moved_on or stale) and bool(source.words(quote).strip())

    def allowed(self, quotes: Iterable[Quote]) -> Quotes:
        return tuple(
            quote._replace(revision=self[quote.id].memory.revision)
            for quote in quotes
            if self.allows(quote)
        )

    def allowed_rows(self, rows: Iterable[Row]) -> tuple[Row, ...]:
        """One that was edited goes, since its day and what counts in it may have changed."""
        return tuple(
            row._replace(changes=self.allowed(row.changes))
            for row in rows
            if self.allowed([row.quote]) == (row.quote,)
        )

    def lines(self, quotes: Iterable[Quote]) -> list[str]:
        return [self[quote.id].line(quote) for quote in quotes]

    def still_stands(self, tx: Transaction, ids: Sequence[int]) -> bool:
        """Whether none of these has been forgotten, edited or held since it was read."""
        present = memories.get_many(tx, ids)
        return len(present) == len(ids) and all(
            memory.revision == self[memory.id].memory.revision and self._may_see(memory)
            for memory in present
        )

    def _may_see(self, memory: StoredMemory) -> bool:
        own_turn = memory.kind == Kind.EPISODE and memory.container_id == self._conversation_id
        return own_turn or memory.state not in _UNCLEARED
