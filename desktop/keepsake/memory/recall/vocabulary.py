"""The word lists that recall reads, from resources/words/recall."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any

from keepsake.domain.locations import resource

WORD_START = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
WORD_END = r"(?:(?![a-z0-9])|(?<![a-z0-9]))"
"""Unlike a word boundary, these also hold between two Chinese characters."""


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads(resource("words", "recall", f"{name}.toml").read_text("utf-8"))


def any_of(entries: Iterable[str]) -> str:
    """A pattern for the alternatives in these entries, which prefers the longest."""
    options = [option for entry in entries for option in entry.split("|")]
    return "|".join(map(re.escape, sorted(options, key=len, reverse=True)))


def has_cue(name: str, text: str) -> bool:
    return cue(name).search(text.replace("’", "'")) is not None


@cache
def cue(name: str) -> re.Pattern[str]:
    past = "|".join({forms[1] for forms in irregular_forms().values()})
    pattern = word_lists("cues")[name].replace("\n", "").replace("{past}", past)
    return re.compile(pattern, re.IGNORECASE)


@cache
def framing_words() -> frozenset[str]:
    return frozenset(word_lists("english")["framing_words"].split())


@cache
def empty_words() -> frozenset[str]:
    """English words that say nothing about what a text is about."""
    return framing_words() | frozenset(word_lists("english")["function_words"].split())


@cache
def empty_cjk_words() -> re.Pattern[str]:
    return re.compile(any_of(word_lists("cjk")["function_words"].split()))


@cache
def irregular_forms() -> dict[str, tuple[str, ...]]:
    """All the forms of a word, by each of them."""
    groups = re.split(r"[|\n]", word_lists("english")["irregular_forms"])
    return {form: tuple(group.split()) for group in groups for form in group.split()}


@cache
def near_words() -> dict[str, tuple[str, ...]]:
    """The particular words that a general one may stand for."""
    entries = word_lists("near").items()
    return {
        form: tuple(particular.split())
        for general, particular in entries
        for word in general.split()
        for form in (word, f"{word}s")
    }


@cache
def calendar_words() -> frozenset[str]:
    time = word_lists("time")
    entries = [*time["months"], *time["weekdays"], *time["phrases"]]
    return frozenset(word for entry in entries for word in entry.split("|"))
