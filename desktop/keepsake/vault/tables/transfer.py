"""What exporting reads and importing writes, with the record of what is already imported."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from keepsake.domain.arguments import storable
from keepsake.domain.clock import to_stored
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.media import Media
from keepsake.domain.memories import Container, Kind, Span, State, StoredMemory
from keepsake.domain.review import Concern
from keepsake.vault.tables import (
    containers,
    conversations,
    jobs,
    lineage,
    memories,
    reviews,
    rulings,
)
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list


@dataclass(slots=True)
class Links:
    """What the vault keeps about a memory outside its own row."""

    sources: dict[int, Span | None] = field(default_factory=dict)
    given: list[int] = field(default_factory=list)
    concern: Concern | None = None
    ended_by: int | None = None
    attachments: list[int] = field(default_factory=list)
    position: int | None = None
    to_learn: bool = False
    echoes: list[int] = field(default_factory=list)
    approval: Span | None = None
    file: Media | None = None
    """Only on its way in. `page` leaves it out, for its size."""


class KnownPassage(NamedTuple):
    id: int
    key: str | None
    edited: bool


def containers_after(tx: Transaction, after_id: int, limit: int) -> list[Container]:
    return containers.select(tx, "WHERE id > ? ORDER BY id LIMIT ?", [after_id, limit])


def ids_of_kind(tx: Transaction, kind: Kind) -> list[int]:
    """Oldest first."""
    return tx.column("SELECT id FROM memories WHERE kind = ? ORDER BY at, id", [kind])


def page(tx: Transaction, after_id: int, limit: int) -> list[tuple[StoredMemory, Links]]:
    found = memories.page(tx, None, None, after_id, limit)
    links = {memory.id: Links() for memory in found}
    listed = [as_list(links)]
    for id_, source, start, end in tx.rows(
        f"SELECT * FROM derivations WHERE memory_id {IN_LIST}", listed
    ):
        links[id_].sources[source] = None if start is None else Span(start, end)
    for id_, given in tx.rows(
        f"SELECT reply_id, memory_id FROM given WHERE reply_id {IN_LIST} ORDER BY position", listed
    ):
        links[id_].given.append(given)
    for id_, reply in tx.rows(f"SELECT * FROM echoes WHERE memory_id {IN_LIST}", listed):
        links[id_].echoes.append(reply)
    for id_, *span in tx.rows(f"SELECT * FROM approvals WHERE memory_id {IN_LIST}", listed):
        links[id_].approval = Span(*span)
    for id_, concern in reviews.concerns(tx, links).items():
        links[id_].concern = concern
    for id_, message in tx.rows(
        f"SELECT fact_id, message_id FROM endings WHERE fact_id {IN_LIST}", listed
    ):
        links[id_].ended_by = message
    for id_, document in tx.rows(
        f"SELECT message_id, document_id FROM attachments WHERE message_id {IN_LIST}", listed
    ):
        links[id_].attachments.append(document)
    for id_, position in tx.rows(f"SELECT * FROM passage_order WHERE memory_id {IN_LIST}", listed):
        links[id_].position = position
    for id_ in tx.column(
        f"SELECT target FROM jobs WHERE kind = 'learn' AND target {IN_LIST}", listed
    ):
        links[id_].to_learn = True
    return [(memory, links[memory.id]) for memory in found]


def reserve_ids(tx: Transaction, last_id: int) -> bool:
    """Keep new memories clear of an export's ids, if the vault has never given any."""
    if memories.last_id(tx):
        return False
    tx.execute("DELETE FROM sqlite_sequence WHERE name = 'memories'")
    tx.execute("INSERT INTO sqlite_sequence VALUES ('memories', ?)", [last_id])
    return True


def counterparts(
    tx: Transaction, origin: str, memory: StoredMemory, container_id: int | None, last_id: int
) -> list[int]:
    """The memories up to `last_id` that may already be this exported one, the surest first."""
    return tx.column(
        """SELECT memory_id FROM restored WHERE vault_id = :origin AND exported_id = :id
           UNION ALL SELECT id FROM memories, identity
               WHERE vault_id = :origin AND id = :id AND stored_at = :stored_at AND kind = :kind
           UNION ALL SELECT id FROM memories WHERE container_id = :container AND external_key = :key
               AND id <= :last
           UNION ALL SELECT id FROM memories WHERE subject = :subject AND slot = :slot
               AND value = :value AND (at = :at OR state = 'active' AND :current) AND id <= :last
           UNION ALL SELECT id FROM memories WHERE :key IS NULL AND container_id IS :container
               AND kind = :kind AND at = :at AND text = :text AND id <= :last""",
        {
            "origin": origin,
            "id": memory.id,
            "stored_at": memory.stored_at and to_stored(memory.stored_at),
            "kind": memory.kind.value,
            "container": container_id,
            "key": memory.external_key,
            "subject": memory.subject,
            "slot": memory.slot,
            "value": memory.value,
            "current": memory.kind == Kind.SLOT and memory.state == State.ACTIVE,
            "at": to_stored(memory.at),
            "text": memory.text,
            "last": last_id,
        },
    )


def note_restored(tx: Transaction, origin: str, ids: Mapping[int, int]) -> None:
    """`ids` gives, for each exported id, the id that it has here."""
    tx.execute_many(
        "INSERT INTO restored VALUES (?, ?, ?)", [(new, origin, old) for old, new in ids.items()]
    )


def restored_from(tx: Transaction, ids: Iterable[int]) -> list[tuple[str, int]]:
    """For those that came in an export, its vault's id and the id that they had there."""
    return tx.rows(
        f"SELECT vault_id, exported_id FROM restored WHERE memory_id {IN_LIST}", [as_list(ids)]
    )


def put_links(tx: Transaction, linked: Sequence[tuple[int, Links]]) -> None:
    """Safe to repeat. A link to something that has been forgotten meanwhile is left out."""
    tx.execute_many(
        """INSERT OR REPLACE INTO derivations
           SELECT a.id, b.id, ?3, ?4 FROM memories AS a, memories AS b
           WHERE a.id = ?1 AND b.id = ?2""",
        [
            (id_, source, *(quote or (None, None)))
            for id_, links in linked
            for source, quote in links.sources.items()
        ],
    )
    present = set(tx.column(f"SELECT id FROM memories WHERE id {IN_LIST}", [as_list(dict(linked))]))
    for id_, links in (pair for pair in linked if pair[0] in present):
        if links.given:
            lineage.record_given(tx, id_, links.given)
        if links.approval:
            rulings.approve(tx, {id_: links.approval})
        if links.echoes:
            lineage.add_echoes(tx, [id_], links.echoes)
        if links.ended_by:
            tx.execute(
                "INSERT OR REPLACE INTO endings (fact_id, message_id)"
                " SELECT ?, id FROM memories WHERE id = ?",
                [id_, links.ended_by],
            )
        if links.attachments:
            conversations.attach(tx, id_, links.attachments)
        if links.concern and links.concern.conflicts_with:
            tx.execute(
                """UPDATE reviews SET conflicts_with = (SELECT id FROM memories WHERE id = ?)
                   WHERE memory_id = ?""",
                [links.concern.conflicts_with, id_],
            )
    set_positions(tx, [(id_, to.position) for id_, to in linked if to.position is not None])
    jobs.enqueue(tx, JobKind.LEARN, [id_ for id_, to in linked if to.to_learn], Priority.IMPORT)


def known_keys(tx: Transaction, container_id: int, keys: Iterable[str]) -> set[str]:
    found = tx.json(
        f"""SELECT json_group_array(external_key) FROM memories
            WHERE container_id = ? AND external_key {IN_LIST}""",
        [container_id, as_list(keys)],
    )
    return set(found)


def users_keys(tx: Transaction, conversation_key: str) -> set[str]:
    """Those of the user's own turns in an imported conversation."""
    found = tx.json(
        """SELECT json_group_array(external_key) FROM containers JOIN memories
           ON container_id = containers.id AND origin = 'user' AND external_key NOTNULL
           WHERE containers.kind = 'conversation' AND key = ?""",
        [storable(conversation_key)],
    )
    return set(found)


def said_by(tx: Transaction, container_id: int, speaker: str | None) -> list[int]:
    """The turns or passages that are not yet the user's."""
    found: list[int] = tx.json(
        """SELECT json_group_array(id) FROM memories WHERE container_id = ? AND speaker IS ?
           AND origin = 'document' AND kind IN ('episode', 'passage')""",
        [container_id, speaker],
    )
    return found


def link_replies(tx: Transaction, replies: Sequence[tuple[int, int, str]]) -> None:
    """Each is a reply's id, its conversation, and the key of the message that it answers."""
    tx.execute(
        """INSERT OR IGNORE INTO derivations (memory_id, source_id)
           SELECT reply.value ->> 0, memories.id FROM json_each(?) AS reply CROSS JOIN memories
           ON container_id = reply.value ->> 1 AND external_key = reply.value ->> 2""",
        [json.dumps(replies)],
    )


def with_places(tx: Transaction, container_id: int, keys: Iterable[str]) -> set[str]:
    """Those of a document's keys whose passage has its place."""
    found = tx.column(
        f"""SELECT external_key FROM memories
            WHERE container_id = ? AND external_key {IN_LIST} AND place NOTNULL""",
        [container_id, as_list(keys)],
    )
    return set(found)


def link_headings(tx: Transaction, container_id: int, headed: Sequence[tuple[str, str]]) -> None:
    """Each is the key of a passage, and that of the passage which holds its heading."""
    tx.execute(
        """INSERT OR REPLACE INTO headings SELECT passage.id, source.id FROM json_each(?2) AS pair
           CROSS JOIN memories AS passage
               ON passage.container_id = ?1 AND passage.external_key = pair.value ->> 0
           CROSS JOIN memories AS source
               ON source.container_id = ?1 AND source.external_key = pair.value ->> 1
           WHERE passage.place NOTNULL""",
        [container_id, json.dumps(headed)],
    )


def guess_headings(tx: Transaction, container_id: int) -> None:
    tx.execute(
        """INSERT OR IGNORE INTO headings
           SELECT memory_id, source_id FROM likely_headings
           WHERE container_id = ? AND source_id NOTNULL""",
        [container_id],
    )


def move_to_front(tx: Transaction, ids: Sequence[int]) -> None:
    """Have intake take these next, the last of them first, if they are still waiting."""
    tx.execute(
        """INSERT OR REPLACE INTO jobs (kind, target, priority)
           SELECT kind, target, priority FROM json_each(?) AS list CROSS JOIN jobs
           ON kind = ? AND target = list.value WHERE +priority = ? ORDER BY list.key""",
        [as_list(ids), JobKind.INTAKE, int(Priority.IMPORT)],
    )


def passages(tx: Transaction, container_id: int) -> list[KnownPassage]:
    found = tx.json(
        """SELECT json_group_array(json_array(id, external_key, edited)) FROM memories
           WHERE container_id = ? AND kind = 'passage'""",
        [container_id],
    )
    return sorted(KnownPassage(*passage) for passage in found)


def set_positions(tx: Transaction, positions: Sequence[tuple[int, int]]) -> None:
    """Each is a passage's id and its position in its document."""
    tx.execute(
        """INSERT OR REPLACE INTO passage_order SELECT memories.id, list.value ->> 1
           FROM json_each(?) AS list CROSS JOIN memories ON memories.id = list.value ->> 0""",
        [json.dumps(positions)],
    )


def record_version(tx: Transaction, container_id: int, digest: str, stamp: str | None) -> None:
    tx.execute(
        "INSERT OR REPLACE INTO document_versions VALUES (?, ?, ?)", [container_id, digest, stamp]
    )


def sharing_most(tx: Transaction, container_id: int, others: Iterable[int]) -> int | None:
    """Which of `others` has most of this document's passages, if any has one."""
    found: int | None = tx.value(
        f"""SELECT container_id FROM memories WHERE container_id {IN_LIST} AND external_key IN (
                SELECT external_key FROM memories WHERE container_id = ?)
            GROUP BY container_id ORDER BY count(*) DESC LIMIT 1""",
        [as_list(others), container_id],
    )
    return found


def digest_of(tx: Transaction, container_id: int) -> str | None:
    found = tx.column("SELECT digest FROM document_versions WHERE container_id = ?", [container_id])
    return str(found[0]) if found else None


def copy_of(tx: Transaction, title: str, digest: str) -> int | None:
    """A document of the same name and content, which came from somewhere else."""
    found = tx.column(
        """SELECT id FROM document_versions JOIN containers ON id = container_id
           WHERE digest = ? AND title = ? LIMIT 1""",
        [digest, storable(title)],
    )
    return int(found[0]) if found else None
