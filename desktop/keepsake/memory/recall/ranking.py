"""Fusing the evidence into one score, and judging what is worth the model's time."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from keepsake.domain.memories import State
from keepsake.memory.recall.catalogue import Catalogue, Flags, Floats, Integers
from keepsake.memory.recall.evidence import Meanings, WordMatches
from keepsake.memory.recall.question import Question
from keepsake.memory.recall.timing import WITHIN
from keepsake.memory.recall.traits import Trait
from keepsake.vault.catalogue import STATE_CODES, Shelf

# Weights, beside 1 for likeness in meaning. Round values from sweeps on three LoCoMo conversations,
# checked on two others (docs/recall.md).
WORDS = 0.5
PERSON = 0.5
TIME = 0.7
ANSWERS = 0.5  # The turn before asked something like the question.
CONVERSATION_WORDS = 0.15
CONVERSATION_LIKENESS = 0.3
NEIGHBOURS_WORDS = {-1: 0.8, -2: 0.7, 1: 0.6, 2: 0.5}
NEIGHBOURS_LIKENESS = {-2: 0.15, 1: 0.1}  # The speaker's own turn before, and the reaction.
OPENING = 0.07  # People bring their news first.
TRAITS = {Trait.PERSONAL: 0.05, Trait.REPORTS: 0.06, Trait.NAMES: 0.1}
WANTED_TRAIT = 0.2
# Weights for what that data lacks, set so that they decide only between close matches.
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
_LONG_TEXT = 4000  # Characters at which a text's words count half, since it has so many.
_LIKENESS_OF_WORDS = 0.5  # Stands in for the likeness of a memory that has no vector yet.

# A match is the cosine, with a share of the question's words added.
_COVER_IN_MATCH = 0.35
RELEVANT_MATCH = 0.5
STRONG_MATCH = 0.7
LINKED_MATCH = 0.35  # What a link through a rare name adds to a match.
_SUPPORTED_MATCH = 0.3  # Enough for a memory that is also from the time asked about.


@dataclass(frozen=True, slots=True)
class Setting:
    """All that is known about a question before any candidate is read."""

    catalogue: Catalogue
    question: Question
    today: date
    words: WordMatches
    time_fit: Floats
    person_fit: Floats

    @property
    def looks_back(self) -> bool:
        return any(period.last < self.today for period in self.question.periods)

    @property
    def time_weight(self) -> float:
        return TIME if self.looks_back or not self.question.terms else PRESENT_TIME


@dataclass(frozen=True, slots=True)
class Ranking:
    """One row for each candidate."""

    places: Integers
    score: Floats
    match: Floats
    """How well the memory itself matches, on a scale that holds from one question to the next."""
    answers: Flags
    """It follows a turn that asked much the same."""
    near_match: Flags
    relevant: Flags


def rank(setting: Setting, meanings: Meanings, places: Integers) -> Ranking:
    catalogue, words = setting.catalogue, setting.words
    around = {step: catalogue.neighbours(places, step) for step in NEIGHBOURS_WORDS}
    # A fact or a summary is its own context, or any turn in a fitting conversation would beat it.
    alone = np.isin(catalogue.shelf[places], [Shelf.SLOT, Shelf.SUMMARY])
    cover = words.cover(places)
    likeness = np.where(
        meanings.compared[places], meanings.likeness[places], _LIKENESS_OF_WORDS * cover
    )
    own_words = _words(words, meanings, places)
    nearby = [share * _words(words, meanings, around[s]) for s, share in NEIGHBOURS_WORDS.items()]
    word_score = words.weights @ np.max([own_words, *nearby], axis=0)
    score = (
        likeness
        + WORDS * word_score
        + ANSWERS * meanings.asked[around[-1]]
        + sum(
            weight * np.where(alone, likeness, meanings.likeness[around[step]])
            for step, weight in NEIGHBOURS_LIKENESS.items()
        )
        + _conversation(setting, places, likeness, alone)
        + OPENING * (around[-2] < 0)
        + PERSON * setting.person_fit[places]
        + setting.time_weight * setting.time_fit[places]
        + _standing(setting, meanings, places)
    )
    match = _match(words, meanings, places)
    before = around[-1]
    asked = (meanings.traits[before] & Trait.ASKS) > 0
    answers = (
        asked & (_match(words, meanings, before) >= STRONG_MATCH) & ~meanings.only_asks[places]
    )
    near_match = word_score > words.weights @ own_words + 1e-3
    relevant = _relevant(setting, places, match, answers)
    return Ranking(places, score.astype(np.float32), match, answers, near_match, relevant)


def _words(words: WordMatches, meanings: Meanings, places: Integers) -> Floats:
    return (words.present[:, places] / (1 + meanings.length[places] / _LONG_TEXT)).astype("f")


def _match(words: WordMatches, meanings: Meanings, places: Integers) -> Floats:
    cover = words.cover(places)
    by_both = meanings.cosine[places] + _COVER_IN_MATCH * cover
    # All the words are enough on their own: an embedder makes little of a rare name or a code.
    by_words = np.where(meanings.compared[places], STRONG_MATCH * cover**2, 1.05 * cover)
    return np.maximum(by_both, by_words).astype(np.float32)


def _conversation(setting: Setting, places: Integers, likeness: Floats, alone: Flags) -> Floats:
    """A share of the best that each memory's conversation or document has."""
    catalogue, words = setting.catalogue, setting.words
    containers, groups = np.unique(catalogue.container[places], return_inverse=True)
    best = np.zeros(len(containers), np.float32)
    np.maximum.at(best, groups, likeness)
    present = words.present[:, places]
    for row, everywhere in zip(present, words.present, strict=True):
        row |= np.isin(containers, catalogue.container[everywhere[:-1]])[groups] & ~alone
    likeness = np.where(alone, likeness, best[groups])
    return (CONVERSATION_LIKENESS * likeness + CONVERSATION_WORDS * words.weights @ present).astype(
        np.float32
    )


def _standing(setting: Setting, meanings: Meanings, places: Integers) -> Floats:
    """What speaks for a memory whatever it is about."""
    catalogue, question = setting.catalogue, setting.question
    traits, state, shelf = meanings.traits[places], catalogue.state[places], catalogue.shelf[places]
    age = np.maximum(setting.today.toordinal() - catalogue.day[places], 0)
    standing: Floats = (
        sum(weight * ((traits & trait) > 0) for trait, weight in TRAITS.items())
        + WANTED_TRAIT * ((traits & question.wanted) > 0)
        + IMPORTANCE * catalogue.importance_percent[places] / 100
        + RECENCY * np.exp(-age / RECENCY_DAYS)
        + FACT * (shelf == Shelf.SLOT)
        + OWN * question.personal * catalogue.users_own()[places]
        + EARLIER_VALUE * question.about_past * (state == STATE_CODES[State.SUPERSEDED])
        + REPLY * question.about_replies * (shelf == Shelf.REPLY)
        + ONLY_ASKS * meanings.only_asks[places]
        + FADED * (state == STATE_CODES[State.FADED])
    )
    return standing


def _relevant(setting: Setting, places: Integers, match: Floats, answers: Flags) -> Flags:
    question = setting.question
    within = setting.time_fit[places] > WITHIN
    if question.open_ended:
        by_them = (setting.person_fit[places] > 0) | (not question.people)
        return by_them & (within | (not question.periods))
    if not question.terms:
        return np.zeros(len(places), np.bool_)
    relevant = (match >= RELEVANT_MATCH) | answers
    if question.periods:
        relevant |= within & (match >= _SUPPORTED_MATCH)
    if setting.looks_back and (relevant & within).any():
        relevant &= setting.time_fit[places] > _SUPPORTED_MATCH
    return relevant
