"""The model tells which rows count, one row at a time, and names what a list is made of.

Shown them all at once, a 3B model picks half of the right ones and many wrong ones.
"""

import re
from collections.abc import Callable, Sequence

from keepsake.chat import prompt
from keepsake.chat.layout import Material, Row
from keepsake.domain.arguments import storable
from keepsake.domain.chat import Shape
from keepsake.domain.memories import Span
from keepsake.domain.models import ChatChunk, ChatRequest, Message, whole_text
from keepsake.models.json_reply import first_object
from keepsake.text.control_tokens import defused

Ask = Callable[[ChatRequest], list[ChatChunk]]
"""Puts a request after the conversation so far."""

# A small model's "yes" is seldom its likeliest word, but is far likelier for a row that counts.
_LEAST_CHANCE, _SHARE_OF_BEST = 0.02, 0.1
_SHARE_FOR_A_SUM = 0.25  # Every row has an amount, and so looks a little like the answer.
_MOST_ITEMS, _TOKENS_AN_ITEM = 30, 14
_SCHEMA = {
    "type": "object",
    "properties": {
        "names": {"type": "array", "items": {"type": "string"}, "maxItems": _MOST_ITEMS}
    },
    "required": ["names"],
}


def judged(
    shape: Shape, rows: Sequence[Row], material: Material, question: str, ask: Ask
) -> list[Row] | None:
    """The likeliest first. None if the model does not answer yes or no."""
    chances: list[float] = []
    for row in rows:
        text = prompt.phrase("sifting", "judge", question=question, words=_words(row, material))
        chance = _chance_of_yes(ask(ChatRequest(_asking(text), 1, weighs=True)))
        if chance is None and not chances:
            return None
        chances.append(chance or 0.0)
    share = _SHARE_FOR_A_SUM if shape == Shape.SUM else _SHARE_OF_BEST
    bar = max(_LEAST_CHANCE, share * max(chances, default=0))
    order = sorted(range(len(rows)), key=lambda place: -chances[place] * (chances[place] >= bar))
    return [rows[place]._replace(counts=chances[place] >= bar) for place in order]


def named(rows: Sequence[Row], material: Material, question: str, ask: Ask) -> list[Row]:
    """A name is kept only where a row that counts has it."""
    rows, counted = list(rows), [_words(row, material) for row in rows if row.counts]
    text = prompt.phrase("sifting", "name", question=question, notes="\n- ".join(counted))
    request = ChatRequest(
        _asking(text), _TOKENS_AN_ITEM * (len(counted) + 2), schema=_SCHEMA, copies=True
    )
    listed = first_object(whole_text(ask(request))).get("names") if counted else []
    for name in listed if isinstance(listed, list) else []:
        parts = map(re.escape, re.findall(r"\w+", storable(str(name))))
        wanted = re.compile(r"(?<![a-z\d])" + r"\W*".join(parts), re.IGNORECASE)
        for place, row in enumerate(rows):
            found = wanted.search(material[row.quote.id].words(row.quote))
            if row.counts and found and found[0] and Span(*found.span()) not in row.items:
                rows[place] = row._replace(items=(*row.items, Span(*found.span())))
    return rows


def _chance_of_yes(chunks: Sequence[ChatChunk]) -> float | None:
    options = next((chunk.options for chunk in chunks if chunk.options), None)
    chances = {"yes": 0.0, "no": 0.0}
    for token, chance in (options or {whole_text(chunks): 1.0}).items():
        if (word := token.strip(" \n.").lower()) in chances:
            chances[word] += chance
    return chances["yes"] if any(chances.values()) else None


def _words(row: Row, material: Material) -> str:
    return " ".join(material[row.quote.id].words(row.quote).split())


def _asking(text: str) -> tuple[Message]:
    return (Message("user", defused(text)),)
