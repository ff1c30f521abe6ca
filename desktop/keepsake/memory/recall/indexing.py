"""Embedding each piece of a memory with the vault's chosen embedder, and noting what it does."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import time
from enum import IntFlag
from functools import partial

import numpy as np

from keepsake.domain.errors import InvalidInputError, UnavailableError
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.locations import resource
from keepsake.domain.memories import Kind, Span, StoredMemory
from keepsake.domain.models import Embedder, Vectors
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, in_background, is_background
from keepsake.text.dates import periods
from keepsake.text.languages import has_cue
from keepsake.text.names import capitalised_spans
from keepsake.text.sentences import asks, pieces
from keepsake.text.terms import terms_of
from keepsake.vault.database import Database
from keepsake.vault.tables import jobs, memories, settings, vectors
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.vectors import Embedded, IndexSettings, Piece

_MOST_UNRELATED = 0.95  # Above this, a model tells no two texts apart.
_MOST_PIECES = 512  # About a second's work, which is all that closing may have to wait for.


class Trait(IntFlag):
    """Stored in the vault by value. Format 1 also set 2."""

    ASKS = 1
    REPORTS = 4  # Tells of something that the speaker did.
    NAMES = 8
    COUNTS = 16
    DATED = 32
    EMPTY = 64  # Such as "ok, thanks", which an embedder finds a little like everything.


def described(memory: StoredMemory, span: Span) -> Piece:
    text = span.of(memory.text)
    named = periods(text, memory.at.date())
    if memory.kind == Kind.PASSAGE and memory.at.time() != time.min:
        # Its "last week" is not that of the day on which the file was saved.
        named = [period for period in named if str(period.first.year) in period.span.of(text)]
    found = {
        Trait.ASKS: asks(text),
        Trait.REPORTS: has_cue("report", text),
        Trait.NAMES: any(capitalised_spans(text, addressed=False)),
        Trait.COUNTS: has_cue("number", text),
        Trait.DATED: bool(named),
        Trait.EMPTY: not terms_of(text),
    }
    traits = sum(trait for trait, present in found.items() if present)
    if not named:
        return Piece(span, traits)
    sharpest = min(named, key=lambda period: period.last - period.first)
    return Piece(span, traits, sharpest.first.toordinal(), sharpest.last.toordinal())


class Embedding:
    """Methods that embed raise UnavailableError while the embedder is absent."""

    def __init__(self, database: Database, load_embedder: Callable[[str], Embedder]) -> None:
        self._database = database
        self._load = load_embedder
        self._checked: IndexSettings | None = None
        self._ahead: threading.Thread | None = None

    def wait(self) -> None:
        if ahead := self._ahead:
            ahead.join()

    def settings(self) -> IndexSettings:
        return self._database.glance(settings.load, IndexSettings)

    def ready(self, index: IndexSettings) -> bool:
        return self._load(index.embedder).ready

    def embed(
        self, texts: Sequence[str], index: IndexSettings | None = None
    ) -> tuple[IndexSettings, Vectors]:
        """The vectors, and the index that they belong in. `index` is that, if it was just read."""
        index = index or self.settings()
        while True:
            if index == self._checked:
                rows = self._load(index.embedder).embed(texts)
                if rows.shape[1] == index.width:
                    return index, rows
            name = index.embedder
            self._database.write(vectors.adopt, name, *self._gauge(name))
            index = self.settings()
            self._checked = index if index.embedder == name and index.signature else None

    def index(self, batch: Sequence[StoredMemory]) -> None:
        missing = self._database.read(vectors.without_vectors, [memory.id for memory in batch])
        cut = [
            (memory, [described(memory, span) for span in pieces(memory.text)])
            for memory in batch
            if memory.id in missing
        ]
        if not cut:
            return
        self.wait()
        index, rows = self.embed([p.span.of(memory.text) for memory, own in cut for p in own])
        shares = np.split(rows, np.cumsum([len(own) for _memory, own in cut])[:-1])
        embedded = [Embedded(*item, share) for item, share in zip(cut, shares, strict=True)]
        self._database.write(vectors.store, embedded, index.generation)
        # In the background, the idle core is the window's.
        if not is_background() and (following := self._database.glance(_upcoming, len(batch))):
            work = partial(_embed_ahead, self._load(index.embedder), following)
            (ahead := threading.Thread(target=work, name="look-ahead")).start()
            self._ahead = ahead

    def switch(self, name: str, cancel: Cancellation) -> None:
        name = name.strip()
        if not name:
            raise InvalidInputError(_("Type the search model's name, or choose its folder."))
        gauge = self._gauge(name)  # First, so that one which cannot run costs no vectors.
        cancel.check()

        def change(tx: Transaction) -> None:
            vectors.switch_embedder(tx, name)
            vectors.adopt(tx, name, *gauge)

        self._database.write(change)

    def _gauge(self, name: str) -> tuple[Vectors, float]:
        """The model's signature, and its usual cosine between unrelated texts."""
        # The first of these tells one model from another, so changing it re-indexes every vault.
        texts = resource("recall", "calibration.txt").read_text("utf-8").splitlines()
        rows = self._load(name).embed(texts)
        unrelated = float(np.mean((rows @ rows.T)[np.triu_indices(len(rows), 1)]))
        if not unrelated < _MOST_UNRELATED:
            message = _("“{name}” cannot tell texts apart. Choose a sentence-transformers model.")
            raise UnavailableError(message.format(name=name))
        return rows[0], unrelated


def _upcoming(tx: Transaction, count: int) -> list[StoredMemory]:
    """What intake takes after the `count` that it has just embedded, at the same priority."""
    for priority in Priority:
        if queued := jobs.next_batch(tx, JobKind.INTAKE, priority, 2 * count):
            return memories.get_many(tx, vectors.without_vectors(tx, (j.target for j in queued)))
    return []


def _embed_ahead(embedder: Embedder, batch: Sequence[StoredMemory]) -> None:
    """On the cores that screening and learning leave idle. It only fills the embedder's cache."""
    texts = [span.of(memory.text) for memory in batch for span in pieces(memory.text)]
    with in_background(), suppress(UnavailableError):  # Intake will meet it too, and report it.
        embedder.embed(texts[:_MOST_PIECES])
