"""What "forget everything about…" takes: the sentences on that subject, and no others."""

from collections.abc import Sequence

from keepsake.domain.forgetting import Part, Removal
from keepsake.domain.memories import ME, ContainerKind, Kind, Span, StoredMemory
from keepsake.memory.forgetting.repeats import is_users_own, removal_of
from keepsake.memory.learning.rules import by_rule
from keepsake.memory.profile import people, timeline
from keepsake.text import relations, slots
from keepsake.text.excerpts import leaning_word
from keepsake.text.first_person import is_first_person
from keepsake.text.sentences import sentences
from keepsake.text.terms import content_words, stem
from keepsake.text.words import folded, words
from keepsake.vault.tables import containers, memories, mentions
from keepsake.vault.tables.transaction import Transaction

Wording = list[str]


def wordings_of(tx: Transaction, topic: str) -> list[Wording]:
    """Its words. If they are all of what one known person is called, their other names too."""
    wanted = _words_of(topic)
    named = []
    for person in people.in_text(tx, topic):
        sole = person.owner == ME and not relations.meaning(person.relation).several
        names = [person.name, *person.name.split()[:1], *person.aliases, person.relation * sole]
        if wanted in (theirs := [_words_of(name) for name in names if name]):
            named.append(theirs)
    others = named[0] if len(named) == 1 else []
    return [each for each in (wanted, *(other for other in others if other != wanted)) if each]


def removals_about(tx: Transaction, topic: str, wordings: Sequence[Wording]) -> list[Removal]:
    whole = {
        *_facts_stated_by(tx, topic),
        *(key for wanted in wordings for key in mentions.labelled(tx, wanted)),
        *(
            key
            for document in containers.newest_first(tx, ContainerKind.DOCUMENT)
            if any(set(wanted) <= set(words(document.title)) for wanted in wordings)
            for key in containers.member_ids(tx, document.id)
        ),
    }
    having = {key for wanted in wordings for key in mentions.with_words(tx, wanted, -1)}
    return [
        Removal(memory, Part.CHOSEN)
        if memory.id in whole or not can_be_cut(memory)
        else removal_of(memory, Part.CHOSEN, cuts)
        if (cuts := _sentences_about(memory.text, wordings))
        else Removal(memory, Part.CHOSEN)
        for memory in memories.get_many(tx, sorted(whole | having))
    ]


def can_be_cut(memory: StoredMemory) -> bool:
    if memory.kind == Kind.SUMMARY:
        return is_users_own(memory)
    return memory.kind != Kind.SLOT


def _sentences_about(text: str, wordings: Sequence[Wording]) -> list[Span]:
    """With those that go on about "him" or "her". Words that no one sentence has count singly."""
    spans = sentences(text)
    said = [set(map(stem, words(folded(span.of(text))))) for span in spans]
    wanted = [{stem(folded(word)) for word in wording} for wording in wordings]
    naming = [any(each <= stems for each in wanted) for stems in said]
    if not any(naming):
        naming = [any(each & stems for each in wanted) for stems in said]
    for place in range(1, len(spans)):
        naming[place] |= naming[place - 1] and leaning_word(spans[place].of(text)) is not None
    return [span for span, names in zip(spans, naming, strict=True) if names]


def _words_of(text: str) -> Wording:
    return content_words(text) or words(text)


def _facts_stated_by(tx: Transaction, text: str) -> list[int]:
    """The user's facts that `text` states, though it may share few words with them."""
    return [
        fact.id
        for proposal in (by_rule(text) if is_first_person(text) else ())
        for fact in timeline.neighbours(tx, ME, proposal.slot)
        if slots.same_value(fact.value or "", proposal.value)
    ]
