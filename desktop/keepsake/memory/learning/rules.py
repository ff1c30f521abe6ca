"""The proposals that need no chat model: the tagger's, the people introduced, and a few rules'."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.people import Person
from keepsake.memory.learning import attribution
from keepsake.memory.learning.cast import is_contact
from keepsake.memory.learning.claim import Proposal, Reader, Stance
from keepsake.memory.learning.grammar import grammar_of
from keepsake.memory.learning.scene import Clause, Scene, readable
from keepsake.memory.learning.tagger import KIN, PERSON, Tag
from keepsake.memory.profile import people, timeline
from keepsake.text import measures, relations, slots
from keepsake.text.languages import ENGLISH
from keepsake.text.spans import overlap
from keepsake.text.terms import content_stems, stop_words
from keepsake.text.words import words

_MOST_JUDGED = 5
_CLEAR, _ENDED = 0.5, 0.9  # The tagger's chance of a value, and of an ending.
_FORMS = (re.compile(r"\b[\w.+-]{1,64}@[\w.-]+\w"), re.compile(r"\+?\d[\d ()-]{6,20}\d"))


def proposals(scene: Scene, known: Sequence[StoredMemory]) -> list[Proposal]:
    """`known` is the facts that the message may correct or end, the likeliest first."""
    return [
        *_corrections(scene, known),
        *_endings(scene, known),
        *_new_amounts(scene, known),
        *_new_numbers(scene, known),
        *_successors(scene, known),
        *_introductions(scene),
        *(each for each in by_rule(scene.text) if _is_as_it_seems(scene, each)),
        *_tagged(scene),
    ]


def by_rule(text: str) -> Iterator[Proposal]:
    for sentence in readable(text):
        for rule in grammar_of(sentence.of(text)).rules:
            for found in rule.pattern.finditer(text, *sentence):
                slot = rule.slot or found.groupdict().get("slot", "").lower()
                value, span = found["value"], Span(*found.span("value"))
                if rule.slot or not relations.words_in(slot):  # "My son is six" is about him.
                    yield Proposal(Reader.RULE, slot and slots.canonical(slot), value, span)


def _is_as_it_seems(scene: Scene, proposal: Proposal) -> bool:
    """Only a person has an age. And "is" may lead up to a whole phrase, with the value inside."""
    span = proposal.span
    if proposal.slot == "age":
        before = [m for c in scene.clauses for m in c.mentions if m.span.end <= span.start]
        return any(m.acts and len(words(scene.text[m.span.end : span.start])) <= 1 for m in before)
    tags = (tag for tag in scene.tagged.tags if tag.chance > _CLEAR and overlap(tag.span, span))
    return bool(proposal.slot) or (
        stop_words(ENGLISH).isdisjoint(words(proposal.value))
        and all(tag.span == span and not _is_named(scene, tag) for tag in tags)
    )


def _tagged(scene: Scene) -> Iterator[Proposal]:
    for tag in scene.tagged.tags:
        if tag.label != PERSON and not _is_named(scene, tag):
            yield Proposal(Reader.TAGGER, _slot_of(scene, tag), tag.span.of(scene.text), tag.span)


def _slot_of(scene: Scene, tag: Tag) -> str:
    if tag.label != KIN:
        return tag.label
    related = relations.words_in(tag.span.of(scene.text))
    return relations.meaning(related[0]).slot if related else "family"


def _is_named(scene: Scene, tag: Tag) -> bool:
    """ "Otis (beagle)" says all that "beagle" does."""
    sentence = next(each for each in readable(scene.text) if overlap(each, tag.span))
    return any(
        each.slot == _slot_of(scene, tag) and overlap(each.span, sentence)
        for each in scene.cast.introductions
    )


def _introductions(scene: Scene) -> Iterator[Proposal]:
    for each in scene.cast.introductions:
        slot, value = people.tie_for(each.person, each.slot)
        yield Proposal(Reader.RULE, slot, value, each.span, Person(each.person.owner))


def _corrections(scene: Scene, known: Sequence[StoredMemory]) -> Iterator[Proposal]:
    """ "Sorry, I meant X, not Y" puts X for Y in the fact that has it."""
    for sentence in readable(scene.text) if scene.has("correction") else []:
        for found in grammar_of(sentence.of(scene.text))["instead"].finditer(scene.text, *sentence):
            old = re.compile(rf"(?<![a-z\d]){re.escape(found['old'])}(?!\d)s?", re.IGNORECASE)
            for fact in [fact for fact in known if old.search(fact.value or "")][:1]:
                subject, slot, value = timeline.parts(fact)
                new = _as_long_as(found["old"], found["new"])
                person, span = Person(subject), Span(found.end("new") - len(new), found.end("new"))
                yield Proposal(Reader.RULE, slot, value, span, person, Stance.MISTAKEN, True)
                right = old.sub(new.replace("\\", r"\\"), value)
                yield Proposal(Reader.RULE, slot, right, span, person, is_known=True)


def _as_long_as(old: str, new: str) -> str:
    """A number stands for a number, whatever words lead up to it."""
    return new.rpartition(" ")[2] if old[0].isdigit() and " " not in old else new


def _new_amounts(scene: Scene, known: Sequence[StoredMemory]) -> Iterator[Proposal]:
    """ "They put it up to 100" changes a known dose or rate, whoever it was that put it up."""
    for clause in scene.clauses:
        found = clause.language["new_amount"].search(scene.text, *clause.span)
        meant = [fact for fact in known if found and _is_spoken_of(scene, clause, fact)]
        if found and len(meant) == 1 and (old := measures.amount().search(meant[0].value or "")):
            subject, slot, value = timeline.parts(meant[0])
            unit = measures.amount().match(scene.text, found.start("new"))
            new = unit[0] if unit else re.sub(r"\d+(?:[.,]\d+)*", found["new"], old[0], count=1)
            name, span = slots.fields(slot, value).name, Span(*found.span())
            if named := scene.naming(name):
                rest = scene.text[found.end() : clause.span.end]
                value = slots.written(slot, slots.Fields(name, measures.detail_in(new + rest)))
                span = Span(min(named.start, span.start), span.end)
            else:
                value = value.replace(old[0], new)
            yield Proposal(Reader.RULE, slot, value, span, Person(subject), is_known=True)


def _new_numbers(scene: Scene, known: Sequence[StoredMemory]) -> Iterator[Proposal]:
    """A phone number or email address is known by its form, wherever in the sentence it stands."""
    for fact, form in product(known, _FORMS):
        subject, slot, value = timeline.parts(fact)
        named = form.fullmatch(value) and scene.naming(slot)
        clause = scene.clause_at(named) if named else None
        if clause and scene.ends(fact.text, clause.sentence) > _ENDED:
            found = [m for m in form.finditer(scene.text, *clause.sentence) if m[0] != value]
            for new in found if len(found) == 1 else []:
                span = Span(*new.span())
                yield Proposal(Reader.RULE, slot, new[0], span, Person(subject), is_known=True)


def _successors(scene: Scene, known: Sequence[StoredMemory]) -> Iterator[Proposal]:
    """A new dentist takes the old one's place, as a new friend does not."""
    for each, fact in product(scene.cast.introductions, known):
        new, old, clause = each.person, people.tied_by(fact), scene.clause_at(each.span)
        if not (old and clause and is_contact(new)) or old.name == new.name:
            continue
        called_new = rf"{clause.language['new'].pattern} ?{re.escape(new.relation)}"
        same_post = (old.relation, old.owner) == (new.relation, new.owner)
        if same_post and re.search(called_new, clause.sentence.of(scene.text), re.IGNORECASE):
            subject, slot, value = timeline.parts(fact)
            yield Proposal(Reader.RULE, slot, value, each.span, Person(subject), Stance.ENDED, True)


def _is_spoken_of(scene: Scene, clause: Clause, fact: StoredMemory) -> bool:
    """A dose or rate: by its name in the clause, or else in the last turns."""
    subject, slot, value = timeline.parts(fact)
    if not measures.amount().search(value):
        return False
    if (named := scene.naming(slots.fields(slot, value).name)) and overlap(named, clause.span):
        return attribution.may_be_about(scene, subject, clause, scene.tagged.at(named))
    lately = content_stems(" ".join(turn.text for turn in scene.turns))
    tagged = any(overlap(tag.span, clause.span) for tag in scene.tagged.tags)
    return content_stems(value) <= lately and not tagged


def _endings(scene: Scene, known: Sequence[StoredMemory]) -> Iterator[Proposal]:
    """Each fact with the sentence that bears on it most, for the verifier to judge."""
    for fact in known[:_MOST_JUDGED]:
        subject, slot, value = timeline.parts(fact)
        span = scene.naming(slots.fields(slot, value).name)
        span = span or scene.naming(" ".join(slots.describe(slot).general))
        span = span or max(scene.clauses, key=scene.lasting).sentence
        if slot == "allergy" or not slots.describe(slot).permanent:
            yield Proposal(Reader.TAGGER, slot, value, span, Person(subject), Stance.ENDED, True)
