"""Which slot a value is of the sort for, with its dose or rate and how long it lasts."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from keepsake.domain.memories import Span
from keepsake.memory.learning import judges, sense
from keepsake.memory.learning.attribution import is_presupposed
from keepsake.memory.learning.claim import Proposal, Reader
from keepsake.memory.learning.scene import Clause, Scene
from keepsake.memory.learning.tagger import KIN, LABELS, PERSON, Tag
from keepsake.memory.profile import passing
from keepsake.text import measures, relations, slots
from keepsake.text.terms import content_stems
from keepsake.text.words import words

FITS = 0.3
"""The chance of a slot's sorts at which a value counts as one of them."""
_UNFIT, _CLEAR, _SURE = 0.03, 0.5, 0.95
_LONGEST_AGE = 3  # Words.
_JUNK = ("vague", "mood", "time")
_NEED_A_NAME = ("friend", "colleague", "neighbour", "contact")
"""Everyone has some."""
_SLOT_OF_SORT = {
    **{"occupation": "job", "drug": "medication", "diet": "diet", "religion": "religion"},
    **dict.fromkeys(("condition", "ailment", "pregnancy"), "health"),
    **{"vehicle": "vehicle", "animal": "pet"},
}
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th|\d\d\d)")
_EXACT = re.compile(r"[\d@]")


class Filed(NamedTuple):
    slot: str
    value: str
    fit: float = 1.0
    """The chance that the value is of the slot's sort."""
    cued: bool = True
    """Whether the wording, or the value's very sort, bears the slot out."""


def filed(scene: Scene, proposal: Proposal, clause: Clause, tag: Tag) -> Filed | None:
    slot, value, by_rule = proposal.slot, proposal.value, proposal.reader == Reader.RULE
    if slots.describe(slot).tie and (slots.fields(slot, value).detail or by_rule):
        return Filed(slot, value) if proposal.person or not by_rule else None
    is_deed = clause.language.word("ending").match(value) and " " in value  # "Sold the van"
    if (is_deed and value[0].islower()) or (slot in _NEED_A_NAME and relations.words_in(value)):
        return None
    if by_rule and slot not in LABELS and slots.is_catalogued(slot):
        return Filed(slot, value) if _is_particular(value) else None
    if not slots.is_catalogued(slot):
        own = _own_slot(scene, slot, value)
        if own or (slot and by_rule):
            return own
        if slot and tag.chance < _SURE and not _is_claimed(scene, proposal, clause, tag):
            return None  # The model notes a "request" or a "topic" where there is no fact.
        slot = ""
    sorts = judges.sort_of(scene.embedder, slots.fields(slot, value).name)
    owned = is_presupposed(scene, proposal.span, clause)
    found = [
        Filed(
            option, value, fit, cued or (seen and _speaks_for_itself(option, value, sorts, owned))
        )
        for option, fit in _options(slot, value, sorts, tag, () if by_rule else tag.labels)
        for cued in [sense.is_cued(scene, option, proposal.span, clause)]
        for seen in [option == slot or tag.chance >= (_UNFIT if by_rule else _CLEAR)]
        if fit >= (_UNFIT if option in (slot, tag.label) else FITS / 2)
        if proposal.reader != Reader.TAGGER or option in (slot, *tag.labels, "medication", "health")
    ]
    best = max(found, key=lambda each: (each.cued, min(each.fit, FITS)), default=None)
    if best is None or (by_rule and not slot and best.slot == "pet" and tag.chance < _CLEAR):
        return None  # "I am a night owl"
    disputed = by_rule and tag.chance >= _CLEAR and bool(slot) and slot not in tag.labels
    return None if disputed and best.fit < FITS else best


def _is_claimed(scene: Scene, proposal: Proposal, clause: Clause, tag: Tag) -> bool:
    stated = sense.is_stated(scene, tag.label, proposal.span, clause)
    return scene.is_answer or (stated and not is_presupposed(scene, proposal.span, clause))


def _options(
    slot: str, value: str, sorts: judges.Chances, tag: Tag, labels: Sequence[str]
) -> list[tuple[str, float]]:
    """The proposed slot, the tagger's `labels` and the sort's own slot, each with its fit."""
    likeliest, seen = max(sorts, key=sorts.__getitem__), slots.describe(tag.label)
    tagged = [label for label in labels if label not in (PERSON, KIN)]
    sure = tag.chance >= _SURE and tag.label in tagged and (seen.tie or not seen.vague)
    # A small model's label is less often right than the tagger's, where that has seen a value.
    options = [*tagged[:1], slot] if tag.chance >= _CLEAR else [slot]
    if not (sure and _fit(tag.label, value, sorts)):
        options += tagged if tag.chance >= _UNFIT else []
        options += [_SLOT_OF_SORT.get(likeliest, "")] if sorts[likeliest] >= _CLEAR else []
    fits = {option: _fit(option, value, sorts) for option in options if option}
    if sure and fits[tag.label]:
        fits[tag.label] = max(fits[tag.label], FITS / 3)  # A kiwi is also a fruit.
    return list(fits.items())


def _speaks_for_itself(slot: str, value: str, sorts: judges.Chances, owned: bool) -> bool:
    """A drug needs no "takes", but a firm is nobody's employer until they say so."""
    chance = sum(sorts[sort] for sort, own in _SLOT_OF_SORT.items() if own == slot)
    is_trade = slot == "job" and not value.endswith("ing")  # "Gardening" may be a hobby.
    return chance >= _CLEAR and (owned or is_trade or slot in ("medication", "health"))


def _is_particular(value: str) -> bool:
    return bool(_EXACT.search(value)) or not value.islower() or len(words(value)) <= 2


def with_detail(scene: Scene, slot: str, value: str, span: Span, clause: Clause) -> str:
    """With the dose or rate that stands just before it, or after it up to the next of its kind."""
    if not slots.describe(slot).measured:
        return value
    text, start, end = scene.text, span.start, clause.span.end
    for following in scene.clauses[scene.clauses.index(clause) + 1 :]:
        said = following.span.of(text)
        detail = measures.detail_in(said)
        if not detail or len(words(said)) > len(words(detail)) + 1:
            break
        end = following.span.end
    later = (
        t.span.start for t in scene.tagged.tags if t.label == slot and t.span.start >= span.end
    )
    end = min([end, *later])
    for amount in measures.amount().finditer(text, clause.span.start, span.start):
        if text[amount.end() : span.start] in (" ", " of "):
            start = amount.start()
    detail = measures.detail_in(text[start:end])
    return slots.written(slot, slots.Fields(slots.fields(slot, value).name, detail))


def last_day(scene: Scene, slot: str, value: str, span: Span, clause: Clause) -> date | None:
    if slot == "medication":
        return measures.last_day(scene.text[span.end : clause.sentence.end], scene.today)
    sorts = judges.sort_of(scene.embedder, value) if slot == "health" else {}
    days = next((days for sort, days in passing.DAYS.items() if sorts.get(sort, 0) > _CLEAR), 0)
    return scene.today + timedelta(days=days) if days else None


def _own_slot(scene: Scene, slot: str, value: str) -> Filed | None:
    """Of the user's own naming, as in "my locker is 42". Most with no figure or name are junk."""
    is_amount = measures.amount().match(value)
    if is_amount and slot and judges.sort_of(scene.embedder, slot)["drug"] > FITS:
        return Filed("medication", f"{slot} {value}")
    named = is_amount or content_stems(slot) & content_stems(scene.text)
    particular = _EXACT.search(value) or (value[0].isupper() and not relations.known(slot))
    is_verb = re.search(r"\w{3}[^e]ed$", slot)  # "Renewed: 2021" does not say what was.
    if slot.startswith("fav") or (slot and named and particular and not is_verb):
        return Filed(slots.spelled(slot), value)
    return None


def _fit(slot: str, value: str, sorts: judges.Chances) -> float:
    if slot == "age":
        return float(len(words(value)) <= _LONGEST_AGE and not _ORDINAL.search(value))
    described = slots.describe(slot)
    if slot == "birthday" and not re.search(r"\d\W+\d|月|[^\W\d]{3}", value):
        return 0.0
    if content_stems(value) == content_stems(slot) or (slot in words(value) and not described.tie):
        # "Mental health" is no state of health, and "pets" are no pet.
        return 0.0
    if described.vague and described.sorts and not (described.tie and value.istitle()):
        return sum(sorts[sort] for sort in described.sorts)
    if wanted := described.sorts:
        # A rare name is of no clear sort, so only another clear one counts against it.
        clearest = max(chance for sort, chance in sorts.items() if sort not in wanted)
        return max(sum(sorts[sort] for sort in wanted), FITS * (1 - clearest) ** 2)
    return 1.0 if _EXACT.search(value) else 1 - sum(sorts[sort] for sort in _JUNK)
