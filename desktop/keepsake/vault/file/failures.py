"""SQLite's and the system's complaints, put into words that the user can act on."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.errors import (
    KeepsakeError,
    VaultDamagedError,
    VaultError,
    VaultInUseError,
    WrongPassphraseError,
)
from keepsake.domain.translation import _


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn failures of the file or its disk into VaultErrors. Mistakes in SQL pass unchanged."""
    try:
        yield
    except sqlite.DatabaseError as error:
        explanation = _explain_sqlite(str(error), path)
        if explanation is None:
            raise
        raise explanation from error
    except OSError as error:
        raise _explain_system(error, path) from error


@contextmanager
def of_backup(folder: Path) -> Iterator[None]:
    """Blame the backup's folder, in an error that lets other work on the vault go on."""
    try:
        yield
    except (OSError, sqlite.OperationalError) as error:
        if isinstance(error, sqlite.OperationalError) and _means_damage(str(error)):
            raise
        cause = error.strerror if isinstance(error, OSError) else str(error)
        raise KeepsakeError(
            _(
                "No backup could be written to {folder} ({cause}). The vault itself is safe. "
                "Connect that drive, free some space on it, or choose another folder."
            ).format(folder=folder, cause=cause)
        ) from error


def damaged(path: Path) -> VaultDamagedError:
    return VaultDamagedError(
        _("{path} is damaged. Keepsake has left it as it is. Restore a backup.").format(path=path)
    )


def wrong_passphrase(path: Path) -> VaultError:
    return WrongPassphraseError(
        _(
            "That passphrase does not open {name}. Try again. "
            "If you are sure of it, the file is damaged or is not a vault: restore a backup."
        ).format(name=path.name)
    )


def in_use(path: Path) -> VaultInUseError:
    return VaultInUseError(
        _("{path} is open in another copy of Keepsake. Lock or close that one first.").format(
            path=path
        )
    )


def read_only(path: Path) -> VaultError:
    return VaultError(
        _(
            "{path} or its folder is read-only. Allow writing, or copy it to a folder of your own."
        ).format(path=path)
    )


def _disk_full(path: Path) -> VaultError:
    return VaultError(
        _(
            "The disk that holds {path} is full, so the last change was not saved. "
            "Everything earlier is safe. Free some space and try again."
        ).format(path=path)
    )


def _disk_failed(path: Path, cause: str) -> VaultError:
    return VaultError(
        _(
            "Keepsake could not use {path} ({cause}). "
            "Check that its drive is connected and has free space."
        ).format(path=path, cause=cause)
    )


def _explain_sqlite(message: str, path: Path) -> VaultError | None:
    if "disk is full" in message:
        return _disk_full(path)
    if "readonly database" in message:
        return read_only(path)
    if "database is locked" in message:
        return in_use(path)
    if _means_damage(message):
        return damaged(path)
    if "disk I/O error" in message or "unable to open database" in message:
        return _disk_failed(path, message)
    return None


def _means_damage(message: str) -> bool:
    # SQLCipher reports a page that fails its checksum as a bare "SQL logic error".
    return "malformed" in message or message in ("file is not a database", "SQL logic error")


def _explain_system(error: OSError, path: Path) -> VaultError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _disk_full(path)
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return read_only(path)
    return _disk_failed(path, error.strerror or type(error).__name__)
