"""What is on and what is left to do, and the sentences that it is taken from."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

from keepsake.domain.memories import Span


class Act(StrEnum):
    """What a sentence of the user's does. Stored in the vault by value."""

    REPORT = auto()
    TASK = auto()
    PLAN = auto()
    MOVED = auto()
    CANCELLED = auto()
    DONE = auto()
    FOOD_LIMIT = auto()
    BODY_LIMIT = auto()
    TRAVEL_LIMIT = auto()
    MONEY_LIMIT = auto()
    OTHER_LIMIT = auto()


LIMITS = tuple(act for act in Act if act.endswith("_limit"))


class Excerpt(NamedTuple):
    memory_id: int
    span: Span


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence, or a part of one, that tells of the user's own life. It holds no text."""

    memory_id: int
    span: Span
    act: Act
    day: date | None = None
    """The day to come that it names."""
    at: time | None = None


@dataclass(frozen=True, slots=True)
class Schedule:
    """When a reminder or a calendar's event is. Times are as a clock on the wall shows them."""

    day: date
    at: time | None = None
    """None for all day, which no time zone moves."""
    minutes: int = 0
    zone: str = ""
    """An IANA name or an offset such as "+0100". Without one, wherever the user is."""
    rule: str = ""
    """An iCalendar RRULE, with any UNTIL on the same wall clock."""
    also: tuple[datetime, ...] = ()
    skipped: tuple[date, ...] = ()
    snoozed: datetime | None = None
    is_task: bool = False

    def to_json(self) -> str:
        given = {name: value for name in _READERS if (value := getattr(self, name))}
        return json.dumps(given, default=lambda value: value.isoformat())

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**{name: _READERS[name](value) for name, value in json.loads(text).items()})


_READERS: dict[str, Callable[[Any], Any]] = {
    "day": date.fromisoformat,
    "at": time.fromisoformat,
    "minutes": int,
    "zone": str,
    "rule": str,
    "also": lambda listed: tuple(map(datetime.fromisoformat, listed)),
    "skipped": lambda listed: tuple(map(date.fromisoformat, listed)),
    "snoozed": datetime.fromisoformat,
    "is_task": bool,
}


class EntryKind(StrEnum):
    NOTED = auto()  # From a message.
    CHECKBOX = auto()
    CALENDAR = auto()
    REMINDER = auto()


@dataclass(frozen=True, slots=True)
class Entry:
    kind: EntryKind
    source: Excerpt
    title: str
    day: date | None = None
    at: time | None = None
    minutes: int = 0
    rule: str = ""
    is_task: bool = False
    """It stays until it is done, where an appointment passes."""
    changes: tuple[Excerpt, ...] = ()
    """The later words that moved it, or that ended it."""
    ended: Act | None = None
    snoozed: datetime | None = None


@dataclass(frozen=True, slots=True)
class Agenda:
    today: date
    overdue: list[Entry]
    dated: list[Entry]
    undated: list[Entry]
