"""Where a vault's host listens: a socket or named pipe that only this user can open."""

import hashlib
import os
import socket
import stat
import sys
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any, TypeAlias

from keepsake.domain.errors import UnavailableError
from keepsake.domain.translation import _

Connection: TypeAlias = Any  # Its class differs on Windows.
_BACKLOG = 64


def address_of(vault: Path) -> str:
    """It rests on no variable, since assistants start their servers with hardly any."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(vault.resolve()))).hexdigest()[:24]
    if sys.platform == "win32":
        return rf"\\.\pipe\keepsake-{name}"
    return f"/tmp/keepsake-{os.getuid()}/{name}"


def listen(vault: Path) -> Listener:
    """Only for whoever has the vault open, so a socket that is there was left by a crash."""
    address = address_of(vault)
    try:
        if sys.platform != "win32":
            Path(address).parent.mkdir(mode=0o700, exist_ok=True)
            _require_own(Path(address).parent)
            Path(address).unlink(missing_ok=True)
        return Listener(address, backlog=_BACKLOG)
    except OSError as error:
        message = _("Other programs cannot reach the vault, for lack of {path} ({reason}).")
        raise UnavailableError(message.format(path=address, reason=error.strerror)) from None


def dial(vault: Path) -> Connection | None:
    """None if the vault has no host."""
    address = address_of(vault)
    with suppress(OSError):
        if sys.platform != "win32":
            _require_own(Path(address).parent)  # Or the passphrase could go to a stranger.
        return Client(address)
    return None


def hang_up(connection: Connection) -> None:
    """From any thread. It wakes one that reads or writes."""
    with suppress(OSError):
        if sys.platform == "win32":
            connection.close()
        else:
            with socket.socket(fileno=os.dup(connection.fileno())) as twin:
                twin.shutdown(socket.SHUT_RDWR)


def _require_own(folder: Path) -> None:
    status = folder.lstat()
    if sys.platform != "win32" and (
        status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700
    ):
        raise PermissionError(0, _("its folder is not yours alone"))
