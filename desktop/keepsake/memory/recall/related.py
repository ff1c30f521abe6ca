"""The memories that belong with a given one: by meaning, and by the names that they share."""

from keepsake.domain.memories import Recalled, State
from keepsake.memory.recall.catalogue import Catalogue
from keepsake.memory.recall.links import links_from
from keepsake.memory.recall.reasons import linked_through, similar_in_meaning
from keepsake.vault import memories, settings, vectors
from keepsake.vault.catalogue import Shelf
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction
from keepsake.vault.vectors import IndexSettings

_STATES = (State.ACTIVE, State.SUPERSEDED, State.FADED)
_SHELVES = [shelf for shelf in Shelf if shelf != Shelf.REPLY]
_PIECES_PER_HIT = 6
_SIMILAR = 0.45  # Whole texts on one subject score above this, and others well below.
_LINK = 0.45


def related_to(
    database: Database, catalogue: Catalogue, memory_id: int, limit: int
) -> list[Recalled]:
    among = catalogue.in_state(*_STATES) & catalogue.on_shelf(*_SHELVES)
    found = links_from(database, catalogue, catalogue.places([memory_id]), among)
    links = {int(catalogue.ids[place]): link for place, link in found.items()}
    cosines = database.read(_cosines, memory_id, list(links), (limit + 1) * _PIECES_PER_HIT)
    similar = {other for other, cosine in cosines.items() if cosine >= _SIMILAR}
    scores = {
        other: cosines.get(other, 0) + (_LINK * links[other].strength if other in links else 0)
        for other in (similar | links.keys()) - {memory_id}
    }
    hits = []
    for memory in database.read(memories.get_many, sorted(scores, key=lambda key: -scores[key])):
        reasons = [similar_in_meaning()] if memory.id in similar else []
        if link := links.get(memory.id):
            reasons.append(linked_through(link.name))
        if memory.state in _STATES:
            hits.append(Recalled(memory, scores[memory.id], tuple(reasons)))
    return hits[:limit]


def _cosines(tx: Transaction, memory_id: int, linked: list[int], count: int) -> dict[int, float]:
    own = vectors.vectors_of(tx, [memory_id]).get(memory_id)
    if own is None:
        return {}
    floor = settings.load(tx, IndexSettings).unrelated
    others = vectors.vectors_of(tx, [*vectors.nearest(tx, own, count, _SHELVES), *linked])
    return {other: (float(own @ vector) - floor) / (1 - floor) for other, vector in others.items()}
