"""Working out all that goes with the memories that the user chose to forget."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from keepsake.domain.forgetting import Choice, Part, Plan, Removal
from keepsake.domain.memories import (
    ME,
    Kind,
    Origin,
    Scope,
    Span,
    State,
    StoredMemory,
    stands_for_file,
)
from keepsake.domain.review import Verdict
from keepsake.memory.forgetting import subjects
from keepsake.memory.forgetting.repeats import (
    Echo,
    Repeats,
    is_users_own,
    removal_of,
    subjects_in,
    titles_with,
)
from keepsake.memory.learning.rules import by_rule
from keepsake.memory.profile import timeline
from keepsake.memory.profile.facts import history as earlier_values
from keepsake.text import slots
from keepsake.text.first_person import is_first_person
from keepsake.text.slots import Sentence, Value, stemmed_sentences
from keepsake.text.spans import overlap
from keepsake.vault.tables import containers, documents, lineage, media, memories, mentions
from keepsake.vault.tables.transaction import Transaction

# Of the messages that merely have a value's words, the newest are read for claims, at 1 ms each.
_MOST_REREAD = 300


def plan_for(tx: Transaction, choice: Choice, verdict: Verdict | None) -> Plan:
    """All that goes with the chosen memories. Nothing goes for the sake of an unticked one.

    Without a verdict that is only what was derived from them. Rejecting also takes what repeats
    them. Forgetting also takes a fact's history and the sentences behind it.
    """
    ids, titles, container = list(choice.ids), [], None
    if choice.container_id is not None:
        container = containers.get(tx, choice.container_id)
        ids += containers.member_ids(tx, container.id)
    found = [Removal(memory, Part.CHOSEN) for memory in memories.get_many(tx, ids)]
    if wordings := subjects.wordings_of(tx, choice.topic) if choice.topic else []:
        found += subjects.removals_about(tx, choice.topic, wordings)
        titles = [each for wanted in wordings for each in titles_with(tx, wanted)]
    found += [Removal(memory, Part.SIMILAR) for memory in memories.get_many(tx, choice.similar)]
    chosen = [_as_picked(each, choice) for each in found if each.memory.id not in choice.spared]
    walk = _Walk(tx, settled=choice.sentences.keys())
    walk.take(chosen)
    if verdict:
        walk.take_what_files_say([each.memory for each in chosen])
    if verdict == Verdict.FORGOTTEN:
        walk.take_attachments(choice.spared)
        walk.take_what_facts_rest_on([c.memory for c in chosen if c.memory.kind == Kind.SLOT])
    walk.take_derived()
    if verdict:
        walk.take_echoes([key for key, removal in walk.removals.items() if removal.whole])
    # A rejected suggestion says only that the fact is wrong: the words behind it stay.
    sought = [
        removal
        for removal in walk.removals.values()
        if verdict == Verdict.FORGOTTEN or (verdict and removal.memory.kind != Kind.SLOT)
        if removal.part != Part.REPLY and removal.memory.kind != Kind.SUMMARY
        if not stands_for_file(removal.memory)
    ]
    if sought:
        repeats = Repeats(tx, sought, set(walk.removals))
        walk.take_repeats(repeats)
        titles += repeats.titles()
    if verdict:
        walk.take_files()
        titles += subjects_in(tx, walk.removals.values())
    others = tuple(each for each in dict.fromkeys(titles) if each != container)
    return Plan(tuple(walk.removals.values()), others, container)


def _as_picked(removal: Removal, choice: Choice) -> Removal:
    cuts = choice.sentences.get(removal.memory.id)
    is_picked = cuts and subjects.can_be_cut(removal.memory)
    return removal_of(removal.memory, removal.part, cuts or ()) if is_picked else removal


class _Walk:
    """Follows derivations outwards from what has been taken so far."""

    def __init__(self, tx: Transaction, settled: Container[int]) -> None:
        """Of the `settled` memories, no more goes than was first taken."""
        self._tx = tx
        self._settled = settled
        self.removals: dict[int, Removal] = {}
        self._unfollowed: list[int] = []
        self._values: dict[int, list[Value]] = {}
        """For each message, the forgotten values that it stated."""
        self._kept: dict[int, StoredMemory] = {}
        """Derived text that the user wrote or approved. It stays, less anything that it repeats."""

    def take(self, removals: Iterable[Removal]) -> None:
        for removal in removals:
            key = removal.memory.id
            earlier = self.removals.get(key)
            if earlier and (earlier.whole or key in self._settled):
                continue
            if earlier:
                part = earlier.part if earlier.part == Part.CHOSEN else removal.part
                both = removal_of(removal.memory, part, earlier.cuts + removal.cuts)
                removal = replace(removal, part=part) if removal.whole else both
            if removal != earlier:
                self.removals[key] = removal
                self._unfollowed.append(key)

    def take_what_facts_rest_on(self, facts: Sequence[StoredMemory]) -> None:
        past = _history(self._tx, facts)
        self.take(Removal(fact, Part.HISTORY) for fact in past)
        every = list({fact.id: fact for fact in (*facts, *past)}.values())
        self.take(_sentences_behind(self._tx, every))
        for fact in every:
            for source in fact.sources:
                self._values.setdefault(source, []).append(Value(fact.value))

    def take_what_files_say(self, chosen: Sequence[StoredMemory]) -> None:
        for file in filter(stands_for_file, chosen):
            passages = memories.in_container(self._tx, file.container_id or 0, Kind.PASSAGE)
            self.take(Removal(passage, Part.DERIVED) for passage in passages)

    def take_attachments(self, spared: Container[int]) -> None:
        """Those of each document of which nothing is left."""
        tx, passages = self._tx, (r.memory for r in self.removals.values())
        homes = {each.container_id or 0 for each in passages if each.kind == Kind.PASSAGE}
        for home in containers.by_id(tx, homes).values():
            attached = documents.attached_to(tx, home)
            if attached and all(map(self._is_gone, documents.passage_ids(tx, home.id))):
                ids = [i for key in attached for i in documents.passage_ids(tx, key)]
                found = memories.get_many(tx, (each for each in ids if each not in spared))
                self.take(Removal(passage, Part.ATTACHED) for passage in found)

    def take_files(self) -> None:
        """No word can be cut out of a picture or a recording."""
        passages = (r.memory for r in self.removals.values() if r.memory.kind == Kind.PASSAGE)
        kept = media.in_documents(self._tx, {each.container_id or 0 for each in passages})
        ids = [memory_id for memory_id, _medium in kept.values() if not self._is_gone(memory_id)]
        self.take(Removal(file, Part.FILE) for file in memories.get_many(self._tx, ids))
        self.take_echoes(ids)

    def take_echoes(self, ids: Sequence[int]) -> None:
        replies = memories.get_many(self._tx, lineage.echoes_of(self._tx, ids))
        self.take(Removal(reply, Part.REPLY) for reply in replies)
        self.take_derived()

    def take_derived(self) -> None:
        while self._unfollowed:
            sources, self._unfollowed = self._unfollowed, []
            derived = lineage.derived_from(self._tx, sources)
            self.take(
                Removal(memory, Part.REPLY if memory.kind == Kind.EPISODE else Part.DERIVED)
                for memory in derived
                if not self._is_gone(memory.id) and self._falls(memory)
            )

    def take_repeats(self, repeats: Repeats) -> None:
        self.take(repeats.removals())
        self.take_derived()
        while self._kept:
            memory = self._kept.popitem()[1]
            if memory.kind == Kind.SUMMARY:
                cuts = repeats.within(memory.text)
                if cuts and not self._is_gone(memory.id):
                    self.take([removal_of(memory, Part.DERIVED, cuts)])
            elif repeats.within(memory.value or "", Echo.REPEAT):
                self.take([Removal(memory, Part.DERIVED)])
            self.take_derived()

    def _falls(self, memory: StoredMemory) -> bool:
        """Whether it goes whole, now that a source of it goes or is cut."""
        gone = [self.removals[key] for key in memory.sources if self._is_gone(key)]
        if memory.kind == Kind.SLOT:
            return self._fact_falls(memory, gone)
        if memory.kind != Kind.SUMMARY:
            return bool(gone)
        if not is_users_own(memory) or memory.scope in (
            Scope.ANSWER,
            Scope.CORRECTION,
        ):  # A total quotes nothing.
            return True
        self._kept[memory.id] = memory
        return sum(each.memory.kind != Kind.SUMMARY for each in gone) == len(memory.sources)

    def _fact_falls(self, fact: StoredMemory, gone: Sequence[Removal]) -> bool:
        values = [value for key in fact.sources for value in self._values.get(key, ())]
        if any(value.sentences_in(fact.value or "") for value in values):
            return True
        if any(each.memory.kind == Kind.SUMMARY for each in gone):
            self._kept[fact.id] = fact
            return not (fact.approved or fact.edited)
        # A message that goes as another fact's evidence leaves its other facts standing.
        lost = [each.memory for each in gone if each.part != Part.EVIDENCE]
        lost += self._cut_away(fact)
        if len(lost) == len(fact.sources) and not fact.edited:
            return True
        # Other evidence keeps it only by giving the value: "my dog is ill" does not give "Rex".
        others = set(fact.sources) - {each.id for each in lost}
        return _give_value(lost, fact) and not _give_value(
            memories.get_many(self._tx, others), fact
        )

    def _cut_away(self, fact: StoredMemory) -> list[StoredMemory]:
        """Its sources that stay, but of which the user chose to forget the words behind it."""
        cut = [self.removals[key] for key in fact.sources if key in self.removals]
        cut = [each for each in cut if each.cuts and each.part == Part.CHOSEN]
        quotes, value = lineage.quotes(self._tx, fact.id) if cut else {}, Value(fact.value)
        return [
            each.memory
            for each in cut
            if all(
                any(overlap(sentence.span, span) for span in each.cuts)
                for sentence in _stating(each.memory.text, value, quotes[each.memory.id])
            )
        ]

    def _is_gone(self, memory_id: int) -> bool:
        return memory_id in self.removals and self.removals[memory_id].whole


def _give_value(sources: Iterable[StoredMemory], fact: StoredMemory) -> bool:
    value = Value(fact.value)
    return any(value.sentences_in(source.text) for source in sources)


def _history(tx: Transaction, chosen: Sequence[StoredMemory]) -> list[StoredMemory]:
    """The earlier values of current facts, and each chosen value where it is past or offered."""
    by_slot: dict[tuple[str, str], list[StoredMemory]] = defaultdict(list)
    for fact in chosen:
        by_slot[timeline.parts(fact)[:2]].append(fact)
    found: list[StoredMemory] = []
    for (subject, slot), group in by_slot.items():
        past = [f for f in timeline.neighbours(tx, subject, slot) if f.state != State.ACTIVE]
        values = {slots.stems(fact.value or "") for fact in group}
        found += [fact for fact in past if slots.stems(fact.value or "") in values]
        for fact in group:
            if past and fact.state == State.ACTIVE:
                found += earlier_values(tx, fact.id)
    return found


def _sentences_behind(tx: Transaction, facts: Sequence[StoredMemory]) -> list[Removal]:
    """The sentences that state these facts."""
    limit = max(1, _MOST_REREAD // max(1, len(facts)))
    found: dict[int, StoredMemory] = {}
    cuts: dict[int, list[Span]] = defaultdict(list)
    for fact in facts:
        for message, stating in _statements(tx, fact, limit):
            for sentence in stating:
                found[message.id] = message
                cuts[message.id].append(sentence.span)
    return [removal_of(found[key], Part.EVIDENCE, spans) for key, spans in cuts.items()]


def _statements(
    tx: Transaction, fact: StoredMemory, limit: int
) -> Iterator[tuple[StoredMemory, list[Sentence]]]:
    value = Value(fact.value)
    quotes = lineage.quotes(tx, fact.id)
    said: list[frozenset[str]] = []
    for source in memories.get_many(tx, quotes):
        if source.kind in (Kind.EPISODE, Kind.PASSAGE):
            stating = _stating(source.text, value, quotes[source.id])
            said += [sentence.stems for sentence in stating]
            yield source, stating
    for ending in memories.get_many(tx, mentions.ending_of(tx, fact.id)):
        yield ending, value.sentences_in(ending.text)
    # Said again where learning has not linked it: not yet, or because it is held or paused.
    for other in mentions.wordings(tx, mentions.with_words(tx, value.words, limit)).values():
        if (other.kind, other.origin) == (Kind.EPISODE, Origin.USER) and other.id not in quotes:
            again = [
                s for s in value.sentences_in(other.text) if s.stems in said or _claims(s, fact)
            ]
            if again:
                yield memories.get(tx, other.id), again


def _stating(text: str, value: Value, quote: Span | None) -> list[Sentence]:
    every = stemmed_sentences(text)
    stating = [
        sentence
        for sentence in every
        if value.is_in(sentence) or (quote and overlap(sentence.span, quote))
    ]
    return stating or [sentence for sentence in every if sentence.stems & value.stems] or every


def _claims(sentence: Sentence, fact: StoredMemory) -> bool:
    subject, slot, value = timeline.parts(fact)
    return (subject == ME) == is_first_person(sentence.text) and any(
        proposal.slot == slot and slots.same_value(proposal.value, value)
        for proposal in by_rule(sentence.text)
    )
