"""Creating and opening the encrypted file, without ever writing over one."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlite_vec
from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.arguments import storable
from keepsake.domain.backups import Occasion
from keepsake.domain.clock import system_clock
from keepsake.domain.errors import (
    InvalidInputError,
    VaultDamagedError,
    VaultError,
)
from keepsake.domain.translation import _
from keepsake.vault.file import backups, disk, failures, migrations
from keepsake.vault.file.disk import side_file

PAGE_BYTES = 4096
# Each page read from disk has to be decrypted. This holds the rows and keyword index of 100,000
# memories, and is only taken as it is used.
_CACHE_KIB = 192 * 1024
# Checking every page of this much takes about as long as deriving the key. Damage to a larger
# vault is met by its next backup, which reads it all.
_CHECKED_BYTES = 32 * 1024 * 1024
_COMMON_SETTINGS = (
    "temp_store = MEMORY",  # FILE would write plaintext.
    "foreign_keys = ON",
)
_VAULT_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",  # On macOS a plain sync stops at the drive's cache.
    "checkpoint_fullfsync = ON",
    "secure_delete = ON",
    f"cache_size = -{_CACHE_KIB}",
)
# A working copy is thrown away after a crash, and is read through only once or twice.
_COPY_SETTINGS = ("journal_mode = MEMORY", "synchronous = OFF", "cache_size = -16384")


def quoted_passphrase(passphrase: str) -> str:
    """The passphrase as an SQL literal, since PRAGMA takes no parameters."""
    if not isinstance(passphrase, str) or not passphrase:
        raise InvalidInputError(_("The passphrase is empty. A vault needs one."))
    if storable(passphrase) != passphrase:
        raise InvalidInputError(_("The passphrase has a character that cannot be typed."))
    return "'" + passphrase.replace("'", "''") + "'"


def connect(path: Path, passphrase: str) -> sqlite.Connection:
    """A keyed connection with sqlite-vec loaded, which has neither read nor written yet."""
    key = quoted_passphrase(passphrase)
    connection = sqlite.connect(str(path), isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA cipher_log_level = NONE")
    connection.execute(f"PRAGMA key = {key}")
    connection.enable_load_extension(True)
    sqlite_vec.load(connection)
    connection.enable_load_extension(False)
    return connection


def create_file(path: Path, passphrase: str) -> sqlite.Connection:
    quoted_passphrase(passphrase)
    with failures.explained(path):
        # SQLite would replay a log that another vault left here, or delete it.
        taken = [name for name in (path, side_file(path, "-wal")) if os.path.lexists(name)]
        if taken:
            raise VaultError(
                _("{path} already exists. Open it, or choose another name.").format(path=taken[0])
            )
        disk.create_private(path)
        connection = connect(path, passphrase)
        try:
            _configure(connection)
            migrations.upgrade_fully(connection)
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except BaseException:
            connection.close()
            disk.remove_database(path)
            raise
    return connection


def open_file(path: Path, passphrase: str) -> sqlite.Connection:
    with failures.explained(path):
        check_file(path)
        connection = connect(path, passphrase)
        try:
            _check_contents(connection, path)
            if path.stat().st_size <= _CHECKED_BYTES and not backups.is_intact(connection):
                raise failures.damaged(path)
            _configure(connection)
            _upgrade(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


@contextmanager
def working_copy(
    source: Path, passphrase: str, beside: Path, *, upgrade: bool = True
) -> Iterator[sqlite.Connection]:
    """A passing copy of a closed vault. `source` itself is only read."""
    with disk.scratch(side_file(beside, disk.WORKING)) as copy:
        shutil.copyfile(source, copy)
        if side_file(source, "-wal").exists():
            disk.create_private(side_file(copy, "-wal"))
            shutil.copyfile(side_file(source, "-wal"), side_file(copy, "-wal"))
        if not copy.stat().st_size:
            raise failures.damaged(source)
        with closing(connect(copy, passphrase)) as connection:
            _check_contents(connection, source)
            _configure(connection, _COPY_SETTINGS)
            if upgrade:
                migrations.upgrade_fully(connection)
            yield connection


def rekey(path: Path, old: str, new: str) -> None:
    """Give a passing copy a new passphrase, and read it back: PRAGMA rekey hides its failures."""
    with closing(connect(path, old)) as connection:
        _configure(connection, _COPY_SETTINGS)
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute(f"PRAGMA rekey = {quoted_passphrase(new)}")
    with closing(connect(path, new)) as connection:
        if not backups.is_sound(connection):
            raise backups.unreadable(path)


def check_file(path: Path) -> None:
    """Refuse what is wrong with the file before any passphrase is tried."""
    if not path.is_file():
        raise VaultError(
            _("There is no vault at {path}. Choose another file, or create a new vault.").format(
                path=path
            )
        )
    status = path.stat()
    if status.st_size == 0:  # SQLCipher would take it as a new vault, under any passphrase.
        raise VaultDamagedError(
            _("{path} is empty, so it holds no vault. Restore a backup.").format(path=path)
        )
    if status.st_size % PAGE_BYTES and not side_file(path, "-wal").exists():
        raise VaultDamagedError(
            _("{path} is cut off, or is not a Keepsake vault. Restore a backup.").format(path=path)
        )
    writable = status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)
    if not writable or not os.access(path.parent, os.W_OK):
        raise failures.read_only(path)


def _check_contents(connection: sqlite.Connection, path: Path) -> None:
    try:
        application = connection.execute("PRAGMA application_id").fetchone()[0]
    except sqlite.DatabaseError as error:
        if "not a database" not in str(error):
            raise
        raise failures.wrong_passphrase(path) from None
    if application != migrations.APPLICATION_ID:
        raise VaultError(
            _("{path} is not a Keepsake vault. Choose another file.").format(path=path)
        )
    if migrations.format_of(connection) > migrations.FORMAT:
        raise VaultError(
            _("{path} was saved by a newer Keepsake. Update Keepsake to open it.").format(path=path)
        )


def _configure(connection: sqlite.Connection, settings: tuple[str, ...] = _VAULT_SETTINGS) -> None:
    for setting in (*_COMMON_SETTINGS, *settings):
        connection.execute(f"PRAGMA {setting}")


def _upgrade(connection: sqlite.Connection, path: Path) -> None:
    while migrations.format_of(connection) < migrations.FORMAT:
        # Beside the vault, so that a backup drive that is unplugged cannot keep it shut.
        folder = backups.default_folder(path)
        folder.mkdir(exist_ok=True, mode=0o700)
        vault_id = backups.vault_id(connection)
        copy = backups.new_path(folder, system_clock(), vault_id, Occasion.UPGRADE)
        backups.save_copy(connection, copy)
        backups.note_made(path, copy)
        migrations.upgrade(connection)
