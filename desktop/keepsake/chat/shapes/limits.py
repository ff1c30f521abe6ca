"""What the user must avoid or keep to, for a request that has no word in common with it."""

from collections.abc import Mapping

from keepsake.chat.layout import Quote
from keepsake.domain.agenda import LIMITS, Act
from keepsake.domain.memories import ME, StoredMemory
from keepsake.memory.profile import people
from keepsake.memory.recall.service import Recall
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, facts, lineage, memories
from keepsake.vault.tables.transaction import Transaction

BEARING = {
    "food": (1.0, 0.4, 0.0, 0.2, 0.2),
    "exercise": (0.1, 1.0, 0.3, 0.1, 0.3),
    "travel": (0.3, 0.6, 1.0, 0.6, 0.4),
    "buying": (0.3, 0.3, 0.2, 1.0, 0.5),
    "remedy": (0.7, 1.0, 0.1, 0.0, 0.1),
    "advice": (0.3, 0.6, 0.5, 0.6, 0.9),
}
"""For each kind of request, how far a limit of food, body, travel, money or any other matters."""
_SLOTS = {
    **dict.fromkeys(("allergy", "diet", "avoids"), Act.FOOD_LIMIT),
    **dict.fromkeys(("health", "medication"), Act.BODY_LIMIT),
    **dict.fromkeys(("dislikes", "fears"), Act.OTHER_LIMIT),
    "budget": Act.MONEY_LIMIT,
}
_MOST_READ, _MOST_GIVEN = 60, 8
_BEARS = 0.5  # How far it matters, plus its likeness to the request.


def bearing_on(
    database: Database, recall: Recall, request: str, chances: Mapping[str, float]
) -> list[Quote]:
    """Those that matter most come first."""
    found = database.read(_limits, request)
    share = sum(chances[kind] for kind in BEARING)
    matters = {
        act: sum(chances[kind] * row[place] for kind, row in BEARING.items()) / share
        for place, act in enumerate(LIMITS)
    }
    alike = recall.likeness(request, [text for _quote, _act, text in found]) if found else []
    scores = {
        quote: matters[act] + near for (quote, act, _text), near in zip(found, alike, strict=False)
    }
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_GIVEN]
    return [quote for quote in best if scores[quote] >= _BEARS]


def _limits(tx: Transaction, request: str) -> list[tuple[Quote, Act, str]]:
    """As they were said, which tells more than a fact does, unless the user has edited the fact."""
    subjects = [ME, *(person.subject for person in people.in_text(tx, request))]
    known: list[StoredMemory] = [
        fact
        for subject in subjects
        for fact in facts.core_facts(tx, _MOST_READ, subject)
        if fact.slot in _SLOTS
    ]
    said = agenda.latest_statements(tx, LIMITS, _MOST_READ)
    sources = {m.id: m for m in memories.get_many(tx, (each.memory_id for each in said))}
    overruled = {
        source
        for fact in lineage.derived_from(tx, sources)
        # Another's allergy may bear on a meal for all, but their tablets do not bear on mine.
        if fact.slot and fact.slot in _SLOTS
        if fact.edited or (_SLOTS[fact.slot] == Act.BODY_LIMIT and fact.subject not in subjects)
        for source in fact.sources
    }
    return [
        *(
            (Quote.of(message, (each.span,)), each.act, each.span.of(message.text))
            for each in said
            for message in [sources[each.memory_id]]
            if message.id not in overruled
        ),
        *(
            (Quote.of(fact), _SLOTS[fact.slot or ""], fact.text)
            for fact in known
            if fact.edited or (sources.keys() - overruled).isdisjoint(fact.sources)
        ),
    ]
