"""A memory as a row of `memories`, and back."""

import json
from collections.abc import Callable
from dataclasses import fields
from datetime import date
from typing import Any

from keepsake.domain.memories import Kind, Origin, Scope, Span, State, StoredMemory
from keepsake.domain.text import index_terms, storable
from keepsake.vault.times import from_stored, offset_of, to_stored

_FIELDS = [field.name for field in fields(StoredMemory) if field.name not in ("id", "sources")]
_FLAGS = ("pinned", "edited", "screened", "approved", "incomplete", "outdated")
_TIMES = ("at", "valid_until", "stored_at", "last_used_at")
_TEXTS = ("text", "speaker", "place", "external_key", "subject", "slot", "value", "label")

_WRITERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("kind", "state", "origin", "scope"), str),
    **dict.fromkeys(_TIMES, to_stored),
    **dict.fromkeys(_TEXTS, storable),
    "due_on": date.isoformat,
    "pasted": lambda spans: json.dumps(spans) if spans else None,
}
_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(_FLAGS, bool),
    "kind": Kind,
    "state": State,
    "origin": Origin,
    "scope": Scope,
    "due_on": date.fromisoformat,
    "pasted": lambda spans: tuple(Span(*span) for span in json.loads(spans)),
}

WRITTEN_COLUMNS = (*_FIELDS, "utc_offset", "terms")
SELECT = f"""
    SELECT id, utc_offset,
        (SELECT group_concat(source_id) FROM derivations WHERE memory_id = memories.id),
        {", ".join(_FIELDS)}
    FROM memories"""


def to_row(memory: StoredMemory) -> dict[str, Any]:
    row = {name: getattr(memory, name) for name in _FIELDS}
    for name, write in _WRITERS.items():
        if row[name] is not None:
            row[name] = write(row[name])
    terms = index_terms(row["text"])
    row["terms"] = None if terms == row["text"] else terms
    row["utc_offset"] = offset_of(memory.at)
    return row


def from_row(row: tuple[Any, ...]) -> StoredMemory:
    memory_id, offset, sources, *stored = row
    values = {name: value for name, value in zip(_FIELDS, stored, strict=True) if value is not None}
    for name in values.keys() & _READERS.keys():
        values[name] = _READERS[name](values[name])
    for name in values.keys() & _TIMES:
        values[name] = from_stored(values[name], offset)
    source_ids = tuple(sorted(map(int, sources.split(",")))) if sources else ()
    return StoredMemory(id=memory_id, sources=source_ids, **values)
