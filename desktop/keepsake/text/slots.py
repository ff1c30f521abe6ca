"""Slot names, which are open-ended, when two values are the same, and which texts state one."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from keepsake.domain.locations import resource
from keepsake.domain.memories import Span
from keepsake.text import measures, relations
from keepsake.text.languages import listed, section, word_lists
from keepsake.text.sentences import sentences
from keepsake.text.terms import content_stems, stem
from keepsake.text.words import CJK_RUN, SPACED_WORD, folded, has_cjk, normalised, words

NOTE = "note"
REMINDER = "reminder"
ALIAS = "alias"
RELATIONSHIP = "relationship"
INSTRUCTION = "instruction"

_LISTS = ("synonyms", "sorts", "general")
_WORD = re.compile(f"{SPACED_WORD}[+#]*|{CJK_RUN.pattern}?")  # "C++", or one character.
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Slot:
    """resources/learning/slots.toml explains each field."""

    name: str
    many: bool = False
    synonyms: tuple[str, ...] = ()
    sorts: tuple[str, ...] = ()
    tie: bool = False
    measured: bool = False
    vague: float = 0.0
    opposite: str | None = None
    loose: bool = False
    pursuit: bool = False
    permanent: bool = False
    asked_only: bool = False
    general: tuple[str, ...] = ()
    topic: str = ""
    importance: float = 0.5


class Fields(NamedTuple):
    """The parts of a value. Only `fields` and `written` know how they are spelled as one."""

    name: str
    detail: str = ""
    """A dose or rate, or a relation."""


class Sentence(NamedTuple):
    span: Span
    text: str
    stems: frozenset[str]


class Value:
    """A fact's value, by the part with which others repeat it: "Rex" of "Rex (dog)"."""

    def __init__(self, whole: str | None) -> None:
        self.text = fields("", whole or "").name
        self.stems = content_stems(self.text)
        self.words = words(self.text)
        self._is_unspaced = has_cjk(self.text) or not self.words

    def is_in(self, sentence: Sentence) -> bool:
        if self._is_unspaced:
            return normalised(self.text) in normalised(sentence.text)
        if self.stems:
            return self.stems <= sentence.stems
        return set(self.words) <= set(words(sentence.text))

    def sentences_in(self, text: str) -> list[Sentence]:
        return [sentence for sentence in stemmed_sentences(text) if self.is_in(sentence)]


def stemmed_sentences(text: str) -> list[Sentence]:
    return [Sentence(span, span.of(text), content_stems(span.of(text))) for span in sentences(text)]


def canonical(name: str, in_use: Iterable[str] = ()) -> str:
    """The one name for a slot: the catalogue's, else one already in use, else `name` tidied."""
    key = _name_key(name)
    if key in _by_key():
        return _by_key()[key].name
    tidy = " ".join(name.replace("_", " ").split())
    return next((used for used in in_use if _name_key(used) == key), tidy)


def spelled(name: str) -> str:
    """In one way: "fav color" is "favourite colour"."""
    spellings = word_lists("en")["spellings"]
    return " ".join(spellings.get(word, word) for word in normalised(name).split())


def is_catalogued(name: str) -> bool:
    return _name_key(name) in _by_key()


def describe(name: str) -> Slot:
    """A slot outside the catalogue holds one value, as "locker" or "shoe size" does."""
    if known := _by_key().get(_name_key(name)):
        return known
    relation = relations.known(name)
    return Slot(name, many=relation is not None and describe(relation.slot).many)


@cache
def ties() -> frozenset[str]:
    return frozenset(slot.name for slot in _by_key().values() if slot.tie)


def fields(slot: str, value: str) -> Fields:
    name, bracket, detail = value.partition(" (")
    if describe(slot).measured and (parts := measures.parted(value))[1]:
        return Fields(parts[0], parts[1].rstrip(")") if bracket else parts[1])
    return Fields(name, detail.removesuffix(")")) if name else Fields(value)


def written(slot: str, value: Fields) -> str:
    if not value.detail:
        return value.name
    return " ".join(value) if describe(slot).measured else f"{value.name} ({value.detail})"


def topic_named(word: str) -> str | None:
    """The topic that a word such as "medical" stands for."""
    return next(
        (name for name in section("topics") if folded(word) in listed("topics", name)), None
    )


def meaningful_words(value: str) -> list[str]:
    """As written, less articles and the like. "Not" and "before" matter in a value."""
    found, slight = _WORD.findall(value), listed("stop", "slight") | listed("slots", "ignored")
    return [word for word in found if word.lower() not in slight] or found


@lru_cache(maxsize=20_000)
def stems(value: str) -> frozenset[str]:
    return frozenset(map(stem, meaningful_words(folded(value))))


def same_value(one: str, other: str) -> bool:
    if _NUMBER.findall(one) != _NUMBER.findall(other):  # 3/5 is not 5/3.
        return False
    return stems(one) == stems(other) if stems(one) else normalised(one) == normalised(other)


def says_less(one: str, other: str) -> bool:
    """Whether `one` is `other` with details left out, as "dog" is "Rex (dog)"."""
    return bool(stems(one)) and stems(one) < stems(other)


def fuller(slot: str, old: str, new: str) -> str:
    """Of two values for one thing, all that is known: "5mg" and "at night" add up."""
    first, second = fields(slot, old), fields(slot, new)
    if describe(slot).measured and not says_less(old, new):
        detail = measures.detail_in(f"{first.detail} {second.detail}")
        return (
            written(slot, Fields(first.name, detail))
            if says_less(first.detail, detail) or not first.detail
            else old
        )
    if describe(slot).tie and first.detail and second.detail:
        return written(slot, Fields(max(first.name, second.name, key=len), first.detail))
    return new if says_less(old, new) else old


def same_name(one: str, other: str) -> bool:
    """Tomas is Tomas Brandt, but Carl is not Carly: names are not stemmed."""
    shorter, longer = sorted((words(folded(one)), words(folded(other))), key=len)
    return bool(shorter) and shorter == longer[: len(shorter)]


@lru_cache(maxsize=2000)
def _name_key(name: str) -> str:
    return spelled(name.replace("_", " ")).removesuffix("s")


def of_topic(topic: str) -> set[str]:
    return {slot.name for slot in _by_key().values() if slot.topic == topic}


@cache
def _by_key() -> dict[str, Slot]:
    catalogue = tomllib.loads(resource("learning", "slots.toml").read_text("utf-8"))
    known = [_slot(name, entry) for name, entry in catalogue["slots"].items()]
    return {_name_key(name): slot for slot in known for name in (slot.name, *slot.synonyms)}


def _slot(name: str, entry: dict[str, Any]) -> Slot:
    lists: dict[str, Any] = {key: tuple(entry[key].split(", ")) for key in _LISTS if key in entry}
    return Slot(name, **(entry | lists))
