"""An entry's day and time, in words."""

from datetime import date, time

from PySide6.QtCore import QDate, QLocale, QTime

from keepsake.domain.agenda import Entry
from keepsake.domain.translation import _
from keepsake.text.schedules import in_words


def date_text(day: date, pattern: str) -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), pattern)


def day_name(day: date) -> str:
    """With the month spelled out, so that "3/4" shows how it was read."""
    return date_text(day, _("ddd d MMM yyyy"))


def clock_text(at: time | None) -> str:
    return "" if at is None else QLocale().toString(QTime(at.hour, at.minute), "HH:mm")


def when_text(entry: Entry) -> str:
    first = f"{day_name(entry.day)} {clock_text(entry.at)}".strip() if entry.day else _("To do")
    return f"{first}, {in_words(entry.rule)}" if entry.rule else first
