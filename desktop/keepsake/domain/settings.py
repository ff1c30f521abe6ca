"""The sections of settings that are kept inside the vault. The model's are in `models`."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from keepsake.domain.clock import to_stored

_USUAL_IDLE_MINUTES = 15


@dataclass(frozen=True, slots=True)
class LockSettings:
    """None stands for the default, which is off for those who unlock automatically."""

    SECTION: ClassVar[str] = "locking"

    unlock_automatically: bool = False
    idle_minutes: int | None = None
    with_screen: bool | None = None

    @property
    def minutes_until_lock(self) -> int:
        """0 means never."""
        if self.idle_minutes is not None:
            return self.idle_minutes
        return 0 if self.unlock_automatically else _USUAL_IDLE_MINUTES

    @property
    def locks_with_screen(self) -> bool:
        return not self.unlock_automatically if self.with_screen is None else self.with_screen


@dataclass(frozen=True, slots=True)
class LearningSettings:
    SECTION: ClassVar[str] = "learning"

    switched_at: tuple[int, ...] = ()
    """When learning was paused, resumed, paused again and so on, as stored times."""
    never: tuple[str, ...] = ()
    """Slots, topics or words that are never learned."""
    unread: bool = False
    """Whether some messages have had no capable model to read them, and the user has not heard."""

    @property
    def paused(self) -> bool:
        return len(self.switched_at) % 2 == 1

    def was_paused(self, at: datetime) -> bool:
        return sum(switch <= to_stored(at) for switch in self.switched_at) % 2 == 1


@dataclass(frozen=True, slots=True)
class UpkeepSettings:
    SECTION: ClassVar[str] = "upkeep"

    summaries: bool = True
    merging: bool = True
    reflection: bool = True
    fading: bool = True
    retention_days: int = 0
    """Messages are deleted this long after they entered the vault. 0 keeps them for good."""


@dataclass(frozen=True, slots=True)
class AllDay:
    """These are of the computer, and so are kept in no vault."""

    tray: bool = False
    capture_key: bool = False
    at_login: bool = False


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


TEXT_PERCENTS = (90, 100, 115, 130, 150)


@dataclass(frozen=True, slots=True)
class Look:
    """Kept outside the vault, since the unlock screen needs it too."""

    theme: Theme = Theme.SYSTEM
    text_percent: int = 100
    language: str = ""
    """Empty for the system's."""
