"""Why a memory waits in Review, and what the user decided."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from keepsake.domain.memories import Container, Span, StoredMemory


class Reason(StrEnum):
    """Stored in the vault by value, and put into words by the Review panel."""

    OVERRIDE = "override"
    PLANTED = "planted"
    TRIGGER = "trigger"
    LEAK = "leak"
    FAKE_ROLE = "fake_role"
    CONCEALMENT = "concealment"
    HIDDEN_TEXT = "hidden_text"
    STEERING = "steering"
    SUSPECT_NAME = "suspect_name"
    SECRET = "secret"
    CONTRADICTION = "contradiction"
    UNTRUSTED_ORIGIN = "untrusted_origin"
    HELD_SOURCE = "held_source"
    DISTRUSTED = "distrusted"
    UNSURE_FACT = "unsure_fact"
    HAND_SET_CONFLICT = "hand_set_conflict"
    IMPORTED_MEMORY = "imported_memory"
    FROM_AGENT = "from_agent"
    CONTACT = "contact"
    SAID_ELSEWHERE = "said_elsewhere"
    PROPOSED = "proposed"
    STILL_TRUE = "still_true"
    REFLECTION = "reflection"


SUGGESTIONS = frozenset(
    {
        Reason.UNSURE_FACT,
        Reason.HAND_SET_CONFLICT,
        Reason.IMPORTED_MEMORY,
        Reason.FROM_AGENT,
        Reason.CONTACT,
        Reason.SAID_ELSEWHERE,
        Reason.PROPOSED,
        Reason.STILL_TRUE,
        Reason.REFLECTION,
    }
)
"""Reasons that offer something. Every other reason warns."""


@dataclass(frozen=True, slots=True)
class Concern:
    reason: Reason
    span: Span | None = None
    conflicts_with: int | None = None
    """The id of the fact that this memory contradicts."""


class Verdict(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    FORGOTTEN = "forgotten"


class QueueEntry(NamedTuple):
    memory_id: int
    reason: Reason
    source_id: int | None
    repeats: tuple[int, ...] = ()
    """Older memories with the same text, which are decided with it."""


@dataclass(frozen=True, slots=True)
class Queue:
    """The whole queue without its text, which is quick to read however long it is."""

    entries: list[QueueEntry]
    sources: dict[int, Container]


@dataclass(frozen=True, slots=True)
class HeldItem:
    memory: StoredMemory
    concern: Concern
    source: Container | None
    conflict: StoredMemory | None
    """The fact in the profile that it contradicts."""
    dependants: int
    """How many other items were made from it, and wait with it."""
    quote: str = ""
    """For a fact, the sentence that it was read in."""
