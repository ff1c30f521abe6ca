"""The model picks out the rows that count, and code counts and adds them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from keepsake.chat.layout import Material, Row, Table
from keepsake.domain.arguments import storable
from keepsake.domain.chat import Shape
from keepsake.domain.memories import Span
from keepsake.models.json_reply import first_object
from keepsake.text.amounts import Amount, amounts_in
from keepsake.text.terms import content_stems
from keepsake.text.words import normalised, words

SIFTED = (Shape.LIST, Shape.COUNT, Shape.SUM, Shape.LATEST, Shape.TIMELINE)
MOST_ITEMS = 16
SCHEMA = {
    "type": "object",
    "properties": {"found": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_ITEMS}},
    "required": ["found"],
}
_TOLD_AGAIN = 3  # Days within which one amount, beside the same words, is one payment.


def sifted(table: Table, material: Material, reply: str) -> Table:
    """What the model picked counts only where a row has it."""
    listed = first_object(reply).get("found")
    items = (
        [storable(each) for each in listed if isinstance(each, str)]
        if isinstance(listed, list)
        else []
    )
    rows = list(table.rows)
    for item in items:
        places = (
            (bool(row.items), place, span)
            for place, row in enumerate(rows)
            if (span := _place_of(item, row, material, table.shape)) and span not in row.items
        )
        if found := min(places, default=None):
            _taken, place, span = found
            rows[place] = rows[place]._replace(items=(*rows[place].items, span))
    return replace(table, rows=tuple(rows))


def _place_of(item: str, row: Row, material: Material, shape: Shape) -> Span | None:
    """In the row's own words."""
    text = material[row.quote.id].words(row.quote)
    if shape == Shape.SUM:
        day = date.fromisoformat(row.day)
        wanted = {amount.value for amount in amounts_in(item, day)[:1]}
        return next((each.span for each in amounts_in(text, day) if each.value in wanted), None)
    parts = [re.escape(word) for word in re.findall(r"\w+", item)]
    edge = r"(?<![a-z\d])(?<!\d[.,])"
    found = parts and re.search(edge + r"\W*".join(parts), text, re.IGNORECASE)
    return Span(*found.span()) if found and words(item) else None


def items_of(row: Row, material: Material) -> list[str]:
    return [span.of(material[row.quote.id].words(row.quote)) for span in row.items]


def members(rows: Sequence[Row], material: Material) -> list[str]:
    """Each once, by its fullest name."""
    found: list[str] = []
    for item in sorted((i for row in rows for i in items_of(row, material)), key=len, reverse=True):
        if not any(set(words(item)) <= set(words(fuller)) for fuller in found):
            found.append(item)
    order = [normalised(item) for row in rows for item in items_of(row, material)]
    return sorted(found, key=lambda item: order.index(normalised(item)))


def payments(rows: Sequence[Row], material: Material) -> list[Amount]:
    """Each once, though it was told twice."""
    found: list[tuple[Amount, date, frozenset[str]]] = []
    for row in rows:
        text, day = material[row.quote.id].words(row.quote), date.fromisoformat(row.day)
        about = frozenset(each for each in content_stems(text) if not each.isdigit())
        earlier = {
            amount.value
            for amount, then, its in found
            if (day - then).days <= _TOLD_AGAIN and 2 * len(about & its) > min(len(about), len(its))
        }
        found += [
            (amount, day, about)
            for amount in amounts_in(text, day)
            if amount.span in row.items and amount.value not in earlier
        ]
    return [amount for amount, _day, _about in found]
