"""Who is who. A person's record is made of facts, and so is screened and forgotten like any other.

A tie, such as the user's "family: Gerald (dad)", gives a name and a relation. The person's own
"alias" and "nickname" facts give other names. All else is filed under `Person.subject`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keepsake.domain.browsing import Cards, Filter
from keepsake.domain.memories import ASSISTANT, ME, StoredMemory, is_current_fact
from keepsake.domain.people import Person
from keepsake.memory.checks import rewrite_checked
from keepsake.memory.profile import facts, timeline
from keepsake.text import relations, slots
from keepsake.text.slots import Fields
from keepsake.text.terms import content_words
from keepsake.text.words import folded, has_cjk, words
from keepsake.vault.tables import browsing, memories
from keepsake.vault.tables import people as queries
from keepsake.vault.tables.facts import about, beginning
from keepsake.vault.tables.people import Wording
from keepsake.vault.tables.transaction import Transaction

_OTHER_NAMES = (slots.ALIAS, "nickname")
_MOST_WORDS = 300  # Of one text, looked up as names.
_MOST_NAMESAKES = 12


def cards(tx: Transaction, wanted: Filter) -> Cards:
    keys = browsing.fact_keys(tx, wanted)
    everyone = _assembled(tx, queries.all_in(tx, _telling_slots()), {key.subject for key in keys})
    by_tie = {(person.owner, person.name, person.relation): person for person in everyone}
    ties = {
        fact.id: by_tie[key].subject
        for fact in memories.get_many(tx, [key.id for key in keys if key.slot in slots.ties()])
        if (tied := tied_by(fact)) and (key := (tied.owner, tied.name, tied.relation)) in by_tie
    }
    return Cards(keys, everyone, ties)


def in_text(tx: Transaction, text: str, owner: str = ME) -> list[Person]:
    """The known people whom `text` may mean, by a name or as a relation of `owner`."""
    names = [*dict.fromkeys(content_words(text)), *(w for w in text.split() if w.istitle())]
    return _looked_up(tx, names[:_MOST_WORDS], relations.words_in(text), owner)


def called(tx: Transaction, subject: str) -> Person:
    found = _looked_up(tx, [slots.fields("", subject).name], [], ME)
    return next((each for each in found if each.subject == subject), _from_label(subject))


def matching(known: Sequence[Person], wanted: Person) -> list[Person]:
    """Those who may be meant by a name, a relation, or both."""
    if not wanted.name:
        relation = relations.meaning(wanted.relation)
        return [
            person
            for person in known
            if person.owner == wanted.owner
            and relation in map(relations.meaning, _relations_of(person))
            and not (person.name and relation.several)
        ]
    fitting = [person for person in known if _may_both_be(person, wanted)]
    exact = [p for p in fitting if folded(wanted.name) in map(folded, (p.name, *p.aliases))]
    return exact or [p for p in fitting if slots.same_name(p.name, wanted.name)]


def newcomer(name: str = "", relation: str = "", owner: str = ME) -> Person:
    unnamed = relations.unnamed(relation) if owner == ME else f"{owner}'s {relation}"
    return Person(name or unnamed, name, relation, owner)


def subject_for(tx: Transaction, person: Person) -> str:
    """Where a fact about them is filed now, whatever has been learned since they were named."""
    if not (person.name or person.relation):
        return person.subject
    relation = [] if person.name else [person.relation]
    known = _looked_up(tx, [person.name, person.name.partition(" ")[0]], relation, person.owner)
    found = matching(known, person)
    if len(found) > 1 and not person.name:  # Which sister is not known, so she has no name.
        found = [each for each in found if not each.name]
    if not found or person.subject in {each.subject for each in found}:
        return person.subject
    return found[0].subject


def tie_for(person: Person, slot: str = relations.CONTACT) -> tuple[str, str]:
    """The slot and value that say how a named person is related to their owner."""
    slot = relations.meaning(person.relation, slot).slot
    plain = person.relation == slot and not has_cjk(person.name)
    return slot, slots.written(slot, Fields(person.name, "" if plain else person.relation))


def tied_by(fact: StoredMemory) -> Person | None:
    return _tied(timeline.parts(fact))


def ties_of(tx: Transaction, person: Person) -> list[StoredMemory]:
    """In any state."""
    ties = beginning(tx, person.owner, slots.ties(), person.name) if person.name else []
    return [
        tie
        for tie in ties
        if (other := tied_by(tie)) and other.name == person.name and _may_both_be(other, person)
    ]


def alongside(tx: Transaction, person: Person) -> list[Person]:
    """All who are tied in the way that they are, such as every client."""
    ties = queries.newest_in(tx, person.owner, tie_for(person)[0])
    return list(filter(None, map(_tied, ties)))


def take_name(tx: Transaction, tie: StoredMemory) -> None:
    """What was known of "My dad" is Gerald's, once he is the only dad."""
    person = tied_by(tie) if is_current_fact(tie) else None
    if person is None:
        return
    unnamed = newcomer("", person.relation, person.owner)
    found = matching(_looked_up(tx, [], [person.relation], person.owner), unnamed)
    named = [each for each in found if each.name]
    for earlier in found if len(named) == 1 else []:
        if not earlier.name:
            refile(tx, earlier.subject, named[0].subject)


def drop_name(tx: Transaction, tie: StoredMemory) -> list[int]:
    """Once a tie is forgotten, facts that had the name only from it go back to "My dad"."""
    person = tied_by(tie)
    theirs = about(tx, person.name) if person else []
    if not (person and theirs) or any(
        map(is_current_fact, ties_of(tx, replace(person, relation="")))
    ):
        return []
    sources = memories.get_many(tx, [source for fact in theirs for source in fact.sources])
    if any(slots.Value(person.name).sentences_in(source.text) for source in sources):
        return []
    return refile(tx, person.name, newcomer("", person.relation, person.owner).subject)


def other_names(tx: Transaction, question: str) -> list[str]:
    """So that a question about "dad" finds what is filed under Gerald, and the other way round."""
    said, found = f" {' '.join(words(question))} ", []
    related = {relations.meaning(word) for word in relations.words_in(question)}
    for person in in_text(tx, question):
        relation = relations.meaning(person.relation)
        names = [name for name in (person.name, *person.aliases) if name]
        if any(f" {' '.join(words(name))} " in said for name in names) or relation in related:
            found += names + [person.relation] * (person.owner == ME and not relation.several)
    return [name for name in found if f" {' '.join(words(name))} " not in said and name]


def refile(tx: Transaction, old: str, new: str) -> list[int]:
    """Give all of a person's facts, history included, a subject that may be in use already."""
    moving = about(tx, old)
    for fact in moving:
        _subject, slot, value = timeline.parts(fact)
        theirs = timeline.around(tx, new, slot, value, fact.at) if is_current_fact(fact) else []
        current = list(filter(is_current_fact, theirs))
        twins = (f for f in current if f.slot == slot and slots.same_value(f.value or "", value))
        if twin := next(twins, None):
            facts.absorb(tx, twin.id, fact)
            continue
        text = facts.text_of(new, slot, value, fact.due_on)
        rewrite_checked(tx, fact.id, subject=new, text=text, approved=fact.approved)
        for rival in current:  # Two people who turn out to be one cannot keep two homes.
            if timeline.conflicts(rival, slot, value):
                earlier, later = sorted((rival, memories.get(tx, fact.id)), key=lambda f: f.at)
                timeline.close(tx, [earlier], later.at)
    return [fact.id for fact in moving]


def _looked_up(
    tx: Transaction, names: Sequence[str], related: Sequence[str], owner: str
) -> list[Person]:
    wordings = queries.values_beginning(tx, _telling_slots(), names)
    labels = list(names)
    for word in related:
        relation, synonyms = relations.meaning(word), relations.synonyms(word)
        labels += [newcomer("", each, owner).subject for each in synonyms] + synonyms
        if not relation.several:
            ties = queries.newest_in(tx, owner, relation.slot)
            wordings += [
                t for t in ties if relations.known(slots.fields(*t[1:]).detail) == relation
            ]
            wordings += queries.values_beginning(tx, [slots.RELATIONSHIP], synonyms)
    wordings += queries.values_beginning(tx, [slots.ALIAS], labels[len(names) :])
    aliased = [subject for subject, slot, _value in wordings if slot not in slots.ties()]
    subjects = [*queries.subjects_beginning(tx, labels, _MOST_NAMESAKES), *aliased]
    found = _assembled(tx, wordings, subjects)
    # Found by one name or relation, they are given all their others.
    firsts = [person.name.partition(" ")[0] for person in found]
    wordings = queries.values_beginning(tx, slots.ties(), firsts)
    wordings += queries.about(tx, [p.subject for p in found], [*_OTHER_NAMES, slots.RELATIONSHIP])
    return _assembled(tx, wordings, subjects)


def _assembled(
    tx: Transaction, wordings: Iterable[Wording], subjects: Iterable[str]
) -> list[Person]:
    people: dict[str, Person] = {}
    aliases, related = defaultdict(list), {}
    for subject, slot, value in dict.fromkeys(wordings):
        if slot in _OTHER_NAMES:
            aliases[subject].append(value)
        elif slot == slots.RELATIONSHIP:  # As format 1 kept a relation.
            related[subject] = value
        elif person := _tied((subject, slot, value)):
            apart = slots.written("", Fields(person.name, person.relation))
            namesake = people.get(person.name)
            if queries.exists(tx, apart) or (namesake and not _may_both_be(namesake, person)):
                person = replace(person, subject=apart)
            people.setdefault(person.subject, person)
    for subject in subjects:
        if subject not in (ME, ASSISTANT):
            people.setdefault(subject, _from_label(subject))
    return [
        replace(each, aliases=tuple(aliases[key]), relation=each.relation or related.get(key, ""))
        for key, each in people.items()
    ]


def _tied(wording: Wording) -> Person | None:
    """None for a value such as "two cats", which names nobody."""
    owner, slot, value = wording
    if slot not in slots.ties():
        return None
    name, detail = slots.fields(slot, value)
    relation = slot if slots.describe(slot).measured else detail or slot
    return Person(name, name, relation, owner) if name[:1].isupper() or relation == detail else None


def _from_label(subject: str) -> Person:
    if word := relations.word_in(subject):
        return Person(subject, "", word, subject.rpartition("'s ")[0] or ME)
    return Person(subject, *slots.fields("", subject))


def _may_both_be(one: Person, other: Person) -> bool:
    if not (one.relation and other.relation):
        return True
    return any(relations.may_be_one(each, other.relation) for each in _relations_of(one))


def _relations_of(person: Person) -> list[str]:
    """One who was merged with "My boss" has that as an alias."""
    return list(filter(None, [person.relation, *map(relations.word_in, person.aliases)]))


def _telling_slots() -> list[str]:
    return [*slots.ties(), *_OTHER_NAMES, slots.RELATIONSHIP]
