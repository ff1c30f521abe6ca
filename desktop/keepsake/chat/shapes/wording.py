"""A table in words for the model: its rows, and then what code has worked out from them."""

from datetime import date

from keepsake.chat import prompt
from keepsake.chat.layout import Material, Quote, Row, Table
from keepsake.chat.shapes import counting
from keepsake.domain.chat import SIFTED, Shape
from keepsake.domain.memories import Kind
from keepsake.text.amounts import totals
from keepsake.text.sentences import questions_in

_LONG_AGO = 60  # Days, past which months say more.
_MONTH = 30.44


def worded(table: Table, material: Material, today: date, question: str) -> tuple[str, str]:
    """What stands before the question, and what follows it."""

    def listed(key: str, rows: list[Row]) -> str:
        lines = [line(table.shape, row, material, today) for row in rows]
        return prompt.listed(_phrase(key, days=days), lines)

    if table.shape == Shape.TOLD:
        whens = [_when(row) for row in table.rows if row.day]
        key = "on_agenda" if whens else "on_list" if table.rows else "after_told"
        return "", _phrase(key, when="; ".join(whens))
    first, last = (_weekday_and_day(each) if each else "" for each in (table.first, table.last))
    days = _phrase("days", first=first, last=last) if first else ""
    counted, others = ([row for row in table.rows if row.counts == way] for way in (True, False))
    heading = "said" if table.shape in (*SIFTED, Shape.ABOUT) else table.shape
    parts = [
        listed("near" if counted else heading, others),
        listed("counted", counted),
        "" if table.rows else f"{_phrase(heading, days=days)} {_phrase('nothing')}",
    ]
    rows = "\n\n".join(filter(None, parts))
    conclusion = _conclusion(table, material, today, question)
    if table.shape == Shape.LIMITS:  # A small model heeds only what it has just read.
        return "", rows and f"{rows}\n{conclusion}"
    return rows, f"{conclusion} {_phrase('partial')}" if table.partial else conclusion


def line(shape: Shape, row: Row, material: Material, today: date) -> str:
    source = material[row.quote.id]
    if shape in (Shape.LIMITS, Shape.MEDICINES):
        return _quoted(row.quote, material)
    if shape in (Shape.AGENDA, Shape.TASKS):
        when = _when(row)
        if shape == Shape.AGENDA and not row.at:  # Or the model makes one up.
            when = _phrase("no_time", when=when)
    else:
        when = "" if shape == Shape.LIST else _day(row).removesuffix(f" {today.year}")
    if shape == Shape.LATEST:
        when += f" ({_ago(row, today)})"
    # An entry's own day is the one that stands, and an earlier one beside it would mislead.
    known = None if shape in (Shape.AGENDA, Shape.TASKS) else date.fromisoformat(row.day)
    text = _quoted(row.quote, material, known)
    if row.changes:
        later = row.changes[-1]
        key = "changed" if later.later else "followed"
        text = _phrase(key, text=text, later=_quoted(later, material, known))
    elif row.quote.past and source.cuts != source.slips and shape != Shape.TIMELINE:
        text = _phrase("outdated", text=text)
    return f"{when}: {text}" if when else text


def _conclusion(table: Table, material: Material, today: date, question: str) -> str:
    counted = [row for row in table.rows if row.counts]
    if not counted:
        return _phrase("unsifted" if table.shape in SIFTED else f"after_{table.shape}")
    if questions_in(question)[1:]:  # A count or a total would answer only one of them.
        return _phrase("after_about")
    if table.shape == Shape.SUM and (sums := totals(counting.payments(counted, material))):
        return _phrase("mixed" if len(sums) > 1 else "sum", sums="; ".join(sums))
    if table.shape == Shape.LATEST:
        return _phrase("latest", last=_day(counted[-1]), ago=_ago(counted[-1], today))
    if table.shape not in (Shape.LIST, Shape.COUNT):
        return _phrase("timeline", last=_day(counted[-1]))
    listed = counting.members(counted, material, question) or list(map(_day, counted))
    return _phrase("list", count=len(listed), members="; ".join(listed))


def _quoted(quote: Quote, material: Material, row_day: date | None = None) -> str:
    """Given its row's day, with the date of any other that it speaks of."""
    source = material[quote.id]
    memory, text = source.memory, " ".join(source.words(quote).split()).replace('"', "'")
    text = source.dated(text, row_day) if row_day else text
    if memory.kind == Kind.SLOT:
        return (memory.value or "") if memory.slot == "reminder" else text
    return f'"{text}" ({source.title})' if source.title else f'"{text}"'


def _day(row: Row) -> str:
    return prompt.day_in_words(date.fromisoformat(row.day))


def _when(row: Row) -> str:
    return f"{row.day and _weekday_and_day(row.day)} {row.at}".strip()


def _weekday_and_day(day: str) -> str:
    return prompt.day_in_words(date.fromisoformat(day), weekday=True)


def _ago(row: Row, today: date) -> str:
    days = (today - date.fromisoformat(row.day)).days
    return _phrase(
        "months_ago" if days > _LONG_AGO else "ago", days=days, months=round(days / _MONTH)
    )


def _phrase(key: str, **values: object) -> str:
    return prompt.phrase("tables", key, **values)
