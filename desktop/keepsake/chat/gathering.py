"""Choosing what to quote for a message, and trimming it to the sentences that matter."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from keepsake.chat.layout import Quote, Quotes
from keepsake.chat.window import Window
from keepsake.domain.memories import Container, Kind, Recalled, Span, State, StoredMemory
from keepsake.domain.text import normalised, sentences, shortened
from keepsake.memory.recall.service import Recall
from keepsake.vault import conversations, memories
from keepsake.vault.database import Database

_HITS = 12
_HITS_PER_DOCUMENT = 4
_CONTEXT_TURNS = 4
_LONGEST_QUERY = 1000
_SHARES_OF_ROOM = 3  # No one memory takes more than a third, since the best hit may be wrong.
_LEAST_SHARE = 45  # Tokens. With fewer, a sentence of ordinary length would be cut.


class Gathering:
    def __init__(self, database: Database, recall: Recall, window: Window) -> None:
        self._database = database
        self._recall = recall
        self._window = window

    def search(self, query: str, limit: int = _HITS) -> list[StoredMemory]:
        """Relevant memories that the window's own turns do not already hold, best first."""
        turns = self._window.layout.turns
        context = [self._words(turn) for turn in turns[-_CONTEXT_TURNS - 1 : -1]]
        hits = self._recall.search(
            shortened(query, _LONGEST_QUERY),
            limit,
            context=[shortened(text, _LONGEST_QUERY) for text in context],
            exclude=[turn.id for turn in turns if not turn.spans or turn is turns[-1]],
        )
        return sorted((hit.memory for hit in hits if self._adds_something(hit)), key=_only_asks)

    def in_documents(
        self, query: str, documents: Sequence[Container], just_attached: bool
    ) -> list[StoredMemory]:
        """Passages that match. A document just attached is read from its start besides."""
        found = []
        for document in documents:
            hits = self._recall.search(
                shortened(query, _LONGEST_QUERY),
                _HITS_PER_DOCUMENT,
                [Kind.PASSAGE],
                container_id=document.id,
            )
            passages = [hit.memory for hit in hits if hit.relevant]
            if just_attached:
                ids = self._database.read(conversations.passage_ids, document.id, State.ACTIVE)
                passages += self._database.read(memories.get_many, ids[:_HITS])
            found.append(passages)
        return interleaved(found)

    def quote(
        self, found: Iterable[StoredMemory], query: str, tokens: int, shares: int = _SHARES_OF_ROOM
    ) -> tuple[Quotes, Quotes]:
        """The quotations that fit in `tokens`, and those that matched but are already in view."""
        window = self._window
        ids = list(dict.fromkeys(memory.id for memory in found))
        self._database.read(window.material.load, ids)
        in_view = {*window.layout.noted, *window.layout.instructions}
        said = {normalised(query)}
        share = max(tokens // max(1, min(shares, len(ids))), _LEAST_SHARE)
        fresh, earlier = [], []
        for memory_id in ids:
            quote = self._trimmed(memory_id, query, min(share, tokens))
            if quote is None or (words := normalised(self._words(quote))) in said:
                continue
            said.add(words)
            if quote in in_view:
                earlier.append(quote)
            elif (cost := window.line_cost(quote)) <= tokens:
                fresh.append(quote)
                tokens -= cost
        return tuple(fresh), tuple(earlier)

    def _adds_something(self, hit: Recalled) -> bool:
        memory, window = hit.memory, self._window
        if memory.kind == Kind.SUMMARY and not memory.edited and memory.sources:
            return hit.relevant and not {t.id for t in window.layout.turns} >= set(memory.sources)
        just_said = window.message is not None and memory.sources == (window.message.id,)
        return hit.relevant and not (just_said and memory.kind == Kind.SLOT)

    def _trimmed(self, memory_id: int, query: str, tokens: int) -> Quote | None:
        material, budget = self._window.material, self._window.budget
        source = material.get(memory_id)
        if source is None or not material.allows(whole := Quote.of(source.memory)):
            return None
        characters = budget.characters(source.text, tokens)
        if source.memory.kind == Kind.SLOT or len(source.text) <= characters:
            return whole
        if tokens < _LEAST_SHARE:
            return None
        excerpt = self._recall.excerpt(source.text, shortened(query, _LONGEST_QUERY), characters)
        spans = _located(excerpt, source.memory.text)
        return Quote.of(source.memory, spans) if spans else None

    def _words(self, quote: Quote) -> str:
        return self._window.material[quote.id].words(quote)


def interleaved(rankings: Iterable[Sequence[StoredMemory]]) -> list[StoredMemory]:
    """The best of each ranking, then the second best of each, and so on."""
    return [memory for memory in chain.from_iterable(zip_longest(*rankings)) if memory]


def _only_asks(memory: StoredMemory) -> bool:
    """An earlier question resembles this one best of all, and answers nothing."""
    text = memory.text
    return memory.kind == Kind.EPISODE and all(
        span.of(text).endswith(("?", "？")) for span in sentences(text)
    )


def _located(excerpt: str, text: str) -> tuple[Span, ...]:
    """Where the pieces of `excerpt` stand in `text`."""
    spans, position = [], 0
    for sentence in sentences(excerpt):
        for piece in filter(None, map(str.strip, sentence.of(excerpt).split("…"))):
            if (start := text.find(piece, position)) >= 0:
                position = start + len(piece)
                spans.append(Span(start, position))
    return tuple(spans)
