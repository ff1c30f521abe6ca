"""A copy in RAM of the index, since decrypting it for each question is too slow.

It keeps a catalogue and the vectors in step with the vault, and asks the vault while they are
behind.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.models import Vectors
from keepsake.domain.work import batched
from keepsake.memory.recall.catalogue import Catalogue, Flags, Integers
from keepsake.memory.recall.vector_copy import VectorCopy
from keepsake.vault.database import Database
from keepsake.vault.tables import ranking_rows, settings, vectors
from keepsake.vault.tables.ranking_rows import Rows, Shelf
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.vectors import IndexSettings, StoredPieces

PAGE = 2000
"""Rows read in one call to the vault: about 20 ms."""
SMALL = 10_000
"""Memories that sqlite-vec scans in about 20 ms, while the vault waits."""
_STORES_PER_PAGE = 3  # Batches of intake whose pieces fit in one page.
_PIECES_PER_MEMORY = 3  # On average, in conversation.


class IndexCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._catalogue: Catalogue | None = None
        self._index = IndexSettings()
        self._copy = VectorCopy(self._index.width)
        self._complete = False
        self._news_lock = threading.Lock()
        self._touched: set[int] = set()
        self._stores_unseen = 0
        self._unsubscribe = database.subscribe(self._note)

    @property
    def behind(self) -> bool:
        """Whether so much is new, as in an import, that it should not wait for a search."""
        return self._catalogue is not None and self._stores_unseen >= _STORES_PER_PAGE

    @property
    def catalogued(self) -> bool:
        """Whether a refresh is quick. The first one reads every memory."""
        return self._catalogue is not None

    @property
    def complete(self) -> bool:
        """Whether every stored vector was in RAM at the last refresh."""
        return self._complete

    def close(self) -> None:
        with suppress(ValueError):  # Closed already.
            self._unsubscribe()
        with self._lock:
            self._start_over()

    def refresh(self) -> Catalogue:
        """Bring the catalogue up to date, and copy one more page of vectors."""
        with self._lock:
            with self._news_lock:
                touched, self._touched = self._touched, set()
                stores, self._stores_unseen = self._stores_unseen, 0
            try:
                self._catalogue = self._refreshed_catalogue(touched)
                self._refresh_vectors(touched, stores > 0)
            except BaseException:
                self._start_over()
                raise
            return self._catalogue

    def mean(self, index: IndexSettings) -> Vectors:
        with self._lock:
            return self._copy.mean if index == self._index else np.zeros(index.width, np.float32)

    def nearest(
        self,
        index: IndexSettings,
        vector: Vectors,
        catalogue: Catalogue,
        groups: Sequence[Flags],
        shelves: Collection[Shelf],
        count: int,
        *,
        exact: bool = False,
        patient: bool = True,
    ) -> Integers:
        """The places nearest to a vector made under `index`: `count` from each group.

        The groups lie on `shelves`. sqlite-vec answers if the search must be `exact`, and while
        the copy is incomplete. In a large vault that takes seconds, so a caller that is not
        `patient` is answered from what has been copied.
        """
        hurried = not patient and len(catalogue) > SMALL
        with self._lock:
            if (self._complete or hurried) and index == self._index and not exact:
                return self._copy.nearest(vector, catalogue, groups, count)
        found = self._database.read(vectors.nearest, vector, count * _PIECES_PER_MEMORY, shelves)
        places = catalogue.places(found)
        return places[np.any([group[places] for group in groups], axis=0)]

    def pieces_of(self, index: IndexSettings, memory_ids: Integers) -> StoredPieces:
        """Empty if the embedder has changed since `index`, so that vectors never mix."""
        with self._lock:
            if self._complete and index == self._index:
                return self._copy.pieces_of(memory_ids)

        def read(tx: Transaction) -> StoredPieces:
            if settings.load(tx, IndexSettings) == index:
                return vectors.pieces_of(tx, memory_ids.tolist())
            return VectorCopy(index.width).pieces_of(memory_ids)

        return self._database.read(read)

    def _note(self, changes: ChangeSet) -> None:
        with self._news_lock:
            self._touched.update(changes.added, changes.changed, changes.removed)
            self._stores_unseen += bool(changes.areas & {Area.INDEX, Area.SETTINGS})

    def _refreshed_catalogue(self, touched: set[int]) -> Catalogue:
        if self._catalogue is None:
            return Catalogue.of(self._all_rows())
        if not touched:
            return self._catalogue
        pages = (
            self._database.glance(ranking_rows.rows_of, page)
            for page in batched(sorted(touched), PAGE)
        )
        return self._catalogue.updated(pages, touched)

    def _all_rows(self) -> Iterator[Rows]:
        after = 0
        while (rows := self._database.read(ranking_rows.rows_after, after, PAGE)).people:
            yield rows
            after = int(rows.numbers[-1, 0])

    def _refresh_vectors(self, touched: set[int], vectors_added: bool) -> None:
        if self._copy.last_id:
            for page in batched(sorted(touched), PAGE):
                self._copy.prune(page, self._database.glance(vectors.piece_ids_of, page))
        if vectors_added or not self._complete:
            index, pieces = self._database.read(self._next_pieces)
            if index != self._index or not self._copy.last_id:
                expected = self._database.read(vectors.count_at_most)
                self._index, self._copy = index, VectorCopy(index.width, expected)
            self._copy.extend(pieces)
            self._complete = len(pieces.ids) < PAGE

    def _next_pieces(self, tx: Transaction) -> tuple[IndexSettings, StoredPieces]:
        index = settings.load(tx, IndexSettings)
        after = self._copy.last_id if index == self._index else 0
        return index, vectors.pieces_after(tx, after, PAGE)

    def _start_over(self) -> None:
        self._catalogue, self._complete = None, False
        self._copy = VectorCopy(self._index.width)
