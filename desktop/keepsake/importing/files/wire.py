"""Sources and findings as JSON, to pass between processes. Unlike a pickle, it runs nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import IO, Any

from keepsake.domain.agenda import Schedule
from keepsake.domain.memories import Origin
from keepsake.domain.transfer import Skipped
from keepsake.importing.files.findings import (
    Chat,
    Document,
    Finding,
    OwnExport,
    SavedMemories,
    Section,
    Turn,
)
from keepsake.importing.files.sources import Source


def of_source(source: Source) -> list[object]:
    return [source.name, source.location, source.size, _text(source.modified), source.stamp]


def to_source(fields: list[Any], opener: Callable[[], IO[bytes]]) -> Source:
    name, location, size, modified, stamp = fields
    return Source(name, location, size, _time(modified), opener, stamp)


def encoded(found: Finding | OwnExport) -> list[object]:
    match found:
        case Chat(provider, key, title, at, turns, learnable):
            said = [(*turn[:3], _text(turn.at)) for turn in turns]
            return ["chat", provider, key, title, _text(at), said, learnable]
        case Document(provider, key, title, at, sections, location, stamp):
            parts = list(map(_of_section, sections))
            return ["document", provider, key, title, _text(at), parts, location, stamp]
        case SavedMemories(provider, notes):
            return ["memories", provider, list(map(_of_section, notes))]
        case Skipped(name, reason):
            return ["skipped", name, reason]
    return []


def decoded(fields: list[Any]) -> Finding | OwnExport:
    match fields:
        case ["chat", provider, key, title, at, said, learnable]:
            turns = [Turn(own, Origin(who), text, _time(then)) for own, who, text, then in said]
            return Chat(provider, key, title, _time(at), turns, learnable)
        case ["document", provider, key, title, at, parts, location, stamp]:
            sections = list(map(_to_section, parts))
            return Document(provider, key, title, _time(at), sections, location, stamp)
        case ["memories", provider, notes]:
            return SavedMemories(provider, list(map(_to_section, notes)))
        case ["skipped", name, reason]:
            return Skipped(name, reason)
    return OwnExport()


def _of_section(section: Section) -> list[object]:
    schedule = section.schedule and section.schedule.to_json()
    return [section.text, section.place, _text(section.at), schedule]


def _to_section(fields: list[Any]) -> Section:
    text, place, at, schedule = fields
    return Section(text, place, _time(at), schedule and Schedule.from_json(schedule))


def _text(at: datetime | None) -> str | None:
    return at.isoformat() if at else None


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
