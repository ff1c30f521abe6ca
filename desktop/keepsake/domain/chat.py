"""Conversations as the user sees them."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, StrEnum, auto

from keepsake.domain.agenda import Entry
from keepsake.domain.memories import Container, Kind, Memory, Origin, Span, StoredMemory
from keepsake.domain.review import Concern

END = 2**63 - 1
"""An id beyond every turn."""
FIRST_PRIVATE_ID = 2**62


@dataclass(frozen=True, slots=True)
class Draft:
    text: str = ""
    pasted: tuple[Span, ...] = ()
    documents: tuple[Container, ...] = ()


@dataclass(frozen=True, slots=True)
class ConversationEntry:
    id: int
    title: str
    opening: str
    """With no title, the start of the first messages. Read afresh, it cannot outlive them."""
    updated_at: datetime
    match: int | None = None
    """The newest turn that a search found."""
    pinned: bool = False
    private: bool = False
    """Kept from other assistants."""


@dataclass(frozen=True, slots=True)
class Given:
    """A memory that a reply was given, in its present words."""

    id: int
    kind: Kind
    words: str
    citation: str
    """The file and page of a passage."""
    changed: bool


class Shape(StrEnum):
    """Of an answer. All but the last three are labels in resources/learning/questions.txt."""

    LIST = auto()
    COUNT = auto()
    SUM = auto()
    LATEST = auto()
    TIMELINE = auto()
    AGENDA = auto()
    TASKS = auto()
    ABOUT = auto()
    LIMITS = auto()
    MEDICINES = auto()
    TOLD = auto()  # Nothing is asked. Its rows are what the message put on the agenda.


SIFTED = (Shape.LIST, Shape.COUNT, Shape.SUM, Shape.LATEST, Shape.TIMELINE)
"""Those for which the model is asked which rows count."""


@dataclass(frozen=True, slots=True)
class ShownRow:
    given: Given
    day: date | None
    at: str
    items: tuple[str, ...]
    """The words in it that count."""


@dataclass(frozen=True, slots=True)
class ShownTable:
    shape: Shape
    rows: tuple[ShownRow, ...]
    results: tuple[str, ...]
    """The totals, or the count."""
    partial: bool
    """Some rows may be missing, or not belong."""


@dataclass(frozen=True, slots=True)
class Turn:
    id: int
    origin: Origin
    text: str
    speaker: str | None
    pasted: tuple[Span, ...]
    incomplete: bool
    concern: Concern | None = None
    learned: tuple[StoredMemory, ...] = ()
    documents: tuple[Container, ...] = ()
    matched: tuple[Given, ...] | None = None
    """None unless this is a reply that was written here."""
    has_record: bool = False
    abridged: bool = False
    """Whether the message that this answers was too long for the window."""
    table: ShownTable | None = None
    noted: tuple[Entry, ...] = ()
    """What the message put on the agenda, or changed there."""
    is_wrong: bool = False
    thumbnails: tuple[tuple[int, bytes], ...] = ()
    """Of the files that were attached or given, each with its document's id."""


class Stage(Enum):
    RECALLING = auto()
    THINKING = auto()
    SIFTING = auto()
    READING = auto()
    WRITING = auto()


def is_stored(memory_id: int) -> bool:
    return memory_id < FIRST_PRIVATE_ID


@dataclass(frozen=True, slots=True)
class Stretch:
    """Some turns in a row."""

    turns: list[Turn]
    before: int = END
    """The id of the turn that follows them."""
    has_earlier: bool = False


@dataclass(frozen=True, slots=True)
class PromptView:
    """What the model saw, by part of the prompt. Whatever has been forgotten since is left out."""

    model: str
    window: int
    tokens: dict[str, int]
    parts: dict[str, tuple[Given, ...]]
    exact: tuple[tuple[str, str], ...] = ()
    """The role and text of each message that was sent, if they are still in memory."""


@dataclass(frozen=True, slots=True)
class Sent:
    conversation: int
    message_id: int


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    """A message that was not stored, since that would store the very thing that is to go."""

    about: str


@dataclass(frozen=True, slots=True)
class Answered:
    text: str
    memories: tuple[Memory, ...]
    """Those that the model was given besides the conversation, best match first."""
