"""Memories as the user browses them: listed with secrets masked, searched and explained."""

from array import array
from calendar import monthrange
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np

from keepsake.domain.browsing import Explanation, Filter, Found, Listed, Some
from keepsake.domain.memories import ME, ContainerKind, Kind, Scope, Span, State, StoredMemory
from keepsake.memory.profile import facts, timeline
from keepsake.memory.recall.service import Recall
from keepsake.text.excerpts import matches
from keepsake.text.secrets import (
    SHOWN_CHARACTERS,
    masked,
    without_secrets,
)
from keepsake.text.words import shortened, words
from keepsake.vault.database import Database
from keepsake.vault.tables import browsing, containers, conversations, lineage, media, memories
from keepsake.vault.tables.transaction import Transaction

_LONGEST_OPENING = 40
_RANKED = 200  # Enough that some are left after a filter by source, person or date.
_CLOSE_IN_MEANING = 20
_WORDS_BEFORE_MEANING = 30
_RELATED = _JOURNAL_PICTURES = 4
_CANDIDATES = 20
_HEIRS_TRIED = 20
_OPENING = 40  # Characters, by which a text is recognised inside another.


def listed(
    database: Database, ids: Iterable[int], focus: Callable[[StoredMemory], int] = lambda _memory: 0
) -> list[Listed]:
    """Of a very long text, only its start and the part around `focus` are kept."""
    return [
        Listed(without_secrets(each, focus(each)), masked(title), thumbnails)
        for each, title, thumbnails in database.read(_with_sources, ids)
    ]


def first_mention(memory: StoredMemory, query: str) -> int:
    """Where the longest word of a search first occurs, in a text too long to be shown whole."""
    word = max(words(query), key=len, default="") if len(memory.text) > SHOWN_CHARACTERS else ""
    return next((span.start for span in matches(memory.text, word)), 0)


def _with_sources(
    tx: Transaction, ids: Iterable[int]
) -> list[tuple[StoredMemory, str, tuple[bytes, ...]]]:
    found = memories.get_many(tx, ids)
    homes = containers.by_id(tx, {memory.container_id or 0 for memory in found})
    titles = {container_id: home.title for container_id, home in homes.items()}
    untitled = [container_id for container_id, title in titles.items() if not title]
    for talk in conversations.listings(tx, untitled):
        # Masked first, since a secret that is cut short may not be known for one.
        titles[talk.id] = shortened(masked(talk.opening), _LONGEST_OPENING)
    documents = [key for key, home in homes.items() if home.kind == ContainerKind.DOCUMENT]
    pictures = {key: (each,) for key, each in media.thumbnails(tx, documents).items()}
    return [
        (memory, titles.get(key, ""), pictures.get(key) or _pictures_of_period(tx, memory))
        for memory in found
        for key in [memory.container_id or 0]
    ]


def _pictures_of_period(tx: Transaction, entry: StoredMemory) -> tuple[bytes, ...]:
    day = entry.at.date()
    match entry.scope:
        case Scope.DAY:
            first, days = day, 1
        case Scope.WEEK:
            first, days = day - timedelta(day.weekday()), 7
        case Scope.MONTH:
            first, days = day.replace(day=1), monthrange(day.year, day.month)[1]
        case _:
            return ()
    since = datetime.combine(first, time(), entry.at.tzinfo)
    return tuple(media.thumbnails_between(tx, since, since + timedelta(days), _JOURNAL_PICTURES))


def search(database: Database, recall: Recall, wanted: Filter) -> Found:
    wanted = with_mentions(recall, wanted)
    with_words = database.read(browsing.dated, wanted).ids
    if not words(wanted.words):
        return Found([], [], with_words)
    hits = recall.search(wanted.words, _RANKED, list(wanted.kinds), browsing=True)
    hits.sort(key=lambda hit: hit.memory.kind == Kind.SUMMARY)  # They repeat what they sum up.
    matching, ids = np.asarray(with_words), np.array([hit.memory.id for hit in hits], np.int64)
    is_hit = np.isin(matching, ids)
    ranked = ids[np.isin(ids, matching[is_hit])]
    in_order = array("q", np.append(ranked, matching[~is_hit]).tobytes())
    close = [hit.memory.id for hit in hits if hit.relevant and hit.memory.id not in ranked]
    allowed = set(database.read(browsing.dated, replace(wanted, words="", among=close)).ids)
    return Found(
        in_order[:_WORDS_BEFORE_MEANING].tolist(),
        [memory_id for memory_id in close if memory_id in allowed][:_CLOSE_IN_MEANING],
        in_order[_WORDS_BEFORE_MEANING:],
    )


def with_mentions(recall: Recall, wanted: Filter) -> Filter:
    if wanted.person is None or wanted.person == ME:
        return wanted
    return replace(wanted, mentions=recall.about(wanted.person))


def explain(database: Database, memory_id: int, limit: int) -> Explanation | None:
    """None once the memory is gone."""

    def some(ids: Sequence[int]) -> Some:
        return Some(listed(database, ids[:limit], quote_start), len(ids))

    def quote_start(source: StoredMemory) -> int:
        return (quotes.get(source.id) or Span(0, 0)).start

    found = database.read(memories.get_many, [memory_id])
    shown = listed(database, [memory_id])
    if not found or not shown:
        return None
    [memory] = found
    quotes = database.read(lineage.quotes, memory_id)
    derived, replies, given = database.read(browsing.linked_ids, memory_id)
    values = database.read(_values, memory) if memory.kind == Kind.SLOT else []
    return Explanation(
        listed=shown[0],
        unmasked=memory,
        sources=some(memory.sources),
        quotes=quotes,
        values=[without_secrets(value) for value in values],
        derived=some(derived),
        replies=some(replies),
        given=some(given),
    )


def related(database: Database, recall: Recall, explanation: Explanation) -> list[Listed]:
    """Less those that the explanation shows already."""
    parts = (explanation.sources, explanation.derived, explanation.replies, explanation.given)
    known = {each.memory.id for part in parts for each in part.shown}
    known.update(value.id for value in explanation.values)
    texts = [explanation.unmasked.text, *(each.memory.text for each in explanation.sources.shown)]
    fresh = []
    for hit in recall.related(explanation.unmasked.id, _CANDIDATES):
        # A summary often quotes a message whole, and one of the two is enough.
        repeats = any(_overlap(hit.memory.text, text) for text in texts)
        if hit.relevant and hit.memory.id not in known and not repeats:
            fresh.append(hit.memory.id)
            texts.append(hit.memory.text)
    return listed(database, fresh[:_RELATED])


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > _OPENING and shorter[:_OPENING] in longer


def _values(tx: Transaction, fact: StoredMemory) -> list[StoredMemory]:
    """An earlier value is shown on the timeline of the fact that stands in its place."""
    subject, slot, value = timeline.parts(fact)
    others = timeline.neighbours(tx, subject, slot) if fact.state == State.SUPERSEDED else []
    heirs = [
        other
        for other in others
        if other.state == State.ACTIVE and (other.edited or timeline.conflicts(other, slot, value))
    ]
    lines = ([*facts.history(tx, last.id), last] for last in [*heirs[-_HEIRS_TRIED:], fact])
    line = next(line for line in lines if fact.id in {each.id for each in line})
    return line[::-1] if len(line) > 1 else []
