"""The stored vectors: one for each piece of a memory, in sqlite-vec, all from one embedder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.models import DEFAULT_EMBEDDER, Vectors
from keepsake.vault import jobs, settings
from keepsake.vault.transaction import IN_LIST, Parameters, Transaction, as_list

MOST_NEAREST = 4096  # sqlite-vec's own limit.


@dataclass(frozen=True, slots=True)
class IndexSettings:
    SECTION: ClassVar[str] = "index"

    embedder: str = DEFAULT_EMBEDDER
    width: int = 384
    generation: int = 0
    """Counts the times that all vectors were dropped, so that work begun before is discarded."""


class Embedded(NamedTuple):
    memory: StoredMemory
    spans: Sequence[Span]
    vectors: Vectors


class Pieces(NamedTuple):
    """Stored pieces, one to a row."""

    ids: NDArray[np.int64]
    memory_ids: NDArray[np.int64]
    codes: NDArray[np.int8]


def quantised(vectors: Vectors) -> NDArray[np.int8]:
    """Each row stretched to fill a byte. Cosines ignore the scale, so it is not kept."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.rint(vectors * (127 / np.maximum(peaks, 1e-9))).astype(np.int8)


def unit(rows: NDArray[np.int8 | np.float32]) -> Vectors:
    floats = rows.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)
    return floats


def store(tx: Transaction, embedded: Sequence[Embedded], generation: int) -> None:
    """Keep vectors, unless their text or the embedder has changed since they were made."""
    index = settings.load(tx, IndexSettings)
    if not embedded or index.generation != generation:
        return
    width = embedded[0].vectors.shape[1]
    if width != index.width:
        if tx.value("SELECT 1 FROM pieces LIMIT 1"):  # The model in the folder was replaced.
            clear(tx)
        _make_table(tx, width)
    listed = [as_list(item.memory.id for item in embedded)]
    texts = dict(tx.rows(f"SELECT id, text FROM memories WHERE id {IN_LIST}", listed))
    done = set(tx.column(f"SELECT memory_id FROM pieces WHERE memory_id {IN_LIST}", listed))
    for memory, spans, vectors in embedded:
        if memory.id in done or texts.get(memory.id) != memory.text:
            continue
        for span, code in zip(spans, quantised(vectors), strict=True):
            piece = tx.insert("INSERT INTO pieces VALUES (NULL, ?, ?, ?)", [memory.id, *span])
            tx.execute(
                "INSERT INTO vectors (rowid, embedding) VALUES (?, vec_int8(?))",
                [piece, code.tobytes()],
            )
    tx.note_table("vectors")


def clear(tx: Transaction) -> None:
    """Drop every vector, and queue every memory to be embedded again."""
    index = settings.load(tx, IndexSettings)
    _make_table(tx, index.width)
    tx.execute("DELETE FROM pieces")
    settings.change(tx, IndexSettings, generation=index.generation + 1)
    queued = "SELECT target FROM jobs WHERE kind = ? AND attempts = 0"
    ids = tx.column(f"SELECT id FROM memories WHERE id NOT IN ({queued})", [JobKind.INTAKE])
    jobs.enqueue(tx, JobKind.INTAKE, sorted(ids), Priority.IMPORT)
    tx.note_table("vectors")


def switch_embedder(tx: Transaction, name: str) -> None:
    if name != settings.load(tx, IndexSettings).embedder:
        settings.change(tx, IndexSettings, embedder=name)
        clear(tx)


def without_vectors(tx: Transaction, ids: Iterable[int]) -> set[int]:
    return set(
        tx.column(
            """SELECT value FROM json_each(?)
               WHERE NOT EXISTS (SELECT 1 FROM pieces WHERE memory_id = value)""",
            [as_list(ids)],
        )
    )


def coverage(tx: Transaction) -> tuple[int, int]:
    """How many memories have vectors, and how many there are."""
    embedded = tx.value("SELECT count(DISTINCT memory_id) FROM pieces")
    return embedded, tx.value("SELECT count(*) FROM memories")


def vectors_of(tx: Transaction, ids: Iterable[int]) -> dict[int, Vectors]:
    """One unit vector for each of these memories that has been embedded."""
    pieces = pieces_of(tx, ids)
    owners, rows = np.unique(pieces.memory_ids, return_inverse=True)
    sums = np.zeros((len(owners), pieces.codes.shape[1]), np.float32)
    np.add.at(sums, rows, unit(pieces.codes))
    return dict(zip(owners.tolist(), unit(sums), strict=True))


def pieces_of(tx: Transaction, memory_ids: Iterable[int]) -> Pieces:
    return _pieces(tx, f"WHERE memory_id {IN_LIST}", [as_list(memory_ids)])


def pieces_after(tx: Transaction, piece_id: int, limit: int) -> Pieces:
    return _pieces(tx, "WHERE id > ? ORDER BY id LIMIT ?", [piece_id, limit])


def spans_of(tx: Transaction, memory_ids: Iterable[int]) -> dict[int, Span]:
    """The span of each of their pieces, by the piece's id."""
    found = tx.rows(
        f"SELECT id, span_start, span_end FROM pieces WHERE memory_id {IN_LIST}",
        [as_list(memory_ids)],
    )
    return {piece: Span(start, end) for piece, start, end in found}


def nearest(tx: Transaction, vector: Vectors, count: int) -> dict[int, float]:
    """The memories of the `count` nearest pieces, nearest first, each with its best cosine."""
    if len(vector) != settings.load(tx, IndexSettings).width:
        return {}
    found = tx.rows(
        """WITH near AS MATERIALIZED (
               SELECT rowid, distance FROM vectors WHERE embedding MATCH vec_int8(?) AND k = ?)
           SELECT memory_id, min(distance) AS best FROM near JOIN pieces ON id = near.rowid
           GROUP BY memory_id ORDER BY best""",
        [quantised(vector).tobytes(), min(count, MOST_NEAREST)],
    )
    return {memory_id: 1 - distance for memory_id, distance in found}


def _pieces(tx: Transaction, clauses: str, parameters: Parameters) -> Pieces:
    found = tx.rows(
        f"""SELECT id, memory_id, (SELECT embedding FROM vectors WHERE rowid = pieces.id)
            FROM pieces {clauses}""",
        parameters,
    )
    width = len(found[0][2]) if found else settings.load(tx, IndexSettings).width
    return Pieces(
        np.array([row[0] for row in found], np.int64),
        np.array([row[1] for row in found], np.int64),
        np.frombuffer(b"".join(row[2] for row in found), np.int8).reshape(-1, width),
    )


def _make_table(tx: Transaction, width: int) -> None:
    tx.execute("DROP TABLE vectors")
    tx.execute(
        f"""CREATE VIRTUAL TABLE vectors USING vec0 (
                embedding int8[{width}] distance_metric=cosine, chunk_size=128)"""
    )
    settings.change(tx, IndexSettings, width=width)
