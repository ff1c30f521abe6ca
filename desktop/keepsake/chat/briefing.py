"""Choosing what is put before the model for one message."""

from collections.abc import Sequence
from dataclasses import replace

from keepsake.chat.budget import Budget, Pace
from keepsake.chat.clues import clue_request
from keepsake.chat.context_window import Window
from keepsake.chat.conversation import Conversation
from keepsake.chat.layout import Quote, Quotes, Record, Table
from keepsake.chat.prompt import request_in
from keepsake.chat.retrieval import LEAST_SHARE, Gathering, interleaved, relevant
from keepsake.chat.shapes import sifting
from keepsake.chat.shapes.filling import Filling
from keepsake.domain.chat import Shape, is_stored
from keepsake.domain.media import Medium
from keepsake.domain.memories import (
    Container,
    Kind,
    Recalled,
    StoredMemory,
    is_users_message,
)
from keepsake.domain.models import ChatRequest, Embedder
from keepsake.domain.translation import _
from keepsake.memory.learning import lesson
from keepsake.memory.pipeline import store_document
from keepsake.memory.recall.service import Recall
from keepsake.text.excerpts import leaning_word
from keepsake.text.languages import has_cue
from keepsake.text.sentences import asks, questions_in, split_sentences
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations, documents, lineage, media, memories
from keepsake.vault.tables.transaction import Transaction

_MOST_DOCUMENTS = 4
_MOST_PARTS = _PICTURED_MATCHES = 3
_LONGEST_IN_PARTS = 400
_SUMMARIES_FOR_CLUES = 6
_ROOM_WITH_A_TABLE = 1.5  # About 20 rows, where there is room for ten quotations.
_BESIDE_A_TABLE, _OWN_WORDS = 2, 5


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
        self._question = _with_whom_it_means(database, embedder, message)
        self.window = Window(database, conversation, budget, message)
        self.gathering = Gathering(database, recall, self.window)
        self._filling = Filling(database, recall, embedder, self.window, self._question)
        self.table: Table | None = None
        self.matched: Quotes = ()
        self.picture: tuple[int, bytes] | None = None
        """One for a model with vision, with the passage that stands for it."""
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
        parts = _parts(question)
        hits = [self.gathering.hits(query) for query in (*parts, *drafted)]
        # One table cannot answer on two subjects, but "and what do they cost?" keeps to the first.
        if not attached and all(has_cue("pointing", part) for part in parts[2:]):
            room, hits[0] = self._make_table(room, hits[0])
            if self.table:
                del hits[1 : len(parts)]
        room = window.make_room(room)
        rankings = list(map(relevant, hits))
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

    def add_picture(self) -> None:
        """The one that is attached, or else that of one of the best matches."""
        self.picture = self._database.read(self._picture)
        self._consulted += [self.picture[0]] if self.picture else []

    def _picture(self, tx: Transaction) -> tuple[int, bytes] | None:
        best = memories.get_many(tx, (quote.id for quote in self.matched[:_PICTURED_MATCHES]))
        ids = [each.id for each in self._documents(tx)[0]] + [m.container_id or 0 for m in best]
        found = {each.document.id: each for each in documents.overviews(tx, ids)}
        for each in (found[key] for key in ids if key in found):
            # The model reads the text in a picture too, so all of that has to have passed.
            has_passed = each.file and not (each.held or each.pending or each.file.is_unread)
            if has_passed and each.file and each.file.medium == Medium.PICTURE:
                self.window.material.load(tx, [each.file.memory_id])
                file = media.get(tx, each.file.memory_id)
                return (each.file.memory_id, file.data) if file else None
        return None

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
        self.table = table = self._filling.table(whole - 2 * LEAST_SHARE * len(besides), hits)
        if table is None:
            hits = [hit for hit in hits if hit.strong or not _is_an_earlier_asking(hit.memory)]
            return room, self._with_own_words(hits)
        before = window.free()
        window.show(table)
        hits = [hit for hit in hits if not _is_an_earlier_asking(hit.memory)]
        if table.shape == Shape.TOLD:
            hits = [hit for hit in hits if hit.strong][:_BESIDE_A_TABLE]
        elif table.shape == Shape.LIMITS:
            hits = self._with_own_words(hits)
        elif table.shape == Shape.MEDICINES:  # What was said, in case the profile has missed it.
            behind = {
                key for row in table.rows for key in window.material[row.quote.id].memory.sources
            }
            said = [h for h in hits if is_users_message(h.memory) and h.memory.id not in behind]
            hits = besides + said[:_BESIDE_A_TABLE]
        elif table.shape == Shape.AGENDA:
            # A calendar is in the table. Any other file's "next week" is not the user's.
            hits = [hit for hit in hits if hit.memory.kind != Kind.PASSAGE or hit in besides]
        else:
            # In case the shape is wrong, the best match stays.
            said = [hit for hit in hits if is_users_message(hit.memory)]
            hits = besides + [hit for hit in said[:1] if hit.strong or table.shape != Shape.TASKS]
        shown = {quote.id for quote in table.quotes}
        fresh = [
            h for h in hits if h in besides or shown.isdisjoint([h.memory.id, *h.memory.sources])
        ]
        return min(room, max(2 * LEAST_SHARE, whole - (before - window.free()))), fresh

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


def _with_whom_it_means(database: Database, embedder: Embedder, message: StoredMemory) -> str:
    """The question, and whom its "he" or "she" stands for."""
    question = request_in(message.text)
    pronoun = leaning_word(question) if question == message.text and is_stored(message.id) else None
    mention = pronoun and lesson.traced(database, embedder, message, pronoun)
    if not (pronoun and mention and mention.person):
        return question
    name = mention.person.name or mention.person.relation
    return f"{question[: pronoun.end]} ({name}){question[pronoun.end :]}"


def _is_an_earlier_asking(memory: StoredMemory) -> bool:
    return is_users_message(memory) and all(map(asks, split_sentences(memory.text)))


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
