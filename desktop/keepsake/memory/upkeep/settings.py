"""The switches of upkeep, and the events that it logs."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class UpkeepSettings:
    SECTION: ClassVar[str] = "upkeep"

    summaries: bool = True
    merging: bool = True
    reflection: bool = True
    fading: bool = True
    retention_days: int = 0
    """Messages are deleted this long after they entered the vault. 0 keeps them for good."""


class Event(StrEnum):
    SUMMARISED = "summarised"
    SUMMARY_FELL_BACK = "summary_fell_back"
    SUMMARY_OUTDATED = "summary_outdated"
    MERGED = "merged"
    REFLECTED = "reflected"
    FADED = "faded"
    EXPIRED = "expired"
