"""Telling what is worth the model's time from what is merely the best of a bad lot.

A score only orders the memories for one question. A match is on one scale for all questions: the
cosine, plus a share of the question's words. tests/memory/recall/everyday.py set the bars.
"""

import math

import numpy as np

from keepsake.memory.recall.access import Request
from keepsake.memory.recall.catalogue import Flags, Floats, Integers
from keepsake.memory.recall.evidence import Inquiry
from keepsake.memory.recall.meanings import Meanings
from keepsake.memory.recall.timing import WITHIN
from keepsake.memory.recall.traits import Trait

STRONG = 0.65
_COVER = 0.35
_ALL_WORDS = 0.7  # Enough on their own: an embedder makes little of a rare name or a code.
_PERSONAL_BAR = 0.32  # An answer in other words has a cosine of 0.33 to 0.45.
_GENERAL_BAR = 0.52  # A question about the world needs no memory, unless one is clearly on it.
_FAMILIAR_BAR = (_PERSONAL_BAR + _GENERAL_BAR) / 2
_RISE = 0.04  # For each tenfold of memories past a few, since more of them match by chance.
_FEW = 30
_SHARE_OF_BEST = 0.55
_LINK = 0.35
_SAME_TIME = 0.15
_NEAR_THE_TIME = 0.3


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
        bar = _PERSONAL_BAR
    bar += _RISE * math.log10(max(inquiry.words.searched / _FEW, 1))
    # An earlier asking of the same question is the best match of all, and sets no standard.
    best = match[~meanings.only_asks[places]].max(initial=0)
    if not request.browsing:
        bar = max(bar, _SHARE_OF_BEST * min(best, 1))
    found: Flags = match + _LINK * linked + _SAME_TIME * (within & inquiry.looks_back) >= bar
    if not request.browsing:
        found |= answers(inquiry, meanings, places)
    if inquiry.looks_back and (found & within).any():
        found &= time_fit > _NEAR_THE_TIME
    return found
