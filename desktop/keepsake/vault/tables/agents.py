"""The other assistants that the user has connected, what they did, and what is kept from them."""

import hashlib
import json
from collections.abc import Collection, Iterable

from keepsake.domain.agenda import Act
from keepsake.domain.changes import Area
from keepsake.domain.clients import Agent, Allowance, Tool, Visit
from keepsake.domain.clock import from_stored, to_stored
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list

_VISITS_KEPT = 500  # For each, so that a busy one cannot push out another's.

# Each of the ids in ?1, beside itself and all that it was made from. Beside those in turn, the
# facts that they state or end.
_LINEAGE = """
    WITH RECURSIVE behind (root, is_fact, id) AS (
        SELECT id, kind = 'slot', id FROM memories WHERE id IN (SELECT value FROM json_each(?1))
        UNION SELECT root, is_fact, source_id FROM behind CROSS JOIN derivations ON memory_id = id
    ), told (root, fact_id) AS (
        SELECT root, id FROM behind WHERE is_fact AND root = id
        UNION SELECT root, memory_id FROM behind CROSS JOIN derivations ON source_id = id
            WHERE NOT is_fact
        UNION SELECT root, id FROM behind WHERE NOT is_fact
        UNION SELECT root, fact_id FROM behind CROSS JOIN endings ON message_id = id
            WHERE NOT is_fact
    )"""


def admit(tx: Transaction, name: str, token: str, allowed: Iterable[Allowance]) -> None:
    """One of the same name keeps its history, and its earlier token stops working."""
    tx.execute(
        """INSERT INTO agents (name, token_hash, allowed) VALUES (?1, ?2, ?3)
           ON CONFLICT (name) DO UPDATE SET token_hash = ?2, allowed = ?3""",
        [name, _hashed(token), as_list(sorted(allowed))],
    )
    tx.note(Area.AGENTS)


def allow(tx: Transaction, name: str, allowed: Iterable[Allowance]) -> None:
    tx.execute("UPDATE agents SET allowed = ? WHERE name = ?", [as_list(sorted(allowed)), name])
    tx.note(Area.AGENTS)


def revoke(tx: Transaction, name: str | None) -> int:
    """None stands for all. Gives how many there were."""
    tx.note(Area.AGENTS)
    return tx.execute("UPDATE agents SET token_hash = NULL WHERE name = coalesce(?, name)", [name])


def remove(tx: Transaction, name: str) -> None:
    tx.execute("DELETE FROM agents WHERE name = ?", [name])
    tx.note(Area.AGENTS)


def every(tx: Transaction) -> list[Agent]:
    return _select(tx, "ORDER BY name", [])


def holder_of(tx: Transaction, token: str) -> Agent | None:
    return next(iter(_select(tx, "WHERE token_hash = ?", [_hashed(token)])), None)


def note_visit(tx: Transaction, agent: Agent, tool: Tool, ids: Collection[int]) -> None:
    visit_id = tx.insert(
        "INSERT INTO visits (agent_id, at, tool, count) VALUES (?, ?, ?, ?)",
        [agent.id, to_stored(tx.now), tool, len(ids)],
    )
    tx.execute(
        f"INSERT INTO visited SELECT ?, id FROM memories WHERE id {IN_LIST}",
        [visit_id, as_list(ids)],
    )
    tx.execute(
        """DELETE FROM visits WHERE agent_id = ?1 AND id <= (
               SELECT id FROM visits WHERE agent_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)""",
        [agent.id, _VISITS_KEPT],
    )
    tx.note(Area.AGENTS)


def visits(tx: Transaction) -> list[Visit]:
    """Newest first."""
    found = tx.json(
        """SELECT json_group_array(json_array(id, name, at, tool, count, json(ids))) FROM (
               SELECT visits.*, name, (
                   SELECT json_group_array(memory_id) FROM visited WHERE visit_id = visits.id
               ) AS ids
               FROM visits JOIN agents ON agents.id = agent_id ORDER BY visits.id DESC)"""
    )
    return [
        Visit(key, name, from_stored(at), Tool(tool), *rest) for key, name, at, tool, *rest in found
    ]


def private_among(tx: Transaction, ids: Iterable[int]) -> set[int]:
    """Those that are marked, rest on what is, or state a marked fact or a later value of one."""
    found = tx.column(
        f"""{_LINEAGE}
            SELECT root FROM behind CROSS JOIN memories USING (id)
                LEFT JOIN containers ON containers.id = container_id
                WHERE memories.private OR containers.private
            UNION SELECT root FROM told CROSS JOIN memories AS fact ON fact.id = fact_id
                CROSS JOIN memories AS marked USING (subject, slot)
                WHERE marked.private AND (marked.id = fact.id OR marked.state = 'superseded')""",
        [as_list(ids)],
    )
    return set(found)


def of_health_among(tx: Transaction, ids: Iterable[int], slots: Iterable[str]) -> set[int]:
    """Those that learning has tied to a fact in these slots, or to a limit of the body."""
    found = tx.column(
        f"""{_LINEAGE}
            SELECT root FROM told CROSS JOIN memories ON id = fact_id
                WHERE slot IN (SELECT value FROM json_each(?2))
            UNION SELECT root FROM behind CROSS JOIN statements ON memory_id = id
                WHERE NOT is_fact AND +act = ?3""",
        [as_list(ids), as_list(slots), Act.BODY_LIMIT],
    )
    return set(found)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _select(tx: Transaction, clauses: str, parameters: Parameters) -> list[Agent]:
    found = tx.rows(
        f"SELECT id, name, allowed, token_hash ISNULL FROM agents {clauses}", parameters
    )
    return [
        Agent(key, name, frozenset(map(Allowance, json.loads(allowed))), bool(is_revoked))
        for key, name, allowed, is_revoked in found
    ]
