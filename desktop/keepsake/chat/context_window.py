"""Fitting a conversation into the context window, with the start of the prompt kept stable."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from keepsake.chat import prompt
from keepsake.chat.budget import MESSAGE_OVERHEAD, Budget
from keepsake.chat.conversation import Conversation
from keepsake.chat.layout import Layout, Material, Quote, Quotes, Table
from keepsake.chat.shapes import wording
from keepsake.domain.chat import END
from keepsake.domain.memories import Kind, Origin, StoredMemory
from keepsake.domain.models import Message
from keepsake.memory.learning.requests import forget_request
from keepsake.text.control_tokens import defused
from keepsake.text.excerpts import LONGEST_SENTENCE, abridged, most_telling
from keepsake.text.languages import has_cue
from keepsake.text.sentences import sentences
from keepsake.vault.database import Database
from keepsake.vault.tables import facts
from keepsake.vault.tables.transaction import Transaction

_MOST_FACTS = 60
_MOST_TURNS = 500  # Reading more would hold the vault's thread for over 50 ms.
_BULLET_TOKENS = 2
_CHARACTERS_PER_TOKEN_AT_MOST = 12
_KEPT_SHARE = 0.5
"""Paging out costs the cache, so it frees half the room and is not needed again for a while."""

_SENTENCES_PER_TURN = 12
_OLDEST_WEIGHT = 0.6


class Window:
    """The prompt for one message, or with none, the start that the next message will share.

    The order is rules, instructions, profile, rolling summary, turns. What is new, the date
    included, stands in the last message.
    """

    def __init__(
        self,
        database: Database,
        conversation: Conversation,
        budget: Budget,
        message: StoredMemory | None = None,
    ) -> None:
        self.budget = budget
        self.material = Material(conversation.id)
        self.message = message
        self._instructions: list[StoredMemory] = []
        self._pinned: list[StoredMemory] = []
        self._core: list[StoredMemory] = []
        earlier, turns = database.read(self._read, conversation)
        self.layout = self._carried_over(earlier, turns)
        if len(turns) == _MOST_TURNS:  # Or else the start of the prompt would move on every turn.
            self._summarise(len(self.layout.turns) // 2)

    @property
    def message_is_gone(self) -> bool:
        return self.message is not None and self.material.get(self.message.id) is None

    def free(self) -> int:
        return self.budget.prompt - sum(self.tokens().values())

    def is_abridged(self, turn_id: int) -> bool:
        return any(turn.id == turn_id and turn.spans for turn in self.layout.turns)

    def new_facts(self) -> Quotes:
        """What the profile block would hold by now, and the prompt does not yet say."""
        known = {quote.id for quote in (*self.layout.profile, *self.layout.noted)}
        turns = {turn.id for turn in self.layout.turns}
        return tuple(
            quote
            for quote in self._profile()
            if quote.id not in known and not _told_in(self.material[quote.id].memory, turns)
        )

    def make_room(self, tokens: int) -> int:
        """Page turns out unless `tokens` more would fit. Returns how many of them fit now."""
        if self.free() < tokens:
            self._page_out(tokens)
        return max(0, min(tokens, self.free()))

    def note(self, quotes: Quotes) -> None:
        """Put these before the message."""
        if quotes and self.message:
            self.layout = replace(self.layout, notes={**self.layout.notes, self.message.id: quotes})

    def show(self, table: Table) -> None:
        """Put this before the message, after the notes."""
        assert self.message
        self.layout = replace(self.layout, tables={**self.layout.tables, self.message.id: table})

    def messages(self) -> tuple[Message, ...]:
        system = "\n\n".join(filter(None, self._system().values()))
        return (Message("system", defused(system)), *self._turn_messages())

    def tokens(self) -> dict[str, int]:
        """The size of each part of the prompt."""
        cost = self.budget.cost
        recalled = sum(cost("".join(self._notes(turn.id))) for turn in self.layout.turns)
        said = sum(cost(turn.content) + MESSAGE_OVERHEAD for turn in self._turn_messages())
        parts = {part: cost(text) for part, text in self._system().items()}
        parts["instructions"] += 2 * MESSAGE_OVERHEAD  # The system message, and the reply's start.
        return {**parts, "turns": said - recalled, "recalled": recalled}

    def quoted_ids(self) -> list[int]:
        layout = self.layout
        parts = (layout.instructions, layout.profile, layout.summary, layout.turns, layout.noted)
        return [quote.id for part in parts for quote in part]

    def within(self, quotes: Iterable[Quote], tokens: int) -> Quotes:
        """As many of `quotes` as fit, preferring the first."""
        kept = []
        for quote in self.material.allowed(quotes):
            if (cost := self.line_cost(quote)) <= tokens:
                kept.append(quote)
                tokens -= cost
        return tuple(kept)

    def line_cost(self, quote: Quote) -> int:
        return self.budget.cost(self.material[quote.id].line(quote)) + _BULLET_TOKENS

    def _read(
        self, tx: Transaction, conversation: Conversation
    ) -> tuple[Layout | None, list[StoredMemory]]:
        self._today = tx.now.date()
        earlier = conversation.layout
        if earlier is None and (record := conversation.last_record(tx)):
            earlier = record.layout
        before = self.message.id + 1 if self.message else END
        if earlier and earlier.first_turn >= before:
            earlier = None
        turns = conversation.latest(tx, earlier.first_turn if earlier else 0, before, _MOST_TURNS)
        conversation.supply(tx, self.material, turns)
        if self.message:
            self.material.add_verbatim(turn for turn in turns if turn.id == self.message.id)
        if earlier:
            self.material.load(tx, (quote.id for quote in earlier.summary))
        if conversation.reads_memories:
            self._instructions = facts.standing_instructions(tx, _MOST_FACTS)
            self._pinned = facts.pinned(tx, _MOST_FACTS)
            self._core = facts.core_facts(tx, _MOST_FACTS)
            self.material.add(tx, [*self._instructions, *self._core])
            self.material.load(tx, (memory.id for memory in self._pinned))
            if earlier:
                self.material.load(tx, (quote.id for quote in (*earlier.profile, *earlier.noted)))
        return earlier, turns

    def _carried_over(self, earlier: Layout | None, turns: list[StoredMemory]) -> Layout:
        allowed = self.material.allowed
        kept = allowed(self._fitted(turn, self.budget.turn) for turn in turns)
        instructions = self.within(map(Quote.of, self._instructions), self.budget.instructions)
        if earlier is None or len(kept) <= bool(self.message):
            # With no turns yet, freezing the profile would only keep it out of date.
            earlier = replace(earlier or Layout(), profile=self._profile())
        answered = {turn.id for turn in kept} - {self.message.id if self.message else None}
        earlier = earlier.with_notes_for(answered)
        return replace(
            earlier,
            instructions=tuple(sorted(instructions)),
            profile=allowed(earlier.profile),
            summary=allowed(earlier.summary),
            turns=kept,
            notes={i: allowed(block) for i, block in earlier.notes.items()},
            tables={
                i: replace(table, rows=self.material.allowed_rows(table.rows))
                for i, table in earlier.tables.items()
            },
        )

    def _profile(self) -> Quotes:
        pinned = [self._fitted(memory, self.budget.pinned // 3) for memory in self._pinned]
        just_said = {self.message.id} if self.message else set()
        core = [Quote.of(fact) for fact in self._core if not _told_in(fact, just_said)]
        return (*self.within(pinned, self.budget.pinned), *self.within(core, self.budget.core))

    def _fitted(self, memory: StoredMemory, tokens: int) -> Quote:
        """All of `memory` if it fits, and else half as much, which leaves room for the rest."""
        start = memory.text[: tokens * _CHARACTERS_PER_TOKEN_AT_MOST]
        if memory.kind == Kind.SLOT or (start == memory.text and self.budget.cost(start) <= tokens):
            return Quote.of(memory)
        characters = min(self.budget.characters(start, tokens // 2), len(start) // 2)
        return Quote.of(memory, abridged(memory.text, characters))

    def _page_out(self, wanted: int) -> None:
        """The cache is lost from here on, so the profile is renewed and old notes go too."""
        turns = self.layout.turns
        history = turns[:-1] if self.message else turns
        newest = self.message.id if self.message else None
        self.layout = replace(self.layout.with_notes_for({newest}), profile=self._profile())
        costs = [self.budget.cost(m.content) + MESSAGE_OVERHEAD for m in self._turn_messages()]
        costs = costs[: len(history)]
        summary_growth = max(0, self.budget.summary - self.tokens()["summary"])
        room = self.free() + sum(costs) - wanted - summary_growth
        by_user = [self.material[turn.id].memory.origin != Origin.ASSISTANT for turn in history]
        self._summarise(first_kept(costs, by_user, room))

    def _summarise(self, count: int) -> None:
        leaving, staying = self.layout.turns[:count], self.layout.turns[count:]
        if leaving:
            self.layout = replace(
                self.layout.with_notes_for({turn.id for turn in staying}),
                summary=roll_up(self.layout.summary, leaving, self.material, self.budget),
                first_turn=leaving[-1].id + 1,
                turns=staying,
            )

    def _system(self) -> dict[str, str]:
        def block(part: str, quotes: Quotes) -> str:
            return prompt.listed(prompt.phrase("system", part), self.material.lines(quotes))

        rules = prompt.phrase("system", "rules")
        profile = block("profile", self.layout.profile)
        if profile and not self.budget.tiny:  # A tiny model would recite it.
            profile += "\n" + prompt.phrase("system", "after_profile")
        return {
            "instructions": f"{rules}\n\n{block('instructions', self.layout.instructions)}".strip(),
            "profile": profile,
            "summary": block("summary", self.layout.summary),
        }

    def _turn_messages(self) -> list[Message]:
        messages = []
        day = None
        for turn in self.layout.turns:
            source = self.material[turn.id]
            memory, text = source.memory, source.words(turn, prompt.phrase("turn", "gap"))
            if memory.origin == Origin.ASSISTANT:
                messages.append(Message("assistant", defused(text)))
                continue
            before, after = self._notes(turn.id)
            if not (before or self.budget.tiny) and has_cue("who", text):
                after = prompt.phrase("turn", "stranger")
            if memory.at.date() < self._today:
                text = source.dated(text)
            said = f"{memory.speaker}: {text}" if memory.speaker else text
            parts = [
                prompt.today(memory.at) if memory.at.date() != day else "",
                before,
                *((after, said) if self.budget.tiny else (said, after)),  # It answers the last.
                prompt.phrase("turn", "cannot_forget") if forget_request(text) else "",
            ]
            day = memory.at.date()
            messages.append(Message("user", defused("\n\n".join(filter(None, parts)))))
        return messages

    def _notes(self, turn_id: int) -> tuple[str, str]:
        """What stands before a message, and after it."""
        quotes = self.layout.notes.get(turn_id, ())
        cited = any(self.material[quote.id].memory.kind == Kind.PASSAGE for quote in quotes)
        heading = prompt.phrase("turn", "cited_notes" if cited else "notes")
        notes, rows, after = prompt.listed(heading, self.material.lines(quotes)), "", ""
        if table := self.layout.tables.get(turn_id):
            asked = self.material[turn_id].memory
            rows, after = wording.worded(table, self.material, asked.at.date(), asked.text)
        return "\n\n".join(filter(None, [notes, rows])), after


def _told_in(fact: StoredMemory, turn_ids: set[int]) -> bool:
    """Whether those turns are all the evidence for a fact, so that stating it adds nothing."""
    return bool(fact.sources) and not fact.edited and turn_ids.issuperset(fact.sources)


def first_kept(costs: Sequence[int], by_user: Sequence[bool], room: int) -> int:
    """The index of the first turn that stays, given each turn's cost.

    The last exchange stays if it fits at all, since a follow-up makes no sense without it.
    """
    start, total = len(costs), 0
    for index in reversed(range(len(costs))):
        total += costs[index]
        has_exchange = start < len(costs) and by_user[start]
        if total > (room * _KEPT_SHARE if has_exchange else room):
            break
        if by_user[index] or not has_exchange:
            start = index
    return start


def roll_up(summary: Quotes, leaving: Quotes, material: Material, budget: Budget) -> Quotes:
    """The most telling of the user's sentences, from the old summary and the turns that leave.

    It needs no model, so it costs no wait and invents nothing.
    """
    candidates = [*summary, *(quote for turn in leaving for quote in _sentences(turn, material))]
    texts = [material[quote.id].words(quote) for quote in candidates]
    costs = [budget.cost(line) + 2 for line in material.lines(candidates)]
    recency = [_OLDEST_WEIGHT + (1 - _OLDEST_WEIGHT) * i / len(texts) for i in range(len(texts))]
    return tuple(candidates[i] for i in most_telling(texts, costs, budget.summary, recency))


def _sentences(turn: Quote, material: Material) -> Quotes:
    memory = material[turn.id].memory
    if memory.origin != Origin.USER:
        return ()
    spans = sentences(memory.text[: _SENTENCES_PER_TURN * LONGEST_SENTENCE])
    return material.allowed(
        Quote.of(memory, (span,))
        for span in spans[:_SENTENCES_PER_TURN]
        if span.end - span.start <= LONGEST_SENTENCE
    )
