"""Checking an open vault, and making its indexes again from the text."""

from pathlib import Path

from keepsake.vault import copies, failures, scrubbing, vectors
from keepsake.vault.transaction import Transaction


def check(tx: Transaction, path: Path) -> None:
    if not copies.is_intact(tx.connection):
        raise failures.damaged(path)


def rebuild_indexes(tx: Transaction) -> None:
    tx.execute("REINDEX")
    scrubbing.rebuild_keywords(tx)
    vectors.clear(tx)
