"""Questions to the keyword index."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from keepsake.text.words import has_cjk, words
from keepsake.vault.tables.transaction import Transaction, integers

_MOST_WORDS = 64  # FTS5 refuses a deep expression, and nobody types more into a search box.


def match_expression(text: str) -> str | None:
    """An FTS5 query for memories with every word of `text`, or None if it has no words.

    Nothing in `text` is taken as FTS5 syntax.
    """
    return all_of(dict.fromkeys(words(text))) or None


def all_of(wanted: Iterable[str]) -> str:
    return " AND ".join(f'"{word}"' for word in islice(wanted, _MOST_WORDS))


def phrase(text: str) -> str | None:
    """An FTS5 query for the words of `text` side by side."""
    if has_cjk(text):  # Single characters stand between the pairs of two runs in the index.
        return match_expression(text)
    found = words(text)[:_MOST_WORDS]
    return f'"{" ".join(found)}"' if found else None


def any_form(forms: Iterable[str], *, prefix: bool = False) -> str:
    """An FTS5 query for any of these, each of which is one of `text.words.words`."""
    return " OR ".join(f'"{form}"{"*" * prefix}' for form in forms)


def matching(tx: Transaction, expression: str, limit: int = -1) -> NDArray[np.int64]:
    """The ids that match, ascending."""
    found = "keywords(?1)" if limit < 0 else f"(SELECT rowid FROM keywords(?1) LIMIT {limit:d})"
    return integers(tx.value(f"SELECT group_concat(rowid) FROM {found}", [expression]))
