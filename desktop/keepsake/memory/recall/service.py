"""Indexing memories, and finding them again."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import numpy as np

from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import Kind, Origin, Recalled, State, StoredMemory
from keepsake.domain.models import Embedder
from keepsake.domain.text import sentences, words
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.recall.pieces import pieces
from keepsake.vault import keywords, memories, settings, vectors
from keepsake.vault.database import Database
from keepsake.vault.vectors import Embedded, IndexSettings


class Recall:
    def __init__(self, database: Database, load_embedder: Callable[[str], Embedder]) -> None:
        self._database = database
        self._load_embedder = load_embedder

    def index(self, batch: Sequence[StoredMemory]) -> None:
        index = self._database.read(settings.load, IndexSettings)
        missing = self._database.read(vectors.without_vectors, [memory.id for memory in batch])
        cut = [(memory, pieces(memory.text)) for memory in batch if memory.id in missing]
        if not cut:
            return
        texts = [span.of(memory.text) for memory, spans in cut for span in spans]
        rows = self._load_embedder(index.embedder).embed(texts)
        parts = np.split(rows, np.cumsum([len(spans) for _memory, spans in cut])[:-1])
        embedded = [Embedded(*item, part) for item, part in zip(cut, parts, strict=True)]
        self._database.write(vectors.store, embedded, index.generation)

    def tidy(self, cancel: Cancellation) -> None:
        cancel.check()

    def warm(self) -> None:
        with suppress(UnavailableError):
            self._embedder().embed(["warm"])

    def close(self) -> None:
        """Nothing is held yet."""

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
        scores: dict[int, float] = defaultdict(float)
        for word in set(words(query)[:32]):
            ids = self._database.read(keywords.matching, f'"{word}"')
            for memory_id in ids[-200:].tolist():
                scores[memory_id] += 0.3 / len(ids) ** 0.5
        embedder = self._embedder()
        if query.strip() and (embedder.ready or not browsing):
            with suppress(UnavailableError):
                near = self._database.read(vectors.nearest, embedder.embed([query])[0], 200)
                for memory_id, cosine in near.items():
                    scores[memory_id] += cosine
        best = sorted(scores, key=lambda memory_id: -scores[memory_id])[:400]
        return [
            Recalled(m, scores[m.id], (_("Similar in meaning"),), scores[m.id] > 0.35)
            for m in self._database.read(memories.get_many, best)
            if (kinds is None or m.kind in kinds)
            and m.id not in exclude
            and container_id in (None, m.container_id)
            and (
                browsing
                or (
                    m.state == State.ACTIVE
                    and (m.kind, m.origin) != (Kind.EPISODE, Origin.ASSISTANT)
                )
            )
        ][:limit]

    def related(self, memory_id: int, limit: int) -> list[Recalled]:
        memory = self._database.read(memories.get, memory_id)
        return self.search(memory.text, limit, exclude=[memory_id])

    def names_in(self, memory_id: int) -> list[str]:
        text = self._database.read(memories.get, memory_id).text
        return list(dict.fromkeys(re.findall(r"(?<=\w )[A-Z][a-z]+", text)))

    def about(self, name: str) -> list[int]:
        expression = keywords.match_expression(name)
        return self._database.read(keywords.matching, expression).tolist() if expression else []

    def excerpt(self, text: str, query: str, max_characters: int) -> str:
        if len(text) <= max_characters:
            return text
        asked = set(words(query))
        best = max(sentences(text), key=lambda span: len(asked & set(words(span.of(text)))))
        return best.of(text)[:max_characters]

    def _embedder(self) -> Embedder:
        return self._load_embedder(self._database.read(settings.load, IndexSettings).embedder)
