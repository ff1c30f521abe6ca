"""Conversations and documents."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from keepsake.domain.arguments import storable
from keepsake.domain.clock import from_stored, storable_time
from keepsake.domain.errors import NotFoundError
from keepsake.domain.jobs import JobKind
from keepsake.domain.memories import Container, ContainerKind
from keepsake.domain.translation import _
from keepsake.vault.tables import decisions, jobs, memories
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list


def ensure(
    tx: Transaction,
    kind: ContainerKind,
    key: str,
    *,
    title: str = "",
    provider: str = "",
    location: str | None = None,
    at: datetime | None = None,
    learnable: bool = True,
) -> Container:
    """The container with this key, made from the other arguments if there is none yet."""
    if existing := find(tx, kind, key):
        return existing
    time = storable_time(at or tx.now)
    container_id = tx.insert(
        """INSERT INTO containers
           (kind, key, title, provider, location, created_at, updated_at, learnable)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [kind, storable(key), storable(title), provider, location, time, time, learnable],
    )
    tx.note_container(container_id)
    return get(tx, container_id)


def find(tx: Transaction, kind: ContainerKind, key: str) -> Container | None:
    keys = [storable(key), decisions.hidden_key(tx, key)]
    return next(iter(select(tx, "WHERE kind = ? AND key IN (?, ?)", [kind, *keys])), None)


def get(tx: Transaction, container_id: int) -> Container:
    if not (found := select(tx, "WHERE id = ?", [container_id])):
        raise NotFoundError(_("That conversation or document is no longer in the vault."))
    return found[0]


def by_id(tx: Transaction, container_ids: Iterable[int]) -> dict[int, Container]:
    found = select(tx, f"WHERE id {IN_LIST}", [as_list(container_ids)])
    return {container.id: container for container in found}


def newest_first(tx: Transaction, kind: ContainerKind) -> list[Container]:
    return select(tx, "WHERE kind = ? ORDER BY updated_at DESC, id DESC", [kind])


def update(tx: Transaction, container_id: int, **changes: Any) -> Container:
    new = replace(get(tx, container_id), **changes)
    tx.execute(
        """UPDATE containers SET key = ?, title = ?, location = ?, updated_at = ?, learnable = ?,
           distrusted = ?, pinned = ?, private = ? WHERE id = ?""",
        [
            storable(new.key),
            storable(new.title),
            new.location,
            storable_time(new.updated_at),
            new.learnable,
            new.distrusted,
            new.pinned,
            new.private,
            container_id,
        ],
    )
    tx.note_container(container_id)
    return new


def delete(tx: Transaction, container_id: int) -> None:
    """Remove a container whose memories are already gone."""
    tx.execute("DELETE FROM containers WHERE id = ?", [container_id])
    jobs.drop(tx, JobKind.SUMMARISE, [container_id])
    tx.note_container(container_id)


def select(tx: Transaction, clauses: str, parameters: Parameters = ()) -> list[Container]:
    """Containers for the SQL that follows `FROM containers`. For this package only."""
    found = tx.rows(
        f"""SELECT id, kind, key, title, provider, location, created_at, updated_at, learnable,
            distrusted, pinned, private FROM containers {clauses}""",
        parameters,
    )
    return [
        Container(
            id=row[0],
            kind=ContainerKind(row[1]),
            key=row[2],
            title=row[3],
            provider=row[4],
            location=row[5],
            created_at=from_stored(row[6]),
            updated_at=from_stored(row[7]),
            learnable=bool(row[8]),
            distrusted=bool(row[9]),
            pinned=bool(row[10]),
            private=bool(row[11]),
        )
        for row in found
    ]


def member_ids(tx: Transaction, container_id: int) -> list[int]:
    return tx.column(
        f"SELECT id FROM memories WHERE container_id = ? ORDER BY {memories.READING_ORDER}",
        [container_id],
    )
