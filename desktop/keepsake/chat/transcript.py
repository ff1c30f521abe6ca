"""Turns as the user sees them: with what was learned from each, and what each was given."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from keepsake.chat import prompt
from keepsake.chat.conversation import Conversation
from keepsake.chat.layout import Material, Quote, Quotes, Record, Source, Table
from keepsake.chat.shapes import counting
from keepsake.domain.chat import (
    END,
    SIFTED,
    Given,
    PromptView,
    Shape,
    ShownRow,
    ShownTable,
    Stretch,
    Turn,
    is_stored,
)
from keepsake.domain.memories import Kind, Origin, State, StoredMemory
from keepsake.memory.agenda.listing import entries_from
from keepsake.text.amounts import totals
from keepsake.text.slots import REMINDER
from keepsake.vault.tables import containers, conversations, lineage, media, memories, reviews
from keepsake.vault.tables.transaction import Transaction


def stretch(
    tx: Transaction,
    conversation: Conversation,
    before: int,
    count: int,
    ahead: int,
    start: int | None,
) -> Stretch:
    if start is not None:
        following = conversation.following(tx, start, ahead + 1)
        before = following[ahead].id if len(following) > ahead else END
    found = conversation.latest(tx, 0, before, count + 1)
    return Stretch(turns(tx, conversation, found[-count:]), before, len(found) > count)


def turns(tx: Transaction, conversation: Conversation, found: Sequence[StoredMemory]) -> list[Turn]:
    stored = [memory.id for memory in found if is_stored(memory.id)]
    concerns = reviews.concerns(tx, stored)
    facts = [fact for fact in lineage.derived_from(tx, stored) if _is_news(fact)]
    noted = entries_from(tx, stored)
    shown = []
    for memory in found:
        # A repeat adds evidence to a fact, and only its first source taught it.
        taught = [fact for fact in facts if fact.sources[0] == memory.id]
        reminders = [f for f in taught if f.slot == REMINDER and f.state == State.ACTIVE]
        turn = Turn(
            memory.id,
            memory.origin,
            memory.text,
            memory.speaker,
            memory.pasted,
            memory.incomplete,
            concerns.get(memory.id),
            tuple(_steady(fact) for fact in taught if fact not in reminders),
            tuple(conversations.attached_to(tx, memory.id)),
            noted=tuple(noted.get(memory.id, ())),
            is_wrong=memory.state == State.MISTAKEN,
        )
        if memory.origin == Origin.ASSISTANT:
            turn = _with_given(tx, turn, conversation.record_of(tx, memory.id))
        cited = memories.get_many(tx, (g.id for g in turn.matched or () if g.kind == Kind.PASSAGE))
        ids = [*(each.id for each in turn.documents), *(each.container_id or 0 for each in cited)]
        shown.append(
            replace(turn, thumbnails=tuple(media.thumbnails(tx, ids).items())) if ids else turn
        )
    return shown


def prompt_view(tx: Transaction, conversation: Conversation, reply_id: int) -> PromptView | None:
    record = conversation.record_of(tx, reply_id)
    if record is None:
        return None
    layout = record.layout
    own = [quote.id for quote in (*layout.summary, *layout.turns) if not is_stored(quote.id)]
    private = conversation.latest(tx, min(own), reply_id, max(own) - min(own) + 1) if own else []
    parts = {
        "instructions": layout.instructions,
        "profile": layout.profile,
        "summary": layout.summary,
        "turns": layout.turns,
        "recalled": tuple(dict.fromkeys((*record.matched, *layout.noted))),
    }
    given = {part: _given(tx, quotes, private) for part, quotes in parts.items()}
    return PromptView(record.pace.model, record.window, dict(record.tokens), given)


def _with_given(tx: Transaction, turn: Turn, record: Record | None) -> Turn:
    if record is None:  # A reply from a restored export keeps only the ids that it was given.
        quotes = tuple(map(Quote.of, lineage.given_to(tx, turn.id)))
        return replace(turn, matched=_given(tx, quotes) or None)
    table = record.layout.tables.get(record.message_id)
    in_table = table.quotes if table else ()
    matched = {quote.id: quote for quote in record.matched if quote not in in_table}
    # A fact from the profile block may be behind an answer without having matched the question.
    said = turn.text.casefold()
    for fact in memories.get_many(tx, (quote.id for quote in record.layout.profile)):
        if fact.value and fact.value.casefold() in said:
            matched.setdefault(fact.id, Quote.of(fact))
    return replace(
        turn,
        matched=_given(tx, tuple(matched.values())),
        has_record=True,
        table=_shown(tx, table, record) if table and table.shape != Shape.TOLD else None,
        abridged=bool(record.layout.turns[-1].spans),
    )


def _shown(tx: Transaction, table: Table, record: Record) -> ShownTable:
    """From the present words, so that a total leaves out what has been forgotten since."""
    material = Material(None)
    material.load(tx, [record.message_id, *(quote.id for quote in table.quotes)])
    rows = material.allowed_rows(table.rows)
    counted = [row for row in rows if row.counts]
    asked, results = material.get(record.message_id), []
    if counted and table.shape == Shape.SUM:
        results = totals(counting.payments(counted, material))
    elif counted and table.shape == Shape.COUNT:
        results = [
            str(len(counting.members(counted, material, asked.text if asked else "") or counted))
        ]
    shown = (
        ShownRow(
            replace(
                _one(tx, quote, material[quote.id].memory), words=material[quote.id].words(quote)
            ),
            date.fromisoformat(row.day) if row.day and quote is row.quote else None,
            row.at,
            tuple(counting.items_of(row, material)) if quote is row.quote else (),
        )
        for row in counted or rows
        for quote in (row.quote, *row.changes)
    )
    unsifted = table.shape in SIFTED and not counted
    return ShownTable(table.shape, tuple(shown), tuple(results), table.partial or unsifted)


def _given(
    tx: Transaction, quotes: Quotes, private: Sequence[StoredMemory] = ()
) -> tuple[Given, ...]:
    present = {m.id: m for m in (*memories.get_many(tx, (q.id for q in quotes)), *private)}
    return tuple(_one(tx, quote, present[quote.id]) for quote in quotes if quote.id in present)


def _one(tx: Transaction, quote: Quote, memory: StoredMemory) -> Given:
    changed = memory.revision != quote.revision
    words = memory.text if changed else Source(memory).words(quote)
    citation = ""
    if memory.kind == Kind.PASSAGE and memory.container_id:
        citation = prompt.citation(memory, containers.get(tx, memory.container_id).title)
    return Given(memory.id, memory.kind, words, citation, changed)


def _is_news(fact: StoredMemory) -> bool:
    return fact.kind == Kind.SLOT and fact.state in (State.ACTIVE, State.HELD) and not fact.edited


def _steady(fact: StoredMemory) -> StoredMemory:
    """Without the fields that change behind the scenes, which would redraw the turn for nothing."""
    return replace(fact, uses=0, last_used_at=None, screened=True)
