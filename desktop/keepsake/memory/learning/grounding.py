"""Finding each of the chat model's notes in the message. One that cannot be found is dropped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.people import Person
from keepsake.memory.learning import judges
from keepsake.memory.learning.claim import Proposal, Reader, Stance
from keepsake.memory.learning.grammar import language
from keepsake.memory.learning.reading import Note
from keepsake.memory.learning.scene import Scene
from keepsake.memory.learning.tagger import KIN, PERSON
from keepsake.memory.profile import people, timeline
from keepsake.text import dates, measures, relations, slots
from keepsake.text.spans import blanked, overlap
from keepsake.text.terms import content_words, stem
from keepsake.text.words import SPACED_WORD, has_cjk, has_words

_ALIKE = 0.8  # Of two spellings, or two stems, of one word.
_SHORTEST_ALIKE = 4
_SAME_MEANING = 0.7  # The cosine of a word and its translation.
_LONGEST_PHRASE, _LONGEST_QUOTE = 3, 12  # Words.
_A_NAME = 0.3
_TOKEN = re.compile(rf"{SPACED_WORD}(?:[.,'’]\w+)*|\w")


def proposals(
    notes: Sequence[Note],
    scene: Scene,
    known: Sequence[StoredMemory] = (),
    reader: Reader = Reader.MODEL,
) -> Iterator[Proposal]:
    for note in notes:
        label = " ".join(note.label.lower().replace("_", " ").split())
        person = scene.cast.meant_by(note.who, scene.text)
        when = [period.span for period in dates.periods(note.value, scene.today)]
        if language("en").word("ending").fullmatch(blanked(note.value, when, " ").strip()):
            # "Noor | marriage | over last year"
            note = replace(note, value=f"{note.who} {label}", stance=Stance.ENDED)
        if fact := _known_fact(note, label, known, person):
            yield from _change_to(fact, note, scene)
        elif found := _value_in(note, label, scene):
            slot = next(filter(slots.is_catalogued, [label, *label.split()[-1:]]), label)
            proposal = Proposal(reader, slots.canonical(slot), *found, person, note.stance)
            yield from _with_people(proposal, label, scene)


def _known_fact(
    note: Note, label: str, known: Sequence[StoredMemory], person: Person | None
) -> StoredMemory | None:
    """The fact that a note ends, or gives a new dose or rate."""
    is_change = note.stance == Stance.HOLDS
    said = slots.stems(f"{label} {note.value} {note.who}" if is_change else note.value)
    for fact in sorted(known, key=lambda f: person is None or f.subject != person.subject):
        _subject, slot, value = timeline.parts(fact)
        if is_change and not (slots.describe(slot).measured and measures.detail_in(note.value)):
            continue
        name = slots.stems(slots.fields(slot, value).name)
        theirs = person is None or person.subject == fact.subject or slots.describe(slot).tie
        if theirs and (
            name <= said or (not is_change and name & said and said <= slots.stems(value))
        ):
            return fact
    return None


def _change_to(fact: StoredMemory, note: Note, scene: Scene) -> Iterator[Proposal]:
    subject, slot, value = timeline.parts(fact)
    name = slots.fields(slot, value).name
    if note.stance == Stance.HOLDS:
        span = _amount_in(note.value, scene.text)
        value = slots.written(slot, slots.Fields(name, measures.detail_in(note.value)))
    else:
        span = _find(name, scene.text) or _find(note.quote, scene.text)
    if span:
        yield Proposal(Reader.MODEL, slot, value, span, Person(subject), note.stance, is_known=True)


def _value_in(note: Note, label: str, scene: Scene) -> tuple[str, Span] | None:
    """The value in the user's own words, and where they stand."""
    text, name = scene.text, measures.parted(note.value)[0]
    is_amount = measures.amount().match(name) or (name.isdigit() and not slots.is_catalogued(label))
    span = _amount_in(name, text) if is_amount else _find(name, text)
    if span:
        return name if _is_rewording(name, span.of(text)) else span.of(text), span
    asked = _find(name, scene.question)
    if asked and scene.has("yes"):
        return asked.of(scene.question), scene.clauses[0].span
    quote = _find(note.quote, text)
    if quote is None or note.stance != Stance.HOLDS or not slots.is_catalogued(label):
        return None
    # It has translated or inferred the value.
    tags = [t for t in scene.tagged.tags if overlap(t.span, quote) and t.label not in (PERSON, KIN)]
    span = _nearest_in_meaning(name, quote, scene) or (tags[0].span if len(tags) == 1 else None)
    return (span.of(text), span) if span else None


def _with_people(proposal: Proposal, label: str, scene: Scene) -> Iterator[Proposal]:
    """A name is a tie: "me | aunt | Noor" and "aunt | name | Noor" say the same."""
    person, value, cast = proposal.person, proposal.value, scene.cast
    naming = proposal.slot == "name" and person is not None and person != cast.me
    described, related = slots.describe(proposal.slot), relations.known(label)
    if not naming and slots.is_catalogued(proposal.slot) and not described.tie:
        yield proposal
        return
    tag = scene.tagged.at(proposal.span)
    named = judges.sort_of(scene.embedder, value)["name"] + tag.chance * (tag.label == PERSON)
    if described.measured or named < _A_NAME or relations.words_in(value):
        yield replace(proposal, slot=related.slot) if related else proposal
    elif not any(overlap(each.span, proposal.span) for each in cast.introductions):
        relation, owner = label, person or cast.me
        if naming:
            relation, owner = owner.relation, Person(owner.owner)
        # "Sibling" or "family" would add nothing to what the tagger and the cast make of it.
        if relation and (relations.known(relation) or _find(relation, scene.text)):
            name = value.title() if value.islower() else value
            slot, tie = people.tie_for(Person(name, name, relations.singular(relation)))
            yield replace(proposal, slot=slot, value=tie, person=owner)


def _find(wanted: str, text: str) -> Span | None:
    """The shortest stretch of `text` that has at least half of the words, give or take endings."""
    if not has_words(wanted):
        return None
    edge = "" if has_cjk(wanted) else r"(?!(?<=\w)\w)"
    if exact := re.search(edge + re.escape(wanted) + edge, text, re.IGNORECASE):
        return Span(*exact.span())
    sought = [stem(word) for word in content_words(wanted)]
    runs: list[list[tuple[int, re.Match[str]]]] = []
    for place, token in enumerate(_TOKEN.finditer(text)):
        if any(_is_alike(word, stem(token[0])) for word in sought):
            if not runs or place - runs[-1][-1][0] >= _LONGEST_PHRASE:
                runs.append([])
            runs[-1].append((place, token))
    best = max(runs, key=len, default=[])
    enough = best and 2 * len(best) >= len(sought)
    return Span(best[0][1].start(), best[-1][1].end()) if enough else None


def _amount_in(value: str, text: str) -> Span | None:
    """Where `text` gives the value's first number, with its unit if it has one."""
    number = re.search(r"\d+(?:[.,]\d+)*", value)
    found = number and re.search(rf"(?<![\d.,]){re.escape(number[0])}(?![.,]?\d)", text)
    if not found:
        return None
    spans = (Span(*amount.span()) for amount in measures.amount().finditer(text))
    return next((span for span in spans if overlap(span, Span(*found.span()))), Span(*found.span()))


def _nearest_in_meaning(value: str, quote: Span, scene: Scene) -> Span | None:
    tokens = list(_TOKEN.finditer(scene.text, *quote))[:_LONGEST_QUOTE]
    spans = [
        Span(first.start(), last.end())
        for place, first in enumerate(tokens)
        for last in tokens[place : place + _LONGEST_PHRASE]
        if content_words(first[0]) and content_words(last[0])
    ]
    vectors = scene.embedder.embed([value, *(span.of(scene.text) for span in spans)])
    closeness, span = max(
        zip((vectors[1:] * vectors[0]).sum(axis=1), spans, strict=True), default=(0, None)
    )
    return span if closeness >= _SAME_MEANING else None


def _is_alike(one: str, other: str) -> bool:
    if min(len(one), len(other)) < _SHORTEST_ALIKE or not (one + other).isalpha():
        return one == other
    return SequenceMatcher(None, one, other).ratio() >= _ALIKE


def _is_rewording(value: str, quoted: str) -> bool:
    """As "bus driver" is of "driving buses": the same words, in the order that a fact has."""
    found = content_words(value)
    places = [span for word in found if (span := _find(word, quoted))]
    return len(found) == len(places) == len(content_words(quoted)) and places != sorted(places)
