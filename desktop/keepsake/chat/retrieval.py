"""Recalling what to quote for a message, and trimming it to the room that there is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from keepsake.chat import prompt
from keepsake.chat.budget import Budget, Pace
from keepsake.chat.context_window import Window
from keepsake.chat.conversation import Conversation
from keepsake.chat.layout import Quote, Quotes, Record, Table
from keepsake.chat.prompt import request_in
from keepsake.chat.shapes import sifting
from keepsake.chat.shapes.filling import Filling
from keepsake.domain.arguments import storable
from keepsake.domain.chat import Shape
from keepsake.domain.memories import (
    Container,
    Kind,
    Recalled,
    State,
    StoredMemory,
    is_users_message,
)
from keepsake.domain.models import ChatRequest, Embedder, Message
from keepsake.domain.translation import _
from keepsake.memory.agenda import listing
from keepsake.memory.pipeline import store_document
from keepsake.memory.recall.service import Recall
from keepsake.models.json_reply import first_object
from keepsake.text.control_tokens import defused
from keepsake.text.languages import has_cue
from keepsake.text.sentences import questions_in
from keepsake.text.words import normalised, shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations, lineage, memories
from keepsake.vault.tables.documents import passage_ids
from keepsake.vault.tables.transaction import Transaction

_MOST_DOCUMENTS = 4
_MOST_PARTS = 3
_LONGEST_IN_PARTS = 400
_SUMMARIES_FOR_CLUES = 6
_HITS = 12
_TOKENS_A_HIT = 30  # A short quotation. With more room, more of them are wanted.
_SPARE = 3  # Hits asked for each one wanted, since some are irrelevant or add nothing.
_HITS_PER_DOCUMENT = 4
_CONTEXT_TURNS = 4
_LONGEST_QUERY = 1000
_SHARES_OF_ROOM = 4  # No one memory takes more than its share, since the best hit may be wrong.
_LEAST_SHARE = 36  # Tokens. With fewer, a sentence of ordinary length would be cut.
_AMPLE_SHARE = 170  # Room that few hits leave over is not filled with more of their text than this.
_ROOM_WITH_A_TABLE = 1.5  # About 20 rows, where there is room for ten quotations.
_BESIDE_A_TABLE, _OWN_WORDS = 2, 5
MOST_CLUES = 4
_LONGEST_CLUE = 100
_LONGEST_QUESTION = 400
_REPLY_TOKENS = 120
_SCHEMA = {
    "type": "object",
    "properties": {"clues": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_CLUES}},
    "required": ["clues"],
}


class Gathering:
    """Its searches give quotes of whole memories, in recall's order, and `fit` trims them."""

    def __init__(self, database: Database, recall: Recall, window: Window) -> None:
        self._database = database
        self._recall = recall
        self._window = window

    def search(self, query: str, limit: int | None = None) -> list[Quote]:
        """What is relevant and is not among the window's own turns, best first."""
        return _relevant(self.hits(query, limit))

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
            passages = _relevant(hits)[:_HITS_PER_DOCUMENT]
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
        wanted = _once_each(found)
        corrections = listing.corrections(self._database, {quote.id for quote in wanted})
        ids = [*(quote.id for quote in wanted), *corrections.values()]
        self._database.read(window.material.load, ids)
        in_view = {*window.layout.noted, *window.layout.instructions}
        said = {normalised(query)}
        share = max(tokens // max(1, min(shares, len(wanted))), _LEAST_SHARE)
        share = min(share, max(tokens // shares, _AMPLE_SHARE))
        fresh: list[Quote] = []
        earlier: list[Quote] = []
        for untrimmed in window.material.allowed(wanted):
            quote = self._trimmed(untrimmed, query, min(share, tokens - self._framing(untrimmed)))
            if quote is None or (words := normalised(self._words(quote))) in said:
                continue
            said.add(words)
            pair = [quote]
            if later := window.material.get(corrections.get(quote.id, 0)):
                change = self._trimmed(Quote.of(later.memory)._replace(later=True), query, share)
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

    def _trimmed(self, quote: Quote, query: str, tokens: int) -> Quote | None:
        source = self._window.material[quote.id]
        characters = self._window.budget.characters(source.text, tokens)
        if source.memory.kind == Kind.SLOT or len(source.text) <= characters:
            return quote
        if tokens < _LEAST_SHARE // 2:
            return None
        spans = self._recall.excerpt(source.in_place, shortened(query, _LONGEST_QUERY), characters)
        return quote._replace(spans=spans) if spans else None

    def _framing(self, quote: Quote) -> int:
        """The tokens of a quotation's date and attribution."""
        return self._window.line_cost(quote) - self._window.budget.cost(self._words(quote)) + 2

    def _words(self, quote: Quote) -> str:
        return self._window.material[quote.id].words(quote)


class Briefing:
    """All that is put before the model for one message: the window, and what was found."""

    def __init__(
        self,
        database: Database,
        recall: Recall,
        embedder: Embedder,
        conversation: Conversation,
        budget: Budget,
        message: StoredMemory,
    ) -> None:
        self._database = database
        self._recall = recall
        self._conversation = conversation
        self._message = message
        self._question = request_in(message.text)
        self.window = Window(database, conversation, budget, message)
        self.gathering = Gathering(database, recall, self.window)
        self._filling = Filling(database, recall, embedder, self.window, self._question)
        self.table: Table | None = None
        self.matched: Quotes = ()
        self._consulted: list[int] = []

    @property
    def seen(self) -> list[int]:
        """Every memory whose words the model is given."""
        matched = (quote.id for quote in self.matched)
        candidates = (row.quote.id for row in self._filling.candidates)
        return list(
            dict.fromkeys([*self.window.quoted_ids(), *matched, *self._consulted, *candidates])
        )

    @property
    def overflows(self) -> bool:
        """Whether the message is too long for the window, so that only its ends are shown."""
        return self.window.is_abridged(self._message.id)

    def request_for_clues(self) -> ChatRequest:
        room = self.window.make_room(self.window.budget.reading)
        hits = self._recall.search(self._question, _SUMMARIES_FOR_CLUES, [Kind.SUMMARY])
        summaries = [Quote.of(hit.memory) for hit in hits]
        request, self._consulted = clue_request(
            self.window, self.gathering, summaries, self._question, room // 2
        )
        return request

    def gather(self, drafted: Sequence[str] = ()) -> None:
        """Recall for the message, and for each drafted clue, and put the best before it."""
        window, question = self.window, self._question
        if not self._conversation.reads_memories:
            window.make_room(0)
            return
        attached, earlier = self._database.read(self._documents)
        room = window.budget.reading if attached or drafted else window.budget.recall
        window.make_room(room)  # First, so that the turns which leave can be found.
        hits = [self.gathering.hits(query) for query in (*_parts(question), *drafted)]
        if not attached and len(hits) == len(drafted) + 1:  # One table cannot answer two things.
            room, hits[0] = self._make_table(room, hits[0])
        room = window.make_room(room)
        rankings = list(map(_relevant, hits))
        found = [
            *self.gathering.in_documents(question, attached, just_attached=True),
            *interleaved(
                [*rankings, self.gathering.in_documents(question, earlier, just_attached=False)]
            ),
        ]
        news = window.within(window.new_facts(), room // 3)
        room -= sum(map(window.line_cost, news))
        fresh, in_view = self.gathering.fit(found, " ".join([question, *drafted]), room)
        self.matched = (*(self.table.quotes if self.table else ()), *fresh, *in_view)
        window.note(tuple(dict.fromkeys((*fresh, *news))))

    def sift(self, ask: sifting.Ask) -> None:
        """Have the model pick the rows that count, from more of them than the table could hold."""
        if self.table and (sifted := self._filling.sifted(self.table, ask)):
            others = [quote for quote in self.matched if quote not in self.table.quotes]
            self.table, self.matched = sifted, (*sifted.quotes, *others)
            self.window.show(sifted)

    def _with_own_words(self, hits: list[Recalled]) -> list[Recalled]:
        """On the user's own life, what they said goes before a file that is only near the mark."""
        if not (hits and has_cue("personal", self._question)):
            return hits
        told = self._recall.search_own_words(self._question, _OWN_WORDS, self._message.id)
        weak = [hit for hit in hits if hit.memory.kind == Kind.PASSAGE and not hit.strong]
        if not (told and (weak[_BESIDE_A_TABLE:] or any(hit.relevant for hit in told))):
            return hits
        in_view = {turn.id for turn in self.window.layout.turns}
        own = [replace(hit, relevant=True) for hit in told if hit.memory.id not in in_view]
        best = [hit for hit in hits if hit not in weak]
        return [*best[:_OWN_WORDS], *own, *weak[:_BESIDE_A_TABLE], *best[_OWN_WORDS:]]

    def _make_table(self, room: int, hits: list[Recalled]) -> tuple[int, list[Recalled]]:
        """Gives the room that is left, and the hits that the table leaves anything to add."""
        window = self.window
        whole = int(room * _ROOM_WITH_A_TABLE) - min(window.tokens()["profile"], room // 2)
        whole = min(whole, window.budget.prompt // 3)
        # Beside a table of their own life, a file or an earlier answer has to be plainly on it.
        besides = [h for h in hits if h.strong and _is_not_a_message(h.memory)][:_BESIDE_A_TABLE]
        self.table = table = self._filling.table(whole - 2 * _LEAST_SHARE * len(besides), hits)
        if table is None:
            return room, self._with_own_words(hits)
        before = window.free()
        window.show(table)
        if table.shape == Shape.LIMITS:
            hits = self._with_own_words(hits)
        elif table.shape == Shape.AGENDA:
            hits = [hit for hit in hits if hit.strong or hit.memory.kind != Kind.PASSAGE]
        else:
            # In case the shape is wrong, the best match stays. An earlier asking is none.
            said = [
                h for h in hits if is_users_message(h.memory) and not questions_in(h.memory.text)
            ]
            hits = besides + [hit for hit in said[:1] if hit.strong or table.shape != Shape.TASKS]
        shown = {quote.id for quote in table.quotes}
        fresh = [
            h for h in hits if h in besides or shown.isdisjoint([h.memory.id, *h.memory.sources])
        ]
        return min(room, max(2 * _LEAST_SHARE, whole - (before - window.free()))), fresh

    def record(self, pace: Pace, tool_tokens: int) -> Record:
        window = self.window
        tokens = {**window.tokens(), "tools": tool_tokens}
        matched = tuple(dict.fromkeys(self.matched))
        return Record(self._message.id, window.layout, matched, tokens, window.budget.window, pace)

    def _documents(self, tx: Transaction) -> tuple[list[Container], list[Container]]:
        """Those attached to this message, and those attached earlier in the conversation."""
        if self._conversation.id is None:
            return [], []
        attached = conversations.attached_to(tx, self._message.id)
        known = conversations.attached_in(tx, self._conversation.id, _MOST_DOCUMENTS)
        return attached, [document for document in known if document not in attached]


def _is_not_a_message(memory: StoredMemory) -> bool:
    return memory.kind == Kind.PASSAGE or (memory.kind == Kind.SUMMARY and memory.edited)


def store_as_document(tx: Transaction, message_id: int) -> None:
    """Keep a long message in passages too. They name it as their source, and so go with it."""
    message = memories.get(tx, message_id)
    title = _("Long message of {day}").format(day=message.at.date().isoformat())
    key = f"message:{message.id}:{message.revision}"
    document = store_document(tx, title, message.text, key)
    for passage in memories.in_container(tx, document.id, Kind.PASSAGE):
        if not passage.sources:
            lineage.link(tx, passage.id, message.id)
    conversations.attach(tx, message.id, [document.id])


def _parts(question: str) -> list[str]:
    """The whole, then each thing that it asks, since one's best match would crowd out the rest."""
    asked = questions_in(question) if len(question) <= _LONGEST_IN_PARTS else []
    return [question, *asked[:_MOST_PARTS]] if len(asked) > 1 else [question]


def interleaved(rankings: Iterable[Sequence[Quote]]) -> list[Quote]:
    """The best of each ranking, then the second best of each, and so on."""
    return [quote for quote in chain.from_iterable(zip_longest(*rankings)) if quote]


def _relevant(hits: Iterable[Recalled]) -> list[Quote]:
    return [Quote.of(hit.memory) for hit in hits if hit.relevant]


def _once_each(quotes: Iterable[Quote]) -> list[Quote]:
    first: dict[int, Quote] = {}
    for quote in quotes:
        first.setdefault(quote.id, quote)
    return list(first.values())


def clue_request(
    window: Window, gathering: Gathering, summaries: list[Quote], question: str, tokens: int
) -> tuple[ChatRequest, list[int]]:
    """A continuation of the chat, whose start holds the profile; and the summaries it quotes."""
    quotes, _in_view = gathering.fit(summaries, question, tokens)
    text = prompt.phrase(
        "clues",
        "request",
        notes=prompt.listed(prompt.phrase("turn", "notes"), window.material.lines(quotes)),
        question=shortened(question, _LONGEST_QUESTION),
        count=MOST_CLUES,
    )
    messages = (*window.messages()[:-1], Message("user", defused(text.strip())))
    return ChatRequest(messages, _REPLY_TOKENS, schema=_SCHEMA), [quote.id for quote in quotes]


def read_clues(output: str) -> list[str]:
    listed = first_object(output).get("clues")
    strings = [clue for clue in listed if isinstance(clue, str)] if isinstance(listed, list) else []
    clues = (shortened(storable(clue), _LONGEST_CLUE) for clue in strings)
    return list(dict.fromkeys(filter(None, clues)))[:MOST_CLUES]
