"""Choosing a passphrase."""

import secrets

from keepsake.domain.translation import _

SHORTEST = 8
_CONSONANTS = "bdfghjkmnprstvwz"
_VOWELS = "aeiou"
_WORDS = 5  # Each gives 16.6 bits, so 83 in all.


def suggestion() -> str:
    """Made-up words that can be said aloud and typed on any keyboard."""
    pattern = (_CONSONANTS, _VOWELS, _CONSONANTS, _VOWELS, _CONSONANTS)
    return "-".join("".join(map(secrets.choice, pattern)) for _word in range(_WORDS))


def objection(passphrase: str, repeated: str) -> str | None:
    if len(passphrase) < SHORTEST:
        return _("Use at least {count} characters. Several words are best.").format(count=SHORTEST)
    if passphrase != repeated:
        return _("The two passphrases differ. Type the same one twice.")
    return None
