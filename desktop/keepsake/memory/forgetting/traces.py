"""Telling whether a sentence repeats something that is being forgotten."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from keepsake.domain.memories import Origin, Span, StoredMemory
from keepsake.domain.text import has_cjk, normalised, sentences, words
from keepsake.memory.forgetting.plan import Removal, without
from keepsake.memory.learning.slots import stems
from keepsake.memory.upkeep.vocabulary import content_words

# Names and numbers: a word with a digit, or one with a capital that does not begin its sentence.
_NAME = re.compile(r"\w*\d\w*|(?<=[^\s.!?][ ,])[^\W\da-z_]\w+")
_FEWEST_SHARED = 2  # One shared word is a topic, not a repeat.
_PARAPHRASE = 0.5
_QUOTATION = 0.8


class Echo(IntEnum):
    NONE = 0
    HINT = 1  # It shares a word that the user has used nowhere else.
    REPEAT = 2
    CERTAIN = 3  # So close that it counts in a reply that never saw the memory.


@dataclass(frozen=True, slots=True)
class Sentence:
    span: Span
    text: str
    terms: frozenset[str]


@dataclass(frozen=True, slots=True)
class Trace:
    """The words by which something forgotten can be recognised."""

    memory: StoredMemory
    words: frozenset[str]
    sentences: tuple[frozenset[str], ...]
    names: frozenset[str]

    def echo_in(self, sentence: Sentence, telling: frozenset[str]) -> Echo:
        """`telling` are those of its terms that nothing else of the user's has."""
        shared = telling & sentence.terms
        if self.memory.value and states(sentence, self.memory.value):
            slot_named = terms(self.memory.slot or "") & sentence.terms
            return Echo.CERTAIN if shared or slot_named else Echo.REPEAT
        overlap = max((_overlap(said, sentence.terms) for said in self.sentences), default=0.0)
        if overlap >= _QUOTATION or (shared and overlap >= _PARAPHRASE):
            return Echo.CERTAIN
        if shared and shared & (self.names | _names(sentence.text)):
            return Echo.REPEAT if self.memory.origin == Origin.ASSISTANT else Echo.CERTAIN
        if overlap >= _PARAPHRASE:
            return Echo.REPEAT
        return Echo.HINT if shared and self.memory.origin == Origin.USER else Echo.NONE


def trace_of(removal: Removal) -> Trace:
    memory = removal.memory
    pieces = [core(memory.value)] if memory.value else removal.pieces
    said = [span.of(piece) for piece in pieces for span in sentences(piece)]
    staying = set(words(without(memory.text, removal.cuts))) if removal.cuts else set()
    return Trace(
        memory,
        frozenset(word for text in said for word in content_words(text)) - staying,
        tuple(terms(text) for text in said),
        frozenset().union(*map(_names, said)),
    )


def split(text: str) -> list[Sentence]:
    return [Sentence(span, span.of(text), terms(span.of(text))) for span in sentences(text)]


def terms(text: str) -> frozenset[str]:
    return frozenset(map(term, content_words(text)))


@lru_cache(maxsize=20_000)
def term(word: str) -> str:
    return word if has_cjk(word) else " ".join(sorted(stems(word)))


def core(value: str) -> str:
    """The part by which others repeat a value: "Rex" of "Rex (dog)"."""
    return value.split(" (")[0] or value


def states(sentence: Sentence, value: str) -> bool:
    if not has_cjk(value) and (wanted := terms(core(value))):
        return wanted <= sentence.terms
    if has_cjk(value) or not words(value):
        return normalised(core(value)) in normalised(sentence.text)
    return set(words(core(value))) <= set(words(sentence.text))


def _names(sentence: str) -> frozenset[str]:
    found = _NAME.findall(sentence)
    return terms(" ".join(w for w in found if w != w.lower() or any(map(str.isdigit, w))))


def _overlap(said: frozenset[str], other: frozenset[str]) -> float:
    shared = len(said & other)
    return shared / len(said) if shared >= _FEWEST_SHARED else 0.0
