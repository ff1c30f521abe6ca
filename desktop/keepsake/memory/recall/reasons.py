"""Why a memory was chosen, in plain words."""

from keepsake.domain.memories import Kind, Origin, State, StoredMemory
from keepsake.domain.translation import _
from keepsake.memory.recall.evidence import Meanings, WordMatches
from keepsake.memory.recall.ranking import Ranking, Setting
from keepsake.memory.recall.timing import WITHIN

_SIMILAR = 0.35
_IMPORTANT = 0.75
_RECENT_DAYS = 7
_WORDS_SHOWN = 4


def reasons_for(
    memory: StoredMemory,
    setting: Setting,
    meanings: Meanings,
    ranking: Ranking,
    row: int,
    link: str | None,
) -> tuple[str, ...]:
    place, question = int(ranking.places[row]), setting.question
    words = _matched(setting.words, place)
    when = ", ".join(period.span.of(question.text) for period in question.periods)
    fit = setting.time_fit[place]
    matches = [
        words and _("Has the words: {words}").format(words=", ".join(words)),
        meanings.cosine[place] >= _SIMILAR and similar_in_meaning(),
        ranking.answers[row] and _("Answers a similar question"),
        ranking.near_match[row] and not ranking.answers[row] and _("Next to a match"),
        link and linked_through(link),
        fit > WITHIN and _("Fits the time asked about: {time}").format(time=when),
        WITHIN >= fit > WITHIN / 2 and _("Close to the time asked about"),
        setting.person_fit[place] > 0 and _person(memory),
    ]
    standing = [
        memory.state == State.SUPERSEDED and _("An earlier value"),
        question.about_replies
        and (memory.kind, memory.origin) == (Kind.EPISODE, Origin.ASSISTANT)
        and _("The assistant's own words"),
        memory.pinned and _("Pinned"),
        memory.importance >= _IMPORTANT and not memory.pinned and _("Important"),
        abs((setting.today - memory.at.date()).days) <= _RECENT_DAYS and _("Recent"),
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
    found = [t.word for t, has in zip(words.terms, words.present[:, place], strict=True) if has]
    # A Chinese word also matches as its single characters, which need not be listed.
    whole = [word for word in found if len(word) > 1 or sum(word in w for w in found) == 1]
    return whole[:_WORDS_SHOWN]
