"""Pictures, scans and recordings: the files that a vault keeps, beside the text read from them.

Each belongs to one passage, which names it. What is read from it follows in the same document.
"""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from operator import index
from typing import Any, Self

from keepsake.domain.memories import FILE_KEY

LONGEST_RECORDING_SECONDS = 3 * 3600
SAMPLES_A_SECOND = 16_000
BYTES_A_SECOND = 2 * SAMPLES_A_SECOND
"""Of decoded sound, which is 16-bit mono."""
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif")
RECORDING_SUFFIXES = (".m4a", ".mp3", ".wav", ".ogg", ".oga", ".opus")


class Medium(StrEnum):
    PICTURE = auto()
    SCAN = auto()
    RECORDING = auto()


@dataclass(frozen=True, slots=True)
class Media:
    medium: Medium
    suffix: str
    data: bytes
    thumbnail: bytes = b""
    """A JPEG."""
    unread: tuple[int, ...] = (0,)
    """A scan's pages that are still to be read, or the millisecond at which a recording goes on."""

    def as_json(self) -> dict[str, Any]:
        return {
            "medium": self.medium,
            "suffix": self.suffix,
            "unread": self.unread,
            "thumbnail": b64encode(self.thumbnail).decode(),
            "data": b64encode(self.data).decode(),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Raises ValueError, TypeError or KeyError. An export puts the suffix in a file's name."""
        unread = tuple(map(index, fields["unread"]))
        if fields["suffix"] not in (*PICTURE_SUFFIXES, *RECORDING_SUFFIXES, ".pdf"):
            raise ValueError
        data, thumbnail = (b64decode(fields[name]) for name in ("data", "thumbnail"))
        return cls(Medium(fields["medium"]), fields["suffix"], data, thumbnail, unread)


class Sense(StrEnum):
    """A model that is fetched on request, by its name on Hugging Face."""

    SPEECH = "openai/whisper-base"
    DESCRIPTIONS = "HuggingFaceTB/SmolVLM-256M-Instruct"


def file_key(data: bytes) -> str:
    return FILE_KEY + hashlib.blake2b(data, digest_size=16).hexdigest()


def part_key(key: str, part: str) -> str:
    """That of a passage which was read from the file with this key."""
    return f"{key}/{part}"


def time_place(seconds: int) -> str:
    """As in "1:05" or "1:01:05"."""
    minutes, second = divmod(seconds, 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def seconds_at(place: str) -> int:
    """0 for a place that is no time."""
    parts = place.split(":")[::-1][:3]
    return sum(int(p) * 60**n for n, p in enumerate(parts) if p.isdecimal() and len(p) < 3)
