"""Checked copies of an open vault, encrypted under its own key."""

from pathlib import Path

from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.errors import VaultError
from keepsake.domain.translation import _
from keepsake.vault import files


def vault_id(connection: sqlite.Connection) -> str:
    return str(connection.execute("SELECT vault_id FROM identity").fetchone()[0])


def save(connection: sqlite.Connection, target: Path) -> None:
    """Write a copy that has been read back whole. Until then `target` is left as it was."""
    with files.replacing(target) as draft:
        write_checked(connection, draft)


def write_checked(connection: sqlite.Connection, empty_file: Path) -> None:
    """Fill the file with a compact copy, which holds nothing but the rows of today."""
    connection.execute("VACUUM INTO ?", [str(empty_file)])
    # Attached, the copy shares the key that is already derived, which saves 140 ms.
    connection.execute("ATTACH ? AS copy", [str(empty_file)])
    try:
        sound = is_sound(connection, "copy")
    finally:
        connection.execute("DETACH copy")
    if not sound:
        raise unreadable(empty_file)


def unreadable(copy: Path) -> VaultError:
    return VaultError(
        _(
            "A copy written to {folder} did not read back, so it was not kept. Check that drive."
        ).format(folder=copy.parent)
    )


def is_intact(connection: sqlite.Connection) -> bool:
    """Whether the pages on disk are as they were written. Far quicker than `is_sound`."""
    if not connection.execute("PRAGMA cipher_integrity_check").fetchall():
        return True
    # It reads past the log and the cache, so it also objects to pages that are not in use.
    connection.execute("PRAGMA shrink_memory")
    return is_sound(connection)


def is_sound(connection: sqlite.Connection, schema: str = "main") -> bool:
    """Whether every page in use decrypts, and every table and index is well formed."""
    try:
        return bool(connection.execute(f"PRAGMA {schema}.quick_check(1)").fetchall() == [("ok",)])
    except sqlite.DatabaseError as error:
        if "interrupted" in str(error):
            raise
        return False
