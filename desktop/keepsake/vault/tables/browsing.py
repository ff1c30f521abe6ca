"""Finding the ids that a panel lists. Each query gives one row, for speed."""

import json
from array import array
from typing import Any

from keepsake.domain.arguments import storable
from keepsake.domain.browsing import Dated, FactKey, Filter, Source, SummaryKey
from keepsake.domain.clock import to_stored
from keepsake.domain.memories import ME
from keepsake.text.words import has_cjk, words
from keepsake.vault.tables import keywords
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list, integers

_IMPORTED = "(SELECT id FROM containers WHERE kind = 'conversation' AND provider != '')"
_SOURCES = {
    Source.USER: "origin = 'user'",
    Source.ASSISTANT: "origin = 'assistant'",
    Source.DOCUMENT: "origin = 'document'",
    Source.BY_HAND: "edited",
    Source.IMPORTED_CHAT: f"""(+container_id IN {_IMPORTED} OR +kind = 'slot' AND EXISTS (
        SELECT 1 FROM derivations JOIN memories AS source ON source.id = source_id
        WHERE memory_id = memories.id AND +source.container_id IN {_IMPORTED}))""",
}
_IN_TEXT = "+id IN (SELECT rowid FROM keywords WHERE keywords MATCH ?)"
_IN_TITLE = """+kind = 'summary' AND instr(lower(coalesce(
    label, (SELECT title FROM containers WHERE id = container_id))), lower(?))"""


def dated(tx: Transaction, wanted: Filter) -> Dated:
    rows, parameters = _rows(wanted, "id, at", "at DESC, id DESC")
    [found] = tx.rows(f"SELECT group_concat(id), group_concat(at) FROM {rows}", parameters)
    return Dated(*(array("q", integers(joined).tobytes()) for joined in found))


def fact_keys(tx: Transaction, wanted: Filter) -> list[FactKey]:
    """Pinned ones first, then the slots that matter most, each with its values together."""
    order = "pinned DESC, max(importance) OVER (PARTITION BY subject, slot) DESC, slot, at, id"
    return [FactKey(*key) for key in _keys(tx, wanted, FactKey._fields, order)]


def summary_keys(tx: Transaction, wanted: Filter) -> list[SummaryKey]:
    """Newest first."""
    return [SummaryKey(*key) for key in _keys(tx, wanted, SummaryKey._fields, "at DESC, id DESC")]


def linked_ids(tx: Transaction, memory_id: int) -> tuple[list[int], list[int], list[int]]:
    """What was derived from a memory, the replies that were given it, and what it was given."""
    [found] = tx.rows(
        """SELECT (SELECT json_group_array(memory_id) FROM derivations WHERE source_id = ?1),
           (SELECT json_group_array(reply_id ORDER BY reply_id DESC) FROM given
            WHERE memory_id = ?1),
           (SELECT json_group_array(memory_id ORDER BY position) FROM given WHERE reply_id = ?1)""",
        [memory_id],
    )
    derived, replies, given = map(json.loads, found)
    return derived, replies, given


def _keys(tx: Transaction, wanted: Filter, names: tuple[str, ...], order: str) -> Any:
    columns = ", ".join(names)
    rows, parameters = _rows(wanted, columns, order)
    return tx.json(f"SELECT json_group_array(json_array({columns})) FROM {rows}", parameters)


def _rows(wanted: Filter, columns: str, order: str) -> tuple[str, list[object]]:
    """Kind, state, time and words are all answered from indexes, without decrypting any text."""
    terms: list[tuple[str, *tuple[object, ...]]] = [
        (f"kind {IN_LIST}", as_list(wanted.kinds)),
        (f"state {IN_LIST}", as_list(wanted.states)),
    ]
    if typed := storable(wanted.words).strip():
        terms.append((f"({_IN_TEXT} OR {_IN_TITLE})", _as_typed(typed), typed))
    if wanted.among is not None:
        terms.append((f"id {IN_LIST}", as_list(wanted.among)))
    if wanted.since:
        terms.append(("at >= ?", to_stored(wanted.since)))
    if wanted.before:
        terms.append(("at < ?", to_stored(wanted.before)))
    if wanted.source:
        terms.append((_SOURCES[wanted.source],))
    if wanted.pinned:
        terms.append(("pinned",))
    if wanted.person == ME:
        terms.append(
            ("(+subject = ? OR +kind = 'episode' AND origin = 'user' AND speaker IS NULL)", ME)
        )
    elif wanted.person:
        terms.append(
            (
                f"(+id {IN_LIST} OR ? COLLATE NOCASE IN (subject, speaker))",
                as_list(wanted.mentions),
                wanted.person,
            )
        )
    where = " AND ".join(term[0] for term in terms)
    parameters = [value for term in terms for value in term[1:]]
    source = "memories" if wanted.among is None else "memories NOT INDEXED"
    return f"(SELECT {columns} FROM {source} WHERE {where} ORDER BY {order})", parameters


def _as_typed(text: str) -> str:
    expression = keywords.match_expression(text)
    if expression is None:
        return '""'
    return expression if has_cjk(words(text)[-1]) else f"{expression}*"
