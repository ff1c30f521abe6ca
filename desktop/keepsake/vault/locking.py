"""When a vault locks, and when the keyring may open it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from keepsake.domain.errors import KeepsakeError
from keepsake.vault import keychain, preferences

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


def automatic_passphrase(path: Path) -> str | None:
    return None if preferences.is_locked(path) else keychain.saved_passphrase(path)


def require_passphrase(path: Path) -> None:
    """Only the passphrase opens the vault next, even if the keyring cannot be reached now."""
    preferences.note_locked(path)
    with suppress(KeepsakeError):
        keychain.discard(path)
