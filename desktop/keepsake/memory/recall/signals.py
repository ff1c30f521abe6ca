"""What is known of each memory for one question: its words, meaning, time and links.

Links, between memories that name the same thing, are read from the keyword index as they are
needed. No graph is stored, so none can fall out of step, or keep a name that was forgotten.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.models import Vectors
from keepsake.memory.recall.catalogue import Catalogue, Flags, Floats, Integers
from keepsake.memory.recall.indexing import Trait
from keepsake.memory.recall.question import Question
from keepsake.text.dates import Period
from keepsake.text.names import names
from keepsake.text.terms import Term, stem
from keepsake.text.words import normalised, words
from keepsake.vault.database import Database
from keepsake.vault.tables import documents, keywords, memories, vectors
from keepsake.vault.tables.ranking_rows import Shelf, earlier_values
from keepsake.vault.tables.vectors import StoredPieces, unit

_UNSEEN_MEMORIES = 100  # Without these, every word in a vault of three memories would be common.
_RAREST = 2  # A word in no memory is no more telling than one in two.
_NEAR_WORD, _IN_THE_TITLE = 0.7, 0.95
_COMMON_SHARE = 0.6
"""How much of the vault's mean is taken from a question. It keeps bland turns from matching all."""
_ASKING = 0.8  # A sentence that asks is like the question, and does not answer it.
_WHOLE_SHARE = 0.3  # Of the whole memory in its likeness, beside that of its best piece.
WITHIN = 0.75
"""A fit above this lies in the period itself. Less is near it, or in another year."""
# People tell of things in the days after, and seldom long before.
_DAYS_BEFORE, _DAYS_AFTER = 2, 7
_JUST_OUTSIDE = 0.7
_MARGIN_DAYS = 30
_OTHER_YEAR = 0.6
_YEARS_BACK = 10
_VALID_THEN = 0.5  # Most facts hold at most times, so this says less than a date does.
_VAGUE_DAYS = 7  # "Last week" may well mean the one day asked about. "Last year" hardly does.
_READ_CHARACTERS = 1200
_MOST_NAMES = 8
_RARE = 4  # A name in this many other memories, or fewer, links at full strength.
_MOST_LINKED = 100  # A name in more memories than this ties none of them together.


@dataclass(frozen=True, slots=True)
class WordMatches:
    terms: tuple[Term, ...]
    present: Floats
    """A row for each term and a column for each place: 1 for the word, less for one near it.

    The last column, place -1, is empty.
    """
    weights: Floats
    """Rarer terms weigh more. Their squares add up to 1."""
    searched: int

    def cover(self, places: Integers) -> Floats:
        """The share of the question that each memory has, from 0 to 1."""
        return self.weights**2 @ self.present[:, places]


def word_matches(
    database: Database, catalogue: Catalogue, terms: Sequence[Term], consulted: Flags
) -> WordMatches:
    def look_up(forms: Sequence[str], prefix: bool = False) -> Integers:
        ids = database.glance(keywords.matching, keywords.any_form(forms, prefix=prefix))
        places = catalogue.places(ids)
        return places[consulted[places]]

    def rarity(places: Integers) -> float:
        return math.log((searched + _UNSEEN_MEMORIES) / max(len(places), _RAREST))

    starts = [term.word[: max(len(stem(term.word)) - 1, 2)] for term in terms]
    filed = np.flatnonzero(consulted & catalogue.on_shelf(Shelf.PASSAGE, Shelf.SUMMARY))
    has_documents = terms and (catalogue.shelf[filed] == Shelf.PASSAGE).any()
    named = database.glance(documents.titles_with, starts) if has_documents else []
    titles = {key: set(map(stem, words(title.rpartition(".")[0] or title))) for key, title in named}
    searched = int(np.count_nonzero(consulted))
    present = np.zeros((len(terms), len(catalogue) + 1), np.float32)
    weights = np.zeros(len(terms), np.float32)
    for row, term in enumerate(terms):
        exact = look_up(term.forms, term.unfinished)
        weights[row] = term.weight * rarity(exact)
        if having := [key for key, stems in titles.items() if stem(term.word) in stems]:
            present[row, filed[np.isin(catalogue.container[filed], having)]] = _IN_THE_TITLE
        if term.near:
            near = look_up(term.near)
            share = _NEAR_WORD * min(1, rarity(near) / rarity(exact))
            present[row, near] = np.maximum(present[row, near], share)
        present[row, exact] = 1
    return WordMatches(tuple(terms), present, unit(weights), searched)


@dataclass(frozen=True, slots=True)
class Inquiry:
    """All that is known about a question before any vector is read."""

    catalogue: Catalogue
    question: Question
    today: date
    words: WordMatches
    time_fit: Floats
    person_fit: Floats

    @property
    def looks_back(self) -> bool:
        return any(period.last < self.today for period in self.question.periods)


@dataclass(frozen=True, slots=True)
class Probe:
    """A question's vector. Its measures give unrelated texts 0, under any embedder."""

    vector: Vectors
    mean: Vectors
    unrelated: float

    @property
    def distinctive(self) -> Vectors:
        return self.vector - np.float32(_COMMON_SHARE) * self.mean

    # Not `@`, whose BLAS threads keep spinning afterwards, and starve the embedder's.
    def cosines(self, rows: Vectors) -> Floats:
        return self._scaled(np.vecdot(rows, self.vector), self.unrelated)

    def likenesses(self, products: Floats) -> Floats:
        """From products with `distinctive`."""
        return self._scaled(products, self.unrelated * (1 - _COMMON_SHARE))

    def _scaled(self, values: Floats, zero: float) -> Floats:
        return (values - np.float32(zero)) / np.float32(1 - self.unrelated)


class Meanings:
    """What the pieces read so far show, by place. Place -1, and any unread memory, has 0."""

    def __init__(self, catalogue: Catalogue, probe: Probe | None) -> None:
        self._catalogue = catalogue
        self._probe = probe
        size = len(catalogue) + 1
        self.compared = np.zeros(size, np.bool_)
        self.cosine = np.zeros(size, np.float32)
        """That of the best piece, for judging a memory on its own."""
        self.likeness = np.zeros(size, np.float32)
        """For ranking it among others."""
        self.asked = np.zeros(size, np.float32)
        """The likeness of the questions that the memory asks."""
        self.traits = np.zeros(size, np.int32)
        self.only_asks = np.zeros(size, np.bool_)
        self.length = np.zeros(size, np.int32)

    def read(self, pieces: StoredPieces) -> None:
        """The pieces must be of memories in the catalogue."""
        if not len(pieces.ids):
            return
        firsts = pieces.firsts
        places = self._catalogue.places(pieces.memory_ids[firsts])

        def best(values: NDArray[Any]) -> NDArray[Any]:
            return np.maximum.reduceat(values, firsts)

        asks = (pieces.traits & Trait.ASKS) > 0
        empty = (pieces.traits & Trait.EMPTY) > 0
        self.traits[places] = np.bitwise_or.reduceat(pieces.traits, firsts)
        self.only_asks[places] = best(asks) & ~best(~asks & ~empty)
        self.length[places] = best(pieces.ends)
        if self._probe is None:
            return
        rows = unit(pieces.codes)
        cosines = np.where(empty, 0, self._probe.cosines(rows))
        products = np.vecdot(rows, self._probe.distinctive)
        likenesses = self._probe.likenesses(products)
        of_piece = best(np.where(asks, _ASKING, 1) * likenesses)
        of_whole = self._probe.likenesses(np.add.reduceat(products * pieces.shares, firsts))
        self.compared[places] = True
        self.cosine[places] = best(cosines)
        self.likeness[places] = (1 - _WHOLE_SHARE) * of_piece + _WHOLE_SHARE * of_whole
        self.asked[places] = best(np.maximum(likenesses, 0) * asks)

    def read_sentences(self, places: Integers, rows: Vectors) -> None:
        """A memory is at least as near as any one of its sentences."""
        if self._probe:
            np.maximum.at(self.cosine, places, self._probe.cosines(rows))
            products = np.vecdot(rows, self._probe.distinctive)
            np.maximum.at(self.likeness, places, self._probe.likenesses(products))


def fit_to_periods(database: Database, catalogue: Catalogue, named: Sequence[Period]) -> Floats:
    """From 0 to 1 for each memory: by when it was said, and by the days that it refers to."""
    fit = np.zeros(len(catalogue), np.float32)
    for period in named:
        for first, last, weight in _occurrences(period, catalogue):
            near = np.flatnonzero(
                (catalogue.day >= first - _MARGIN_DAYS) & (catalogue.day <= last + _MARGIN_DAYS)
            )
            np.maximum.at(fit, near, weight * _closeness(catalogue.day[near], first, last))
            ids, lengths = database.glance(vectors.referring_to, first, last).T
            places, found = catalogue.locate(ids)
            sharpness = np.minimum(1, (last - first + _VAGUE_DAYS) / lengths)
            np.maximum.at(fit, places[found], weight * sharpness[found])
            if weight == 1:
                fit[(catalogue.due_day >= first) & (catalogue.due_day <= last)] = 1
                valid = (catalogue.day <= last) & (catalogue.last_valid_day >= first)
                fit[valid & (catalogue.shelf == Shelf.SLOT) & (fit < _VALID_THEN)] = _VALID_THEN
    return fit


def _closeness(days: Integers, first: int, last: int) -> Floats:
    outside = np.maximum((first - days) / _DAYS_BEFORE, (days - last) / _DAYS_AFTER)
    return np.where(outside <= 0, 1, _JUST_OUTSIDE * np.exp(-np.abs(outside))).astype(np.float32)


def _occurrences(period: Period, catalogue: Catalogue) -> Iterator[tuple[int, int, float]]:
    """First day, last day and weight. "In March" means most the last March with any memories."""
    length = (period.last - period.first).days
    if not period.any_year:
        yield period.first.toordinal(), period.last.toordinal(), 1
        return
    weight = 1.0
    for year in range(period.first.year + 1, period.first.year - _YEARS_BACK, -1):
        with suppress(ValueError):  # 29 February.
            first = period.first.replace(year=year).toordinal()
            yield first, first + length, weight
            if ((catalogue.day >= first) & (catalogue.day <= first + length + _DAYS_AFTER)).any():
                weight = _OTHER_YEAR


class Link(NamedTuple):
    name: str
    strength: float


def naming(database: Database, catalogue: Catalogue, name: str, limit: int = -1) -> Integers:
    """The places of the memories whose text has `name`."""
    expression = keywords.phrase(name)
    if expression is None:
        return np.zeros(0, np.int64)
    return catalogue.places(database.glance(keywords.matching, expression, limit))


def links_from(
    database: Database, catalogue: Catalogue, sources: Integers, among: Flags, besides: str = ""
) -> dict[int, Link]:
    """The strongest link to each place `among`, through names that the text `besides` lacks."""
    named_by: dict[str, int] = {}
    for memory in database.glance(memories.get_many, catalogue.ids[sources].tolist()):
        for name in names(memory.text[:_READ_CHARACTERS], catalogue.names.known):
            key = normalised(name)
            if key not in besides and key not in catalogue.people.speakers:
                named_by.setdefault(name, memory.id)
    links: dict[int, Link] = {}
    for name, source in list(named_by.items())[:_MOST_NAMES]:
        places = naming(database, catalogue, name, _MOST_LINKED + 1)
        if len(places) > _MOST_LINKED:
            continue
        places = places[among[places] & (catalogue.ids[places] != source)]
        if len(places):
            link = Link(name, min(1.0, float(np.sqrt(_RARE / len(places)))))
            for place in places.tolist():
                links[place] = max(links.get(place, link), link, key=lambda each: each.strength)
    return links


def links_to_history(
    database: Database, catalogue: Catalogue, sources: Integers, among: Flags
) -> dict[int, Link]:
    """From facts to their earlier values, which "before Porto" shares no word with."""
    return {
        place: Link(slot, 1.0)
        for memory_id, slot in database.glance(earlier_values, catalogue.ids[sources].tolist())
        for place in catalogue.places([memory_id]).tolist()
        if among[place]
    }
