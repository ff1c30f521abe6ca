"""Why a memory was chosen, in plain words."""

import numpy as np

from keepsake.domain.memories import Kind, Origin, State, StoredMemory
from keepsake.domain.translation import _
from keepsake.memory.recall.evidence import Inquiry, WordMatches
from keepsake.memory.recall.links import Link
from keepsake.memory.recall.meanings import Meanings
from keepsake.memory.recall.relevance import answers
from keepsake.memory.recall.timing import WITHIN

_SIMILAR = 0.3
_IMPORTANT = 0.75
_RECENT_DAYS = 7
_WORDS_SHOWN = 4


def reasons_for(
    memory: StoredMemory, inquiry: Inquiry, meanings: Meanings, place: int, link: Link | None
) -> tuple[str, ...]:
    question, here = inquiry.question, np.array([place])
    words = _matched(inquiry.words, place)
    answering = answers(inquiry, meanings, here)[0]
    around = np.concatenate([inquiry.catalogue.neighbours(here, step) for step in (-2, -1, 1, 2)])
    beside_more = inquiry.words.cover(around).max() > inquiry.words.cover(here)[0]
    near = inquiry.words.present[:, place] % 1 > 0
    when = ", ".join(period.span.of(question.text) for period in question.periods)
    fit = inquiry.time_fit[place]
    matches = [
        words and _("Has the words: {words}").format(words=", ".join(words)),
        (meanings.cosine[place] >= _SIMILAR or near.any()) and similar_in_meaning(),
        answering and _("Answers a similar question"),
        beside_more and not answering and _("Next to a match"),
        link and linked_through(link.name),
        fit > WITHIN and _("Fits the time asked about: {time}").format(time=when),
        WITHIN >= fit > WITHIN / 2 and _("Close to the time asked about"),
        inquiry.person_fit[place] > 0 and _person(memory),
    ]
    standing = [
        memory.state == State.SUPERSEDED and _("An earlier value"),
        question.about_replies
        and (memory.kind, memory.origin) == (Kind.EPISODE, Origin.ASSISTANT)
        and _("The assistant's own words"),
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
