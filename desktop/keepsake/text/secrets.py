"""Finding passwords, card numbers and keys, and masking them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from keepsake.domain.memories import Kind, Span, StoredMemory
from keepsake.text.languages import matches, screening_patterns, whole_word
from keepsake.text.sentences import sentence_ends
from keepsake.text.spans import replaced

MASK = "•"
_REACH = 90  # Characters from a name to its value: room for "for the router in the attic is".
_ANNOUNCEMENT = 24  # Characters from "card number" to the number.
_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 16
_SHORTEST_PHRASE = 4  # Words.

_WORDS = screening_patterns("secrets")
_NAME = re.compile(
    whole_word("(?:{})".format("|".join(f"(?P<{n}>{_WORDS[n]})" for n in ("password", "key")))),
    re.IGNORECASE,
)
_PIN = re.compile(
    rf"{whole_word(_WORDS['pin'])}(?:[^\d.!?。\n]{{0,40}}?(?:{whole_word(_WORDS['joiner'])}|[:：=]))?"
    r"[ 码\"'“]{0,3}(?P<value>\d{3}-\d\d-\d{4}|\d{3,8})(?![\da-z]|[-.,/]\d| digit)",
    re.IGNORECASE,
)
_CARD_NAME = re.compile(whole_word(_WORDS["card"]), re.IGNORECASE)
_CARD_NUMBER = re.compile(_WORDS["card_number"], re.IGNORECASE)
_JOINER = re.compile(rf"(?:{whole_word(_WORDS['joiner'])}[ :：]*|[:：=] *)", re.IGNORECASE)
_BEFORE_NAME = re.compile(r"""(?<![^\s"'“])(?P<value>[^\s"'“”]+)["'”]? (?:as|is) (?:\w+ ){1,3}$""")
_LOOSE_JOINER = re.compile(r"\b(?:to|as|are|was)\b|=")
_REMARK = re.compile(_WORDS["remark"], re.IGNORECASE)
_PLACEHOLDER = re.compile(_WORDS["placeholder"], re.IGNORECASE)
_TECHNICAL = re.compile(_WORDS["technical"], re.IGNORECASE)

_KNOWN_KEY = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:sk|pk|rk)[-_](?=[\w-]{0,40}\d)[\w-]{16,} | gh[pousr]_\w{20,} | github_pat_\w{20,}
        | glpat-[\w-]{16,} | (?:hf|npm)_[A-Za-z0-9]{24,} | xox[abprs]-[\w-]{12,}
        | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})
    | -----BEGIN[A-Z ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----
        (?:\s*[A-Za-z0-9+/=.]{12,})+(?:\s*[A-Za-z0-9+/=]*\s*-----END[A-Z ]{0,40}-----)?""",
    re.VERBOSE | re.ASCII,
)
_BLANKED_KEY = re.compile(r"your|xxxx", re.IGNORECASE)
_IN_ADDRESS = re.compile(r"://[^\s/:@\[]{1,64}:(?P<value>[^\s/@]{4,128})@")
_DIGITS = re.compile(r"(?<![\d./=#-])\d{4}(?:[ -]?\d){9,15}(?!\d)", re.ASCII)
_GROUPED = re.compile(r"\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5}")
_CARD_LENGTHS = (16, 15, 14, 19)
_CARD_NETWORKS = "23456"  # First digits.
_TOKEN = re.compile(r"""https?://\S+|(?:(?![=:,;"'`])[!-~À-ɏ])+""")
_PHRASE = re.compile(
    r"""["'“‘`]?(?P<value>[a-z]+(?:[ -][a-z]+)*)(?:["'”’`,;，]|\s*$| [-–—(])""", re.I
)
_NOT_A_VALUE = re.compile(r"^https?:|^www\.|^[~.]?/|\.[a-z]{2,4}(?:/|$)|^[\d./-]+$")
SHOWN_CHARACTERS = 6000
_AROUND = 1200
_LONGEST_SECRET = 3500  # A private key of 4,096 bits.


def find_secrets(text: str) -> list[Span]:
    """Where the secrets are, in order. Spans may overlap."""
    found = [Span(*key.span()) for key in matches(_KNOWN_KEY, text) if not _is_blank(key[0])]
    found += [Span(*pin.span("value")) for pin in matches(_PIN, text)]
    found += [
        Span(*login.span("value"))
        for login in matches(_IN_ADDRESS, text)
        if not _PLACEHOLDER.search(login["value"]) and not _NAME.fullmatch(login["value"])
    ]
    return sorted({*found, *_cards(text), *_named_values(text)})


def masked(text: str) -> str:
    """`text` with a dot for each character of a secret, so that spans into it stay true."""
    return replaced(text, find_secrets(text), lambda secret: MASK * len(secret))


def _is_blank(key: str) -> bool:
    return _BLANKED_KEY.search(key[:_REACH]) is not None and not key.startswith("-")


def _cards(text: str) -> Iterator[Span]:
    """One number in ten passes Luhn's check by chance, so a card needs two signs."""
    for number in matches(_DIGITS, text):
        start, end = number.span()
        digits = re.sub(r"\D", "", number[0])
        # The expiry date often follows after a space, so the card may be only the first digits.
        valid = digits[0] in _CARD_NETWORKS and any(
            _passes_luhn(digits[:length]) for length in _CARD_LENGTHS if length <= len(digits)
        )
        grouped = _GROUPED.match(number[0]) is not None
        named = _CARD_NAME.search(text, max(0, start - _REACH), end + _REACH) is not None
        announced = _CARD_NUMBER.search(text, max(0, start - _ANNOUNCEMENT), start)
        alone = len(digits) == _CARD_LENGTHS[0] and _passes_luhn(digits) and valid
        if announced or alone or valid + grouped + named >= 2:
            yield Span(start, end)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _named_values(text: str) -> Iterator[Span]:
    """Values that follow a word such as "password" within its sentence."""
    for name in matches(_NAME, text):
        limit = min(len(text), name.end() + _REACH)
        stop = _stop(text, name.end(), limit + _REACH)
        end = stop.end if stop else min(len(text), limit + _REACH)
        joints = {joiner.end() for joiner in _JOINER.finditer(text, name.end(), limit)}
        for token in _TOKEN.finditer(text, name.end(), end):
            value = token[0].rstrip(".?)")
            introduced = token.start() in joints or token.start() - 1 in joints
            if token.start() < limit and _is_secret(value, bool(name["password"]), introduced):
                yield Span(token.start(), token.start() + len(value))
        before = _BEFORE_NAME.search(text, max(0, name.start() - _REACH), name.start())
        if before and name["password"] and _is_secret(before["value"], True, False):
            yield Span(*before.span("value"))
        if name["password"] and joints:
            yield from _plain_words(text, name.end(), min(joints), stop.start if stop else end)


def _stop(text: str, start: int, end: int) -> Span | None:
    """The end of the sentence. A value may follow dots, or stand on the line after a colon."""
    marks = sentence_ends(text, start, end)
    return next((m for m in marks if m.of(text) != "…" and text[m.start - 1] not in ":："), None)


def _is_secret(value: str, is_password: bool, introduced: bool) -> bool:
    if len(value) < _SHORTEST_PASSWORD or _TECHNICAL.fullmatch(value.rstrip("!")):
        return False
    if value.isdigit():
        return is_password and introduced
    if _PLACEHOLDER.search(value) or _NOT_A_VALUE.search(value):
        return False
    digit, symbol, mixed_case = (
        re.search(sign, value) is not None for sign in (r"\d", r"[!@#$%^&*+?].|\d!", "[a-z].*[A-Z]")
    )
    if is_password:
        return digit or (introduced and (symbol or (mixed_case and value[0].isupper())))
    return digit and (len(value) >= _SHORTEST_KEY or symbol or mixed_case)


def _plain_words(text: str, name_end: int, start: int, end: int) -> Iterator[Span]:
    """A password of ordinary words, which only its place in the sentence gives away."""
    phrase = _PHRASE.match(text, start, end)
    if not phrase:
        return
    # After these comes a verb, a remark or a variable as often as a password, unless it is quoted.
    if _LOOSE_JOINER.search(text, name_end, start) and phrase.start("value") == start:
        return
    words = re.split("[ -]", phrase["value"])
    remarks = sum(_REMARK.fullmatch(word) is not None for word in words)
    lone_word = len(words) == 1 and not remarks and len(words[0]) >= _SHORTEST_PASSWORD
    if lone_word or (len(words) >= _SHORTEST_PHRASE and not _has_grammar(words)):
        yield Span(*phrase.span("value"))


def _has_grammar(words: list[str]) -> bool:
    """Whether these read as a sentence, by its short joining words, and not as a random list."""
    return any(len(word) <= 4 and _REMARK.fullmatch(word) for word in words)


def without_secrets(memory: StoredMemory, focus: int = 0) -> StoredMemory:
    text = _masked_parts(memory.text, focus)
    if text == memory.text:
        return memory
    if memory.kind == Kind.SLOT and memory.value:
        # It takes the slot's name to tell that a value is a password.
        return replace(memory, text=text, value=text[-len(memory.value) :])
    return replace(memory, text=text)


def _masked_parts(text: str, focus: int) -> str:
    """The rest is blanked, so that spans into the text stay true.

    A scan for secrets holds the GIL, and one of 145,000 characters froze the window for 130 ms.
    """
    if len(text) <= SHOWN_CHARACTERS + _LONGEST_SECRET:
        return masked(text)
    shown = ""
    for start, end in ((0, SHOWN_CHARACTERS), (focus - _AROUND, focus + _AROUND)):
        if end > len(shown):
            start = max(start, len(shown))
            scanned = max(0, start - _LONGEST_SECRET)
            part = masked(text[scanned : end + _LONGEST_SECRET])[start - scanned : end - scanned]
            shown = _blanked(shown, start) + part
    return _blanked(shown, len(text))


def _blanked(text: str, length: int) -> str:
    return text if len(text) >= length else f"{text}…".ljust(length)
