"""Keeping a vault safe: checkpoints, backups, checks, a change of passphrase, and deletion."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from keepsake.domain.backups import Backup, Occasion, PassphraseChange
from keepsake.domain.errors import KeepsakeError, VaultError, WrongPassphraseError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.vault import keychain
from keepsake.vault.database import Database, claim
from keepsake.vault.file import backups, disk, failures, opening
from keepsake.vault.tables import scrubbing, vectors
from keepsake.vault.tables.transaction import Transaction

BACKUP_INTERVAL = timedelta(hours=1)
# Up to this size a backup takes a fraction of a second, so closing makes one however recent the
# last is.
_QUICK_BYTES = 8 * 1024 * 1024
REWRITTEN_IN_PLACE_BYTES = 256 * 1024 * 1024
"""Writing over the old pages takes as much memory as the vault is large. A copy takes none."""
_SALT_BYTES = 16


class Safekeeping:
    def __init__(self, database: Database, passphrase: str) -> None:
        self._database = database
        self._path = database.path
        self.passphrase = passphrase
        self._vault_id = database.read(lambda tx: backups.vault_id(tx.connection))
        self._revised = False
        self._lock = threading.RLock()  # One piece of work on the backups at a time.

    def keep_safe(self, cancel: Cancellation) -> None:
        """Make the one file complete, and back it up if that is due."""
        self._back_up_if_due(BACKUP_INTERVAL, cancel)

    def scrub(self, tx: Transaction, cancel: Cancellation) -> None:
        """Leave no trace in the vault of what was deleted. Run it outside a transaction."""
        with scrubbing.interruptible(tx.connection, cancel):
            scrubbing.rebuild_keywords(tx)
            if in_place := self._path.stat().st_size <= REWRITTEN_IN_PLACE_BYTES:
                tx.execute("VACUUM")
        if not in_place:
            self._replace_with_copy(tx, self.passphrase, cancel)
        scrubbing.finish(tx)

    def close(self, cancel: Cancellation) -> None:
        """A backup that fails does not keep the vault open. The next idle time reports it."""
        with suppress(KeepsakeError, OSError):
            quick = self._path.stat().st_size <= _QUICK_BYTES
            self._back_up_if_due(timedelta() if quick else BACKUP_INTERVAL, cancel)

    def back_up(self, folder: Path | None = None) -> Path:
        """Back up now. A copy in a `folder` of the user's is theirs: never thinned or scrubbed."""
        with self._lock:
            if folder is None:
                return self._back_up_and_thin(Cancellation())
            with failures.of_backup(folder):
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            return self._database.read(self._save, folder, Cancellation())[0]

    def backups(self) -> list[Backup]:
        return backups.newest_first(self._path, self._vault_id)

    def choose_folder(self, parent: Path | None) -> None:
        """Keep later backups under `parent`, or beside the vault. A first one proves it works."""
        with self._lock:
            before = backups.read_record(self._path)
            chosen = parent and str(backups.folder_within(parent.resolve(), self._path))
            known = dict.fromkeys([*before.former, before.chosen])
            former = tuple(folder for folder in known if folder and folder != chosen)
            with failures.explained(self._path):
                backups.change_record(self._path, chosen=chosen, former=former)
                try:
                    self._back_up_and_thin(Cancellation())
                except KeepsakeError:
                    backups.change_record(self._path, chosen=before.chosen, former=before.former)
                    raise

    def revise_backups(self, revise: Callable[[Transaction], bool], cancel: Cancellation) -> None:
        """Run `revise` on a copy of each backup, which replaces the backup if it returns True.

        Those that cannot be opened are left as they are, and named in the backups' record.
        """

        def rewrite(backup: Backup) -> None:
            with (
                opening.working_copy(backup.path, self.passphrase, self._path) as connection,
                scrubbing.interruptible(connection, cancel),
            ):
                if revise(Transaction(connection, self._database.clock())):
                    backups.save_copy(connection, backup.path)
                    disk.remove_sides(backup.path)

        with self._lock, failures.explained(self._path):
            self._remove_leftovers()
            unreached = self._for_each_backup(rewrite)
            backups.change_record(self._path, unreached=tuple(map(str, unreached)))
            self._revised = True

    def worth_revising_again(self) -> bool:
        """Whether an absent drive is back, or a backup that failed is untried since opening."""
        paths = map(Path, backups.read_record(self._path).unreached)
        return any(path.is_dir() or (path.is_file() and not self._revised) for path in paths)

    def change_passphrase(self, current: str, new: str) -> PassphraseChange:
        """After a crash at any point, one of the two passphrases opens the whole vault."""
        opening.quoted_passphrase(new)
        with self._lock:
            if current != self.passphrase:
                raise WrongPassphraseError(_("That is not the current passphrase. Try again."))
            self._database.read(self._replace_with_copy, new, Cancellation())
            in_keyring = update_keyring(self._path, new)
            left = self._for_each_backup(
                lambda backup: _rekey_backup(backup.path, current, new, self._path)
            )
        return PassphraseChange(in_keyring, left)

    def check(self) -> None:
        """Read every page. Raises VaultDamagedError, after which nothing more is written."""
        self._database.read(self._check)

    def rebuild_indexes(self) -> None:
        """Make the keyword index again now, and queue every memory to be embedded again."""
        self._database.write(_rebuild_indexes)

    def unreached(self) -> list[Path]:
        """The backups, and folders of them, that may still hold something forgotten."""
        paths = map(Path, backups.read_record(self._path).unreached)
        return [path for path in paths if path.is_file() or not path.parent.is_dir()]

    def discard_unreached(self) -> None:
        """Delete those backups, and stop looking for absent folders that are no longer in use."""
        with self._lock:
            unreached = self.unreached()
            for backup in self.backups():
                if backup.path in unreached:
                    with failures.explained(backup.path):
                        disk.remove_database(backup.path)
            record = backups.read_record(self._path)
            former = tuple(folder for folder in record.former if Path(folder) not in unreached)
            left = tuple(path for path in record.unreached if path == record.chosen)
            with failures.explained(self._path):
                backups.change_record(self._path, former=former, unreached=left)

    def _replace_with_copy(self, tx: Transaction, passphrase: str, cancel: Cancellation) -> None:
        """The file is replaced in one step, by a compact copy that has been checked."""
        path = self._path
        if self._database.damaged:
            raise failures.damaged(path)
        if not scrubbing.checkpoint(tx):
            raise failures.in_use(path)
        with disk.scratch(disk.side_file(path, disk.DRAFT)) as draft:
            with scrubbing.interruptible(tx.connection, cancel):
                backups.write_checked(tx.connection, draft)
            if passphrase != self.passphrase:
                opening.rekey(draft, self.passphrase, passphrase)
            tx.connection.close()
            try:
                disk.remove_sides(path)
                disk.move_durably(draft, path)
                self.passphrase = passphrase
            finally:
                tx.connection = opening.open_file(path, self.passphrase)

    def _check(self, tx: Transaction) -> None:
        if not backups.is_intact(tx.connection):
            raise failures.damaged(self._path)

    def _for_each_backup(self, work: Callable[[Backup], None]) -> list[Path]:
        """Returns the backups for which `work` failed, and the folders whose drive is absent."""
        failed = [folder for folder in backups.folders(self._path) if not folder.parent.is_dir()]
        for backup in self.backups():
            try:
                with failures.explained(backup.path):
                    work(backup)
            except VaultError:
                failed.append(backup.path)
        return failed

    def _back_up_if_due(self, interval: timedelta, cancel: Cancellation) -> None:
        if self._database.damaged:
            raise failures.damaged(self._path)
        with self._lock:
            self._database.read(scrubbing.checkpoint)
            with failures.explained(self._path):
                changed = self._path.stat().st_mtime_ns != backups.read_record(self._path).backed_up
            now = self._database.clock()
            routine = [backup for backup in self.backups() if backup.occasion == Occasion.ROUTINE]
            recent = any(abs(now - backup.at) < interval for backup in routine)
            if not routine or (changed and not recent):
                self._back_up_and_thin(cancel)

    def _back_up_and_thin(self, cancel: Cancellation) -> Path:
        folder = backups.folder(self._path)
        with failures.of_backup(folder):
            # Not its parents: their absence means an unplugged drive.
            folder.mkdir(exist_ok=True, mode=0o700)
            self._remove_leftovers()
            path, modified = self._database.read(self._save, folder, cancel)
            backups.change_record(self._path, backed_up=modified)
            backups.note_made(self._path, path)
            for old in backups.surplus(self.backups()):
                disk.remove_database(old.path)
        return path

    def _save(self, tx: Transaction, folder: Path, cancel: Cancellation) -> tuple[Path, int]:
        """Returns the copy, and the vault's modification time as of it."""
        scrubbing.checkpoint(tx)
        target = backups.new_path(folder, tx.now, self._vault_id, Occasion.ROUTINE)
        with failures.of_backup(folder), scrubbing.interruptible(tx.connection, cancel):
            backups.save_copy(tx.connection, target)
        return target, self._path.stat().st_mtime_ns

    def _remove_leftovers(self) -> None:
        for leftover in backups.leftovers(self._path):
            leftover.unlink(missing_ok=True)


def _rebuild_indexes(tx: Transaction) -> None:
    tx.execute("REINDEX")
    scrubbing.rebuild_keywords(tx)
    vectors.clear(tx)


def _rekey_backup(backup: Path, old: str, new: str, vault: Path) -> None:
    with disk.replacing(backup) as draft:
        with opening.working_copy(backup, old, vault, upgrade=False) as connection:
            backups.write_checked(connection, draft)
        opening.rekey(draft, old, new)
    disk.remove_sides(backup)


def update_keyring(vault: Path, new: str) -> bool | None:
    if keychain.saved_passphrase(vault) is None:
        return None
    try:
        keychain.remember(vault, new)
    except KeepsakeError:
        return False
    return True


def delete_vault(path: Path) -> None:
    """Delete a closed vault, with its backups and its keyring entry.

    Nothing is deleted while some of it is out of reach, since nothing would then name it.
    """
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
        with failures.explained(path):
            own, strangers = _own_and_strangers(path)
        for backup in own:
            with failures.explained(backup.path):
                disk.remove_database(backup.path)
        with failures.explained(path):
            disk.remove_database(path)
            for leftover in backups.leftovers(path):
                leftover.unlink(missing_ok=True)
            if not strangers:
                backups.record_file(path).unlink(missing_ok=True)
        for folder in folders:
            with suppress(OSError):  # It stays if the user keeps files of their own in it.
                folder.rmdir()
    finally:
        lock.release()
    disk.side_file(path, ".lock").unlink(missing_ok=True)


def _own_and_strangers(vault: Path) -> tuple[list[Backup], bool]:
    """Its backups, and whether there are any of a lost vault that had the same path.

    Without the passphrase they are told apart by the salt, which every copy of a vault shares.
    """
    found = backups.newest_first(vault)
    salt = _salt(vault) if vault.exists() else None
    marks = {backup.mark for backup in found if _salt(backup.path) == salt}
    own = [backup for backup in found if backup.mark in marks]
    return own, own != found


def _salt(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SALT_BYTES)
