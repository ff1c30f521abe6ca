"""Where a memory may have left its mark. These give ids, since there can be very many."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from keepsake.domain.clock import from_stored
from keepsake.domain.memories import Span
from keepsake.text.words import words
from keepsake.vault.tables import keywords
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list


class Wording(NamedTuple):
    """As much of a memory as it takes to tell whether it repeats another."""

    id: int
    kind: str
    origin: str
    at: datetime
    text: str


def wordings(tx: Transaction, ids: Iterable[int]) -> dict[int, Wording]:
    found = tx.rows(
        f"SELECT id, kind, origin, at, text FROM memories WHERE id {IN_LIST}",
        [as_list(ids)],
    )
    return {
        key: Wording(key, kind, origin, from_stored(at), text)
        for key, kind, origin, at, text in found
    }


def with_words(tx: Transaction, wanted: Sequence[str], limit: int) -> list[int]:
    """The newest memories with all of these words, as `text.words.words` gives them."""
    if not wanted:
        return []
    return tx.column(
        "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?",
        [keywords.all_of(wanted), limit],
    )


def labelled(tx: Transaction, wanted: Sequence[str]) -> list[int]:
    """The memories with all these words as their speaker, heading or label."""
    labels = tx.column(
        "SELECT DISTINCT coalesce(speaker, place, label) AS name FROM memories WHERE name NOTNULL"
    )
    named = [label for label in labels if set(wanted) <= set(words(label))]
    return tx.column(
        f"SELECT id FROM memories WHERE coalesce(speaker, place, label) {IN_LIST}", [as_list(named)]
    )


def replies_after(tx: Transaction, container_id: int, memory_id: int, limit: int) -> list[int]:
    return tx.column(
        """SELECT id FROM memories WHERE container_id = ? AND kind = 'episode' AND id > ?
           AND origin = 'assistant' ORDER BY id LIMIT ?""",
        [container_id, memory_id, limit],
    )


def replies_given(tx: Transaction, ids: Iterable[int]) -> dict[int, list[int]]:
    """For each of these memories, the replies that were given it."""
    replies = defaultdict(list)
    for memory_id, reply_id in tx.rows(
        f"SELECT memory_id, reply_id FROM given WHERE memory_id {IN_LIST}", [as_list(ids)]
    ):
        replies[memory_id].append(reply_id)
    return replies


def quotes_in(tx: Transaction, source_id: int) -> dict[int, Span]:
    """For each memory that quotes this one, the words that it quotes."""
    found = tx.rows(
        """SELECT memory_id, quote_start, quote_end FROM derivations
           WHERE source_id = ? AND quote_start NOTNULL""",
        [source_id],
    )
    return {memory_id: Span(start, end) for memory_id, start, end in found}


def ending_of(tx: Transaction, fact_id: int) -> list[int]:
    """The message that ended this fact, if one did."""
    return tx.column("SELECT message_id FROM endings WHERE fact_id = ?", [fact_id])


def said_in(tx: Transaction, container_id: int, limit: int) -> list[tuple[int, str]]:
    """The id and text of the user's first messages in a conversation."""
    return tx.rows(
        """SELECT id, text FROM memories
           WHERE container_id = ? AND kind = 'episode' AND origin = 'user' ORDER BY id LIMIT ?""",
        [container_id, limit],
    )
