"""Starting Keepsake when the user logs in, by each system's own means."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from keepsake.domain import launching
from keepsake.domain.errors import UnavailableError
from keepsake.domain.translation import _

_RUN_KEY, _NAME = r"Software\Microsoft\Windows\CurrentVersion\Run", "Keepsake"


def is_on() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _NAME))
        return False
    return _file().exists()


def switch(on: bool) -> None:
    command = [*launching.command(with_console=False), "--at-login"]
    try:
        if sys.platform == "win32":
            import winreg

            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
                if not on:
                    winreg.DeleteValue(key, _NAME)
        elif on:
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_bytes(_entry(command))
        else:
            _file().unlink(missing_ok=True)
    except OSError as error:
        message = _("Starting at login could not be changed ({reason}).")
        raise UnavailableError(message.format(reason=error.strerror)) from None


def _file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / "app.keepsake.Keepsake.plist"
    settings = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(settings, "autostart", "keepsake.desktop")


def _entry(command: list[str]) -> bytes:
    if sys.platform == "darwin":
        import plistlib

        return plistlib.dumps(
            {"Label": _file().stem, "ProgramArguments": command, "RunAtLoad": True}
        )
    # A desktop entry escapes twice: as a quoted argument, then as a string.
    line = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", part) + '"' for part in command)
    line = line.replace("\\", "\\\\").replace("%", "%%")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName={_NAME}\nExec={line}\n")
