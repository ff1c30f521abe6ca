"""The decisions in Review that the check learns from."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from keepsake.domain.memories import Span
from keepsake.vault.tables.transaction import Transaction

_MOST = 300  # Of each, the latest. Fitting that many takes a fraction of a second.


class Rulings(NamedTuple):
    approved: tuple[str, ...] = ()
    rejected: tuple[bytes, ...] = ()


def approve(tx: Transaction, spans: Mapping[int, Span]) -> None:
    rows = [(memory_id, *span) for memory_id, span in spans.items()]
    tx.execute_many("INSERT OR REPLACE INTO approvals VALUES (?, ?, ?)", rows)


def reject(tx: Transaction, sketches: Iterable[bytes]) -> None:
    rows = [(sketch,) for sketch in sketches]
    tx.execute_many("INSERT OR IGNORE INTO rejections (sketch) VALUES (?)", rows)


def latest(tx: Transaction) -> Rulings:
    approved = tx.json(
        """SELECT json_group_array(said) FROM (
               SELECT DISTINCT substr(text, span_start + 1, span_end - span_start) AS said
               FROM approvals CROSS JOIN memories ON id = memory_id WHERE state != 'held'
               ORDER BY memory_id DESC LIMIT ?)""",
        [_MOST],
    )
    rejected = tx.column("SELECT sketch FROM rejections ORDER BY id DESC LIMIT ?", [_MOST])
    return Rulings(tuple(approved), tuple(rejected))


def clear(tx: Transaction) -> None:
    tx.execute("DELETE FROM approvals")
    tx.execute("DELETE FROM rejections")
