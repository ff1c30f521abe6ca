"""The one judge of every proposal: is it about that person, of the slot's sort, and literal?

Each answer adds to or takes from the log-odds that the fact is true and worth keeping.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from keepsake.domain.memories import ME, fact_text
from keepsake.memory.learning import attribution, filing, sense
from keepsake.memory.learning.cast import same
from keepsake.memory.learning.claim import Certainty, Claim, Proposal, Reader, Stance
from keepsake.memory.learning.filing import FITS, Filed
from keepsake.memory.learning.scene import Clause, Scene
from keepsake.memory.learning.tagger import LABELS, Tag
from keepsake.text import medicines, slots
from keepsake.text.authorship import BLANK
from keepsake.text.sentences import asks
from keepsake.text.spans import overlap
from keepsake.text.terms import content_stems, content_words
from keepsake.text.words import has_cjk, words

_LONGEST_VALUE, _LONGEST_CJK_VALUE = 60, 24
"""Characters. Anything longer is a copied sentence, which the message already holds."""
_EDGES = " ()《》.,;:!?\"'“”‘’「」『』«»。，、"
_FEW_WORDS = 6

# Set on the tuning cases in tests/scores.
_NEEDED = {Certainty.SURE: 2.5, Certainty.LIKELY: 1.0, Certainty.DOUBTFUL: 0.0}
_VOUCHED = {Reader.TAGGER: 0.0, Reader.RULE: 2.0, Reader.MODEL: 2.0, Reader.EARLIER: 0.5}
_HEDGED, _UNCUED, _ALONE = 3.5, 6.0, 1.0
"""Against a what-if; a slot that no word names; each doubt where only the tagger sees it."""
_UNNAMED, _ENDING_WORD, _SPELLED_OUT, _SUCCEEDED = 1.0, 1.0, 3.0, 1.5
"""For an ending: the fact is not named; "quit" is there, "no longer" beside it, or a successor."""
_WORDLESS, _GENERAL = 3.8, 1.5
"""Against an ending that no word and no chat model bears out; for one named by its slot."""
_ENDS = 0.6
"""The tagger's chance of an ending that bears out a new value, where only one fits."""
_TAGGER_WEIGHT, _TAGGER_LIMIT, _JUDGE_WEIGHT = 0.5, 0.999, 0.6
"""Both are surer than they are right."""
_DIRECT, _UNOWNED = 0.5, 0.8
"""For a value close after its subject, and against one in a clause that names nobody."""
_DISBELIEVED, _DOUBTED, _FAIRLY, _SURELY = 0.03, 0.3, 0.85, 0.95
_BLIND = 0.7
"""The tagger's chance where the wording is plain, or where it can have no opinion."""


@dataclass(frozen=True, slots=True)
class _Weighed:
    claim: Claim
    odds: float
    proposal: Proposal


def verify(scene: Scene, proposals: Iterable[Proposal]) -> list[Claim]:
    """In the order in which to apply them: what ends before what follows, and people first."""
    kept: list[_Weighed] = []
    proposals = list(proposals)
    vacated = {
        (each.person.subject, each.slot)
        for each in proposals
        if each.is_known and each.person and not slots.describe(each.slot).many
        if (clause := scene.clause_at(each.span)) and _chance_of_ending(scene, each, clause) > _ENDS
    }
    weighed = (found for proposal in proposals if (found := _weigh(scene, proposal, vacated)))
    for each in sorted(weighed, key=_precedence):
        rival = next((other for other in kept if _are_rivals(other, each)), None)
        if rival is None:
            kept.append(each)
        else:
            kept[kept.index(rival)] = _joined(rival, each)
    kept = [_beside(each, kept) for each in kept if not _is_replaced(each, kept)]
    kept.sort(key=lambda each: each.proposal.span)
    claims = [
        replace(each.claim, certainty=min(certainty, each.claim.certainty))
        for each in kept
        if (certainty := next((c for c, needed in _NEEDED.items() if each.odds >= needed), None))
    ]
    return sorted(claims, key=lambda c: (c.stance == Stance.HOLDS, not slots.describe(c.slot).tie))


def _weigh(scene: Scene, proposal: Proposal, vacated: set[tuple[str, str]]) -> _Weighed | None:
    """`vacated` is the subjects and slots whose one value the message seems to end."""
    value = proposal.value if proposal.person else proposal.value.strip(_EDGES)
    clause, tag = scene.clause_at(proposal.span), scene.tagged.at(proposal.span)
    longest = _LONGEST_CJK_VALUE if has_cjk(value) else _LONGEST_VALUE
    if clause is None or BLANK in value or not (content_words(value) or value.istitle()):
        return None
    if proposal.is_known:
        return _weigh_change(scene, proposal, clause, tag)
    filed = filing.filed(scene, replace(proposal, value=value), clause, tag)
    if filed is None or len(value) > longest or slots.describe(filed.slot).asked_only:
        return None
    whose = attribution.whose(scene, replace(proposal, slot=filed.slot), clause, tag)
    slot, stance = sense.stance_on(scene, filed.slot, proposal.span, clause, tag)
    # The model says "ended" on a whim, even of what it has just been told.
    if whose is None or (proposal.stance != Stance.HOLDS and stance == Stance.HOLDS):
        return None
    for_now = stance == Stance.ENDED and sense.may_be_for_now(scene, slot, clause)
    follows = (whose.person.subject, slot) in vacated and slot == tag.label
    if follows := follows and stance == Stance.HOLDS and tag.chance >= _FAIRLY:
        filed = filed._replace(fit=max(filed.fit, FITS), cued=True)
    sure = filed.fit >= FITS / 2 and not for_now
    claim = Claim(
        whose.person,
        slot,
        filing.with_detail(scene, slot, filed.value, proposal.span, clause),
        clause.sentence,
        stance,
        min(whose.certainty, Certainty.SURE if sure else Certainty.LIKELY),
        implied=asks(clause.sentence.of(scene.text)) and len(content_words(value)) == 1,
        corrects=sense.corrects(scene),
        expires_on=filing.last_day(scene, slot, filed.value, proposal.span, clause),
    )
    odds = _odds(scene, proposal, filed, clause, tag) + _SUCCEEDED * follows
    return _Weighed(claim, odds, proposal)


def _odds(scene: Scene, proposal: Proposal, filed: Filed, clause: Clause, tag: Tag) -> float:
    slot, reader, described = filed.slot, proposal.reader, slots.describe(filed.slot)
    chance, lasting = tag.chance, scene.lasting(clause)
    direct = attribution.has_subject(scene, proposal, clause)
    untagged = slot not in LABELS and not described.tie
    if reader == Reader.RULE:
        fits = bool(proposal.slot) and direct and filed.fit >= 2 * FITS
        doubted = max(chance, lasting) < _DOUBTED or (chance < _DISBELIEVED and lasting < _BLIND)
        plain = slots.is_catalogued(slot) if untagged else fits and not doubted
        direct |= plain
    else:
        plain = scene.is_answer and reader == Reader.MODEL
    if plain:
        chance, lasting = max(chance, _BLIND), max(lasting, _BLIND)
    elif untagged or (direct and reader != Reader.TAGGER and filed.fit >= FITS):
        chance = max(chance, _BLIND * lasting)
    if filed.fit >= 2 * FITS and sense.is_stated(scene, slot, proposal.span, clause):
        direct = True
        if reader == Reader.MODEL:
            chance, lasting = max(chance, _DOUBTED), max(lasting, _DOUBTED)
    agreed = reader == Reader.MODEL and proposal.slot == tag.label and tag.chance >= _SURELY
    is_event = described.vague and sense.is_dated(scene, clause)
    return (
        _TAGGER_WEIGHT * _logit(chance, _TAGGER_LIMIT)
        + _JUDGE_WEIGHT * _logit(lasting)
        + _VOUCHED[reader]
        * (reader != Reader.RULE or untagged or direct)
        / (1 + (not proposal.slot))
        + (_DIRECT if direct else 0 if clause.mentions or scene.is_answer else -_UNOWNED)
        + math.log(min(1, filed.fit / FITS))
        - described.vague
        - _ALONE * (reader == Reader.TAGGER) * _doubts(filed, tag, direct or scene.is_answer)
        - _UNCUED * (not filed.cued) / (1 + agreed)
        - _HEDGED * (is_event or sense.is_hedged(scene, slot, proposal.span, clause))
    )


def _doubts(filed: Filed, tag: Tag, direct: bool) -> float:
    """Of the tagger alone, which is nearly always certain of what is true."""
    described = slots.describe(filed.slot)
    odd = filed.fit < FITS / 2 and filed.value.islower() and described.topic != "health"
    unsure = tag.chance < _SURELY and not filed.value.isdigit()
    adrift = filed.slot in ("job", "diet") and not direct
    return (described.vague > 0) + adrift + 2 * unsure + 3 * odd


def _weigh_change(scene: Scene, proposal: Proposal, clause: Clause, tag: Tag) -> _Weighed | None:
    """It can only end or alter a fact that is known, whose sort and worth are settled."""
    person, slot, value = proposal.person or scene.cast.me, proposal.slot, proposal.value
    stance, corrects = proposal.stance, sense.corrects(scene)
    odds = _NEEDED[Certainty.SURE]
    if stance != Stance.HOLDS and proposal.reader != Reader.RULE:
        odds = _odds_of_ending(scene, proposal, clause, tag)
        stance = Stance.MISTAKEN if corrects else Stance.ENDED
    is_theirs = attribution.may_be_about(scene, person.subject, clause, tag)
    if not (is_theirs or corrects or slots.describe(slot).tie):
        return None
    hedged = sense.is_hedged(scene, "", proposal.span, clause)
    odds -= _HEDGED * (hedged or sense.is_one_dose(scene, slot, clause))
    unsure = sense.is_asked(scene, clause) or (
        stance == Stance.ENDED and sense.may_be_for_now(scene, slot, clause)
    )
    certainty = Certainty.DOUBTFUL if unsure else Certainty.SURE
    claim = Claim(person, slot, value, clause.sentence, stance, certainty, corrects=corrects)
    return _Weighed(claim, odds, proposal)


def _chance_of_ending(scene: Scene, proposal: Proposal, clause: Clause) -> float:
    subject = proposal.person.subject if proposal.person else ME
    fact = fact_text(
        ME if subject == scene.cast.me.subject else subject, proposal.slot, proposal.value
    )
    return scene.ends(fact, clause.sentence)


def _odds_of_ending(scene: Scene, proposal: Proposal, clause: Clause, tag: Tag) -> float:
    slot, value, said = proposal.slot, proposal.value, clause.sentence.of(scene.text)
    chance = _chance_of_ending(scene, proposal, clause)
    vouched = _VOUCHED[Reader.MODEL] * (proposal.reader == Reader.MODEL)
    odds = _logit(chance) + vouched
    if slot == "health" and filing.last_day(scene, slot, value, proposal.span, clause):
        return odds + _SPELLED_OUT  # It was going to pass anyway.
    has_word = sense.has_ending(scene, clause, clause.sentence)
    if has_word is None:
        return -math.inf
    if not has_word and proposal.reader != Reader.MODEL:
        odds -= _WORDLESS
    names = content_stems(" ".join([value, *slots.describe(slot).general]))
    if names.isdisjoint(content_stems(said)) and not medicines.spoken_of(said, value):
        # Where there can be many, a new one ends none: "we got a cat too".
        lately = not names.isdisjoint(content_stems(" ".join(turn.text for turn in scene.turns)))
        is_short = len(words(scene.text)) <= 2 * _FEW_WORDS
        refers_back = has_word and lately and (is_short or sense.ends_the_topic(scene))
        topic = slots.describe(slot).topic
        if chance > _SURELY and topic and not has_word and topic == slots.describe(tag.label).topic:
            return odds - _HEDGED * slots.describe(slot).many  # "I eat meat again"
        if not refers_back and (slots.describe(slot).many or proposal.reader != Reader.MODEL):
            if sense.loses_work(scene, slot, clause):  # Some earlier job, perhaps: so ask.
                return min(odds + _ENDING_WORD, _NEEDED[Certainty.LIKELY])
            return odds - _HEDGED * (1 + sense.is_adrift(scene, slot, clause))
        return odds - _UNNAMED * (2 - has_word - lately)
    if scene.naming(value) is None:  # "I left my job" is for good, unlike "I left my car".
        owned = attribution.is_presupposed(scene, proposal.span, clause)
        odds += _GENERAL if owned and slots.describe(slot).topic == "work" else -_GENERAL
    spelled = sense.stance_on(scene, slot, proposal.span, clause, tag)[1]
    denied = spelled == Stance.DENIED and chance > _FAIRLY
    if slot in tag.labels and (denied or spelled in (Stance.ENDED, Stance.MISTAKEN)):
        odds = _logit(max(chance, tag.ended)) + vouched + _SPELLED_OUT
    elif slot == tag.label and spelled == Stance.HOLDS and not has_word and tag.ended < _FAIRLY:
        odds = min(odds, _logit(1 - tag.chance + tag.ended) + vouched)  # It is only said again.
    return odds + _ENDING_WORD * (has_word + scene.has("no_longer"))


def _precedence(each: _Weighed) -> tuple[int, float]:
    """A correction or new dose explains its words best, then a known fact's end, then a tie."""
    proposal, ends = each.proposal, each.claim.stance != Stance.HOLDS
    counts = each.odds >= _NEEDED[Certainty.LIKELY]
    if proposal.is_known and ends and proposal.reader != Reader.RULE:
        return 2 if each.odds >= _NEEDED[Certainty.DOUBTFUL] else 4, -each.odds
    has_amount = not ends and bool(slots.fields(each.claim.slot, each.claim.value).detail)
    if counts and proposal.is_known and proposal.reader == Reader.RULE:
        return -1, -each.odds
    if counts and (proposal.is_known or (has_amount and slots.describe(each.claim.slot).measured)):
        return 0, -each.odds
    if counts and proposal.person and proposal.reader == Reader.RULE:
        return 2, -each.odds
    return 5 if ends else 3, -each.odds


def _in_the_same_slot(each: _Weighed, every: list[_Weighed], stance: Stance) -> list[_Weighed]:
    wanted = (each.claim.person.subject, each.claim.slot, stance)
    return [
        other
        for other in every
        if (other.claim.person.subject, other.claim.slot, other.claim.stance) == wanted
        and other.odds >= _NEEDED[Certainty.LIKELY]
    ]


def _is_replaced(each: _Weighed, every: list[_Weighed]) -> bool:
    """A sure new home ends the old one by itself, so there is nothing to ask about."""
    implied = each.proposal.is_known and each.claim.stance == Stance.ENDED
    return (implied and not slots.describe(each.claim.slot).many) and any(
        new.odds >= _NEEDED[Certainty.SURE] and new.claim.certainty >= Certainty.SURE
        for new in _in_the_same_slot(each, every, Stance.HOLDS)
    )


def _beside(each: _Weighed, every: list[_Weighed]) -> _Weighed:
    """A new job bears out the end of the old. A new drug does not: people take several."""
    claim = each.claim
    if claim.stance == Stance.HOLDS:
        # A slip that is named is the only one: the value from before it was true in its time.
        named = _in_the_same_slot(each, every, Stance.MISTAKEN)
        return replace(each, claim=replace(claim, corrects=claim.corrects and not named))
    is_health = slots.describe(claim.slot).topic == "health"
    if _in_the_same_slot(each, every, Stance.HOLDS) and not is_health:
        return replace(each, odds=each.odds + _SUCCEEDED)
    return each


def _are_rivals(one: _Weighed, other: _Weighed) -> bool:
    """Whether both read the same words, or give a person two values where one fits."""
    first, second = one.claim, other.claim
    if any(each.proposal.is_known and each.claim.stance != Stance.HOLDS for each in (one, other)):
        names = [slots.stems(slots.fields(each.slot, each.value).name) for each in (first, second)]
        slip = {first.stance, second.stance} == {Stance.MISTAKEN, Stance.HOLDS}
        return (
            (names[0] <= names[1] or names[1] <= names[0])
            and slots.describe(first.slot).opposite != second.slot
            and (slip or first.person.subject == second.person.subject)
            and not (slip and first.slot == second.slot and first.value != second.value)
        )
    single = first.stance == second.stance == Stance.HOLDS and not slots.describe(first.slot).many
    return overlap(one.proposal.span, other.proposal.span) or (
        single and first.slot == second.slot and same(first.person, second.person)
    )


def _joined(best: _Weighed, other: _Weighed) -> _Weighed:
    """The fuller of two readings. Two jobs in one breath are both true."""
    first, second = best.claim, other.claim
    alike = (first.slot, first.stance) == (second.slot, second.stance)
    settled = best.proposal.is_known or slots.describe(first.slot).tie
    if settled or not alike or other.odds < _NEEDED[Certainty.LIKELY]:
        return best
    value = first.value
    if overlap(best.proposal.span, other.proposal.span):
        fuller = slots.says_less(value, second.value) and len(words(second.value)) < _FEW_WORDS - 1
        if fuller and (best.proposal.reader, other.proposal.reader) != (Reader.RULE, Reader.TAGGER):
            value = second.value
    elif slots.describe(first.slot).pursuit and not slots.same_value(value, second.value):
        ordered = sorted((best, other), key=lambda each: each.proposal.span)
        value = ", ".join(each.claim.value for each in ordered)
    return replace(best, claim=replace(first, value=value))


def _logit(chance: float, limit: float = 0.98) -> float:
    chance = min(max(chance, 1 - limit), limit)
    return math.log(chance / (1 - chance))
