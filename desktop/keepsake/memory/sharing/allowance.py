"""The one gate that every memory passes on its way to another assistant."""

from collections.abc import Sequence

from keepsake.domain.clients import AGENT, Agent, Allowance
from keepsake.domain.memories import Container, Kind, Scope, State, StoredMemory, is_reply
from keepsake.domain.models import Embedder
from keepsake.memory.recall.service import Recall
from keepsake.memory.sharing.health import tells_of_health
from keepsake.text import slots
from keepsake.text.sentences import pieces
from keepsake.vault.database import Database
from keepsake.vault.tables import agents, containers

_IN_USE = (State.ACTIVE, State.FADED, State.SUPERSEDED)


class Gate:
    def __init__(self, database: Database, recall: Recall, embedder: Embedder) -> None:
        self._database = database
        self._recall = recall
        self._embedder = embedder

    def passing(
        self, agent: Agent, found: Sequence[StoredMemory], part: Allowance | None = None
    ) -> list[tuple[StoredMemory, Container | None]]:
        """Each with its source. They count as of `part`, if that is given.

        Raises UnavailableError without the embedder, rather than let health through.
        """
        homes = self._database.read(containers.by_id, {each.container_id or 0 for each in found})
        left = {
            each.id: each
            for each in found
            if each.screened and each.state in _IN_USE and not is_reply(each)
            if agent.may_read(part or _part_of(each, homes.get(each.container_id or 0)))
        }
        withheld: set[int] = set()
        if Allowance.PRIVATE not in agent.allowed:
            withheld |= self._database.read(agents.private_among, left)
        if Allowance.HEALTH not in agent.allowed:
            withheld |= self._database.read(agents.of_health_among, left, slots.of_topic("health"))
            withheld |= self._sounding_of_health([left[k] for k in left.keys() - withheld], homes)
        return [(m, homes.get(m.container_id or 0)) for m in left.values() if m.id not in withheld]

    def _sounding_of_health(
        self, found: Sequence[StoredMemory], homes: dict[int, Container]
    ) -> set[int]:
        """By any one sentence, or by the name of its file."""
        owners, vectors = self._recall.piece_vectors(
            [each.id for each in found], self._embedder.name
        )
        ids = set(owners[tells_of_health(vectors)].tolist()) if len(owners) else set()
        indexed = set(owners.tolist())
        texts = [(m.id, p.of(m.text)) for m in found if m.id not in indexed for p in pieces(m.text)]
        texts += [
            (each.id, homes[key].title.rpartition(".")[0] or homes[key].title)
            for each in found
            if each.kind != Kind.EPISODE and (key := each.container_id or 0) in homes
        ]
        if not texts:
            return ids
        judged = tells_of_health(self._embedder.embed([text for _id, text in texts]))
        return ids | {key for (key, _text), is_so in zip(texts, judged, strict=True) if is_so}


def _part_of(memory: StoredMemory, home: Container | None) -> Allowance:
    if memory.kind == Kind.SLOT:
        return Allowance.AGENDA if memory.slot == slots.REMINDER else Allowance.PROFILE
    if home and home.provider == AGENT:
        return Allowance.PROFILE
    is_document = memory.kind == Kind.PASSAGE or memory.scope == Scope.DOCUMENT
    # A document with no provider was made of a long message.
    return Allowance.DOCUMENTS if is_document and home and home.provider else Allowance.ALL
