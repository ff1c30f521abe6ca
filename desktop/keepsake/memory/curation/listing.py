"""Memories as lists show them: with their source's title, and with secrets masked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from keepsake.domain.memories import Kind, StoredMemory
from keepsake.domain.text import shortened, words
from keepsake.memory.screening.secrets import masked
from keepsake.vault import browsing, conversations, memories
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction

SHOWN_CHARACTERS = 6000
_AROUND = 1200
_LONGEST_OPENING = 40
_LONGEST_SECRET = 3500  # A private key of 4,096 bits.


@dataclass(frozen=True, slots=True)
class Listed:
    memory: StoredMemory
    source_title: str
    """Of its conversation or document. A conversation without one goes by its first words."""


def listed(
    database: Database, ids: Iterable[int], focus: Callable[[StoredMemory], int] = lambda _memory: 0
) -> list[Listed]:
    """Of a very long text, only its start and the part around `focus` are kept."""
    found = database.read(_with_titles, ids)
    return [Listed(without_secrets(each, focus(each)), masked(title)) for each, title in found]


def first_mention(memory: StoredMemory, query: str) -> int:
    """Roughly where the longest word of a search, less its ending, first occurs."""
    word = max(words(query), key=len, default="")
    return max(0, memory.text.lower().find(word[: max(4, len(word) - 3)]))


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


def _with_titles(tx: Transaction, ids: Iterable[int]) -> list[tuple[StoredMemory, str]]:
    found = memories.get_many(tx, ids)
    titles = browsing.titles(tx, {memory.container_id or 0 for memory in found})
    untitled = [container_id for container_id, title in titles.items() if not title]
    for talk in conversations.listings(tx, untitled):
        # Masked first, since a secret that is cut short may not be known for one.
        titles[talk.id] = shortened(masked(talk.opening), _LONGEST_OPENING)
    return [(memory, titles.get(memory.container_id or 0, "")) for memory in found]
