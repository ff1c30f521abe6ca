"""Indexing memories, and finding them again."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial

import numpy as np

from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import ASSISTANT, ME, Kind, Recalled, Span, StoredMemory
from keepsake.domain.models import Embedder, Vectors
from keepsake.domain.work import Cancellation, in_background
from keepsake.memory.recall.catalogue import Integers
from keepsake.memory.recall.index_cache import SMALL, IndexCache
from keepsake.memory.recall.indexing import Embedding
from keepsake.memory.recall.question import Question, Request, understood
from keepsake.memory.recall.search import Search, related_to, where_we_left_off
from keepsake.memory.recall.signals import Probe, naming
from keepsake.text import excerpts
from keepsake.text.names import names
from keepsake.text.sentences import pieces
from keepsake.text.words import normalised
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, memories, vectors
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.vectors import IndexSettings

_NAMED_CHARACTERS = 20_000
_SPARE, _PIECES_READ = 2, 8
_PARAPHRASE = 0.45  # As for related memories. A wrong offer costs only a glance.
_PAUSE_SECONDS = 0.001  # Locks are not fair: without a pause, a search would wait for every page.
_lookups = ThreadPoolExecutor(thread_name_prefix="words")


class Recall:
    """Safe to call from any thread. Without the embedder, only `index` and switching fail."""

    def __init__(
        self,
        database: Database,
        load_embedder: Callable[[str], Embedder],
        other_names: Callable[[Transaction, str], list[str]] = lambda _tx, _query: [],
    ) -> None:
        """`other_names` gives what else the people in a question are called."""
        self._other_names = other_names
        self._database = database
        self._embedding = Embedding(database, load_embedder)
        self._cache = IndexCache(database)
        self._closing = Cancellation()
        self._warming = False

    def index(self, batch: Sequence[StoredMemory]) -> None:
        """Embed those that have no vectors. Raises UnavailableError if the embedder is absent."""
        self._embedding.index(batch)
        if self._cache.behind:
            self._cache.refresh()

    def tidy(self, cancel: Cancellation) -> None:
        """Bring the copies in RAM up to date, which also wipes what was forgotten from them."""
        self._cache.refresh()
        while not self._cache.complete and not self._closing.requested:
            cancel.wait(_PAUSE_SECONDS)
            cancel.check()
            self._cache.refresh()

    def warm(self) -> None:
        """Load all that the first question would have to wait for."""
        self._warming = True
        with in_background():
            self._cache.refresh()
            with suppress(UnavailableError):
                self._embedding.embed([])
            self.tidy(Cancellation())

    def close(self) -> None:
        self._closing.cancel()
        self._embedding.wait()
        self._cache.close()

    def search(
        self,
        query: str,
        limit: int = 10,
        kinds: Collection[Kind] | None = None,
        *,
        context: Sequence[str] = (),
        exclude: Collection[int] = (),
        container_id: int | None = None,
        browsing: bool = False,
    ) -> list[Recalled]:
        """The best matches, best first.

        `context` is the turns before the question, oldest first. `browsing` is for a search box:
        it finds every state and the assistant's replies, takes the last word as unfinished, and
        does not wait for the embedder to load. Nor does it wait for a large vault's catalogue,
        and finds nothing until that is read.
        """
        if browsing and self._is_cataloguing():
            return []
        return self._search(query, Request(limit, kinds, exclude, container_id, browsing), context)

    def _search(self, query: str, request: Request, context: Sequence[str] = ()) -> list[Recalled]:
        catalogue, browsing = self._cache.refresh(), request.browsing
        if not query.strip() or request.limit <= 0 or not len(catalogue):
            return []
        request = replace(request, limit=min(request.limit, len(catalogue)))
        other_names = (
            [] if browsing else self._database.glance(self._other_names, query[:_NAMED_CHARACTERS])
        )
        question = understood(
            " ".join([*other_names, query]),
            self._database.clock().date(),
            context=context,
            speakers=catalogue.people.speakers,
            people=catalogue.people.by_name,
            known=catalogue.names.known,
            typing=browsing,
        )
        # Embedding leaves the interpreter free, so the words are looked up meanwhile.
        index = self._embedding.settings()
        begin = partial(Search, self._database, self._cache, catalogue, question, request)
        looking_up = _lookups.submit(copy_context().run, begin)
        index, probe = self._probe(question, index, patient=not browsing)
        search = looking_up.result()
        if request.among is not None and probe:
            return search.members(index, probe)
        hits = search.hits(index, probe, self._embedding)
        if question.resuming and request.container_id is None:
            return where_we_left_off(self._database, catalogue, question, request, hits)
        return hits

    def search_own_words(self, query: str, limit: int, asking_id: int) -> list[Recalled]:
        """Among the messages that tell of the user's life, however long ago."""
        among = self._database.read(agenda.telling_ids)
        return self._search(query, Request(limit, [Kind.EPISODE], [asking_id], among=among))

    def related(self, memory_id: int, limit: int) -> list[Recalled]:
        """Memories that are close to this one in meaning, or that share a name with it."""
        return related_to(self._database, self._cache, memory_id, limit)

    def paraphrases(self, text: str, limit: int, exclude: Collection[int]) -> list[StoredMemory]:
        """Memories in any state that may say what `text` says, in other words."""
        hits = self.search(text, _SPARE * limit, exclude=exclude, browsing=True)
        found = [hit.memory for hit in hits if hit.memory.kind != Kind.SUMMARY or hit.memory.edited]
        parts = [
            (each, piece.of(each.text))
            for each in found
            for piece in pieces(each.text)[:_PIECES_READ]
        ]
        alike = self.likeness(text, [words for _memory, words in parts]) if parts else []
        close = (
            each for (each, _words), near in zip(parts, alike, strict=False) if near >= _PARAPHRASE
        )
        return list(dict.fromkeys(close))[:limit]

    def names_in(self, memory_id: int) -> list[str]:
        """The people, places and things that a memory names, and who said it."""
        known = self._cache.refresh().names.known
        found: dict[str, str] = {}
        for memory in self._database.read(memories.get_many, [memory_id]):
            person = memory.subject or memory.speaker
            own = [person] if person and person not in (ME, ASSISTANT) else []
            for name in own + names((memory.value or memory.text)[:_NAMED_CHARACTERS], known):
                found.setdefault(normalised(name), name)
        return list(found.values())

    def about(self, name: str) -> list[int]:
        """Memories in any state that name `name`, or are by or about them. Newest first."""
        catalogue = self._cache.refresh()
        theirs = catalogue.by_or_about(normalised(name))
        theirs[naming(self._database, catalogue, name)] = True
        ids = catalogue.ids[theirs]
        newest_first: list[int] = ids[np.lexsort([-ids, -catalogue.second[theirs]])].tolist()
        return newest_first

    def excerpt(
        self, text: str, query: str, max_characters: int, fill: bool = False
    ) -> tuple[Span, ...]:
        """The sentences of `text` that matter to `query`, within `max_characters`."""
        return excerpts.excerpt(text, query, max_characters, partial(self.likeness, query), fill)

    def likeness(self, query: str, texts: Sequence[str]) -> list[float]:
        """How near in meaning each text is to `query`, or nothing without the embedder."""
        try:
            index, rows = self._embedding.embed([query, *texts])
        except UnavailableError:
            return []
        return [float(cosine) - index.unrelated for cosine in rows[1:] @ rows[0]]

    def piece_vectors(self, ids: Sequence[int], embedder: str) -> tuple[Integers, Vectors]:
        """The owner and the vector of each stored piece. None if another embedder made them."""
        index = self._embedding.settings()
        wanted = np.array(sorted(ids) if index.embedder == embedder else [], np.int64)
        found = self._cache.pieces_of(index, wanted)
        return found.memory_ids, vectors.unit(found.codes)

    def embedder_name(self) -> str:
        return self._embedding.settings().embedder

    def switch_embedder(self, name: str, cancel: Cancellation) -> None:
        """Index the vault with this hub name or folder from now on. Jobs redo the vectors."""
        self._embedding.switch(name, cancel)

    def coverage(self) -> tuple[int, int]:
        """How many memories can be found by meaning, and how many there are."""
        return self._database.read(vectors.coverage)

    def _is_cataloguing(self) -> bool:
        waiting = self._warming and not self._cache.catalogued
        return waiting and self._database.glance(memories.last_id) > SMALL

    def _probe(
        self, question: Question, index: IndexSettings, patient: bool
    ) -> tuple[IndexSettings, Probe | None]:
        if question.gist and (patient or self._embedding.ready(index)):
            with suppress(UnavailableError):
                index, (vector,) = self._embedding.embed([question.gist], index)
                return index, Probe(vector, self._cache.mean(index), index.unrelated)
        return index, None
