"""Sources and findings as JSON, to pass between processes. Unlike a pickle, it runs nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import IO, Any

from keepsake.domain.agenda import Schedule
from keepsake.domain.media import Media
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
            said = [(*turn[:3], _text(turn.at), turn.speaker) for turn in turns]
            return ["chat", provider, key, title, _text(at), said, learnable]
        case Document(provider, key, title, at, sections, location, stamp, file, file_key):
            parts = list(map(_of_section, sections))
            origin = [location, stamp, file and file.as_json(), file_key]
            return ["document", provider, key, title, _text(at), parts, *origin]
        case SavedMemories(provider, notes):
            return ["memories", provider, list(map(_of_section, notes))]
        case Skipped(name, reason):
            return ["skipped", name, reason]
    return []


def decoded(fields: list[Any]) -> Finding | OwnExport:
    match fields:
        case ["chat", provider, key, title, at, said, learnable]:
            turns = [
                Turn(own, Origin(by), text, _time(then), name) for own, by, text, then, name in said
            ]
            return Chat(provider, key, title, _time(at), turns, learnable)
        case ["document", provider, key, title, at, parts, location, stamp, file, file_key]:
            sections = list(map(_to_section, parts))
            kept = file and Media.from_json(file)
            return Document(
                provider, key, title, _time(at), sections, location, stamp, kept, file_key
            )
        case ["memories", provider, notes]:
            return SavedMemories(provider, list(map(_to_section, notes)))
        case ["skipped", name, reason]:
            return Skipped(name, reason)
    return OwnExport()


def _of_section(section: Section) -> list[object]:
    schedule = section.schedule and section.schedule.to_json()
    return [section.text, section.place, _text(section.at), schedule, section.facts]


def _to_section(fields: list[Any]) -> Section:
    text, place, at, schedule, facts = fields
    when = schedule and Schedule.from_json(schedule)
    return Section(text, place, _time(at), when, tuple(map(tuple, facts)))


def _text(at: datetime | None) -> str | None:
    return at.isoformat() if at else None


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
