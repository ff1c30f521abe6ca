"""The word lists in resources/languages (see its README), and telling languages apart."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

from keepsake.domain.locations import resource
from keepsake.text.words import has_cjk, words

Languages = tuple[str, ...]

ENGLISH = ("en",)
SPOKEN = ("en", "zh", "ja", "es", "fr", "de", "it", "pt", "nl")
"""Those that have a stop list and a grammar. Screening has words of a few more."""
_CJK = ("zh", "ja")
_LEAST_MARKERS = 2  # "Ben" is Dutch and "Mia" Italian, so one word proves nothing.
_KANA = re.compile(r"[\u3040-\u30ff]")
_LINE_BREAK = re.compile(r"\n\s*")
_WINDOW = 8000  # Characters: a few milliseconds for the slowest pattern.
_LONGEST_MATCH = 4000  # A private key.


@cache
def word_lists(code: str, file: str = "words") -> dict[str, Any]:
    path = resource("languages", code, f"{file}.toml")
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


@cache
def section(name: str, languages: Languages = SPOKEN, file: str = "words") -> dict[str, list[Any]]:
    """Each key of a section, with what each language has for it."""
    found: dict[str, list[Any]] = {}
    for code in languages:
        for key, entry in word_lists(code, file).get(name, {}).items():
            found.setdefault(key, []).append(entry)
    return found


def screening_section(name: str) -> dict[str, list[str]]:
    others = {path.parent.name for path in resource("languages").glob("*/screening.toml")}
    return section(name, (*SPOKEN, *sorted(others - set(SPOKEN))), "screening")


def screening_patterns(name: str) -> dict[str, str]:
    return {key: either(*entries) for key, entries in screening_section(name).items()}


@cache
def listed(name: str, *keys: str, languages: Languages = SPOKEN) -> frozenset[str]:
    """The words under these keys of a section."""
    entries = section(name, languages)
    return frozenset(" ".join(entry for key in keys for entry in entries.get(key, ())).split())


@cache
def cue(key: str, name: str = "cues", languages: Languages = SPOKEN) -> re.Pattern[str]:
    """The pattern under a key of a section. One that these languages lack matches nothing."""
    return re.compile(either(*section(name, languages).get(key, ["(?!)"])), re.IGNORECASE)


def has_cue(key: str, text: str, name: str = "cues", languages: Languages = SPOKEN) -> bool:
    return cue(key, name, languages).search(text.replace("’", "'")) is not None


def language_of(text: str) -> str:
    """By script, then by which language's common words are most frequent. English wins a tie."""
    if _KANA.search(text):
        return "ja"
    found = words(text)
    if has_cjk(text) and (has_cjk(found[0]) or sum(map(has_cjk, found)) * 2 > len(found)):
        return "zh"
    return _most_marked(found, 1)


def languages_in(text: str, known: str = "") -> Languages:
    """Those whose lists apply to `text`. English always does, since people mix it in."""
    main = known or _most_marked(words(text), _LEAST_MARKERS)
    return tuple(dict.fromkeys([*ENGLISH, *(_CJK if has_cjk(text) else ()), main]))


def either(*patterns: str) -> str:
    """One group of alternatives. Line breaks, and the indentation after them, are dropped."""
    return "(?:{})".format(_LINE_BREAK.sub("", "|".join(patterns)))


def numbered_groups(pattern: str) -> str:
    """A group's name may stand only once, so each gets a number."""
    numbers = count()
    return re.sub(r"\(\?P<(\w+)>", lambda group: f"(?P<{group[1]}{next(numbers)}>", pattern)


def any_of(*literals: str) -> str:
    """A pattern that prefers the longest of these."""
    return "|".join(map(re.escape, sorted(literals, key=len, reverse=True)))


def whole_word(pattern: str, also: str = "") -> str:
    """A word ends where a letter of a spaced script does, so Chinese matches anywhere."""
    letter = f"[a-zà-öø-ɏа-яё{also}]"
    return rf"(?:(?<!{letter})|(?!{letter})){pattern}(?:(?!{letter})|(?<!{letter}))"


def matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, a window at a time: one long scan would keep the GUI thread from running."""
    position = 0
    while position < len(text):
        edge = position + _WINDOW
        for found in pattern.finditer(text, position, edge + _LONGEST_MATCH):
            if found.start() >= edge:
                break
            position = found.end()
            yield found
        position = max(position, edge)


def _most_marked(found: list[str], least: int) -> str:
    marked = _languages_by_marker()
    votes = [code for word in found if word in marked for code in marked[word]]
    if 2 * votes.count("en") >= len(votes):  # The usual case, and no other can have more.
        return "en"
    best = max(SPOKEN, key=votes.count)
    return best if votes.count(best) >= least else "en"


@cache
def _languages_by_marker() -> dict[str, list[str]]:
    marked: dict[str, list[str]] = {}
    for code in SPOKEN:
        common = listed("stop", "slight", "function", languages=(code,))
        for word in common | listed("recognition", "markers", languages=(code,)):
            if not has_cjk(word):
                marked.setdefault(word, []).append(code)
    return marked
