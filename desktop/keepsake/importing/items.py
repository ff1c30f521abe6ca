"""A document cut into the items that are stored, each with a key that tells it again."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from keepsake.domain.clock import system_clock
from keepsake.domain.media import Media, Medium
from keepsake.domain.memories import Origin
from keepsake.domain.translation import _
from keepsake.importing.files.findings import (
    Document,
    digest,
)
from keepsake.text.sentences import split_into_passages


class Item(NamedTuple):
    key: str
    origin: Origin
    text: str
    at: datetime | None
    place: str | None = None
    answers: str | None = None
    """For a reply, the key of the user's message."""
    schedule: str | None = None
    heading: str | None = None
    """The key of the passage whose words `place` repeats."""
    speaker: str | None = None
    file: Media | None = None
    facts: Sequence[tuple[str, str, str]] = ()


def passages_of(document: Document) -> list[Item]:
    items = [_standing_for(document, document.file)] if document.file else []
    repeats: Counter[str] = Counter()
    for section in document.sections:
        schedule = section.schedule.to_json() if section.schedule else None
        own: list[Item] = []
        for text in split_into_passages(section.text):
            key = digest(section.place, text)
            repeats[key] += 1
            item = Item(f"{key}.{repeats[key]}", Origin.DOCUMENT, text, section.at, section.place)
            own.append(item._replace(schedule=schedule, facts=() if own else section.facts))
            schedule = None
        heading = next((item.key for item in own if has_place(item.text, section.place)), None)
        items += [item._replace(heading=heading) for item in own]
    return items


def _standing_for(document: Document, file: Media) -> Item:
    words = {
        Medium.PICTURE: _("Picture of {time}: {name}"),
        Medium.SCAN: _("Scan of {time}: {name}"),
        Medium.RECORDING: _("Recording of {time}: {name}"),
    }[file.medium]
    time = f"{document.at or system_clock():%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    text = words.format(time=time, name=document.title)
    return Item(document.file_key, Origin.DOCUMENT, text, document.at, file=file)


def has_place(text: str, place: str | None) -> bool:
    return place is not None and "".join(place.removesuffix("…").split()) in "".join(text.split())
