"""Documents as the Documents panel lists them, and the folders that they are read from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from keepsake.domain.arguments import storable
from keepsake.domain.browsing import Filter, KeptFile, LinkedFolder, Overview
from keepsake.domain.changes import Area
from keepsake.domain.clock import from_stored, to_stored
from keepsake.domain.media import Medium
from keepsake.domain.memories import Container, Kind, Origin, State
from keepsake.domain.transfer import EVERNOTE, FILE, MAIL, place_of_attachments
from keepsake.vault.tables import browsing, containers, media, memories
from keepsake.vault.tables.memories import READING_ORDER
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list


class StoredFile(NamedTuple):
    container_id: int
    stamp: str
    passages: int


def link_folder(tx: Transaction, path: Path, excluded: Sequence[str] | None = None) -> None:
    """With None, it goes on excluding what it did."""
    patterns = "\n".join(excluded_from(tx, path) if excluded is None else excluded)
    tx.execute(
        "INSERT OR REPLACE INTO linked_folders VALUES (?, ?, ?)",
        [storable(str(path)), to_stored(tx.now), storable(patterns)],
    )
    tx.note(Area.FOLDERS)


def excluded_from(tx: Transaction, path: Path) -> tuple[str, ...]:
    return next((folder.excluded for folder in linked_folders(tx) if folder.path == path), ())


def unlink_folder(tx: Transaction, path: Path) -> None:
    """Stop following a folder. Its documents stay."""
    tx.execute("DELETE FROM linked_folders WHERE path = ?", [storable(str(path))])
    tx.note(Area.FOLDERS)


def unlink_emptied(tx: Transaction, gone: Sequence[Container]) -> None:
    """Stop following the folders whose last documents these were, since a name can tell much."""
    above = {folder for each in gone if each.location for folder in Path(each.location).parents}
    for folder in linked_folders(tx) if above else ():
        if folder.path in above and not files_under(tx, f"{folder.path}{os.sep}"):
            unlink_folder(tx, folder.path)


def linked_folders(tx: Transaction) -> list[LinkedFolder]:
    found = tx.rows("SELECT path, scanned_at, excluded FROM linked_folders ORDER BY path")
    return [
        LinkedFolder(Path(path), from_stored(at), tuple(names.splitlines()))
        for path, at, names in found
    ]


def files_under(tx: Transaction, prefix: str) -> dict[str, StoredFile]:
    """The documents read from files whose path starts with `prefix`, by path."""
    found = tx.json(
        """SELECT json_group_object(location, json_array(id, stamp,
               (SELECT count(*) FROM memories
                WHERE memories.container_id = containers.id AND memories.kind = 'passage')))
           FROM document_versions JOIN containers ON id = document_versions.container_id
           WHERE stamp IS NOT NULL AND substr(location, 1, length(?1)) = ?1""",
        [storable(prefix)],
    )
    return {location: StoredFile(*file) for location, file in found.items()}


def attached_to(tx: Transaction, document: Container) -> list[int]:
    """The documents that came within an email or a note, at any depth."""
    if document.provider not in (MAIL, EVERNOTE):
        return []
    return tx.column(
        """SELECT id FROM containers
           WHERE kind = 'document' AND key >= ?1 AND key < ?1 || char(0x10FFFF)""",
        [f"{FILE}:{place_of_attachments(document.key)}"],
    )


def listed(tx: Transaction, words: str = "") -> list[tuple[int, str]]:
    """The id and path of each document with `words` in its name or its text, newest first."""
    wanted = Filter(kinds=[Kind.PASSAGE], words=words)
    matches = browsing.dated(tx, wanted).ids if words.strip() else []
    found = tx.json(
        f"""SELECT json_group_array(json_array(id, coalesce(location, ''))) FROM (
                SELECT id, location FROM containers WHERE kind = 'document'
                AND (instr(lower(title), lower(?))
                     OR id IN (SELECT container_id FROM memories WHERE id {IN_LIST}))
                ORDER BY updated_at DESC, id DESC)""",
        [storable(words.strip()), as_list(matches)],
    )
    return [(container_id, location) for container_id, location in found]


def overviews(tx: Transaction, ids: list[int]) -> list[Overview]:
    counts = tx.rows(
        f"""SELECT container_id, count(*), sum(state = 'pending'), sum(state = 'held')
            FROM memories INDEXED BY memories_by_container
            WHERE container_id {IN_LIST} AND kind = 'passage' GROUP BY container_id""",
        [as_list(ids)],
    )
    by_id = {container_id: rest for container_id, *rest in counts}
    files = {key: _file(tx, *file) for key, file in media.in_documents(tx, ids).items()}
    thumbnails = media.thumbnails(tx, files)
    return [
        Overview(document, thumbnails.get(key, b""), files.get(key), *by_id.get(key, (0, 0, 0)))
        for key, document in containers.by_id(tx, ids).items()
    ]


def _file(tx: Transaction, memory_id: int, medium: Medium) -> KeptFile:
    is_own = memories.get(tx, memory_id).origin == Origin.USER
    return KeptFile(memory_id, medium, bool(media.unread(tx, memory_id)), is_own)


def passage_ids(tx: Transaction, container_id: int, state: State | None = None) -> list[int]:
    """In reading order. None stands for any state."""
    found: list[int] = tx.json(
        f"""SELECT json_group_array(id) FROM (
                SELECT id FROM memories INDEXED BY memories_by_container
                WHERE container_id = ? AND kind = 'passage' AND state = coalesce(?, state)
                ORDER BY {READING_ORDER})""",
        [container_id, state],
    )
    return found


def titles_with(tx: Transaction, parts: Sequence[str]) -> list[tuple[int, str]]:
    """The documents whose title may have any of these. LIKE knows the case of ASCII alone."""
    patterns = [f"%{part if part.isascii() else part[1:]}%" for part in parts]
    condition = " OR ".join(["title LIKE ?"] * len(parts))
    return tx.rows(
        f"SELECT id, title FROM containers WHERE kind = 'document' AND ({condition})", patterns
    )
