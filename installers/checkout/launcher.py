"""An entry among this user's applications that starts the checkout with a double-click."""

import os
import plistlib
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from checkout import environment
from checkout.shell import INSTALLERS, ROOT, SetupError, succeeds

_BOOTSTRAP = INSTALLERS / "bootstrap.py"

# The paths arrive in variables, so that nothing in them is read as PowerShell.
_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK);"
    "$link.TargetPath = $env:TARGET; $link.Arguments = $env:ARGUMENTS; $link.Save()"
)


def add_launcher() -> Path:
    """It runs bootstrap.py, which catches up with a checkout that has changed."""
    if sys.platform == "win32":
        return _add_shortcut()
    command = [str(environment.program("python")), str(_BOOTSTRAP)]
    return _add_app_bundle(command) if sys.platform == "darwin" else _add_desktop_entry(command)


def exec_line(command: Sequence[str]) -> str:
    """A desktop entry escapes twice: as a quoted argument, then as a string."""
    quoted = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", part) + '"' for part in command)
    return " ".join(quoted).replace("\\", "\\\\").replace("%", "%%")


def _add_desktop_entry(command: Sequence[str]) -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    entry = (INSTALLERS / "linux" / "keepsake.desktop").read_text(encoding="utf-8")
    entry = entry.replace("Exec=keepsake", f"Exec={exec_line(command)}")
    entry = entry.replace("Icon=keepsake", f"Icon={ROOT / 'resources' / 'icons' / 'keepsake.svg'}")
    path = data / "applications" / "keepsake.desktop"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(entry, encoding="utf-8")
    return path


def _add_app_bundle(command: Sequence[str]) -> Path:
    bundle = Path.home() / "Applications" / "Keepsake (checkout).app"
    script = bundle / "Contents" / "MacOS" / "keepsake"
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n", encoding="utf-8")
    script.chmod(0o755)
    details = {"CFBundleExecutable": script.name, "CFBundlePackageType": "APPL"}
    (bundle / "Contents" / "Info.plist").write_bytes(plistlib.dumps(details))
    return bundle


def _add_shortcut() -> Path:
    link = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Keepsake.lnk")
    paths = {
        "LINK": str(link),
        "TARGET": str(environment.program("pythonw")),
        "ARGUMENTS": f'"{_BOOTSTRAP}"',
    }
    command = ("powershell", "-NoProfile", "-Command", _MAKE_SHORTCUT)
    if not succeeds(*command, environment=os.environ | paths):
        raise SetupError(f"PowerShell could not make {link}. Start Keepsake from here instead.")
    return link
