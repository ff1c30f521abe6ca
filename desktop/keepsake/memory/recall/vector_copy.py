"""Every piece's vector in RAM, and an approximate search of them."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.models import Vectors
from keepsake.memory.recall.catalogue import Catalogue, Flags, Integers
from keepsake.vault.tables.vectors import StoredPieces, unit

PACKED_FROM = 1_500_000
"""Pieces. A copy of more keeps six bits of each number, so that a million memories fit in 2 GB."""
_SHORTLIST, _AT_PIECES = 8, 250_000
"""Signs alone pick this many pieces for each memory wanted, and the numbers then rank those.

In a larger vault more pieces are near by chance, so the shortlist grows as the square root.
"""
_BLOCK = 16_384  # Pieces whose signs are compared at once. More would leave the processor's cache.
_SAMPLED = 4096  # Pieces by which the shortlist's greatest distance is guessed.
_GROWTH = 1.1
_MEAN_PRIOR = 100  # In a vault with fewer pieces than this, the mean says little.
_FEW = 0.05  # A group with less than this share of the memories is quicker listed than sampled.


class VectorCopy:
    """Pieces in order of id. Not safe for two threads at once."""

    def __init__(self, width: int, expected: int = 0) -> None:
        """Room for the `expected` pieces takes no memory until it is filled."""
        self.last_id = 0
        self._count = 0
        room = int(expected * _GROWTH)
        self._numbers = np.zeros((room, 4), np.int32)
        self._ids = np.zeros(room, np.int32)
        self._shares = np.zeros(room, np.float32)
        self._width = width
        self._is_packed = expected >= PACKED_FROM
        self._codes = np.zeros((room, 3 * -(-width // 4) if self._is_packed else width), np.int8)
        self._signs = np.zeros((-(-width // 64), room), np.uint64)
        self._runs = np.zeros((1, 2), np.int32)
        """By a memory's id, its first row and how many it has. The last entry stays empty."""
        self._sum = np.zeros(width, np.float64)
        self._living = 0

    @property
    def mean(self) -> Vectors:
        """What the vault's texts have in common, which says nothing about any one of them."""
        return (self._sum / (self._living + _MEAN_PRIOR)).astype(np.float32)

    def extend(self, pieces: StoredPieces) -> None:
        """With all the pieces of each memory, which replace any that it had."""
        start, end = self._count, self._count + len(pieces.ids)
        if start == end:
            return
        if end > len(self._codes):
            self._make_room(int(end * _GROWTH))
        if (highest := int(pieces.memory_ids.max())) + 1 >= len(self._runs):
            self._runs.resize((int(highest * _GROWTH) + 2, 2), refcheck=False)
        self._ids[start:end] = pieces.ids
        self._numbers[start:end] = np.stack(pieces[1:5], axis=1)
        self._shares[start:end] = pieces.shares
        self._codes[start:end] = _packed(pieces.codes) if self._is_packed else pieces.codes
        self._signs[:, start:end] = _signs(pieces.codes)
        firsts = pieces.firsts
        owners, counts = pieces.memory_ids[firsts], np.diff(firsts, append=len(pieces.ids))
        self._wipe(self._rows_of(owners))
        self._runs[owners] = np.stack([start + firsts, counts], axis=1)
        self._sum += unit(self._unpacked(np.arange(start, end))).sum(axis=0)
        self._living += end - start
        self._count, self.last_id = end, int(pieces.ids[-1])

    def prune(self, memory_ids: Collection[int], surviving_pieces: Collection[int]) -> None:
        """Wipe the pieces that these memories no longer have. A memory loses all, or none."""
        rows = self._rows_of(np.array(list(memory_ids), np.int64))
        self._wipe(rows[~np.isin(self._ids[rows], list(surviving_pieces))])

    def pieces_of(self, memory_ids: Integers) -> StoredPieces:
        rows = self._rows_of(memory_ids)
        ids = self._ids[rows].astype(np.int64)
        owners, starts, ends, traits = self._numbers[rows].T.astype(np.int64)
        return StoredPieces(
            ids, owners, starts, ends, traits, self._unpacked(rows), self._shares[rows]
        )

    def nearest(
        self, vector: Vectors, catalogue: Catalogue, groups: Sequence[Flags], count: int
    ) -> Integers:
        """From each group, the places of up to `count` memories: those with the nearest pieces."""
        distances = self._distances(vector)
        size = int(count * _SHORTLIST * max(1, self._count / _AT_PIECES) ** 0.5)
        found: list[int] = []
        for group in groups:
            if np.count_nonzero(group) < _FEW * len(group):
                rows = self._rows_of(catalogue.ids[group])
            else:
                rows = self._near_enough(distances, catalogue, group, size)
            if len(rows) > size:
                rows = rows[np.argpartition(distances[rows], size)[:size]]
            codes = self._unpacked(rows).astype(np.float32)
            cosines = np.vecdot(codes, vector) / np.sqrt(np.vecdot(codes, codes) + 1e-9)
            ranked = self._numbers[rows[np.argsort(-cosines)], 0].tolist()
            found += list(dict.fromkeys(ranked))[:count]
        return catalogue.places(found)

    def _unpacked(self, rows: Integers) -> NDArray[np.int8]:
        codes = self._codes.take(rows, axis=0)
        if not self._is_packed:
            return codes
        bits, quarter = codes & 3, codes.shape[1] // 3
        last = bits[:, :quarter] * np.int8(64)
        last |= bits[:, quarter:-quarter] * np.int8(16)
        last |= bits[:, -quarter:] * np.int8(4)
        return np.concatenate([codes & -4, last], axis=1)[:, : self._width]

    def _wipe(self, rows: Integers) -> None:
        self._sum -= unit(self._unpacked(rows)).sum(axis=0)
        self._living -= len(rows)
        self._runs[self._numbers[rows, 0]] = 0
        self._numbers[rows] = self._codes[rows] = self._signs[:, rows] = 0

    def _distances(self, vector: Vectors) -> NDArray[np.uint16]:
        """In how many signs each piece differs."""
        asked, distances = _signs(vector[None]), np.empty(self._count, np.uint16)
        differing = np.empty((len(asked), min(_BLOCK, self._count)), np.uint64)
        for start in range(0, self._count, _BLOCK):
            end = min(start + _BLOCK, self._count)
            bits = np.bitwise_xor(self._signs[:, start:end], asked, out=differing[:, : end - start])
            np.add.reduce(np.bitwise_count(bits), 0, np.uint16, out=distances[start:end])
        return distances

    def _near_enough(
        self, distances: NDArray[np.uint16], catalogue: Catalogue, group: Flags, size: int
    ) -> Integers:
        """The group's nearest `size` rows and some more. A sample says how near those are."""

        def among(rows: Integers) -> Integers:
            places, found = catalogue.locate(self._numbers[rows, 0])
            return rows[found & group[places]]

        stride = max(1, self._count // _SAMPLED)
        sample = np.sort(distances[among(np.arange(0, self._count, stride))])
        rank = 3 * size // (2 * stride) + 1
        while rank < len(sample):
            if len(rows := among(np.flatnonzero(distances <= sample[rank]))) >= size:
                return rows
            rank *= 2
        return among(np.arange(self._count))

    def _rows_of(self, memory_ids: Integers) -> Integers:
        firsts, counts = self._runs.take(memory_ids, axis=0, mode="clip").T
        before = np.cumsum(counts) - counts
        rows: Integers = np.repeat(firsts - before, counts) + np.arange(counts.sum())
        return rows

    def _make_room(self, capacity: int) -> None:
        self._signs = np.pad(self._signs, [(0, 0), (0, capacity - len(self._codes))])
        for rows in (self._ids, self._numbers, self._shares, self._codes):
            # In place, so that the vectors are never in memory twice. No view of them is kept.
            rows.resize((capacity, *rows.shape[1:]), refcheck=False)


def _packed(codes: NDArray[np.int8]) -> NDArray[np.int8]:
    """Six bits to a number, which moves a cosine by about 0.002.

    The last quarter of the numbers lie in the low bits of the others.
    """
    padded = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 4)])
    rounded = (np.minimum(padded, 125) + np.int8(2)) & -4
    kept, last = np.split(rounded, [rounded.shape[1] // 4 * 3], axis=1)
    result: NDArray[np.int8] = kept | np.concatenate([last >> 6, last >> 4, last >> 2], axis=1) & 3
    return result


def _signs(rows: NDArray[np.int8 | np.float32]) -> NDArray[np.uint64]:
    """The sign bits of each row, as a column of 64-bit words."""
    count, width = rows.shape
    padded = np.zeros((count, width + -width % 64), np.bool_)
    padded[:, :width] = rows > 0
    return np.packbits(padded, axis=1).view(np.uint64).T.copy()
