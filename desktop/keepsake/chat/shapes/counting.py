"""Counting and adding the rows that count, so that each member and each payment counts once."""

from collections.abc import Sequence
from datetime import date

from keepsake.chat.layout import Material, Row
from keepsake.memory.profile import people
from keepsake.text.amounts import Amount, amounts_in, units_in
from keepsake.text.languages import has_cue
from keepsake.text.terms import content_stems
from keepsake.text.words import words
from keepsake.vault.tables.transaction import Transaction

_TOLD_AGAIN = 3  # Days within which one amount, beside the same words, is one payment.


def items_of(row: Row, material: Material) -> list[str]:
    return [span.of(material[row.quote.id].words(row.quote)) for span in row.items]


def without_rivals(
    tx: Transaction, rows: Sequence[Row], material: Material, question: str
) -> list[Row]:
    """Asked about one client or pet, less the rows that name only another. The model takes them."""
    asked = people.in_text(tx, question)
    if len(asked) != 1 or not (asked[0].name and asked[0].relation):
        return list(rows)
    own = content_stems(" ".join([asked[0].name, *asked[0].aliases]))
    peers = people.alongside(tx, asked[0])
    theirs = content_stems(" ".join(peer.name for peer in peers)) - content_stems(question)
    return [
        row
        for row in rows
        for said in [content_stems(material[row.quote.id].memory.text)]
        if said & own or not said & theirs
    ]


def with_amount(row: Row, material: Material, question: str) -> Row:
    """Of several, that in the unit asked for, or else money, or else the largest bare number."""
    asked = units_in(question)

    def fit(amount: Amount) -> tuple[object, ...]:
        is_money = bool(amount.unit) and not amount.unit.isalpha()
        return amount.unit in asked, is_money, not amount.unit, amount.value

    found = amounts_in(material[row.quote.id].words(row.quote), date.fromisoformat(row.day))
    return row._replace(items=(max(found, key=fit).span,) if found else ())


def members(rows: Sequence[Row], material: Material, question: str) -> list[str]:
    """Each once, by its fullest name. None where it is the rows themselves that are counted."""
    if has_cue("occasions", question):  # Two swims at one pool are two times.
        return []
    named = [item for row in rows for item in items_of(row, material)]
    found: list[str] = []
    for item in sorted(named, key=len, reverse=True):
        if not any(set(words(item)) <= set(words(fuller)) for fuller in found):
            found.append(item)
    return sorted(found, key=named.index)


def payments(rows: Sequence[Row], material: Material) -> list[Amount]:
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
