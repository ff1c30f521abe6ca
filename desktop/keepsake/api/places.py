"""Where vaults are, and how the window is set up. These import nothing slow, for its sake."""

from pathlib import Path

from keepsake.domain.settings import AllDay, Look
from keepsake.vault import login, placement, preferences


def usual_vault() -> Path:
    """The vault last used, or else the place for the first one."""
    return preferences.default_vault()


def vault_named(path: Path | None) -> Path:
    return path.expanduser() if path else usual_vault()


def recent_vaults() -> list[Path]:
    return [Path(name) for name in preferences.load().recent]


def sync_warning(vault: Path) -> str:
    return placement.sync_warning(vault)


def window_geometry() -> str:
    return preferences.load().geometry


def save_window_geometry(geometry: str) -> None:
    preferences.note_geometry(geometry)


def look() -> Look:
    return preferences.load().look


def save_look(chosen: Look) -> None:
    preferences.note_look(chosen)


def all_day() -> AllDay:
    saved = preferences.load()
    return AllDay(saved.tray, saved.capture_key, login.is_on())


def save_all_day(chosen: AllDay) -> None:
    preferences.note_all_day(chosen.tray, chosen.capture_key)
    if chosen.at_login != login.is_on():
        login.switch(chosen.at_login)
