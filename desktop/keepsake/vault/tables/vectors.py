"""The stored vectors: one for each piece of a memory, in sqlite-vec, all from one embedder."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.changes import Area
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.models import DEFAULT_EMBEDDER, Vectors
from keepsake.vault.tables import jobs, settings
from keepsake.vault.tables.ranking_rows import Shelf, shelf_of
from keepsake.vault.tables.transaction import IN_LIST, Parameters, Transaction, as_list, integers

_MOST_NEAREST = 4096  # sqlite-vec's own limit.
_SAME_MODEL = 0.98  # One model agrees with itself above 0.99 on any processor, even in bytes.


@dataclass(frozen=True, slots=True)
class IndexSettings:
    SECTION: ClassVar[str] = "index"

    embedder: str = DEFAULT_EMBEDDER
    generation: int = 0
    """Counts the times that all vectors were dropped, so that work begun before is discarded."""
    width: int = 384
    signature: str = ""
    """The embedder's vector for a set text, in hex. A name alone may come to mean another model."""
    unrelated: float = 0.0
    """The cosine that this embedder gives to texts with nothing in common."""


class Piece(NamedTuple):
    span: Span
    traits: int = 0
    first_day: int | None = None
    last_day: int | None = None


class Embedded(NamedTuple):
    memory: StoredMemory
    pieces: Sequence[Piece]
    vectors: Vectors


class StoredPieces(NamedTuple):
    """One piece to a row. A memory's pieces are adjacent."""

    ids: NDArray[np.int64]
    memory_ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    traits: NDArray[np.int64]
    codes: NDArray[np.int8]
    shares: NDArray[np.float32]
    """By which a memory's unit vectors add up to that of its whole. Longer pieces count more."""

    @property
    def firsts(self) -> NDArray[np.int64]:
        """The row at which each memory begins."""
        return np.flatnonzero(np.diff(self.memory_ids, prepend=0))

    def wholes(self) -> Vectors:
        """One vector for each memory."""
        firsts, rows = self.firsts, unit(self.codes)
        counts = np.diff(firsts, append=len(rows))
        sums = np.zeros((len(firsts), rows.shape[1]), np.float32)
        for count in set(counts.tolist()):  # Several times quicker than np.add.reduceat.
            members = firsts[counts == count, None] + np.arange(count)
            sums[counts == count] = (self.shares[members][:, None] @ rows[members])[:, 0]
        return sums


def quantised(vectors: Vectors) -> NDArray[np.int8]:
    """Each row stretched to fill a byte. Cosines ignore the scale, so it is not kept."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    codes: NDArray[np.int8] = np.rint(vectors * (127 / np.maximum(peaks, 1e-9))).astype(np.int8)
    return codes


def unit(rows: NDArray[np.int8 | np.float32]) -> Vectors:
    floats = rows.astype(np.float32)
    floats /= np.maximum(np.sqrt(np.vecdot(floats, floats)), 1e-9)[..., None]
    return floats


def adopt(tx: Transaction, embedder: str, signature: Vectors, unrelated: float) -> None:
    """Fit the index to the model that `embedder` turned out to be, starting again if need be."""
    index = settings.load(tx, IndexSettings)
    known = np.frombuffer(bytes.fromhex(index.signature), np.int8)
    same = len(known) == len(signature) and unit(known) @ signature >= _SAME_MODEL
    if same or index.embedder != embedder:
        return
    settings.change(
        tx,
        IndexSettings,
        width=len(signature),
        signature=quantised(signature).tobytes().hex(),
        unrelated=unrelated,
    )
    if index.signature:
        clear(tx)
    elif len(signature) != index.width:
        _make_table(tx, len(signature))


def switch_embedder(tx: Transaction, embedder: str) -> None:
    if embedder != settings.load(tx, IndexSettings).embedder:
        settings.change(tx, IndexSettings, embedder=embedder, signature="")
        clear(tx)


def clear(tx: Transaction) -> None:
    """Drop every vector, and queue every memory to be embedded again."""
    index = settings.load(tx, IndexSettings)
    _make_table(tx, index.width)
    tx.execute("DELETE FROM pieces")
    settings.change(tx, IndexSettings, generation=index.generation + 1)
    live = tx.column(
        "SELECT target FROM jobs WHERE kind = ? AND priority = ? ORDER BY id",
        [JobKind.INTAKE, int(Priority.LIVE)],
    )
    jobs.enqueue(tx, JobKind.INTAKE, sorted(tx.column("SELECT id FROM memories")), Priority.IMPORT)
    jobs.enqueue(tx, JobKind.INTAKE, live, Priority.LIVE)
    tx.note(Area.INDEX)


def store(tx: Transaction, embedded: Sequence[Embedded], generation: int) -> None:
    """Keep vectors, unless their text or the embedder has changed since they were made."""
    if settings.load(tx, IndexSettings).generation != generation:
        return
    missing = without_vectors(tx, [item.memory.id for item in embedded])
    texts = dict(tx.rows(f"SELECT id, text FROM memories WHERE id {IN_LIST}", [as_list(missing)]))
    rows = []
    for memory, pieces, vectors in embedded:
        if texts.pop(memory.id, None) != memory.text:
            continue
        for (span, *details), code in zip(pieces, quantised(vectors), strict=True):
            piece_id = tx.insert(
                "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?)", [memory.id, *span, *details]
            )
            rows.append((piece_id, code.tobytes(), int(shelf_of(memory))))
    tx.execute_many(
        "INSERT INTO vectors (rowid, embedding, shelf) VALUES (?, vec_int8(?), ?)", rows
    )
    tx.note(Area.INDEX)


def without_vectors(tx: Transaction, ids: Iterable[int]) -> set[int]:
    return set(
        tx.column(
            """SELECT list.value FROM json_each(?) AS list
               WHERE NOT EXISTS (SELECT 1 FROM pieces WHERE memory_id = list.value)""",
            [as_list(ids)],
        )
    )


def coverage(tx: Transaction) -> tuple[int, int]:
    """How many memories have vectors, and how many there are."""
    embedded = tx.value("SELECT count(DISTINCT memory_id) FROM pieces")
    return embedded, tx.value("SELECT count(*) FROM memories")


def count_at_most(tx: Transaction) -> int:
    """Of pieces. Counting them would read them all."""
    span = "SELECT (SELECT max(id) FROM pieces) - (SELECT min(id) FROM pieces) + 1"
    return tx.value(span) or 0


def vectors_of(tx: Transaction, ids: Iterable[int]) -> dict[int, Vectors]:
    """One unit vector for each of these memories that has been embedded."""
    pieces = pieces_of(tx, ids)
    owners = pieces.memory_ids[pieces.firsts].tolist()
    return dict(zip(owners, pieces.wholes(), strict=True))


def pieces_of(tx: Transaction, memory_ids: Iterable[int]) -> StoredPieces:
    return _pieces(tx, f"WHERE memory_id {IN_LIST} ORDER BY memory_id, id", [as_list(memory_ids)])


def pieces_after(tx: Transaction, piece_id: int, limit: int) -> StoredPieces:
    """`limit` of them, and the rest of the last one's memory."""
    last = tx.value(
        """SELECT max(id) FROM pieces WHERE memory_id = (SELECT memory_id FROM (
               SELECT id, memory_id FROM pieces WHERE id > ? ORDER BY id LIMIT ?)
           ORDER BY id DESC LIMIT 1)""",
        [piece_id, limit],
    )
    return _pieces(tx, "WHERE id > ? AND id <= ? ORDER BY id", [piece_id, last])


def piece_ids_of(tx: Transaction, memory_ids: Iterable[int]) -> list[int]:
    return tx.column(f"SELECT id FROM pieces WHERE memory_id {IN_LIST}", [as_list(memory_ids)])


def referring_to(tx: Transaction, first_day: int, last_day: int) -> NDArray[np.int64]:
    """For each piece that refers to any of these days: its memory, and how many days it names."""
    found = tx.value(
        """SELECT group_concat(memory_id || ',' || (last_day - first_day + 1)) FROM pieces
           WHERE last_day BETWEEN ?1 AND ?2 + 366 AND first_day <= ?2""",
        [first_day, last_day],
    )
    return integers(found).reshape(-1, 2)


def nearest(
    tx: Transaction, vector: Vectors, count: int, shelves: Collection[Shelf] = tuple(Shelf)
) -> list[int]:
    """The memories of the `count` nearest pieces on these shelves, nearest first."""
    if not shelves or len(vector) != settings.load(tx, IndexSettings).width:
        return []
    return tx.column(
        f"""WITH near AS MATERIALIZED (
                SELECT rowid, distance FROM vectors WHERE embedding MATCH vec_int8(?) AND k = ?
                    AND shelf IN ({", ".join(str(int(shelf)) for shelf in shelves)}))
            SELECT memory_id FROM near JOIN pieces ON id = near.rowid
            GROUP BY memory_id ORDER BY min(distance)""",
        [quantised(vector).tobytes(), min(count, _MOST_NEAREST)],
    )


def _pieces(tx: Transaction, clauses: str, parameters: Parameters) -> StoredPieces:
    [(numbers, joined)] = tx.rows(
        f"""SELECT group_concat(numbers), CAST(group_concat(code, '') AS BLOB) FROM (
                SELECT concat_ws(',', id, memory_id, span_start, span_end, traits) AS numbers,
                    (SELECT embedding FROM vectors WHERE rowid = pieces.id) AS code
                FROM pieces {clauses})""",
        parameters,
    )
    ids, memory_ids, starts, ends, traits = integers(numbers).reshape(-1, 5).T
    codes = np.frombuffer(joined or b"", np.int8).reshape(
        -1, settings.load(tx, IndexSettings).width
    )
    lengths = (ends - starts).astype(np.float32)
    found = StoredPieces(ids, memory_ids, starts, ends, traits, codes, lengths)
    norms = np.maximum(np.linalg.vector_norm(found.wholes(), axis=1), 1e-9)
    return found._replace(shares=lengths / norms.repeat(np.diff(found.firsts, append=len(ids))))


def _make_table(tx: Transaction, width: int) -> None:
    tx.execute("DROP TABLE vectors")
    tx.execute(
        f"""CREATE VIRTUAL TABLE vectors USING vec0 (
                embedding int8[{width}] distance_metric=cosine, shelf integer, chunk_size=128)"""
    )
