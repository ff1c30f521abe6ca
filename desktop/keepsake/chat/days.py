"""Dates for the "tomorrow" and "on Friday" of old messages. A small model counts from today."""

from collections.abc import Collection, Iterator
from datetime import date

from keepsake.chat import prompt
from keepsake.text import dates
from keepsake.text.languages import has_cue, language_of

_LANGUAGES = ("en", "zh")  # In several others, "tomorrow" is also the word for the morning.


def with_dates(text: str, said_on: date, arranged: Collection[date], known: date) -> str:
    """Each straight after its words, where the model heeds it. It is told the `known` day already.

    `arranged` are the days that the agenda took from the message.
    """
    if language_of(text) not in _LANGUAGES:
        return text
    for end, day in sorted(_days_meant(text, said_on, arranged), reverse=True):
        if day != known:
            end += 2 * text.startswith(("'s", "’s"), end)
            text = f"{text[:end]} [{prompt.day_in_words(day, weekday=True)}]{text[end:]}"
    return text


def _days_meant(text: str, said_on: date, arranged: Collection[date]) -> Iterator[tuple[int, date]]:
    """None in doubt: a bare "Friday" may be past, and "in two days" how long something took."""
    for period in dates.periods(text, said_on, dates.Tense.FUTURE):
        day = period.day
        if not (day and period.counted) or has_cue("vague", period.span.of(text), "time"):
            continue
        if period.counted == dates.Counted.SURELY or day in arranged:
            yield period.span.end, day
        elif len(moved := [each for each in arranged if _fits(period, each)]) == 1:
            yield period.span.end, moved[0]


def _fits(period: dates.Period, day: date) -> bool:
    """In a move, "Friday" is the one near the old day."""
    alike = {"weekday": period.first.weekday() == day.weekday(), "day": period.first.day == day.day}
    return alike.get(period.bare, False)
