"""The make-up of a prompt, as ids and spans.

Its words are read from the vault for each request, so an edit, a hold or a forget changes the very
next one, and nothing here needs to be erased.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from keepsake.chat.budget import Pace
from keepsake.domain.memories import Span, State, StoredMemory


class Quote(NamedTuple):
    id: int
    revision: int
    spans: tuple[Span, ...] = ()
    """Empty for the whole text."""
    past: bool = False
    """Whether it was chosen as an earlier value. A fact that becomes one later is dropped."""

    @classmethod
    def of(cls, memory: StoredMemory, spans: tuple[Span, ...] = ()) -> "Quote":
        return cls(memory.id, memory.revision, spans, memory.state == State.SUPERSEDED)


Quotes = tuple[Quote, ...]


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

    @property
    def noted(self) -> Quotes:
        return tuple(quote for block in self.notes.values() for quote in block)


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
        )
        matched, pace = _quotes(saved["matched"]), Pace(**saved["pace"])
        return cls(saved["message_id"], layout, matched, saved["tokens"], saved["window"], pace)


def _quotes(saved: list[Any]) -> Quotes:
    return tuple(
        Quote(memory_id, revision, tuple(Span(*span) for span in spans), past)
        for memory_id, revision, spans, past in saved
    )
