"""Choosing a question's shape, and finding the rows of its table."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from operator import attrgetter

from keepsake.chat.context_window import Window
from keepsake.chat.layout import Quote, Row, Table
from keepsake.chat.shapes import counting, limits, medication, sifting, wording
from keepsake.domain.agenda import Entry, EntryKind, Excerpt
from keepsake.domain.chat import SIFTED, Shape
from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import Kind, Recalled, Span, StoredMemory, is_current_fact
from keepsake.domain.models import Embedder
from keepsake.domain.work import first_of_each
from keepsake.memory.agenda import listing
from keepsake.memory.learning import acts
from keepsake.memory.learning.requests import reminds
from keepsake.memory.profile import people
from keepsake.memory.recall.service import Recall
from keepsake.text import dates
from keepsake.text.amounts import amounts_in
from keepsake.text.languages import has_cue
from keepsake.text.sentences import asks, questions_in, split_sentences
from keepsake.text.spans import overlap
from keepsake.text.terms import terms_of
from keepsake.text.words import shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import agenda, facts, memories
from keepsake.vault.tables.transaction import Transaction

_CLEAR, _SHAPED, _ONE_SHAPE, _ADVICE = 0.9, 0.5, 0.4, 0.3
"""The network's chances. A missed allergy costs more than a needless note."""
_REQUEST, _SENTENCES_READ = 0.05, 3
_CANDIDATES = 60
_MOST_ROWS = {
    **dict.fromkeys((Shape.LIST, Shape.COUNT), 32),
    **dict.fromkeys((Shape.SUM, Shape.TIMELINE, Shape.ABOUT), 16),
    Shape.LATEST: 12,
}
"""The model takes as long to judge one as to read some thirty tokens."""
_NEAR_ROWS = 3  # Those that it ruled out, and that were nearest in meaning, are shown apart.
_WHOLE = (Shape.LIST, Shape.COUNT, Shape.SUM)
_LONGEST_QUESTION = 300
_LONGEST_ROW = 170  # Characters.
_DAYS_AHEAD, _ENTRIES_AHEAD = 90, 8  # For a question that names no days.
_YOUNG_YEAR = 45  # Days. In January, "this year" is seldom meant to the letter.
_CARD_FACTS = 10
_SOURCE = attrgetter("source")  # The repeats of an entry share it.


class Filling:
    def __init__(
        self, database: Database, recall: Recall, embedder: Embedder, window: Window, question: str
    ) -> None:
        assert window.message
        self._database, self._recall, self._embedder = database, recall, embedder
        self._window, self._question = window, question
        self._message, self._today = window.message, window.message.at.date()
        self._tokens = 0
        self.candidates: list[Row] = []
        """The rows that the model may be asked about, nearest in meaning first."""

    def table(self, tokens: int, hits: Sequence[Recalled]) -> Table | None:
        """None for a plain question. `hits` are those of an ordinary search."""
        with suppress(UnavailableError):
            asked = questions_in(self._question)
            chances = acts.shapes_of(self._embedder, asked[0] if asked[1:] else self._question)
            told = self._told()
            wants_advice = sum(chances[each] for each in limits.BEARING) >= _CLEAR
            if told and told.rows and (reminds(self._question) or not wants_advice):
                return told
            if not (told or wants_advice) and (table := self._medicines(tokens)):
                return table
            is_clear = max(chances.values()) >= _CLEAR  # Even as a mere "books I've read".
            if chances["plain"] >= _CLEAR or not (is_clear or self._asks_anything(self._question)):
                return told
            shape = max((s for s in Shape if s in chances), key=chances.__getitem__)
            if sum(chances.get(each, 0) for each in Shape) >= _SHAPED:
                if shape in (Shape.AGENDA, Shape.TASKS) and chances[shape] >= _ONE_SHAPE:
                    return self._agenda(shape, tokens)
                if chances[shape] < _ONE_SHAPE:  # Its rows serve most questions about a life.
                    shape = Shape.TIMELINE if shape == Shape.TIMELINE else Shape.ABOUT
                return self._statements(shape, tokens, hits)
            if sum(chances[each] for each in limits.BEARING) >= _ADVICE:
                found = limits.bearing_on(self._database, self._recall, self._question, chances)
                self._database.read(self._window.material.load, [quote.id for quote in found])
                rows = (Row(quote) for quote in found if quote.id != self._message.id)
                table = self._fitted(Table(Shape.LIMITS), rows, tokens // 2)
                return table if table.rows else None
        return None

    def _told(self) -> Table | None:
        """For news or a reminder, to which a small model replies by reciting all that it is shown.

        It also works out weekdays wrongly, and says that it cannot set reminders.
        """
        message = self._message
        if self._window.budget.tiny or message.pasted or len(message.text) > _LONGEST_QUESTION:
            return None
        entries = self._database.read(listing.entries_from, [message.id])[message.id]
        sets_reminder = any(entry.kind == EntryKind.REMINDER for entry in entries)
        if not (sets_reminder or self._database.read(agenda.statements_in, [message.id])):
            return None
        said = split_sentences(message.text)
        rest = [s for s in said if not (sets_reminder and reminds(s))]
        if self._asks_anything("\n".join(rest)):
            return None
        rows = (Row(Quote.of(message), *_when(entry)) for entry in entries if not entry.ended)
        return Table(Shape.TOLD, tuple(dict.fromkeys(rows)))

    def _medicines(self, tokens: int) -> Table | None:
        found = self._database.read(medication.asked_about, self._question, self._today)
        self._database.read(self._window.material.add, found)
        rows = (Row(Quote.of(fact), fact.at.date().isoformat()) for fact in found)
        table = self._fitted(Table(Shape.MEDICINES), rows, tokens)
        return replace(table, partial=len(table.rows) < len(found)) if table.rows else None

    def _asks_anything(self, text: str) -> bool:
        said = split_sentences(text)[-_SENTENCES_READ:]
        return any(map(asks, said)) or any(
            each["request"] >= _REQUEST for each in acts.acts_of(self._embedder, said)
        )

    def _agenda(self, shape: Shape, tokens: int) -> Table | None:
        today = self._today
        named = dates.periods(self._question, today, dates.Tense.FUTURE)
        first = min((period.first for period in named), default=today)
        last = max((period.last for period in named), default=today + timedelta(_DAYS_AHEAD))
        if named and has_cue("up_to", self._question):
            first = min(first, today)
        found = listing.between(self._database, first, last)
        if shape == Shape.TASKS:
            entries = [*found.overdue, *found.undated[::-1], *(e for e in found.dated if e.is_task)]
            entries, table = first_of_each(entries, _SOURCE), Table(shape)
        else:
            entries = found.dated if named else first_of_each(found.dated, _SOURCE)
            if not named and entries[_ENTRIES_AHEAD:]:
                last = entries[_ENTRIES_AHEAD - 1].day or last
            entries = [entry for entry in entries if entry.day and entry.day <= last]
            table = Table(shape, first=first.isoformat(), last=last.isoformat())
        excerpts = [each for entry in entries for each in (entry.source, *entry.changes)]
        self._database.read(self._window.material.load, [each.memory_id for each in excerpts])
        rows = [
            self._entry_row(e) for e in entries if self._window.material.get(e.source.memory_id)
        ]
        table = self._fitted(table, rows, tokens)
        return replace(table, partial=len(table.rows) < len(rows))

    def _entry_row(self, entry: Entry) -> Row:
        def quote(excerpt: Excerpt) -> Quote:
            memory = self._window.material[excerpt.memory_id].memory
            return Quote.of(memory, () if entry.kind == EntryKind.REMINDER else (excerpt.span,))

        changes = [each for each in entry.changes[-1:] if self._window.material.get(each.memory_id)]
        later = tuple(quote(each)._replace(later=True) for each in changes)
        return Row(quote(entry.source), *_when(entry), changes=later)

    def _statements(self, shape: Shape, tokens: int, hits: Sequence[Recalled]) -> Table | None:
        """The user's own words, once each: a fact stands in a table only if no message does."""
        if not (terms_of(self._question) or has_cue("personal", self._question)):
            return None  # "And then?"
        known = [hit.memory for hit in hits if hit.relevant and hit.memory.kind == Kind.SLOT]
        card = self._database.read(_card, self._question) if shape == Shape.ABOUT else []
        told = self._recall.search_own_words(self._question, _CANDIDATES, self._message.id)
        if not (known or card or any(hit.relevant for hit in told)) and not has_cue(
            "personal", self._question
        ):
            return None
        behind = self._database.read(
            memories.get_many, [f.sources[-1] for f in known if f.sources and not f.edited]
        )
        ranked = [
            *card,
            *(fact for fact in known if fact.edited or not fact.sources),
            *(m for m in behind if m.kind == Kind.EPISODE and not m.speaker),
            *(hit.memory for hit in told),
        ]
        ranked = list({m.id: m for m in ranked if m.id != self._message.id}.values())
        self._database.read(self._window.material.add, ranked)
        corrections = listing.corrections(self._database, {m.id for m in ranked})
        self._database.read(
            self._window.material.load, [each.message_id for each in corrections.values()]
        )
        first, last = self._period()
        rows = [
            row._replace(changes=self._changes(corrections.get(row.quote.id)))
            for row in map(self._row, ranked)
            if not first or first <= row.day <= last
        ]
        if shape == Shape.SUM:
            rows = [row for row in rows if self._has_an_amount(row)] or rows
            material = self._window.material
            rows = self._database.read(counting.without_rivals, rows, material, self._question)
        rows = list(self._window.material.allowed_rows(rows))
        self.candidates, self._tokens = rows[: _MOST_ROWS[shape]], tokens
        table = self._fitted(Table(shape, first=first, last=last), self.candidates, tokens)
        left_out = {row.quote.id for row in rows[len(table.rows) :]}
        partial = any(hit.relevant and hit.memory.id in left_out for hit in told)
        return _in_order(replace(table, partial=partial and shape in _WHOLE)) if rows else None

    def sifted(self, table: Table, ask: sifting.Ask) -> Table | None:
        """None if there is nothing to sift, or the model finds nothing."""
        material, question = self._window.material, shortened(self._question, _LONGEST_QUESTION)
        if table.shape not in SIFTED or len(self.candidates) < 2:
            return None
        rows = sifting.judged(table.shape, self.candidates, material, question, ask) or []
        if not (count := sum(row.counts for row in rows)):
            return None
        if table.shape == Shape.SUM:
            rows = [counting.with_amount(row, material, question) for row in rows]
        elif table.shape in _WHOLE:
            rows = sifting.named(rows, material, question, ask)
        table = self._fitted(table, rows[: count + _NEAR_ROWS], self._tokens)
        # If rows count right down to the last that was read, there are likely to be more.
        last_read = {row.quote for row in self.candidates[_MOST_ROWS[table.shape] - _NEAR_ROWS :]}
        partial = len(table.rows) < count or any(row.quote in last_read for row in rows[:count])
        return _in_order(replace(table, partial=partial and table.shape in _WHOLE))

    def _row(self, memory: StoredMemory) -> Row:
        """Dated by the day that it tells of, and with any value that has changed since."""
        said_on, spans = memory.at.date(), tuple[Span, ...]()
        if len(memory.text) > _LONGEST_ROW and memory.kind != Kind.SLOT:
            spans = self._recall.excerpt(memory.text, self._question, _LONGEST_ROW)
        named = dates.periods(memory.text[: 20 * _LONGEST_ROW], said_on)
        days = [p.day for p in named if not spans or any(overlap(p.span, s) for s in spans)]
        day = next((day for day in days if day and day <= said_on), said_on)
        return Row(Quote.of(memory, spans)._replace(past=memory.kind != Kind.SLOT), day.isoformat())

    def _has_an_amount(self, row: Row) -> bool:
        return bool(amounts_in(self._window.material[row.quote.id].words(row.quote), self._today))

    def _changes(self, correction: listing.Correction | None) -> tuple[Quote, ...]:
        if correction and (later := self._window.material.get(correction.message_id)):
            return (self._row(later.memory).quote._replace(later=correction.is_sure),)
        return ()

    def _period(self) -> tuple[str, str]:
        today = self._today
        for period in dates.periods(self._question, today, dates.Tense.PAST):
            first, last = period.first, period.last
            if has_cue("since", self._question):
                last = today
            if (
                first == date(today.year, 1, 1)
                and last.month > 1
                and (today - first).days < _YOUNG_YEAR
            ):
                first = date(today.year - 1, 1, 1)
            if first < today and last != first:
                return first.isoformat(), min(last, today).isoformat()
        return "", ""

    def _fitted(self, table: Table, rows: Iterable[Row], tokens: int) -> Table:
        return replace(table, rows=tuple(self._within(table, rows, tokens)))

    def _within(self, table: Table, rows: Iterable[Row], tokens: int) -> Iterator[Row]:
        material = self._window.material
        for row in material.allowed_rows(rows):
            line = wording.line(table.shape, row, material, self._today)
            if (tokens := tokens - self._window.budget.cost(line) - 2) < 0:
                return
            yield row


def _when(entry: Entry) -> tuple[str, str]:
    if entry.day is None or entry.at is None:
        return str(entry.day or ""), ""
    end = datetime.combine(entry.day, entry.at) + timedelta(minutes=entry.minutes)
    lasts = entry.minutes and end.date() == entry.day
    return str(entry.day), f"{entry.at:%H:%M}–{end:%H:%M}" if lasts else f"{entry.at:%H:%M}"


def _in_order(table: Table) -> Table:
    return replace(table, rows=tuple(sorted(table.rows, key=lambda row: (row.day, row.quote.id))))


def _card(tx: Transaction, question: str) -> list[StoredMemory]:
    named = people.in_text(tx, question)
    ties = [tie for person in named for tie in people.ties_of(tx, person) if is_current_fact(tie)]
    return ties + [f for p in named for f in facts.core_facts(tx, _CARD_FACTS, p.subject)]
