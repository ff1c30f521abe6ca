"""A table in words for the model: its rows, and then what code has worked out from them."""

from datetime import date

from keepsake.chat import prompt
from keepsake.chat.layout import Material, Quote, Row, Table
from keepsake.chat.shapes import sifting
from keepsake.domain.chat import Shape
from keepsake.domain.memories import Kind
from keepsake.text.amounts import totals
from keepsake.text.languages import has_cue

_LONG_AGO = 60  # Days, past which months say more.
_MONTH = 30.44


def rows_of(table: Table, material: Material, today: date) -> str:
    lines = [line(table.shape, row, material, today) for row in table.rows]
    named = table.first and [_weekday_and_day(each) for each in (table.first, table.last)]
    days = _phrase("days", first=named[0], last=named[1]) if named else ""
    own = table.shape in (Shape.AGENDA, Shape.TASKS, Shape.LIMITS)
    heading = _phrase(table.shape if own else "said", days=days)
    return prompt.listed(heading, lines or [_phrase("nothing")])


def line(shape: Shape, row: Row, material: Material, today: date) -> str:
    source = material[row.quote.id]
    if shape == Shape.LIMITS:
        return source.line(row.quote)
    if shape in (Shape.AGENDA, Shape.TASKS):
        when = f"{row.day and _weekday_and_day(row.day)} {row.at}".strip()
    else:
        when = "" if shape == Shape.LIST else _day(row).removesuffix(f" {today.year}")
    if shape == Shape.LATEST:
        when += f" ({_ago(row, today)})"
    text = _quoted(row.quote, material)
    if row.changes:
        text = _phrase("changed", text=text, later=_quoted(row.changes[-1], material))
    elif row.quote.past and source.cuts != source.slips and shape != Shape.TIMELINE:
        text = _phrase("outdated", text=text)
    return f"{when}: {text}" if when else text


def conclusion(table: Table, material: Material, today: date, question: str) -> str:
    counted = [row for row in table.rows if row.items]
    shape, caution = table.shape, _phrase("partial") if table.partial else ""
    if not counted:
        advice = _phrase("unsifted" if shape in sifting.SIFTED else f"after_{shape}")
        return f"{advice} {caution}".strip()
    dated = [f"{_day(row)}: {', '.join(sifting.items_of(row, material))}" for row in counted]
    if shape == Shape.SUM:
        sums = totals(sifting.payments(counted, material))
        found = _phrase("mixed" if len(sums) > 1 else "sum", sums="; ".join(sums))
    elif shape == Shape.LATEST:
        found = _phrase("latest", last=dated[-1], ago=_ago(counted[-1], today))
    elif shape == Shape.TIMELINE:
        found = _phrase("timeline", steps="; then ".join(dated))
    else:
        listed = dated if counts_occasions(question) else sifting.members(counted, material)
        found = _phrase("list", count=len(listed), members="; ".join(listed))
    return f"{found} {caution}".strip()


def counts_occasions(question: str) -> bool:
    """Two swims at one pool are two times, and one pool."""
    return has_cue("occasions", question)


def _quoted(quote: Quote, material: Material) -> str:
    source = material[quote.id]
    memory, text = source.memory, " ".join(source.words(quote).split()).replace('"', "'")
    if memory.kind == Kind.SLOT:
        return (memory.value or "") if memory.slot == "reminder" else text
    return f'"{text}" ({source.title})' if source.title else f'"{text}"'


def _day(row: Row) -> str:
    return prompt.day_in_words(date.fromisoformat(row.day))


def _weekday_and_day(day: str) -> str:
    return prompt.day_in_words(date.fromisoformat(day), weekday=True)


def _ago(row: Row, today: date) -> str:
    days = (today - date.fromisoformat(row.day)).days
    return _phrase(
        "months_ago" if days > _LONG_AGO else "ago", days=days, months=round(days / _MONTH)
    )


def _phrase(key: str, **values: object) -> str:
    return prompt.phrase("tables", key, **values)
