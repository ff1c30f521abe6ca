"""One search: gathering candidates, ranking them, and following their links."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from keepsake.domain.memories import Recalled, State
from keepsake.domain.text import normalised
from keepsake.memory.recall import ranking
from keepsake.memory.recall.access import Access, Request, access_for
from keepsake.memory.recall.catalogue import NOBODY, Catalogue, Flags, Floats, Integers
from keepsake.memory.recall.evidence import Meanings, Probe, word_matches
from keepsake.memory.recall.links import Link, links_from, naming
from keepsake.memory.recall.mirror import Mirror
from keepsake.memory.recall.question import Question
from keepsake.memory.recall.ranking import Ranking, Setting
from keepsake.memory.recall.reasons import reasons_for
from keepsake.memory.recall.timing import WITHIN, fit_to_periods
from keepsake.vault import memories
from keepsake.vault.catalogue import STATE_CODES
from keepsake.vault.database import Database
from keepsake.vault.vectors import IndexSettings

_SEEDS = 80  # Candidates by words, and as many by meaning. Twice as many found no more.
_LINK_SOURCES = 3
_LATER_PERSON = 0.3  # "What did Ann tell Bob?" is answered by Ann.


class Search:
    def __init__(
        self,
        database: Database,
        mirror: Mirror,
        catalogue: Catalogue,
        question: Question,
        request: Request,
    ) -> None:
        self._database = database
        self._mirror = mirror
        self._catalogue = catalogue
        self._request = request
        time_fit = fit_to_periods(database, catalogue, question.periods)
        self._access: Access = access_for(catalogue, request, question, time_fit)
        self._setting = Setting(
            catalogue,
            question,
            database.clock().date(),
            word_matches(database, catalogue, question.terms, self._access.consulted),
            time_fit,
            self._person_fit(question.people),
        )

    def hits(self, index: IndexSettings, probe: Probe | None) -> list[Recalled]:
        """`probe` is None when the question could not be embedded."""
        seeds = np.union1d(self._seeds_by_words(), self._seeds_by_meaning(index, probe))
        places = self._with_neighbours(seeds)
        meanings, ranked = self._rank(places, index, probe)
        links = {} if self._request.browsing else self._links(ranked)
        if len(more := np.setdiff1d(np.array(list(links), np.int64), places)):
            meanings, ranked = self._rank(np.union1d(places, more), index, probe)
        ranked = _with_links(ranked, links)
        rows = self._best_rows(ranked, meanings)[: self._request.limit]
        ids = self._catalogue.ids[ranked.places[rows]].tolist()
        row_of = dict(zip(ids, rows.tolist(), strict=True))
        hits = []
        for memory in self._database.read(memories.get_many, ids):
            if memory.state not in self._access.states:  # It was held while this search ran.
                continue
            row = row_of[memory.id]
            link = links.get(int(ranked.places[row]))
            reasons = reasons_for(memory, self._setting, meanings, ranked, row, link and link.name)
            score, relevant = float(ranked.score[row]), bool(ranked.relevant[row])
            hits.append(Recalled(memory, score, reasons, relevant, meanings.best_span(memory.id)))
        return hits

    def _person_fit(self, people: Sequence[str]) -> Floats:
        catalogue = self._catalogue
        fit = np.zeros(len(catalogue), np.float32)
        for order, name in reversed(list(enumerate(people))):
            theirs = catalogue.by_or_about(name)
            if name in catalogue.speakers:
                # A speaker's name is not among the terms, so find where the user or a text has it.
                named = naming(self._database, catalogue, name)
                theirs[named] |= (catalogue.users_own() | (catalogue.person == NOBODY))[named]
            fit[theirs] = _LATER_PERSON if order else 1
        return fit

    def _seeds_by_words(self) -> Integers:
        setting, access = self._setting, self._access
        rough = setting.time_weight * setting.time_fit
        for weight, present in zip(setting.words.weights, setting.words.present, strict=True):
            rough += np.float32(ranking.WORDS * weight) * present[:-1]
        found = (rough > 0) | (setting.person_fit > 0)
        rough += np.float32(ranking.PERSON) * setting.person_fit
        replies = access.consulted & ~access.returnable
        return np.union1d(
            self._best(rough, found & access.returnable, _SEEDS + self._request.limit),
            self._best(rough, found & replies, _SEEDS // 4),
        )

    def _best(self, scores: Floats, among: Flags, count: int) -> Integers:
        """Among equals, the important and then the newest."""
        places = np.flatnonzero(among)
        if len(places) <= count:
            return places
        ties = self._catalogue.importance_percent[places] * 1e-4 + places * (1e-5 / len(scores))
        return places[np.argpartition(-(scores[places] + ties), count)[:count]]

    def _seeds_by_meaning(self, index: IndexSettings, probe: Probe | None) -> Integers:
        setting, access, catalogue = self._setting, self._access, self._catalogue
        count = _SEEDS + self._request.limit
        if probe is None:
            return np.zeros(0, np.int64)
        groups = [access.returnable]
        if setting.question.periods:
            groups.append(access.returnable & (setting.time_fit > WITHIN))
        if setting.question.people:
            groups.append(access.returnable & (setting.person_fit > 0))
        found = [
            ids
            if len(ids := catalogue.ids[group]) <= count
            else self._mirror.nearest(index, probe.distinctive, ids, access.shelves, count)
            for group in groups
        ]
        return catalogue.places(np.concatenate(found))

    def _with_neighbours(self, seeds: Integers) -> Integers:
        around = [self._catalogue.neighbours(seeds, step) for step in ranking.NEIGHBOURS_WORDS]
        places = np.unique(np.concatenate([seeds, *around]))
        places = places[places >= 0]
        return places[self._access.consulted[places]]

    def _rank(
        self, places: Integers, index: IndexSettings, probe: Probe | None
    ) -> tuple[Meanings, Ranking]:
        pieces = self._mirror.pieces_of(index, self._catalogue.ids[places])
        meanings = Meanings(self._catalogue, pieces, probe)
        returnable = places[self._access.returnable[places]]
        return meanings, ranking.rank(self._setting, meanings, returnable)

    def _links(self, ranked: Ranking) -> dict[int, Link]:
        rows = np.flatnonzero(ranked.relevant & (ranked.match >= ranking.RELEVANT_MATCH))
        rows = rows[np.argsort(-ranked.score[rows])[:_LINK_SOURCES]]
        return links_from(
            self._database,
            self._catalogue,
            ranked.places[rows],
            self._access.returnable,
            besides=normalised(self._setting.question.text),
        )

    def _best_rows(self, ranked: Ranking, meanings: Meanings) -> Integers:
        setting, places = self._setting, ranked.places
        kept = meanings.compared[places] | ranked.relevant | (ranked.match > 0)
        kept |= (setting.time_fit[places] > 0) | (setting.person_fit[places] > 0)
        if not self._request.browsing:
            faded = self._catalogue.state[places] == STATE_CODES[State.FADED]
            asked_for = setting.question.open_ended & ranked.relevant
            kept &= ~faded | (ranked.match >= ranking.STRONG_MATCH) | asked_for
        rows = np.flatnonzero(kept)
        return rows[np.lexsort([-places[rows], -ranked.score[rows]])]


def _with_links(ranked: Ranking, links: dict[int, Link]) -> Ranking:
    strength = np.zeros(len(ranked.places), np.float32)
    strength[np.searchsorted(ranked.places, list(links))] = [k.strength for k in links.values()]
    # A link is worth the model's time if it also has something of the question.
    followed = (strength > 0) & (
        ranked.match + strength * ranking.LINKED_MATCH >= ranking.RELEVANT_MATCH
    )
    return replace(
        ranked, score=ranked.score + ranking.LINK * strength, relevant=ranked.relevant | followed
    )
