"""The patterns kept in resources/screening."""

import tomllib
from functools import cache

from keepsake.domain.locations import resource

# A word ends where a letter of a spaced script ends, so Chinese and Japanese match anywhere.
_LETTER = r"[a-zà-öø-ɏа-яё]"


@cache
def section(name: str) -> dict[str, str]:
    """Each list of a section of words.toml, as one group of alternatives."""
    lists = tomllib.loads(resource("screening", "words.toml").read_text("utf-8"))[name]
    return {key: "(?:{})".format(value.replace("\n", "")) for key, value in lists.items()}


def whole_word(pattern: str) -> str:
    return rf"(?:(?<!{_LETTER})|(?!{_LETTER})){pattern}(?:(?!{_LETTER})|(?<!{_LETTER}))"
