"""Where Keepsake's own files are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent


def resource(*parts: str) -> Path:
    """A shipped file: inside the package once installed, at the top of a checkout before."""
    installed = _PACKAGE / "resources"
    root = installed if installed.is_dir() else _PACKAGE.parent.parent / "resources"
    return root.joinpath(*parts)


def data_folder() -> Path:
    """The folder for vaults, preferences and downloads. It may not exist yet."""
    moved = os.environ.get("KEEPSAKE_HOME")
    if moved:
        return Path(moved).expanduser().absolute()
    return platformdirs.user_data_path("keepsake", appauthor=False)
