"""A vault's rows in order, read in calls short enough to leave it free for the user."""

from collections.abc import Iterator

from keepsake.domain.memories import Container, Kind, StoredMemory
from keepsake.vault import exports, memories
from keepsake.vault.database import Database

PAGE = 200


def all_containers(database: Database) -> Iterator[Container]:
    after = 0
    while page := database.read(exports.containers_after, after, PAGE):
        yield from page
        after = page[-1].id


def all_linked(database: Database) -> Iterator[tuple[StoredMemory, exports.Links]]:
    after = 0
    while page := database.read(exports.page, after, PAGE):
        yield from page
        after = page[-1][0].id


def of_kind(database: Database, kind: Kind) -> Iterator[StoredMemory]:
    return _fetched(database, database.read(exports.ids_of_kind, kind))


def in_container(database: Database, container_id: int) -> Iterator[StoredMemory]:
    return _fetched(database, database.read(exports.ids_in_container, container_id))


def _fetched(database: Database, ids: list[int]) -> Iterator[StoredMemory]:
    for start in range(0, len(ids), PAGE):
        yield from database.read(memories.get_many, ids[start : start + PAGE])
