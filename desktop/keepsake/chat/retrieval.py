"""Recalling what to quote for a message, and trimming it to the room that there is."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from keepsake.chat.context_window import Window
from keepsake.chat.layout import Quote, Quotes
from keepsake.domain.memories import (
    Container,
    Kind,
    Recalled,
    State,
    StoredMemory,
)
from keepsake.domain.work import first_of_each
from keepsake.memory.agenda import listing
from keepsake.memory.recall.service import Recall
from keepsake.text.terms import content_stems
from keepsake.text.words import normalised, shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import memories
from keepsake.vault.tables.documents import passage_ids

_HITS = 12
_TOKENS_A_HIT = 30  # A short quotation. With more room, more of them are wanted.
_SPARE = 3  # Hits asked for each one wanted, since some are irrelevant or add nothing.
_HITS_PER_DOCUMENT = 4
_CONTEXT_TURNS = 4
_LONGEST_QUERY = 1000
_SHARES_OF_ROOM = 4  # No one memory takes more than its share, since the best hit may be wrong.
LEAST_SHARE = 36  # Tokens. With fewer, a sentence of ordinary length would be cut.
_AMPLE_SHARE = 170  # Room that few hits leave over is not filled with more of their text than this.


class Gathering:
    """Its searches give quotes of whole memories, in recall's order, and `fit` trims them."""

    def __init__(self, database: Database, recall: Recall, window: Window) -> None:
        self._database = database
        self._recall = recall
        self._window = window

    def search(self, query: str, limit: int | None = None) -> list[Quote]:
        """What is relevant and is not among the window's own turns, best first."""
        return relevant(self.hits(query, limit))

    def hits(self, query: str, limit: int | None = None) -> list[Recalled]:
        limit = limit or max(_HITS, self._window.budget.recall // _TOKENS_A_HIT)
        turns = self._window.layout.turns
        context = [self._words(turn) for turn in turns[-_CONTEXT_TURNS - 1 : -1]]
        hits = self._recall.search(
            shortened(query, _LONGEST_QUERY),
            _SPARE * limit,
            context=[shortened(text, _LONGEST_QUERY) for text in context],
            exclude=[turn.id for turn in turns if not turn.spans or turn is turns[-1]],
        )
        return [hit for hit in hits if hit.relevant and self._adds_something(hit.memory)][:limit]

    def in_documents(
        self, query: str, documents: Sequence[Container], just_attached: bool
    ) -> list[Quote]:
        """Passages that match. A document just attached is read from its start besides."""
        found = []
        for document in documents:
            hits = self._recall.search(
                shortened(query, _LONGEST_QUERY),
                _SPARE * _HITS_PER_DOCUMENT,
                [Kind.PASSAGE],
                container_id=document.id,
            )
            passages = relevant(hits)[:_HITS_PER_DOCUMENT]
            if just_attached:
                ids = self._database.read(passage_ids, document.id, State.ACTIVE)
                passages += map(Quote.of, self._database.read(memories.get_many, ids[:_HITS]))
            found.append(passages)
        return interleaved(found)

    def fit(
        self, found: Sequence[Quote], query: str, tokens: int, shares: int = _SHARES_OF_ROOM
    ) -> tuple[Quotes, Quotes]:
        """The quotations that fit in `tokens`, and those that matched but are already in view."""
        window = self._window
        wanted = first_of_each(found, lambda quote: quote.id)
        corrections = listing.corrections(self._database, {quote.id for quote in wanted})
        ids = [*(quote.id for quote in wanted), *(each.message_id for each in corrections.values())]
        self._database.read(window.material.load, ids)
        in_view = {*window.layout.noted, *window.layout.instructions}
        said = {normalised(query)}
        share = max(tokens // max(1, min(shares, len(wanted))), LEAST_SHARE)
        share = min(share, max(tokens // shares, _AMPLE_SHARE))
        fresh: list[Quote] = []
        earlier: list[Quote] = []
        allowed = window.material.allowed(wanted)
        # Words that name a document do not tell which of its sentences has the answer.
        asked = content_stems(query)
        named = next(
            (q for q in allowed if asked & content_stems(window.material[q.id].title)), None
        )
        for untrimmed in allowed:
            is_named = untrimmed == named
            room = min(share * (1 + is_named), tokens - self._framing(untrimmed))
            quote = self._trimmed(untrimmed, query, room, fill=is_named)
            if quote is None or (words := normalised(self._words(quote))) in said:
                continue
            said.add(words)
            pair = [quote]
            correction = corrections.get(quote.id)
            if correction and (later := window.material.get(correction.message_id)):
                whole = Quote.of(later.memory)._replace(later=correction.is_sure)
                change = self._trimmed(whole, query, share)
                pair += window.material.allowed(filter(None, [change]))
                said.update(normalised(self._words(each)) for each in pair)
            if in_view.issuperset(pair):
                earlier += pair
            elif (cost := sum(map(window.line_cost, pair))) <= tokens:
                fresh = [each for each in fresh if each.id != pair[-1].id] + pair
                tokens -= cost
        return tuple(fresh), tuple(earlier)

    def _adds_something(self, memory: StoredMemory) -> bool:
        window = self._window
        if memory.kind == Kind.SUMMARY and not memory.edited and memory.sources:
            return not {turn.id for turn in window.layout.turns} >= set(memory.sources)
        just_said = window.message is not None and memory.sources == (window.message.id,)
        return not (just_said and memory.kind == Kind.SLOT)

    def _trimmed(self, quote: Quote, query: str, tokens: int, fill: bool = False) -> Quote | None:
        source = self._window.material[quote.id]
        characters = self._window.budget.characters(source.text, tokens)
        if source.memory.kind == Kind.SLOT or len(source.text) <= characters:
            return quote
        if tokens < LEAST_SHARE // 2:
            return None
        query = shortened(query, _LONGEST_QUERY)
        spans = self._recall.excerpt(source.in_place, query, characters, fill)
        return quote._replace(spans=spans) if spans else None

    def _framing(self, quote: Quote) -> int:
        """The tokens of a quotation's date and attribution."""
        return self._window.line_cost(quote) - self._window.budget.cost(self._words(quote)) + 2

    def _words(self, quote: Quote) -> str:
        return self._window.material[quote.id].words(quote)


def interleaved(rankings: Iterable[Sequence[Quote]]) -> list[Quote]:
    """The best of each ranking, then the second best of each, and so on."""
    return [quote for quote in chain.from_iterable(zip_longest(*rankings)) if quote]


def relevant(hits: Iterable[Recalled]) -> list[Quote]:
    return [Quote.of(hit.memory) for hit in hits if hit.relevant]
