"""Operations that find and read memories and documents."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from keepsake.api.session import Operations
from keepsake.domain.browsing import (
    Cards,
    Dated,
    Explanation,
    Filter,
    Found,
    LinkedFolder,
    Listed,
    Numbers,
    Overview,
    SummaryKey,
)
from keepsake.domain.errors import NotFoundError, UnavailableError
from keepsake.domain.memories import Hit, Kind, Memory, State, StoredMemory
from keepsake.domain.people import Person
from keepsake.domain.work import in_background
from keepsake.memory.curation import browsing as curation
from keepsake.memory.profile import people
from keepsake.vault.tables import browsing, documents, memories


class Browsing(Operations):
    def recall(self, query: str, limit: int, kinds: Sequence[Kind] | None = None) -> list[Hit]:
        self._parts.jobs.catch_up()
        return [hit.public() for hit in self._parts.recall.search(query, limit, kinds)]

    def page(self, kind: Kind | None, state: State | None, after: int, limit: int) -> list[Memory]:
        """In the order stored, from the id after `after`."""
        found = self._database.read(memories.page, kind, state, after, limit)
        return [memory.public() for memory in found]

    def memory(self, memory_id: int) -> StoredMemory:
        return self._database.read(memories.get, memory_id)

    def memories(self, ids: Sequence[int]) -> list[StoredMemory]:
        """Those that are left, whole and with their secrets."""
        return self._database.read(memories.get_many, ids)

    def rows(self, ids: Sequence[int], words: str = "") -> list[Listed]:
        """As a list shows them. Of a very long text, the part around `words` is kept."""
        return curation.listed(
            self._database, ids, lambda each: curation.first_mention(each, words)
        )

    def dated(self, wanted: Filter) -> Dated:
        return self._database.read(browsing.dated, wanted)

    def cards(self, wanted: Filter) -> Cards:
        return self._database.read(people.cards, wanted)

    def person(self, subject: str) -> Person:
        return self._database.read(people.called, subject)

    def summaries(self, wanted: Filter) -> list[SummaryKey]:
        return self._database.read(browsing.summary_keys, wanted)

    def subjects(self) -> list[str]:
        cards = self.cards(Filter(kinds=[Kind.SLOT], states=[State.ACTIVE]))
        found = {*(fact.subject for fact in cards.facts), *cards.ties.values()}
        return sorted(found, key=str.casefold)

    def search(self, wanted: Filter) -> Found:
        return curation.search(self._database, self._parts.recall, wanted)

    def about(self, wanted: Filter) -> dict[Kind, Numbers]:
        """All that is known about the filter's person, by kind."""
        wanted = curation.with_mentions(self._parts.recall, wanted)
        return {kind: self.dated(replace(wanted, kinds=[kind])).ids for kind in wanted.kinds}

    def explain(self, memory_id: int, limit: int) -> Explanation | None:
        return curation.explain(self._database, memory_id, limit)

    def connections(self, explanation: Explanation) -> tuple[list[str], list[Listed]]:
        """The names in a memory, and related memories. It may have to wait for the embedder."""
        recall, masked = self._parts.recall, explanation.listed.memory.text.casefold()
        names: list[str] = []
        with suppress(NotFoundError, UnavailableError), in_background():
            names = [n for n in recall.names_in(explanation.unmasked.id) if n.casefold() in masked]
            return names, curation.related(self._database, recall, explanation)
        return names, []

    def documents(self, words: str = "") -> list[tuple[int, str]]:
        """The id and location of each whose name or text has the words."""
        return self._database.read(documents.listed, words)

    def overviews(self, document_ids: Sequence[int]) -> list[Overview]:
        return self._database.read(documents.overviews, list(document_ids))

    def passages(self, document_id: int, words: str) -> tuple[Overview | None, list[int]]:
        """A document and its passages: those with the words, unless its name has them."""
        found = self.overviews([document_id])
        if not found:
            return None, []
        document, ids = found[0].document, self._database.read(documents.passage_ids, document_id)
        if words.strip():
            matching = set(self.dated(Filter(kinds=[Kind.PASSAGE], words=words, among=ids)).ids)
            if matching or words.strip().lower() not in document.title.lower():
                ids = [passage_id for passage_id in ids if passage_id in matching]
        return found[0], ids

    def linked_folders(self) -> list[LinkedFolder]:
        return self._database.read(documents.linked_folders)
