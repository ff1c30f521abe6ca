"""Deleting a closed vault, with its backups and its keyring entry."""

from contextlib import suppress
from pathlib import Path

from keepsake.domain.errors import VaultError
from keepsake.domain.translation import _
from keepsake.vault import backups, failures, files, keychain
from keepsake.vault.database import claim


def delete_vault(path: Path) -> None:
    """Nothing is deleted while some of it is out of reach, since nothing would then name it."""
    path = path.resolve()
    lock = claim(path)
    try:
        folders = backups.folders(path)
        if not folders[0].parent.is_dir():
            raise VaultError(
                _(
                    "The backups in {folder} cannot be reached, so nothing was deleted. "
                    "Connect their drive, or choose another folder for backups first."
                ).format(folder=folders[0])
            )
        keychain.discard(path)
        for backup in backups.newest_first(path):
            with failures.explained(backup.path):
                files.remove_database(backup.path)
        with failures.explained(path):
            files.remove_database(path)
            for leftover in [*backups.leftovers(path), backups.record_file(path)]:
                leftover.unlink(missing_ok=True)
        for folder in folders:
            with suppress(OSError):  # It stays if the user keeps files of their own in it.
                folder.rmdir()
    finally:
        lock.release()
    files.side_file(path, ".lock").unlink(missing_ok=True)
