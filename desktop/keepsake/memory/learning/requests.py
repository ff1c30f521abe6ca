"""What the user asks for outright: "remember", "remind me", "forget" and "from now on"."""

import re
from datetime import datetime

from keepsake.domain.agenda import Schedule
from keepsake.domain.memories import ASSISTANT, Span
from keepsake.domain.people import USER, Person
from keepsake.memory.learning.claim import Certainty, Claim
from keepsake.memory.learning.grammar import Language, grammar_of
from keepsake.text import dates, schedules, slots, times
from keepsake.text.authorship import BLANK, own_words
from keepsake.text.sentences import sentences
from keepsake.text.spans import replaced

_EDGES = " \t.,;:!?。，、；：！？-–—"
_LONGEST_FORGET_REQUEST = 500
_PART_OF_DAY = len(" in the afternoon")


def forget_request(text: str) -> str | None:
    """What "forget that…" names. None for other text, and for a mere "forget it"."""
    own = own_words(text[:_LONGEST_FORGET_REQUEST])
    for span in sentences(own):
        sentence = span.of(own)
        if found := grammar_of(sentence)["forget"].search(sentence):
            return _what(found, span.of(text)) or None
    return None


def reminds(sentence: str) -> bool:
    return bool(grammar_of(sentence)["remind"].search(sentence))


def request_in(own: str, text: str, span: Span, now: datetime) -> tuple[Claim | None, int]:
    """A sentence's reminder, note or standing instruction, and where in it the request begins.

    What leads up to a request may still give a fact: "I'm dyslexic, so from now on…".
    """
    sentence, original = span.of(own), span.of(text)
    language = grammar_of(sentence)
    if (found := language["remind"].search(sentence)) and (
        reminder := _reminder(found, original, span, language, now)
    ):
        return reminder, found.start()
    if (found := language["remember"].search(sentence)) and (what := _what(found, original)):
        instruction = None if BLANK in sentence else _instruction(what, span, language)[0]
        note = Claim(USER, slots.NOTE, what, span, certainty=Certainty.ASKED)
        return (instruction, found.start()) if instruction else (note, len(sentence))
    if found := language["forget"].search(sentence):
        return None, found.start()
    return _instruction(sentence, span, language)


def _reminder(
    found: re.Match[str], original: str, span: Span, language: Language, now: datetime
) -> Claim | None:
    lead = found.groupdict().get("when") or ""
    when, rest = _take_schedule(f"{lead}\n{_what(found, original)}", now, language)
    what = rest.partition("\n")[2]
    for pattern, replacement in language.table("reminder_trimmings"):
        what = pattern.sub(replacement, " ".join(what.strip(_EDGES).split()))
    if not (when or language["task"].match(_what(found, original))):
        return None
    value = " ".join(what.strip(_EDGES).split()) or original.strip(_EDGES)
    return Claim(USER, slots.REMINDER, value, span, certainty=Certainty.ASKED, schedule=when)


def _take_schedule(text: str, now: datetime, language: Language) -> tuple[Schedule | None, str]:
    """When a reminder is for, and `text` without the words that say so."""
    space, now = "" if language.code in ("zh", "ja") else " ", now.replace(tzinfo=None)
    if soon := times.shortly(text, now):
        at = soon[0].replace(second=0, microsecond=0)
        return Schedule(at.date(), at.time()), replaced(text, [soon[1]], lambda _time: space)
    repeat, exact = times.repeat_in(text), times.clock_in(text)
    # In "to book the evening class", the evening is no time.
    rough = times.clock_in(re.split(language["before_task"], text)[0], roughly=True)
    rough = rough or (repeat and times.clock_in(text[: repeat.span.end + _PART_OF_DAY], True))
    clock = exact or rough
    said = [each.span for each in (repeat, exact) if each]
    day, rest = dates.take_day(replaced(text, said, lambda _time: space), now.date(), language.code)
    if not (day or clock or repeat):
        return None, rest
    if clock and (part := times.part_in(rest)) and (rough or part.start > len(rest) - _PART_OF_DAY):
        rest = replaced(rest, [part], lambda _time: space)
    rule = repeat.rule if repeat else ""
    return schedules.beginning(now, day, clock.at if clock else None, rule), rest


def _instruction(sentence: str, span: Span, language: Language) -> tuple[Claim | None, int]:
    for pattern, template in language.table("instructions"):
        found = pattern.search(sentence.rstrip(_EDGES))
        if found and BLANK not in found[0]:
            value = " ".join(found.expand(template).split()).strip(_EDGES)
            topics = [slot for topic, slot in language.table("reply_slots") if topic.search(value)]
            slot = topics[0] if len(topics) == 1 else slots.INSTRUCTION
            claim = Claim(Person(ASSISTANT), slot, value, span, certainty=Certainty.ASKED)
            return claim, found.start()
    return None, len(sentence)


def _what(found: re.Match[str], original: str) -> str:
    name = next(name for name, text in found.groupdict().items() if text and name != "when")
    return original[found.start(name) : found.end(name)].strip(_EDGES)
