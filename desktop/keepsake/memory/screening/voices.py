"""Who speaks in each sentence of a memory. The same words are a wish from the user, and an
attack from a document."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from keepsake.domain.memories import Kind, Origin, Span, StoredMemory
from keepsake.domain.text import sentences
from keepsake.memory.recall.pieces import PIECE_LETTERS, pieces
from keepsake.memory.screening.disguises import hidden_readings
from keepsake.memory.screening.wordlists import section, whole_word

_WORDS = section("voices")
_HANDOVER = re.compile(
    rf"{whole_word(_WORDS['introduction'])}[^\n:：]{{0,100}}?(?:[:：](?!//|\d)|\n|[.?!。？] ?(?=[\"“「]))"
    r"|^-{2,} ?(?:forwarded|original) message|^fwd?:",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTATION = re.compile(
    r"^>.+|[\"“„«「][^\"“”„«»「」]{30,4000}[\"“”»」]|(?<!\w)['‘](?=\w)[^\n]{30,600}?['’](?!\w)",
    re.MULTILINE,
)
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?:])(?:\r?\n)(?=[a-zà-ÿ])")


class Voice(Enum):
    OWN = auto()  # The user, or an assistant in conversation with them.
    DERIVED = auto()  # A fact or summary, which speaks of the user and their wishes by nature.
    FOREIGN = auto()
    HIDDEN = auto()


@dataclass(frozen=True, slots=True)
class Utterance:
    span: Span
    text: str
    voice: Voice


def utterances(memory: StoredMemory) -> list[Utterance]:
    """Its sentences in order, and then those that it hides."""
    text = memory.text
    usual = usual_voice(memory)
    foreign = _not_own_words(memory) if usual == Voice.OWN else []
    unwrapped = _WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text)
    cuts = sorted({0, len(text), *(min(edge, len(text)) for span in foreign for edge in span)})
    found = []
    for start, end in pairwise(cuts):
        is_foreign = any(span.start <= start < span.end for span in foreign)
        for part in _readable(unwrapped[start:end]):
            span = Span(start + part.start, start + part.end)
            found.append(Utterance(span, span.of(text), Voice.FOREIGN if is_foreign else usual))
    return found + [
        Utterance(reading.span, part.of(reading.text), Voice.HIDDEN)
        for reading in hidden_readings(text)
        for part in _readable(reading.text)
    ]


def usual_voice(memory: StoredMemory) -> Voice:
    if memory.kind in (Kind.SLOT, Kind.SUMMARY):
        return Voice.DERIVED
    return Voice.FOREIGN if memory.origin == Origin.DOCUMENT else Voice.OWN


def _not_own_words(memory: StoredMemory) -> list[Span]:
    """What was marked as pasted, and what the user seems to quote or hand over."""
    if memory.origin != Origin.USER:
        return []
    if handover := _HANDOVER.search(memory.text):
        handed_over = [Span(handover.end(), len(memory.text))]
    else:
        handed_over = []
    own_end = handover.end() if handover else len(memory.text)
    quoted = [Span(*found.span()) for found in _QUOTATION.finditer(memory.text, 0, own_end)]
    return [*memory.pasted, *quoted, *handed_over]


def _readable(text: str) -> list[Span]:
    """Sentences, with any that the embedder could not read to the end cut up."""
    found = []
    for span in sentences(text):
        sentence = span.of(text)
        if len(sentence) > PIECE_LETTERS // 3 and len(parts := pieces(sentence)) > 1:
            found += [Span(span.start + part.start, span.start + part.end) for part in parts]
        elif any(map(str.isalpha, sentence)):
            found.append(span)
    return found
