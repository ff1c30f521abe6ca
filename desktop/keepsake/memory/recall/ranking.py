"""Fusing the signals into a score, judging what is relevant, and saying why.

A score only orders the memories for one question. A match is on one scale for all questions: the
cosine, plus a share of the question's words. It tells what is worth the model's time from the best
of a bad lot, and tests/memory/recall/everyday.py set its bars.
"""

import math

import numpy as np

from keepsake.domain.memories import State, StoredMemory, is_reply
from keepsake.domain.translation import _
from keepsake.memory.recall.catalogue import Flags, Floats, Integers
from keepsake.memory.recall.indexing import Trait
from keepsake.memory.recall.question import Request
from keepsake.memory.recall.signals import WITHIN, Inquiry, Link, Meanings, WordMatches
from keepsake.vault.tables.ranking_rows import STATE_CODES, Shelf

# Weights, beside 1 for likeness in meaning. Round values, swept on three LoCoMo conversations and
# checked on two others (docs/performance.md).
WORDS = 0.5
PERSON = 0.5
TIME = 0.7
ANSWERS = 0.5  # The turn before asked something like the question.
CONVERSATION_LIKENESS = 0.3
NEIGHBOURS_WORDS = {-1: 0.8, -2: 0.7, 1: 0.6, 2: 0.5}
NEIGHBOURS_LIKENESS = {-2: 0.15, 1: 0.1}  # The speaker's own turn before, and the reaction.
OPENING = 0.07  # People bring their news first.
TRAITS = {Trait.REPORTS: 0.06, Trait.NAMES: 0.1}
WANTED_TRAIT = 0.2
# Weights for what that data lacks, set by the cases in tests/memory/recall/test_search.py.
IMPORTANCE = 0.15
RECENCY = 0.05
RECENCY_DAYS = 180
FACT = 0.15
OWN = 0.1
EARLIER_VALUE = 0.4
REPLY = 0.3
ONLY_ASKS = -0.3
FADED = -0.1
LINK = 0.4
PRESENT_TIME = 0.2  # "What shall I cook today?" is seldom about today's memories.
RELEVANT = 0.1
RELEVANT_IN_A_LIST = 2.0  # A search box lists every real match before any other.
_LONG_TEXT = 4000  # Characters at which a text's words count half, since it has so many.
_LIKENESS_OF_WORDS = 0.5  # Stands in for the likeness of a memory that has no vector yet.
STRONG = 0.65
_COVER = 0.35
_ALL_WORDS = 0.7  # Enough on their own: an embedder makes little of a rare name or a code.
PERSONAL_BAR = 0.32  # An answer in other words has a cosine of 0.33 to 0.45.
_GENERAL_BAR = 0.52  # A question about the world needs no memory, unless one is clearly on it.
_FAMILIAR_BAR = (PERSONAL_BAR + _GENERAL_BAR) / 2
_RISE = 0.04  # For each tenfold of memories past a few, since more of them match by chance.
_FEW = 30
_SHARE_OF_BEST = 0.55
_LINK = 0.35
_SAME_TIME = 0.15
_NEAR_THE_TIME = 0.3
_SIMILAR = 0.3
_IMPORTANT = 0.75
_RECENT_DAYS = 7
_WORDS_SHOWN = 4


def scores(inquiry: Inquiry, meanings: Meanings, places: Integers) -> Floats:
    catalogue, words = inquiry.catalogue, inquiry.words
    around = {step: catalogue.neighbours(places, step) for step in NEIGHBOURS_WORDS}
    # A fact or a summary is its own context, or any turn in a fitting conversation would beat it.
    shelves = catalogue.shelf[places]
    alone = (shelves == Shelf.SLOT) | (shelves == Shelf.SUMMARY)
    cover = words.cover(places)
    likeness = np.where(
        meanings.compared[places], meanings.likeness[places], _LIKENESS_OF_WORDS * cover
    )
    own_words = _words(words, meanings, places)
    nearby = [share * _words(words, meanings, around[s]) for s, share in NEIGHBOURS_WORDS.items()]
    word_score = words.weights @ np.max([own_words, *nearby], axis=0)
    score: Floats = (
        likeness
        + WORDS * word_score
        + ANSWERS * meanings.asked[around[-1]]
        + sum(
            weight * np.where(alone, likeness, meanings.likeness[around[step]])
            for step, weight in NEIGHBOURS_LIKENESS.items()
        )
        + _conversation(inquiry, places, likeness, alone)
        + OPENING * (around[-2] < 0)
        + PERSON * inquiry.person_fit[places]
        + time_weight(inquiry) * inquiry.time_fit[places]
        + _standing(inquiry, meanings, places)
    )
    return score


def time_weight(inquiry: Inquiry) -> float:
    return TIME if inquiry.looks_back or not inquiry.question.terms else PRESENT_TIME


def _words(words: WordMatches, meanings: Meanings, places: Integers) -> Floats:
    dilution = 1 + meanings.length[places] / _LONG_TEXT
    return (words.present[:, places] / dilution).astype(np.float32)


def _conversation(inquiry: Inquiry, places: Integers, likeness: Floats, alone: Flags) -> Floats:
    """A share of the best that each memory's conversation or document has."""
    containers, groups = np.unique(inquiry.catalogue.container[places], return_inverse=True)
    best = np.zeros(len(containers), np.float32)
    np.maximum.at(best, groups, likeness)
    return (CONVERSATION_LIKENESS * np.where(alone, likeness, best[groups])).astype(np.float32)


def _standing(inquiry: Inquiry, meanings: Meanings, places: Integers) -> Floats:
    """What speaks for a memory whatever it is about."""
    catalogue, question = inquiry.catalogue, inquiry.question
    traits, state, shelf = meanings.traits[places], catalogue.state[places], catalogue.shelf[places]
    age = np.maximum(inquiry.today.toordinal() - catalogue.day[places], 0)
    standing: Floats = (
        sum(weight * ((traits & trait) > 0) for trait, weight in TRAITS.items())
        + WANTED_TRAIT * ((traits & question.wanted) > 0)
        + IMPORTANCE * catalogue.importance_percent[places] / 100
        + RECENCY * np.exp(-age / RECENCY_DAYS)
        + FACT * (shelf == Shelf.SLOT)
        + OWN * question.personal * catalogue.users_own(places)
        + EARLIER_VALUE * question.about_past * (state == STATE_CODES[State.SUPERSEDED])
        + REPLY * question.about_replies * (shelf == Shelf.REPLY)
        + ONLY_ASKS * meanings.only_asks[places]
        + FADED * (state == STATE_CODES[State.FADED])
    )
    return standing


def matches(inquiry: Inquiry, meanings: Meanings, places: Integers) -> Floats:
    cover = inquiry.words.cover(places)
    by_both = np.maximum(meanings.cosine[places] + _COVER * cover, _ALL_WORDS * cover**2)
    return np.where(meanings.compared[places], by_both, _ALL_WORDS * cover).astype(np.float32)


def answers(inquiry: Inquiry, meanings: Meanings, places: Integers) -> Flags:
    """Whether each follows a turn that asked much the same, as "Mia" does "What's her name?"."""
    before = inquiry.catalogue.neighbours(places, -1)
    asked = (meanings.traits[before] & Trait.ASKS) > 0
    alike = matches(inquiry, meanings, before) >= STRONG
    found: Flags = asked & alike & ~meanings.only_asks[places]
    return found


def relevant(
    inquiry: Inquiry, meanings: Meanings, places: Integers, linked: Floats, request: Request
) -> Flags:
    """`linked` is the strength of each one's link from a relevant memory."""
    question, time_fit = inquiry.question, inquiry.time_fit[places]
    within = time_fit > WITHIN
    if question.open_ended:
        by_them = (inquiry.person_fit[places] > 0) | (not question.people)
        return by_them & (within | (not question.periods))
    if not question.terms:
        return np.zeros(len(places), np.bool_)
    match = matches(inquiry, meanings, places)
    about_them = question.personal or question.follows_up or question.people or inquiry.looks_back
    pointed = request.browsing or request.container_id is not None or question.about_replies
    bar = _FAMILIAR_BAR if question.familiar else _GENERAL_BAR
    if about_them or pointed:
        bar = PERSONAL_BAR
    bar += _RISE * math.log10(max(inquiry.words.searched / _FEW, 1))
    # An earlier asking of the same question is the best match of all, and sets no standard.
    best = match[(meanings.traits[places] & Trait.ASKS) == 0].max(initial=0)
    if not request.browsing:
        bar = max(bar, _SHARE_OF_BEST * min(best, 1))
    found: Flags = match + _LINK * linked + _SAME_TIME * (within & inquiry.looks_back) >= bar
    if not request.browsing:
        found |= answers(inquiry, meanings, places)
    if inquiry.looks_back and (found & within).any():
        # A file's date is seldom that of what it tells of.
        timeless = (inquiry.catalogue.shelf[places] == Shelf.PASSAGE) & (match >= STRONG)
        found &= (time_fit > _NEAR_THE_TIME) | timeless
    return found


def neighbourly(inquiry: Inquiry, meanings: Meanings, places: Integers) -> list[str]:
    """For each, the reason that it owes to the turns around it, or ""."""
    cover, neighbours = inquiry.words.cover, inquiry.catalogue.neighbours
    around = np.max([cover(neighbours(places, step)) for step in NEIGHBOURS_WORDS], axis=0)
    beside = np.where(around > cover(places), _("Next to a match"), "")
    answering = answers(inquiry, meanings, places)
    reasons: list[str] = np.where(answering, _("Answers a similar question"), beside).tolist()
    return reasons


def reasons_for(
    memory: StoredMemory,
    inquiry: Inquiry,
    meanings: Meanings,
    place: int,
    link: Link | None,
    beside: str,
) -> tuple[str, ...]:
    question = inquiry.question
    words = _matched(inquiry.words, place)
    near = inquiry.words.present[:, place] % 1 > 0
    when = ", ".join(period.span.of(question.text) for period in question.periods)
    fit = inquiry.time_fit[place]
    matches = [
        words and _("Has the words: {words}").format(words=", ".join(words)),
        (meanings.cosine[place] >= _SIMILAR or near.any()) and similar_in_meaning(),
        beside,
        link and linked_through(link.name),
        fit > WITHIN and _("Fits the time asked about: {time}").format(time=when),
        WITHIN >= fit > WITHIN / 2 and _("Close to the time asked about"),
        inquiry.person_fit[place] > 0 and _person(memory),
    ]
    standing = [
        memory.state == State.SUPERSEDED and _("An earlier value"),
        question.about_replies and is_reply(memory) and _("The assistant's own words"),
        memory.pinned and _("Pinned"),
        memory.importance >= _IMPORTANT and not memory.pinned and _("Important"),
        abs((inquiry.today - memory.at.date()).days) <= _RECENT_DAYS and _("Recent"),
    ]
    found = [reason for reason in matches if isinstance(reason, str) and reason]
    return (*(found or [_("Only a distant match")]), *(r for r in standing if isinstance(r, str)))


def similar_in_meaning() -> str:
    return _("Similar in meaning")


def linked_through(name: str) -> str:
    return _("Linked through {name}").format(name=name)


def _person(memory: StoredMemory) -> str:
    if memory.speaker:
        return _("Said by {name}").format(name=memory.speaker)
    if memory.subject:
        return _("About {name}").format(name=memory.subject)
    return _("Names the person asked about")


def _matched(words: WordMatches, place: int) -> list[str]:
    found = [words.terms[row].word for row in np.flatnonzero(words.present[:, place] == 1)]
    # A Chinese word also matches as its single characters, which need not be listed.
    whole = [word for word in found if len(word) > 1 or sum(word in w for w in found) == 1]
    return whole[:_WORDS_SHOWN]
