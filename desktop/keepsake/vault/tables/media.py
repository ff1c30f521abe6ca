"""The files that are kept in the vault, each under the passage that stands for it."""

import json
from collections.abc import Iterable
from datetime import datetime

from keepsake.domain.clock import to_stored
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.media import Media, Medium, file_key
from keepsake.domain.memories import FILE_KEY
from keepsake.vault.tables import jobs
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

_IN_DOCUMENTS = f"""
    FROM memories CROSS JOIN media ON media.memory_id = memories.id
    WHERE container_id {IN_LIST} AND external_key GLOB '{FILE_KEY}*'"""


def add(tx: Transaction, memory_id: int, file: Media, priority: Priority) -> None:
    """Also queues the reading of what is unread."""
    tx.execute(
        "INSERT INTO media SELECT id, ?, ?, ?, at, ? FROM memories WHERE id = ?",
        [file.medium, file.suffix, file_key(file.data), as_list(file.unread), memory_id],
    )
    tx.execute("INSERT INTO media_bytes VALUES (?, ?, ?)", [memory_id, file.thumbnail, file.data])
    if file.unread:
        kind = JobKind.TRANSCRIBE if file.medium == Medium.RECORDING else JobKind.RECOGNISE
        jobs.enqueue(tx, kind, [memory_id], priority)
    if file.medium == Medium.PICTURE:
        jobs.enqueue(tx, JobKind.DESCRIBE, [memory_id], priority)


def get(tx: Transaction, memory_id: int) -> Media | None:
    for medium, suffix, data, thumbnail, parts in tx.rows(
        """SELECT medium, suffix, data, thumbnail, unread
           FROM media JOIN media_bytes USING (memory_id) WHERE memory_id = ?""",
        [memory_id],
    ):
        return Media(Medium(medium), suffix, data, thumbnail, tuple(json.loads(parts)))
    return None


def medium_of(tx: Transaction, memory_id: int) -> Medium | None:
    found = tx.value("SELECT medium FROM media WHERE memory_id = ?", [memory_id])
    return Medium(found) if found else None


def unread(tx: Transaction, memory_id: int) -> list[int]:
    parts: list[int] = json.loads(
        tx.value("SELECT unread FROM media WHERE memory_id = ?", [memory_id]) or "[]"
    )
    return parts


def set_unread(tx: Transaction, memory_id: int, parts: Iterable[int]) -> None:
    tx.execute("UPDATE media SET unread = ? WHERE memory_id = ?", [as_list(parts), memory_id])


def keys(tx: Transaction, ids: Iterable[int]) -> list[str]:
    return tx.column(f"SELECT key FROM media WHERE memory_id {IN_LIST}", [as_list(ids)])


def in_documents(tx: Transaction, document_ids: Iterable[int]) -> dict[int, tuple[int, Medium]]:
    """For each that keeps a file, the passage that stands for it."""
    found = tx.rows(f"SELECT container_id, id, medium {_IN_DOCUMENTS}", [as_list(document_ids)])
    return {document: (memory_id, Medium(medium)) for document, memory_id, medium in found}


def thumbnails(tx: Transaction, document_ids: Iterable[int]) -> dict[int, bytes]:
    found = tx.rows(
        f"""SELECT container_id, (SELECT thumbnail FROM media_bytes WHERE memory_id = memories.id)
            {_IN_DOCUMENTS}""",
        [as_list(document_ids)],
    )
    return {document: thumbnail for document, thumbnail in found if thumbnail}


def thumbnails_between(
    tx: Transaction, since: datetime, before: datetime, most: int
) -> list[bytes]:
    """Of pictures from all through that time."""
    ids = tx.json(
        """SELECT json_group_array(memory_id) FROM (SELECT memory_id FROM media
           WHERE medium = 'picture' AND at >= ? AND at < ? ORDER BY at)""",
        [to_stored(since), to_stored(before)],
    )
    return [
        tx.value("SELECT thumbnail FROM media_bytes WHERE memory_id = ?", [memory_id])
        for memory_id in ids[:: max(1, len(ids) // most)][:most]
    ]
