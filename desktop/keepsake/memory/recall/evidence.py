"""How closely memories match a question: in their words, and in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.memories import Span
from keepsake.domain.models import Vectors
from keepsake.memory.recall.catalogue import Catalogue, Flags, Floats, Integers
from keepsake.memory.recall.terms import Term
from keepsake.memory.recall.traits import Trait
from keepsake.vault import keywords
from keepsake.vault.database import Database
from keepsake.vault.vectors import StoredPieces, unit

_UNSEEN_MEMORIES = 100  # Without these, every word in a vault of three memories would be common.
_RAREST = 2  # A word in no memory is no more telling than one in two.
_COMMON_SHARE = 0.6
"""How much of the vault's mean is taken from a question. It keeps bland turns from matching all."""
_ASKING = 0.8  # A sentence that asks is like the question, and does not answer it.
_WHOLE_SHARE = 0.3  # Of the whole memory in its likeness, beside that of its best piece.


@dataclass(frozen=True, slots=True)
class WordMatches:
    terms: tuple[Term, ...]
    present: Flags
    """A row for each term, and a column for each place. The last column, place -1, is empty."""
    weights: Floats
    """Rarer terms weigh more. Their squares add up to 1."""

    def cover(self, places: Integers) -> Floats:
        """The share of the question that each memory has, from 0 to 1."""
        return self.weights**2 @ self.present[:, places]


def word_matches(
    database: Database, catalogue: Catalogue, terms: Sequence[Term], consulted: Flags
) -> WordMatches:
    expressions = [keywords.any_form(term.forms, prefix=term.unfinished) for term in terms]
    found = database.read(lambda tx: [keywords.matching(tx, each) for each in expressions])
    present = np.zeros((len(terms), len(catalogue) + 1), np.bool_)
    for row, ids in zip(present, found, strict=True):
        row[catalogue.places(ids)] = True
        row[:-1] &= consulted
    counts = np.maximum([np.count_nonzero(row) for row in present], _RAREST)
    rarity = np.log((np.count_nonzero(consulted) + _UNSEEN_MEMORIES) / counts)
    weights = rarity * [term.weight for term in terms]
    return WordMatches(tuple(terms), present, unit(weights.astype(np.float32)))


@dataclass(frozen=True, slots=True)
class Probe:
    """A question's vector, with what is needed to read its cosines."""

    vector: Vectors
    mean: Vectors
    unrelated: float

    @property
    def distinctive(self) -> Vectors:
        return self.vector - np.float32(_COMMON_SHARE) * self.mean


class Meanings:
    """What the pieces of some memories show, by place. Place -1, and any other memory, has 0."""

    def __init__(self, catalogue: Catalogue, pieces: StoredPieces, probe: Probe | None) -> None:
        size = len(catalogue) + 1
        self.compared = np.zeros(size, np.bool_)
        self.cosine = np.zeros(size, np.float32)
        """That of the best piece, scaled so that unrelated texts have 0 under any embedder."""
        self.likeness = np.zeros(size, np.float32)
        self.asked = np.zeros(size, np.float32)
        """The likeness of the questions that the memory asks."""
        self.traits = np.zeros(size, np.int64)
        self.only_asks = np.zeros(size, np.bool_)
        self.length = np.zeros(size, np.int64)
        self._pieces = pieces
        self._cosines = np.zeros(len(pieces.ids), np.float32)
        if not len(pieces.ids):
            return
        firsts = np.flatnonzero(np.diff(pieces.memory_ids, prepend=0))
        places, found = catalogue.locate(pieces.memory_ids[firsts])
        groups = _Groups(firsts, places, found)
        asks = (pieces.traits & Trait.ASKS) > 0
        groups.fill(self.traits, np.bitwise_or, pieces.traits)
        groups.fill(self.only_asks, np.logical_and, asks)
        groups.fill(self.length, np.maximum, pieces.ends)
        if probe:
            self._compare(probe, groups, asks)

    def best_span(self, memory_id: int) -> Span | None:
        rows = np.flatnonzero(self._pieces.memory_ids == memory_id)
        if len(rows) < 2 or not self._cosines[rows].any():
            return None
        best = rows[self._cosines[rows].argmax()]
        return Span(int(self._pieces.starts[best]), int(self._pieces.ends[best]))

    def _compare(self, probe: Probe, groups: "_Groups", asks: Flags) -> None:
        pieces, scale = self._pieces, 1 - probe.unrelated
        rows = unit(pieces.codes)
        self._cosines = (rows @ probe.vector - probe.unrelated) / scale
        offset = probe.unrelated * (1 - _COMMON_SHARE)
        likeness = (rows @ probe.distinctive - offset) / scale
        rows *= (pieces.ends - pieces.starts).astype(np.float32)[:, None]
        whole = (unit(np.add.reduceat(rows, groups.firsts)) @ probe.distinctive - offset) / scale
        groups.fill(self.cosine, np.maximum, self._cosines)
        groups.fill(self.asked, np.maximum, np.maximum(likeness, 0) * asks)
        groups.fill(self.likeness, np.maximum, np.where(asks, _ASKING, 1) * likeness)
        places = groups.places[groups.found]
        self.likeness[places] += _WHOLE_SHARE * (whole[groups.found] - self.likeness[places])
        self.compared[places] = True


@dataclass(frozen=True, slots=True)
class _Groups:
    """Each memory's first piece and its place. One stored since the catalogue is not `found`."""

    firsts: Integers
    places: Integers
    found: Flags

    def fill(self, target: NDArray[Any], combine: np.ufunc, values: NDArray[Any]) -> None:
        target[self.places[self.found]] = combine.reduceat(values, self.firsts)[self.found]
