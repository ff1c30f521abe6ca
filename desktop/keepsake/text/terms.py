"""The words that say what a text is about, and their stems."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import snowballstemmer

from keepsake.text.languages import (
    SPOKEN,
    Languages,
    any_of,
    cue,
    languages_in,
    listed,
    word_lists,
)
from keepsake.text.words import CJK_RUN, folded, has_cjk, words

# Chinese has no spaces, so a word is looked up as its overlapping pairs and its single characters.
# A word of two characters then weighs as much as one English word.
_PAIR_WEIGHT = 0.6
_CHARACTER_WEIGHT = 0.4
_SHORTEST_STEMMED, _LONGEST_STEMMED = 3, 64  # As in the keyword index.
# SQLite has two rules that Porter added later, and Snowball's original lacks.
_LATER_RULES = re.compile(r"[aeiouy][^aeiou].*(?:(?P<bli>bli)|logi)$")


class Term(NamedTuple):
    """A word to look up."""

    word: str
    weight: float = 1.0
    unfinished: bool = False
    """It is still being typed, so it matches any word that it begins."""

    @property
    def forms(self) -> tuple[str, ...]:
        return _irregular_forms().get(self.word, (self.word,))

    @property
    def near(self) -> tuple[str, ...]:
        """The particular words that this general one may stand for."""
        return _near_words().get(self.word, ())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Porter's stem, without case or accents: what the keyword index takes the word for."""
    word = folded(word)
    if not _SHORTEST_STEMMED <= len(word) <= _LONGEST_STEMMED or has_cjk(word):
        return word
    porter = snowballstemmer.stemmer("porter")  # It keeps its place, so threads cannot share one.
    found = str(porter.stemWord(word))
    if later := _LATER_RULES.search(found):
        return str(porter.stemWord(found[:-1] + "e" * bool(later["bli"])))
    return found


def stop_words(languages: Languages = SPOKEN) -> frozenset[str]:
    return listed("stop", "slight", "function", "framing", languages=languages)


def content_words(text: str) -> list[str]:
    """For comparing texts. Every language's list applies, so that both lose the same words."""
    light, stop = listed("stop", "light"), stop_words()
    return [word for word in words(_parted(text)) if word not in stop and word not in light]


def content_stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))


def terms_of(text: str) -> list[Term]:
    """For searching. Only its own languages' lists apply: "die" is empty in German alone."""
    kept, stop = _parted(cue("pleasantry").sub(" ", text)), stop_words(languages_in(text))
    kept = cue("particles", "stop", ("ko",)).sub("", kept)
    return _weighted(kept, [word for word in words(kept) if word not in stop])


def all_terms_of(text: str) -> list[Term]:
    """For a search such as "The Who", which has nothing but common words."""
    return _weighted(text, words(text))


def _weighted(text: str, found: list[str]) -> list[Term]:
    weights = {word: _PAIR_WEIGHT if len(word) > 1 and has_cjk(word) else 1.0 for word in found}
    for character in "".join(CJK_RUN.findall(text)):
        weights.setdefault(character, _CHARACTER_WEIGHT)
    return [Term(word, weight) for word, weight in weights.items() if words(word)]


def _parted(text: str) -> str:
    """With a space for each Chinese or Japanese stop word, since nothing else marks them off."""
    return _cjk_stop_words().sub(" ", text) if has_cjk(text) else text


@cache
def _cjk_stop_words() -> re.Pattern[str]:
    return re.compile(any_of(*filter(has_cjk, stop_words())))


@cache
def _irregular_forms() -> dict[str, tuple[str, ...]]:
    groups = re.split(r"[|\n]", word_lists("en")["forms"]["irregular"])
    return {form: tuple(group.split()) for group in groups for form in group.split()}


@cache
def _near_words() -> dict[str, tuple[str, ...]]:
    return {
        form: tuple(particular.split())
        for general, particular in word_lists("en")["near"].items()
        for word in general.split()
        for form in (word, f"{word}s")
    }
