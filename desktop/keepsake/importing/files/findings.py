"""What the readers find in a file, before any of it is stored."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar, NamedTuple

from keepsake.domain.agenda import Schedule
from keepsake.domain.clock import local_time
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.media import Media
from keepsake.domain.memories import ContainerKind, Origin
from keepsake.domain.transfer import Skipped
from keepsake.text.words import shortened

_LATEST_SECONDS = 1e11  # The year 5138. A larger number counts smaller units.
_YEARS = range(1971, 3000)  # Zero stands for "unknown", and some systems cannot convert beyond.
_PLACE_CHARACTERS = 60


class UnreadableError(InvalidInputError):
    """One file or item cannot be imported. The message leaves its name to whoever reports it."""


class Turn(NamedTuple):
    key: str
    origin: Origin
    text: str
    at: datetime | None
    speaker: str | None = None
    """In a chat between people, until one of them is known to be the user."""


@dataclass(frozen=True, slots=True)
class Chat:
    kind: ClassVar = ContainerKind.CONVERSATION
    provider: str
    key: str
    title: str
    at: datetime | None
    turns: Sequence[Turn]
    learnable: bool = True


class Section(NamedTuple):
    """A page, the text under a heading, or an event. A long one becomes several passages."""

    text: str
    place: str | None = None
    at: datetime | None = None
    schedule: Schedule | None = None
    facts: tuple[tuple[str, str, str], ...] = ()
    """To offer in Review: a subject, a slot and a value."""


@dataclass(frozen=True, slots=True)
class Document:
    kind: ClassVar = ContainerKind.DOCUMENT
    provider: str
    key: str
    title: str
    at: datetime | None
    sections: Sequence[Section]
    location: str | None = None
    stamp: str | None = None
    file: Media | None = None
    file_key: str = ""
    """That of the file as it came, since a picture is kept in another form."""


@dataclass(frozen=True, slots=True)
class SavedMemories:
    """What another assistant noted about the user: one statement in each section."""

    provider: str
    notes: Sequence[Section]


@dataclass(frozen=True, slots=True)
class OwnExport:
    """The file is Keepsake's own JSON, which `keepsake_json_store` reads."""


class Kept(NamedTuple):
    """From a document's reader: the file is to be kept, and read by a model later."""

    file: Media
    at: datetime | None = None


class Attachment(NamedTuple):
    """A file within the document that was found last."""

    name: str
    data: bytes


Finding = Chat | Document | SavedMemories | Skipped


def moment(value: object) -> datetime | None:
    """A time in ISO 8601 or since 1970, in the user's zone. One without a zone is UTC."""
    try:
        at = _parse_time(value)
        return local_time(at) if at and at.year in _YEARS else None
    except (ValueError, OverflowError, OSError):
        return None


def digest(*parts: object) -> str:
    """A key for something that has no id of its own."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def _parse_time(value: object) -> datetime | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        seconds = float(value)
    except ValueError:
        at = datetime.fromisoformat(str(value).strip())
        return at if at.tzinfo else at.replace(tzinfo=UTC)
    for _unit in ("milliseconds", "microseconds", "nanoseconds"):
        if seconds > _LATEST_SECONDS:
            seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)


class Block(NamedTuple):
    text: str
    heading: str | None = None
    """Set if this block is a heading: its words, without any markup that `text` keeps."""


def sections_of(blocks: Iterable[Block]) -> Iterator[Section]:
    """Blocks grouped by heading. One with nothing under it stays with the next section."""
    texts: list[str] = []
    place, has_body = None, False
    for block in blocks:
        if not block.text.strip():
            continue
        if block.heading is None:
            has_body = True
        else:
            if has_body:
                yield Section("\n\n".join(texts), place)
                texts, has_body = [], False
            place = shortened(block.heading, _PLACE_CHARACTERS) or None
        texts.append(block.text.strip("\n"))
    if texts:
        yield Section("\n\n".join(texts), place)
