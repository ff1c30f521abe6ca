"""What a vault holds."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

ME = "me"
"""The subject of facts about the user."""
ASSISTANT = "assistant"
"""The subject of standing instructions."""
ABOUT = "about"
"""The slot for a statement that fits no other."""
FILE_KEY = "media:"
"""Begins the key of a passage that stands for a kept file, or that was read from one."""
PASSAGE_CHARACTERS = 1000
"""About 250 tokens: a few paragraphs, of which several fit a small model's recall budget."""


class Kind(StrEnum):
    SLOT = "slot"
    EPISODE = "episode"
    SUMMARY = "summary"
    PASSAGE = "passage"


class State(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    HELD = "held"
    SUPERSEDED = "superseded"
    FADED = "faded"
    MISTAKEN = "mistaken"  # A fact that was never true. It is kept so that it is not learned again.


class Origin(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    DOCUMENT = "document"


class Scope(StrEnum):
    """What a summary is a digest of."""

    CONVERSATION = "conversation"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    PERSON = "person"
    TOPIC = "topic"
    DOCUMENT = "document"
    REFLECTION = "reflection"
    NOTE = "note"  # Written by the user, from no source.
    ANSWER = "answer"  # A question, and the reply that the user kept.
    CORRECTION = "correction"  # A question, and what the user said in place of a wrong reply.


class Span(NamedTuple):
    """A range of characters, as in `text[start:end]`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One memory, as the public interface shows it. `sources` are the ids it was derived from."""

    id: int
    kind: Kind
    state: State
    text: str
    at: datetime
    origin: Origin
    sources: tuple[int, ...] = ()
    subject: str | None = None
    slot: str | None = None
    value: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredMemory(Memory):
    """A memory with all that the vault keeps about it. docs/file-format.md explains each field."""

    container_id: int | None = None
    speaker: str | None = None
    place: str | None = None
    external_key: str | None = None
    pasted: tuple[Span, ...] = ()
    valid_until: datetime | None = None
    due_on: date | None = None
    expires_on: date | None = None
    schedule: str | None = None
    scope: Scope | None = None
    label: str | None = None
    importance: float = 0.5
    pinned: bool = False
    private: bool = False
    edited: bool = False
    screened: bool = False
    approved: bool = False
    incomplete: bool = False
    outdated: bool = False
    revision: int = 0
    uses: int = 0
    stored_at: datetime | None = None
    last_used_at: datetime | None = None

    def public(self) -> Memory:
        return Memory(**{field.name: getattr(self, field.name) for field in fields(Memory)})


@dataclass(frozen=True, slots=True, kw_only=True)
class NewMemory(StoredMemory):
    """A memory that is not in the vault yet. The vault gives it its id."""

    id: int = 0
    state: State = State.PENDING


@dataclass(frozen=True, slots=True)
class Hit:
    """A recalled memory, with the reasons for choosing it in plain words."""

    memory: Memory
    score: float
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Recalled:
    """A hit, with what a prompt needs besides."""

    memory: StoredMemory
    score: float
    reasons: tuple[str, ...]
    relevant: bool = True
    """Whether it is worth the model's time, and not merely the best of a bad lot."""
    strong: bool = False
    """Whether it is clearly on the question's subject."""

    def public(self) -> Hit:
        return Hit(self.memory.public(), self.score, self.reasons)


class ContainerKind(StrEnum):
    CONVERSATION = "conversation"
    DOCUMENT = "document"


@dataclass(frozen=True, slots=True, kw_only=True)
class Container:
    """A conversation, which holds episodes, or a document, which holds passages."""

    id: int
    kind: ContainerKind
    key: str
    title: str
    provider: str
    """Where it was imported from, such as "chatgpt" or "file". Empty if it began here."""
    location: str | None
    created_at: datetime
    updated_at: datetime
    learnable: bool
    distrusted: bool
    pinned: bool = False
    private: bool = False


def fact_text(subject: str, slot: str, value: str) -> str:
    """The line by which a slot is indexed, listed and given to the model."""
    if subject == ASSISTANT:
        return value
    if slot == ABOUT:
        return f"About {subject}: {value}"
    owner = "My" if subject == ME else f"{subject}'s"
    return f"{owner} {slot}: {value}"


def least_trusted(origins: list[Origin]) -> Origin:
    """The origin of derived text, which is trusted no more than any of its sources."""
    return max(origins, key=[Origin.USER, Origin.ASSISTANT, Origin.DOCUMENT].index)


def is_current_fact(memory: StoredMemory) -> bool:
    return memory.kind == Kind.SLOT and memory.state == State.ACTIVE


def is_users_message(memory: StoredMemory) -> bool:
    return memory.kind == Kind.EPISODE and memory.origin == Origin.USER


def is_reply(memory: StoredMemory) -> bool:
    return memory.kind == Kind.EPISODE and memory.origin == Origin.ASSISTANT


def is_adopted_note(memory: StoredMemory) -> bool:
    """Another assistant's note about the user, which counts as their words once approved."""
    return memory.kind == Kind.PASSAGE and memory.origin == Origin.ASSISTANT and memory.approved


def stands_for_file(memory: StoredMemory) -> bool:
    key = memory.external_key or ""
    return memory.kind == Kind.PASSAGE and key.startswith(FILE_KEY) and "/" not in key


def is_own_words(memory: StoredMemory) -> bool:
    """The user's message, or a part of a recording in which they say that they speak."""
    is_said = memory.kind in (Kind.EPISODE, Kind.PASSAGE) and not stands_for_file(memory)
    return is_said and memory.origin == Origin.USER


def speaks_for_user(memory: StoredMemory) -> bool:
    return is_own_words(memory) or is_adopted_note(memory)
