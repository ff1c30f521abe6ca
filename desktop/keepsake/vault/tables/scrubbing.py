"""Removing the last traces of deleted text from the file.

`secure_delete` blanks a deleted row, but words stay in the keyword index's segments, in pages
that were split earlier, and in the write-ahead log. Only rewriting all three removes them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.changes import Area
from keepsake.domain.errors import VaultInUseError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.vault.tables.transaction import Transaction

_STEPS_BETWEEN_CHECKS = 20_000  # Of SQLite's virtual machine: a few milliseconds.


class Place(StrEnum):
    VAULT = "vault"
    BACKUPS = "backups"


def flag(tx: Transaction, place: Place) -> None:
    """Call it in the transaction that deletes, so that a crash cannot skip the scrub."""
    tx.execute("INSERT OR IGNORE INTO scrubs_due VALUES (?)", [place])
    tx.note(Area.ERASING)


def unflag(tx: Transaction, place: Place) -> None:
    tx.execute("DELETE FROM scrubs_due WHERE place = ?", [place])
    tx.note(Area.ERASING)


def due(tx: Transaction) -> set[Place]:
    return {Place(place) for place in tx.column("SELECT place FROM scrubs_due")}


def finish(tx: Transaction) -> None:
    """Once the vault is rewritten, empty its log. The flag is cleared last."""
    if not checkpoint(tx):
        raise VaultInUseError(
            _("Another program is reading the vault, so erasing cannot finish. Close it first.")
        )
    unflag(tx, Place.VAULT)
    checkpoint(tx)


def rebuild_keywords(tx: Transaction) -> None:
    tx.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def checkpoint(tx: Transaction) -> bool:
    """Move the log into the one file and empty it. A reader prevents that without an error."""
    return not tx.value("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def interruptible(connection: sqlite.Connection, cancel: Cancellation) -> Iterator[None]:
    """Let a cancel stop the long statements in this block. SQLite rolls each one back."""
    cancel.check()
    connection.set_progress_handler(lambda: cancel.requested, _STEPS_BETWEEN_CHECKS)
    try:
        yield
    except sqlite.DatabaseError:
        cancel.check()
        raise
    finally:
        connection.set_progress_handler(None, 0)
