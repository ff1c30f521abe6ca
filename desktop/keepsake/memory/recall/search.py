"""The searches: for a question, for where a talk left off, and for what belongs with a memory."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import Kind, Recalled, State, StoredMemory
from keepsake.domain.models import Vectors
from keepsake.domain.translation import _
from keepsake.memory.recall import ranking
from keepsake.memory.recall.catalogue import (
    NOBODY,
    Catalogue,
    Flags,
    Floats,
    Integers,
    union,
)
from keepsake.memory.recall.index_cache import SMALL, IndexCache
from keepsake.memory.recall.indexing import Embedding
from keepsake.memory.recall.question import Access, Question, Request, access_for
from keepsake.memory.recall.ranking import linked_through, reasons_for, similar_in_meaning
from keepsake.memory.recall.signals import (
    WITHIN,
    Inquiry,
    Link,
    Meanings,
    Probe,
    fit_to_periods,
    links_from,
    links_to_history,
    naming,
    word_matches,
)
from keepsake.text.excerpts import word_scores
from keepsake.text.languages import has_cue
from keepsake.text.sentences import PIECE_LETTERS, asks, split_sentences
from keepsake.text.terms import content_stems
from keepsake.text.words import normalised
from keepsake.vault.database import Database
from keepsake.vault.tables import memories, settings, vectors
from keepsake.vault.tables.ranking_rows import STATE_CODES, Shelf
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.vectors import IndexSettings, unit

_SEEDS = 40  # Candidates by words, and as many by meaning.
_LINK_SOURCES = 3
_READ_CLOSELY = 8  # Long texts.
_CLOSER_BY = 0.4  # One sentence seldom lifts a score by more.
_MOST_READ = 4000  # Characters of each.
_SENTENCES_EMBEDDED = 3  # Each takes as long as the question does.
_LATER_PERSON = 0.3  # "What did Ann tell Bob?" is answered by Ann.
_LAST_TURNS = 4
_LOOKED_AT = 20
_STATES = (State.ACTIVE, State.SUPERSEDED, State.FADED)
_SHELVES = [shelf for shelf in Shelf if shelf != Shelf.REPLY]
_CANDIDATES_PER_HIT = 3
_SIMILAR = 0.45  # Whole texts on one subject score above this, and others well below.
_LINK = 0.45
_MEMBERS_WORDS, _SECOND_HOP, _TIE, _RARE = 0.3, 0.2, 0.1, 5  # Set on the lives in tests/scores.
_FEW_MEMBERS = 5  # Too few for their mean to be what they have in common.


class _Ranked(NamedTuple):
    places: Integers
    meanings: Meanings
    scores: Floats
    relevant: Flags


class Search:
    def __init__(
        self,
        database: Database,
        cache: IndexCache,
        catalogue: Catalogue,
        question: Question,
        request: Request,
    ) -> None:
        self._database = database
        self._cache = cache
        self._catalogue = catalogue
        self._request = request
        time_fit = fit_to_periods(database, catalogue, question.periods)
        self._access: Access = access_for(catalogue, request, question, time_fit)
        self._inquiry = Inquiry(
            catalogue,
            question,
            database.clock().date(),
            word_matches(database, catalogue, question.terms, self._access.consulted),
            time_fit,
            self._person_fit(question.people),
        )
        self._by_words = self._seeds_by_words()

    def hits(
        self, index: IndexSettings, probe: Probe | None, embedding: Embedding
    ) -> list[Recalled]:
        """`probe` is None when the question could not be embedded."""
        seeds = union(self._by_words, self._seeds_by_meaning(index, probe))
        pool = self._with_neighbours(seeds)
        meanings = Meanings(self._catalogue, probe)
        meanings.read(self._cache.pieces_of(index, self._catalogue.ids[pool]))
        ranked = self._rank(pool, meanings, {})
        if probe and not self._request.browsing and self._read_closely(ranked, index, embedding):
            ranked = self._rank(pool, meanings, {})
        if links := self._links(ranked):
            more = np.array(sorted(links.keys() - set(pool.tolist())), np.int64)
            meanings.read(self._cache.pieces_of(index, self._catalogue.ids[more]))
            ranked = self._rank(union(pool, more), meanings, links)
        rows = self._best_rows(ranked)[: 2 * self._request.limit]
        strong = ranking.matches(self._inquiry, meanings, ranked.places[rows]) >= ranking.STRONG
        beside = ranking.neighbourly(self._inquiry, meanings, ranked.places[rows])
        ids = self._catalogue.ids[ranked.places[rows]].tolist()
        hits = []
        for memory in self._without_digests(ids):
            if memory.state not in self._access.states:  # It was held while this search ran.
                continue
            row = rows[order := ids.index(memory.id)]
            place = int(ranked.places[row])
            link = links.get(place)
            hits.append(
                Recalled(
                    memory,
                    float(ranked.scores[row]),
                    reasons_for(memory, self._inquiry, meanings, place, link, beside[order]),
                    bool(ranked.relevant[row]),
                    bool(strong[order]),
                )
            )
        return hits

    def members(self, index: IndexSettings, probe: Probe) -> list[Recalled]:
        """For a list or a total, whose members are like each other more than like the question.

        So they are ranked by their whole meaning, and by their likeness to the best two.
        """
        places = union(self._by_words, self._seeds_by_meaning(index, probe))
        pieces = self._cache.pieces_of(index, self._catalogue.ids[places])
        if not len(pieces.ids):
            return []
        places = self._catalogue.places(pieces.memory_ids[pieces.firsts])
        wholes = pieces.wholes()
        match = probe.cosines(wholes) + _MEMBERS_WORDS * self._inquiry.words.cover(places)
        own = unit(wholes - wholes.mean(axis=0) * (len(wholes) > _FEW_MEMBERS))
        best = own[np.argsort(-match)[:2]]
        scores = match + _SECOND_HOP * np.vecdot(own[:, None], best).max(axis=1)
        rows = np.argsort(-scores)[: 2 * self._request.limit]
        row_of = dict(zip(self._catalogue.ids[places[rows]].tolist(), rows.tolist(), strict=True))
        found = self._database.glance(memories.get_many, row_of)
        hits = [
            Recalled(
                memory, float(scores[row] + tied), (), bool(match[row] >= ranking.PERSONAL_BAR)
            )
            for memory, tied in zip(found, _ties_to_the_best(found), strict=True)
            for row in [row_of[memory.id]]
        ]
        return sorted(hits, key=lambda hit: -hit.score)[: self._request.limit]

    def _without_digests(self, ids: list[int]) -> list[StoredMemory]:
        """The best, less any summary whose own source is found, and can speak for itself."""
        limit, catalogue = self._request.limit, self._catalogue
        summaries = catalogue.shelf[catalogue.places(ids[:limit])] == Shelf.SUMMARY
        if self._request.browsing or not summaries.any():
            return self._database.glance(memories.get_many, ids[:limit])
        found = self._database.glance(memories.get_many, ids)
        digests = [m for m in found if m.kind == Kind.SUMMARY and not m.edited]
        return [m for m in found if m not in digests or set(ids).isdisjoint(m.sources)][:limit]

    def _person_fit(self, people: Sequence[str]) -> Floats:
        catalogue = self._catalogue
        fit = np.zeros(len(catalogue), np.float32)
        for order, name in reversed(list(enumerate(people))):
            theirs = catalogue.by_or_about(name)
            if name in catalogue.people.speakers:
                # A speaker's name is not among the terms, so find where the user or a text has it.
                named = naming(self._database, catalogue, name)
                theirs[named] |= catalogue.users_own(named) | (catalogue.person[named] == NOBODY)
            fit[theirs] = _LATER_PERSON if order else 1
        return fit

    def _seeds_by_words(self) -> Integers:
        inquiry, access = self._inquiry, self._access
        rough = np.einsum("t,tp->p", ranking.WORDS * inquiry.words.weights, inquiry.words.present)
        rough = rough[:-1]
        if inquiry.question.periods:
            rough += np.float32(ranking.time_weight(inquiry)) * inquiry.time_fit
        if inquiry.question.people:
            rough += np.float32(ranking.PERSON) * inquiry.person_fit
        found = (rough > 0) & access.consulted
        return union(
            self._best(rough, found & access.returnable, _SEEDS + self._request.limit),
            self._best(rough, found & ~access.returnable, _SEEDS // 4),
        )

    def _best(self, scores: Floats, among: Flags, count: int) -> Integers:
        """Among equals, the important and then the newest."""
        places = np.flatnonzero(among)
        if len(places) <= count:
            return places
        ties = self._catalogue.importance_percent[places] * 1e-4 + places * (1e-5 / len(scores))
        return places[np.argpartition(-(scores[places] + ties), count)[:count]]

    def _seeds_by_meaning(self, index: IndexSettings, probe: Probe | None) -> Integers:
        inquiry, access, catalogue = self._inquiry, self._access, self._catalogue
        count = _SEEDS + self._request.limit
        if probe is None:
            return np.zeros(0, np.int64)
        groups = [access.returnable]
        if inquiry.question.periods:
            groups.append(access.returnable & (inquiry.time_fit > WITHIN))
        if inquiry.question.people:
            groups.append(access.returnable & (inquiry.person_fit > 0))
        large = [group for group in groups if np.count_nonzero(group) > count]
        found = [np.flatnonzero(group) for group in groups if np.count_nonzero(group) <= count]
        if large:
            asked = (index, probe.distinctive, catalogue, large, access.shelves, count)
            found.append(self._cache.nearest(*asked, patient=not self._request.browsing))
        return np.concatenate(found)

    def _with_neighbours(self, seeds: Integers) -> Integers:
        around = [self._catalogue.neighbours(seeds, step) for step in ranking.NEIGHBOURS_WORDS]
        places = union(seeds, *around)
        places = places[places >= 0]
        return places[self._access.consulted[places]]

    def _rank(self, pool: Integers, meanings: Meanings, links: dict[int, Link]) -> _Ranked:
        inquiry, browsing = self._inquiry, self._request.browsing
        places = pool[self._access.returnable[pool]]
        linked = np.zeros(len(places), np.float32)
        linked[np.searchsorted(places, list(links))] = [link.strength for link in links.values()]
        relevant = ranking.relevant(inquiry, meanings, places, linked, self._request)
        scores = ranking.scores(inquiry, meanings, places) + ranking.LINK * linked
        scores += (ranking.RELEVANT_IN_A_LIST if browsing else ranking.RELEVANT) * relevant
        return _Ranked(places, meanings, scores, relevant)

    def _read_closely(self, ranked: _Ranked, index: IndexSettings, embedding: Embedding) -> bool:
        """A long text is indexed in runs of sentences, which dilute one that answers in passing."""
        catalogue, order = self._catalogue, np.argsort(-ranked.scores)
        last_given = ranked.scores[order[: self._request.limit]].min(initial=np.inf)
        places = ranked.places[order[ranked.scores[order] > last_given - _CLOSER_BY]]
        long = ranked.meanings.length[places] > PIECE_LETTERS
        places = places[long & (catalogue.shelf[places] != Shelf.SUMMARY)][:_READ_CLOSELY]
        if not len(places):
            return False
        owners = {
            sentence: memory.id
            for memory in self._database.glance(memories.get_many, catalogue.ids[places].tolist())
            for sentence in split_sentences(memory.text[:_MOST_READ])
            if not asks(sentence)
        }
        scores = word_scores(list(owners), self._inquiry.question.terms)
        ordered = sorted(zip(scores, owners, strict=True), key=lambda pair: -pair[0])
        if best := [sentence for score, sentence in ordered[:_SENTENCES_EMBEDDED] if score]:
            with suppress(UnavailableError):
                used, rows = embedding.embed(best)
                if used == index:
                    ranked.meanings.read_sentences(
                        catalogue.places([owners[s] for s in best]), rows
                    )
        return bool(best)

    def _links(self, ranked: _Ranked) -> dict[int, Link]:
        question = self._inquiry.question
        if self._request.browsing or question.open_ended:
            return {}
        rows = np.flatnonzero(ranked.relevant)
        sources = ranked.places[rows[np.argsort(-ranked.scores[rows])[:_LINK_SOURCES]]]
        asked = normalised(f"{question.text} {question.gist}")
        among = self._access.returnable
        links = links_from(self._database, self._catalogue, sources, among, asked)
        if question.about_past:
            links |= links_to_history(self._database, self._catalogue, sources, among)
        return links

    def _best_rows(self, ranked: _Ranked) -> Integers:
        inquiry, places = self._inquiry, ranked.places
        match = ranking.matches(inquiry, ranked.meanings, places)
        kept = ranked.meanings.compared[places] | ranked.relevant | (match > 0)
        kept |= (inquiry.time_fit[places] > 0) | (inquiry.person_fit[places] > 0)
        if not self._request.browsing:
            faded = self._catalogue.state[places] == STATE_CODES[State.FADED]
            dated = inquiry.question.open_ended & (inquiry.time_fit[places] > WITHIN)
            kept &= ~faded | (match >= ranking.STRONG) | dated
        rows = np.flatnonzero(kept)
        best_first: Integers = rows[np.lexsort((-places[rows], -ranked.scores[rows]))]
        return best_first


def _ties_to_the_best(found: Sequence[StoredMemory]) -> list[float]:
    """For a word that few others have. It is often a name, and people type those in lower case."""
    stems = [content_stems(memory.text[:_MOST_READ]) for memory in found]
    counts = Counter(each for own in stems for each in own)
    rare = {each for own in stems[:2] for each in own if 1 < counts[each] <= _RARE}
    return [_TIE * (place < 2 or not rare.isdisjoint(own)) for place, own in enumerate(stems)]


def where_we_left_off(
    database: Database,
    catalogue: Catalogue,
    question: Question,
    request: Request,
    hits: list[Recalled],
) -> list[Recalled]:
    """The summary and last turns of the latest conversation, other than the one asking.

    Relevant `hits` go first: "Where were we going to eat?" sounds the same, but has a subject.
    """
    access = access_for(catalogue, request, question, np.zeros(len(catalogue), np.float32))
    turns = catalogue.on_shelf(Shelf.EPISODE, Shelf.REPLY)
    asking = catalogue.container[catalogue.places(list(request.exclude))]
    spoken = catalogue.on_shelf(Shelf.EPISODE) & catalogue.in_state(State.ACTIVE, State.FADED)
    earlier = np.flatnonzero(spoken & ~np.isin(catalogue.container, asking))
    newest = earlier[np.lexsort([earlier, catalogue.second[earlier]])[::-1][:_LOOKED_AT]]
    # Having asked this before, and gone no further, is not where we left off.
    said = database.read(memories.get_many, catalogue.ids[newest].tolist())
    last = next((turn for turn in said if not has_cue("resuming", turn.text)), None)
    if last is None:
        return hits
    inside = access.returnable & (catalogue.container == last.container_id)
    summaries = catalogue.ids[inside & ~turns][::-1][:1]
    ids = [*summaries.tolist(), *catalogue.ids[inside & turns][::-1][:_LAST_TURNS].tolist()]
    found = [m for m in database.read(memories.get_many, ids) if m.state in access.states]
    if not found:
        return hits
    reasons = {
        hit.memory: hit.reasons
        for hit in hits
        if hit.relevant and not has_cue("resuming", hit.memory.text)
    }
    for memory in found:
        reasons.setdefault(memory, (_("From the end of the last conversation"),))
    best = list(reasons)[: request.limit]
    return [Recalled(memory, 1 / order, reasons[memory]) for order, memory in enumerate(best, 1)]


def related_to(database: Database, cache: IndexCache, memory_id: int, limit: int) -> list[Recalled]:
    catalogue = cache.refresh()
    among = catalogue.in_state(*_STATES) & catalogue.on_shelf(*_SHELVES)
    found = links_from(database, catalogue, catalogue.places([memory_id]), among)
    links = {int(catalogue.ids[place]): link for place, link in found.items()}
    index, own = database.read(_own_vector, memory_id)
    cosines: dict[int, float] = {}
    if own is not None:
        count = (limit + 1) * _CANDIDATES_PER_HIT
        asked = (index, own, catalogue, [among], _SHELVES, count)
        near = catalogue.ids[cache.nearest(*asked, exact=len(catalogue) <= SMALL, patient=False)]
        pieces = cache.pieces_of(index, union(near, np.array(list(links), np.int64)))
        scaled = (pieces.wholes() @ own - index.unrelated) / (1 - index.unrelated)
        cosines = dict(zip(pieces.memory_ids[pieces.firsts].tolist(), scaled.tolist(), strict=True))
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


def _own_vector(tx: Transaction, memory_id: int) -> "tuple[IndexSettings, Vectors | None]":
    return settings.load(tx, IndexSettings), vectors.vectors_of(tx, [memory_id]).get(memory_id)
