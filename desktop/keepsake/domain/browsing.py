"""What lists of memories are asked for, and what they show."""

from array import array
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeAlias

from keepsake.domain.media import Medium
from keepsake.domain.memories import Container, Kind, Span, State, StoredMemory
from keepsake.domain.people import Person

Numbers: TypeAlias = "array[int]"
"""A list of a million would stall the window each time that it was made, compared or freed."""


class Source(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    DOCUMENT = "document"
    IMPORTED_CHAT = "imported_chat"
    BY_HAND = "by_hand"


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    kinds: Collection[Kind] = tuple(Kind)
    states: Collection[State] = tuple(State)
    words: str = ""
    """All of them must occur. The last may be only the start of a word."""
    source: Source | None = None
    pinned: bool = False
    person: str | None = None
    mentions: Collection[int] = ()
    """The memories that name `person`, beside those about them or said by them."""
    since: datetime | None = None
    before: datetime | None = None
    among: Collection[int] | None = None


class Dated(NamedTuple):
    """Ids, newest first, and their times as the vault stores them."""

    ids: Numbers
    times: Numbers


class FactKey(NamedTuple):
    id: int
    subject: str
    slot: str
    pinned: bool
    due_on: str | None


@dataclass(frozen=True, slots=True)
class Cards:
    facts: list[FactKey]
    people: list[Person]
    ties: dict[int, str]
    """For each fact that says who someone is, that person's subject."""


class SummaryKey(NamedTuple):
    id: int
    at: int
    scope: str | None
    label: str | None


@dataclass(frozen=True, slots=True)
class Listed:
    memory: StoredMemory
    source_title: str
    """Of its conversation or document. A conversation without one goes by its first words."""
    thumbnails: tuple[bytes, ...] = ()
    """Of the file that it was read from, or of the pictures from a journal entry's days."""


@dataclass(frozen=True, slots=True)
class Some:
    """The first few of what may be thousands."""

    shown: list[Listed]
    total: int


@dataclass(frozen=True, slots=True)
class Explanation:
    listed: Listed
    unmasked: StoredMemory
    sources: Some
    quotes: dict[int, Span | None]
    values: list[StoredMemory]
    """A fact and the values that came before or after it, newest first. Empty if it has none."""
    derived: Some
    replies: Some
    given: Some
    """What the model was given, if this is a reply."""


@dataclass(frozen=True, slots=True)
class Found:
    by_word: list[int]
    """The best of those that have the words."""
    by_meaning: list[int]
    """Those that lack some of the words, but are about the same thing."""
    others: Numbers
    """The rest of those that have the words, newest first."""


@dataclass(frozen=True, slots=True)
class LinkedFolder:
    path: Path
    scanned_at: datetime
    excluded: tuple[str, ...] = ()


class KeptFile(NamedTuple):
    memory_id: int
    medium: Medium
    is_unread: bool
    is_own: bool
    """The user has said that they are the one who speaks in it."""


@dataclass(frozen=True, slots=True)
class Overview:
    document: Container
    thumbnail: bytes
    file: KeptFile | None
    passages: int
    pending: int
    held: int
