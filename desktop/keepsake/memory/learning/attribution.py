"""Whom a value is about, by the people named around it and by what its reader believes."""

from typing import NamedTuple

from keepsake.domain.memories import Span
from keepsake.domain.people import Person
from keepsake.memory.learning.cast import Mention, is_contact, same
from keepsake.memory.learning.claim import Certainty, Proposal, Reader
from keepsake.memory.learning.scene import Clause, Scene
from keepsake.memory.learning.tagger import Tag
from keepsake.text import slots
from keepsake.text.spans import overlap
from keepsake.text.words import words

_PREDICATES = ("diet", "job", "trait", "religion", "nationality")
_ADJACENT = 2  # Words between "my" and what is owned.
_CLOSE = 3  # Words between a subject and a value that can only be its own.
_OTHERS, _SURELY_OTHERS = 0.5, 0.9  # The tagger's chance that a fact is not the writer's.


class Whose(NamedTuple):
    person: Person
    certainty: Certainty = Certainty.SURE


def whose(scene: Scene, proposal: Proposal, clause: Clause, tag: Tag) -> Whose | None:
    """None if it is the listener's, a stranger's, or nobody's that can be told."""
    me, span = scene.cast.me, proposal.span
    is_tie = slots.describe(proposal.slot).tie
    if proposal.person and (
        proposal.reader == Reader.RULE or (is_tie and proposal.value != span.of(scene.text))
    ):
        return Whose(proposal.person)
    around = next((m for m in clause.mentions if overlap(m.span, span)), None)
    if around and is_tie:  # The dog of "my dog" is mine.
        return Whose(_owner(around.person, me)) if around.person else None
    if (
        around
        and around.person
        and around.person.name
        and around.person != me
        and around.span == span
        and proposal.slot != "nickname"
    ):
        return None  # It is someone's name.
    if around and around.person and around.person.relation == proposal.value.lower():
        return None  # It is what they are to the writer, which is known.
    if around and around.span.start < span.start:  # "My diabetic son"
        return _of(around)
    others = [m for m in clause.mentions if m != around]
    if proposal.slot == "age" and (aged := _beside_an_age(scene, span, tag)):
        return _of(aged)
    if proposal.slot in _PREDICATES and _is_said_of_a_thing(scene, span, clause):
        return None
    if proposal.slot == "medication":  # A doctor prescribes it, and does not take it.
        others = [m for m in others if m.owns or not is_contact(m.person)]
    nearest = next((m for m in others[::-1] if m.span.end <= span.start), None)
    if nearest and (nearest.person is None or _governs(scene, nearest, span)):
        return _of(nearest)
    named = [m.person for m in others]
    # A clause that opens with no subject goes on about the last one.
    possible = named + [*clause.inherited] * (not any(m.acts for m in others))
    if proposal.person:
        if agreed := next((p for p in possible if same(p, proposal.person)), None):
            disputed = agreed == me and tag.chance > _OTHERS and tag.other > _SURELY_OTHERS
            return Whose(agreed, Certainty.DOUBTFUL if disputed else Certainty.SURE)
        if not others and proposal.person != me and (tag.other > _OTHERS or tag.chance < _OTHERS):
            return Whose(proposal.person, Certainty.LIKELY)  # By a word that no list has.
    if not (others or slots.is_catalogued(proposal.slot) or scene.cast.recent):
        return Whose(me)  # A detail of the household's, on which the tagger has no opinion.
    return _by_tagger(scene, clause, others, nearest, tag)


def may_be_about(scene: Scene, subject: str, clause: Clause, tag: Tag) -> bool:
    """ "Mum has stopped her tablets" leaves mine alone. A doctor acts for anyone."""
    me = scene.cast.me.subject
    sentence = [m for c in scene.clauses if c.sentence == clause.sentence for m in c.mentions]
    for mentions in (clause.mentions, sentence):
        people = [m.person for m in mentions if m.person]
        patients = {p.subject for p in people if not is_contact(p)}
        patients |= {p.owner for p in people if is_contact(p)} - {me}
        stranger = tag.other > _OTHERS and any(m.acts and not m.person for m in mentions)
        if len(patients) > 1 and tag.chance > _OTHERS and tag.other > _SURELY_OTHERS:
            return subject in patients - {me}  # "Dad told me he has stopped"
        if patients or stranger:
            return subject in patients or any(p.subject == subject for p in people)
    return True


def has_subject(scene: Scene, proposal: Proposal, clause: Clause) -> bool:
    """Close before it: "lives in" proves little in "people who live in"."""
    span = proposal.span
    return (proposal.reader == Reader.RULE and proposal.person is not None) or any(
        (m.acts or m.owns) and 0 <= _distance(scene, m, span) <= _CLOSE + m.owns
        for m in clause.mentions
    )


def is_presupposed(scene: Scene, span: Span, clause: Clause) -> bool:
    """No "if" or "not" casts doubt on "my asthma"."""
    return any(
        (m.owns and 0 <= _distance(scene, m, span) <= _ADJACENT)
        or (overlap(m.span, span) and m.span.start < span.start)
        for m in clause.mentions
    )


def _by_tagger(
    scene: Scene, clause: Clause, mentions: list[Mention], nearest: Mention | None, tag: Tag
) -> Whose | None:
    me = scene.cast.me
    if tag.other > _OTHERS:
        if others := [m for m in (nearest, *mentions) if m and m.person != me]:
            return _of(others[0])
        if mentions:
            return Whose(me, Certainty.DOUBTFUL)
        person = next((p for p in clause.inherited if p != me), None) or scene.cast.last()
        return Whose(person, Certainty.LIKELY) if person else None
    if any(m.person == me for m in mentions):
        return Whose(me)
    if subject := next((m for m in mentions[::-1] if m.acts), None):
        return Whose(subject.person, Certainty.LIKELY) if subject.person else None
    # The tagger reads one sentence, and so takes "allergic to nuts" for the writer's anywhere.
    person = clause.inherited[0]
    return Whose(person, Certainty.SURE if person == me else Certainty.LIKELY) if person else None


def _is_said_of_a_thing(scene: Scene, span: Span, clause: Clause) -> bool:
    """As in "the cake is vegan" and "it's gluten-free"."""
    found = clause.language["thing_is"].search(scene.text, clause.span.start, span.start)
    if not found or scene.is_answer or slots.is_catalogued(found["thing"].lower()):
        return False
    return not any(m.span.start < found.end() and m.owns for m in clause.mentions) and not any(
        overlap(m.span, Span(*found.span())) or m.span.end + 1 == found.start()
        for m in clause.mentions
    )


def _beside_an_age(scene: Scene, span: Span, tag: Tag) -> Mention | None:
    """As in "Ana, 9" and "a three-year-old son", where the comma may end a clause."""
    for mention in (m for clause in scene.clauses for m in clause.mentions):
        follows = scene.text[mention.span.end : span.start] == ", "
        leads = 0 <= mention.span.start - span.end <= 1 and tag.other > _OTHERS
        if (follows or leads) and mention.person != scene.cast.me:
            return mention
    return None


def _governs(scene: Scene, mention: Mention, span: Span) -> bool:
    if scene.text[mention.span.end : span.start].strip() == "(":  # "Theo (7)"
        return True
    distance = _distance(scene, mention, span)
    return (mention.owns and distance <= _ADJACENT) or (mention.acts and distance <= _CLOSE)


def _distance(scene: Scene, mention: Mention, span: Span) -> int:
    between = scene.text[mention.span.end : span.start]
    return len(words(between)) if mention.span.end <= span.start else -1


def _of(mention: Mention) -> Whose | None:
    certainty = Certainty.DOUBTFUL if mention.unsure else Certainty.SURE
    return Whose(mention.person, certainty) if mention.person else None


def _owner(person: Person, me: Person) -> Person:
    return me if person.owner == me.subject or person == me else Person(person.owner)
