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
        raise VaultError(
            _("A copy written to {folder} did not read back. Check that drive.").format(
                folder=empty_file.parent
            )
        )


def is_sound(connection: sqlite.Connection, schema: str = "main") -> bool:
    """Whether every page in use decrypts, and every table and index is well formed."""
    try:
        return bool(connection.execute(f"PRAGMA {schema}.quick_check(1)").fetchall() == [("ok",)])
    except sqlite.DatabaseError as error:
        if "interrupted" in str(error):
            raise
        return False
