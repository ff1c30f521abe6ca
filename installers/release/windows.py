"""The per-user Windows installer."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from checkout.shell import INSTALLERS, SetupError, require
from release.places import DIST, ICONS, PROGRAM_FOLDER


def wrap(version: str) -> Iterator[Path]:
    installer = DIST / f"keepsake-{version}-windows-setup.exe"
    compile_installer(version, PROGRAM_FOLDER, ICONS / "keepsake.ico", installer)
    yield installer


def compile_installer(version: str, folder: Path, icon: Path, installer: Path) -> None:
    usual = os.path.expandvars(r"%ProgramFiles(x86)%\NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=usual)
    if makensis is None:
        raise SetupError("NSIS is missing. Install it (winget install NSIS.NSIS), and try again.")
    values = {"VERSION": version, "FOLDER": folder, "ICON": icon, "OUTPUT": installer}
    require(
        *(makensis, "-V2", "-WX", *(f"-D{name}={value}" for name, value in values.items())),
        INSTALLERS / "windows" / "keepsake.nsi",
        otherwise="makensis failed. Read its message above.",
    )
