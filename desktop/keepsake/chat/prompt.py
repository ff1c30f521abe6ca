"""Putting memories into words for the model: dated, attributed, and apart from instructions."""

import tomllib
from datetime import date, datetime
from functools import cache
from typing import Any

from keepsake.domain.locations import resource
from keepsake.domain.memories import ASSISTANT, ME, Kind, Origin, Scope, State, StoredMemory
from keepsake.text.words import shortened

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LONGEST_NAME = 80
_ENDS = 450  # Characters.


@cache
def section(name: str) -> dict[str, Any]:
    found: dict[str, Any] = tomllib.loads(resource("prompts", "chat.toml").read_text("utf-8"))[name]
    return found


def phrase(part: str, key: str, /, **values: object) -> str:
    return str(section(part)[key]).format(**values)


def request_in(message: str) -> str:
    """Of a long message only its ends, since a request stands before or after a paste."""
    return message if len(message) <= 2 * _ENDS else f"{message[:_ENDS]}\n{message[-_ENDS:]}"


def listed(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *lines]) if lines else ""


def today(at: datetime) -> str:
    return phrase("turn", "today", weekday=_WEEKDAYS[at.weekday()], day=_day(at))


def day_in_words(day: date, weekday: bool = False) -> str:
    """In English, whatever the locale, and in fewer tokens than digits take."""
    written = f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
    return f"{_WEEKDAYS[day.weekday()]} {written}" if weekday else written


def citation(passage: StoredMemory, title: str) -> str:
    """The file and the place in it, such as "lease.pdf, page 3"."""
    return ", ".join(shortened(name, _LONGEST_NAME) for name in (title, passage.place) if name)


def line(memory: StoredMemory, words: str, title: str = "", later: bool = False) -> str:
    """One line that gives `words` of `memory`. They cannot close their quotation."""
    text = " ".join(words.split())
    if memory.kind == Kind.SLOT:
        return _fact(memory, text)
    return phrase(
        "quote",
        "later" if later else _voice(memory),
        day=_day(memory.at),
        text=text.replace('"', "'"),
        speaker=shortened(memory.speaker or "", _LONGEST_NAME),
        source=citation(memory, title),
    )


def _voice(memory: StoredMemory) -> str:
    if memory.scope in (Scope.ANSWER, Scope.CORRECTION):
        return memory.scope.value
    if memory.kind != Kind.EPISODE:
        return memory.kind.value
    if memory.speaker:
        return "speaker"
    if memory.origin == Origin.ASSISTANT:
        return "assistant"
    return "pasted" if memory.pasted or memory.origin == Origin.DOCUMENT else "user"


def _fact(memory: StoredMemory, text: str) -> str:
    value = " ".join((memory.value or "").split())
    if memory.due_on:
        return phrase("quote", "reminder", day=_day(memory.due_on), value=value)
    if memory.subject == ME:
        text = phrase("quote", "own_fact", slot=memory.slot, value=value)
    if memory.state == State.SUPERSEDED:
        until = _day(memory.valid_until or memory.at)
        return phrase("quote", "past_fact", fact=text, day=_day(memory.at), until=until)
    if memory.subject == ASSISTANT:
        return text
    return phrase("quote", "fact", fact=text, day=_day(memory.at))


def _day(at: date) -> str:
    return at.isoformat()[:10]
