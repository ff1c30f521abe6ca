"""Whether a value is meant as it stands: not denied, past, wished for or said in a temper."""

import re

from keepsake.domain.memories import Span
from keepsake.memory.learning.attribution import is_presupposed
from keepsake.memory.learning.claim import Stance
from keepsake.memory.learning.scene import Clause, Scene
from keepsake.memory.learning.tagger import Tag
from keepsake.text import dates, measures, slots
from keepsake.text.sentences import asks
from keepsake.text.spans import blanked, overlap
from keepsake.text.words import words

_AVERSIONS = ("dislikes", "avoids", "allergy", "fears")
_VENTED = ("likes", "dislikes", "fears", "home", "pet", "goal")
_DONE = ("hobby", "habit", "job")
_GOES_WITH = {"employer": "job", "school": "studies"}
_NOT_REACHES, _CUE_REACHES, _IF_REACHES = 3, 3, 6  # Words.
_LIKELY, _SURELY = 0.5, 0.95  # The tagger's chance of an ending: beside a word for one, and alone.


def stance_on(scene: Scene, slot: str, span: Span, clause: Clause, tag: Tag) -> tuple[str, Stance]:
    """A dislike stays a dislike, so this may change the slot too."""
    language, before = clause.language, scene.text[clause.span.start : span.start]
    negated = _is_negated(scene, span, clause)
    verbs = [
        (m.start(), k) for k in ("liking", "distaste") for m in language.word(k).finditer(before)
    ]
    if slot in ("likes", "dislikes") and verbs:
        liking = max(verbs)[1] == "liking"
        if negated and not liking:
            return "dislikes", Stance.DENIED
        slot = "likes" if liking and not negated else "dislikes"
        if negated:  # The "not" is spent on the liking.
            return slot, Stance.HOLDS
    no_longer = language.word("no_longer").search(scene.text, *clause.span)
    stays = slot in ("dislikes", "avoids") or slots.describe(slot).tie  # "No longer walk the dog"
    if no_longer and no_longer.start() < span.start and not stays:
        return slot, Stance.ENDED
    if has_ending(scene, clause, clause.span) is None:
        return slot, Stance.HOLDS
    worded = scene.has("ending") or language.word("past").search(scene.text, 0, span.start)
    if tag.chance > _LIKELY and tag.ended > (_LIKELY if worded else _SURELY):
        return slot, Stance.MISTAKEN if corrects(scene) else Stance.ENDED
    if negated and (slot not in _AVERSIONS or language.word("denies").search(before)):
        return slot, Stance.DENIED
    return slot, Stance.HOLDS


def is_cued(scene: Scene, slot: str, span: Span, clause: Clause) -> bool:
    """Whether the wording ties the value to the slot. "Chess came up" names no hobby."""
    cue = clause.language.cue(slot)
    if cue is None or is_stated(scene, slot, span, clause):
        return True
    if scene.is_answer and cue.search(scene.question):
        return True
    described, sentence = slots.describe(slot), clause.sentence
    if described.vague and not described.tie:  # "Chess is my thing"
        after = cue.search(scene.text, span.end, clause.span.end)
        owned = after and any(m.owns and span.end <= m.span.start for m in clause.mentions)
        reach = _CUE_REACHES if owned else 0  # "A jazz fan"
        return bool(after and _gap(scene, span.end, after.start()) <= reach)
    beside = {tag.label for tag in scene.tagged.tags if overlap(tag.span, sentence)}
    return _GOES_WITH.get(slot) in beside or any(
        _gap(scene, min(found.end(), span.end), max(found.start(), span.start)) <= 2 * _CUE_REACHES
        for found in cue.finditer(blanked(scene.text, [span], " "), *sentence)
    )


def is_stated(scene: Scene, slot: str, span: Span, clause: Clause) -> bool:
    """As plainly as can be: someone, the slot's word, and then the value."""
    cue, sentence = clause.language.cue(slot), clause.sentence
    people = [m for c in scene.clauses for m in c.mentions if m.person and c.sentence == sentence]
    if slot in _DONE and any(m.acts and m.span.end + 1 == span.start for m in people):
        return True  # "I knit"
    for found in cue.finditer(scene.text, sentence.start, span.end) if cue else []:
        before = [m.span.end for m in people if m.span.start <= found.start()]
        opens = _gap(scene, clause.span.start, found.start()) <= 1 and not clause.mentions
        # "Love the colours" is a compliment.
        opens &= not clause.language.word("the").search(scene.text, found.end(), span.start)
        by_someone = bool(before) and _gap(scene, before[-1], found.start()) <= _CUE_REACHES
        pointed = clause.language.word("pointing").search(scene.text, found.end(), span.start)
        near = found.start() < span.start and _gap(scene, found.end(), span.start) <= _CUE_REACHES
        if near and not pointed and (by_someone or (opens and not before)):
            return True
    return False


def _gap(scene: Scene, start: int, end: int) -> int:
    """In words, less the earlier items of a list."""
    listed = [tag.span for tag in scene.tagged.tags if tag.chance > _LIKELY]
    between = blanked(scene.text, listed, " ")[start:end]
    return len(words(re.sub(r"\b(?:and|or)\b", "", between)))


def is_dated(scene: Scene, clause: Clause) -> bool:
    """ "Hiking last week" was an outing, and may be no hobby."""
    found = dates.periods(clause.span.of(scene.text), scene.today, dates.Tense.PAST)
    return bool(found) and not clause.language.word("beginning").search(scene.text, *clause.span)


def has_ending(scene: Scene, clause: Clause, within: Span) -> bool | None:
    """Whether a word says that something is over. None if it is denied: "has not stopped"."""
    found = list(clause.language.word("ending").finditer(scene.text, *within))
    denied = [each for each in found if _follows_a_not(scene, each.start(), clause)]
    if denied and not scene.has("no_longer"):
        return None
    return bool(found)


def _follows_a_not(scene: Scene, start: int, clause: Clause) -> bool:
    found = clause.language.word("negation").finditer(scene.text, clause.span.start, start)
    return any(len(words(scene.text[each.end() : start])) <= 1 for each in found)


def may_be_for_now(scene: Scene, slot: str, clause: Clause) -> bool:
    """People leave town, lose a flute and run out of a drug, and are done with none of them."""
    if scene.has("no_longer") or corrects(scene):
        return False
    described = slots.describe(slot)
    is_a_thing = slot == "medication" or not (described.tie or described.topic)
    if is_a_thing and clause.language.word("mislaid").search(scene.text, *clause.span):
        return True
    worded = has_ending(scene, clause, clause.span) or ends_the_topic(scene)
    return slot == "home" or (slot == "medication" and not worded)


def loses_work(scene: Scene, slot: str, clause: Clause) -> bool:
    """ "Got laid off" needs no word for the job."""
    found = clause.language.word("out_of_work").search(scene.text, *clause.sentence)
    return slot in ("job", "employer") and found is not None


def is_adrift(scene: Scene, slot: str, clause: Clause) -> bool:
    """ "Meeting over" names nobody and nothing of the slot's, yet the tagger hears an ending."""
    cue = clause.language.cue(slot)
    return not (cue is None or clause.mentions or cue.search(scene.text, *clause.sentence))


def is_asked(scene: Scene, clause: Clause) -> bool:
    """The clause itself, and not only the end of its sentence."""
    return asks(scene.text[clause.span.start : clause.span.end + 1])


def is_one_dose(scene: Scene, slot: str, clause: Clause) -> bool:
    said = clause.span.of(scene.text)
    once = slot == "medication" and clause.language.word("once").search(said)
    return bool(once) and not (measures.frequency().search(said) or scene.has("ending"))


def ends_the_topic(scene: Scene) -> bool:
    """As "off that" and "stopped it" do, whatever was just spoken of."""
    return any(
        clause.language.word("pointing").match(scene.text, found.end() + 1, clause.span.end)
        for clause in scene.clauses
        for found in clause.language.word("ending").finditer(scene.text, *clause.span)
    )


def corrects(scene: Scene) -> bool:
    return scene.has("correction") and not scene.has("no_longer")


def is_hedged(scene: Scene, slot: str, span: Span, clause: Clause) -> bool:
    """By a condition, a plan or a bad mood."""
    if (slot in _VENTED and scene.has("venting")) or is_one_dose(scene, slot, clause):
        return True
    if is_presupposed(scene, span, clause):
        return False
    start, place = clause.span.start, scene.clauses.index(clause)
    for earlier in scene.clauses[max(0, place - 1) : place]:  # "If I were rich, I live in…"
        conditional = clause.language.word("unreal").search(earlier.span.of(scene.text))
        follows = scene.text[earlier.span.end : start].strip() in (",", "，")
        if conditional and follows and scene.unreal(earlier) > _LIKELY:
            return True
    for earlier in reversed(scene.clauses[:place]):
        if earlier.sentence != clause.sentence or not clause.language.word("joins").match(
            scene.text, start
        ):
            break
        start = earlier.span.start  # In "if I moved and worked there", "if" reaches over "and".
        if scene.unreal(earlier) > _LIKELY and not clause.mentions:
            return True
    return any(
        len(words(scene.text[found.end() : span.start])) <= _IF_REACHES
        for cue in (["unreal"] if slot == "goal" else ["unreal", "intended"])
        for found in clause.language.word(cue).finditer(scene.text, start, span.start)
    )


def _is_negated(scene: Scene, span: Span, clause: Clause) -> bool:
    found = list(
        clause.language.word("negation").finditer(scene.text, clause.span.start, span.start)
    )
    if not found or is_presupposed(scene, span, clause):
        return False
    less_a_list = re.sub(r"\w+(?:,| or| and) ", "", scene.text[found[-1].end() : span.start])
    return len(words(less_a_list)) <= _NOT_REACHES
