"""The little that must be known before a vault is unlocked. It holds paths, and nothing private."""

import json
import os
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from keepsake.domain.locations import data_folder
from keepsake.domain.settings import TEXT_PERCENTS, Look, Theme
from keepsake.domain.translation import LANGUAGES

_MOST_RECENT = 8
_writing = threading.Lock()


@dataclass(frozen=True)
class Preferences:
    recent: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()
    """Vaults that the user locked, which the keyring must not open."""
    geometry: str = ""
    tray: bool = False
    capture_key: bool = False
    look: Look = field(default_factory=Look)


def load() -> Preferences:
    """A missing or mangled file gives the defaults, since nothing in it is irreplaceable."""
    try:
        saved = json.loads(_file().read_text("utf-8"))
        return Preferences(
            tuple(map(str, saved["recent"])),
            tuple(map(str, saved["locked"])),
            str(saved["geometry"]),
            bool(saved.get("tray")),
            bool(saved.get("capture_key")),
            _look(saved.get("look")),
        )
    except (OSError, ValueError, LookupError, TypeError):
        return Preferences()


def default_vault() -> Path:
    """The vault last used, or else the place for the first one."""
    recent = load().recent
    return Path(recent[0]) if recent else data_folder() / "memory.keepsake"


def note_opened(path: Path) -> None:
    with _writing:
        others = _without(load(), path)
        _save(replace(others, recent=(str(path.resolve()), *others.recent)[:_MOST_RECENT]))


def note_locked(path: Path) -> None:
    with _writing:
        saved = load()
        _save(replace(saved, locked=tuple({*saved.locked, str(path.resolve())})))


def note_deleted(path: Path) -> None:
    with _writing:
        _save(_without(load(), path))


def note_geometry(geometry: str) -> None:
    with _writing:
        _save(replace(load(), geometry=geometry))


def note_all_day(tray: bool, capture_key: bool) -> None:
    with _writing:
        _save(replace(load(), tray=tray, capture_key=capture_key))


def note_look(look: Look) -> None:
    with _writing:
        _save(replace(load(), look=look))


def is_locked(path: Path) -> bool:
    return str(path.resolve()) in load().locked


def _look(saved: Any) -> Look:
    """A choice that this release lacks must not cost the list of locked vaults."""
    with suppress(ValueError, LookupError, TypeError):
        if saved["text_percent"] in TEXT_PERCENTS and saved["language"] in ("", *LANGUAGES):
            return Look(Theme(saved["theme"]), saved["text_percent"], saved["language"])
    return Look()


def _without(saved: Preferences, path: Path) -> Preferences:
    name = str(path.resolve())
    return replace(
        saved,
        recent=tuple(other for other in saved.recent if other != name),
        locked=tuple(other for other in saved.locked if other != name),
    )


def _file() -> Path:
    return data_folder() / "preferences.json"


def _save(preferences: Preferences) -> None:
    # A full or read-only disk must not keep anyone from opening or locking their vault.
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor, name = tempfile.mkstemp(dir=data_folder(), suffix=".partial")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(asdict(preferences), file, indent=1)
            Path(name).replace(_file())
        finally:
            Path(name).unlink(missing_ok=True)
