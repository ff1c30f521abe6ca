"""What people call a medicine in place of its name: "the statin", "her water tablets"."""

import re
from functools import cache

from keepsake.domain.memories import Span
from keepsake.text.languages import cue, either, section


def spoken_of(text: str, value: str) -> Span | None:
    """Where `text` has an everyday name for the medicine in `value`, and not its own name."""
    for drugs, called in _kinds():
        drug, found = drugs.search(value), called.search(text)
        if drug and found and drug[0].lower() not in text.lower():
            return Span(*found.span())
    return None


def any_in(text: str) -> bool:
    return any(called.search(text) for _drugs, called in _kinds())


@cache
def _kinds() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    tablets = cue("tablets", "measures").pattern
    return [
        (
            re.compile(rf"\b[a-z]*(?:{either(kind['drugs'])})\b", re.IGNORECASE),
            re.compile(rf"\b(?:{kind['called'].format(tablets=tablets)})s?\b", re.IGNORECASE),
        )
        for kinds in section("medicines").values()
        for kind in kinds
    ]
