"""Following plans and to-dos through the later messages that move, finish or cancel them.

It is worked out afresh each time, so forgetting a message takes back whatever that changed.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from keepsake.domain.agenda import Act, Entry, EntryKind, Excerpt, Statement
from keepsake.domain.memories import StoredMemory
from keepsake.text import dates, relations, times
from keepsake.text.languages import cue, has_cue, listed
from keepsake.text.names import capitalised_spans
from keepsake.text.spans import replaced
from keepsake.text.terms import content_stems, stem

FOLLOWED = (Act.TASK, Act.PLAN, Act.MOVED, Act.CANCELLED, Act.DONE)
TASK_DAYS = 120
"""A to-do that nobody has spoken of for this long is taken to be dropped."""
_SAME_BREATH = timedelta(hours=1)
_OWNER = re.compile(r"\b\w+(?=['’]s\b)")


@dataclass(frozen=True)
class Said:
    statement: Statement
    message: StoredMemory

    @property
    def text(self) -> str:
        return self.statement.span.of(self.message.text)

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.message.id, self.statement.span)

    @cached_property
    def timeless(self) -> str:
        today = self.message.at.date()
        when = [period.span for period in dates.periods(self.text, today, dates.Tense.FUTURE)]
        when += [clock.span for clock in [times.clock_in(self.text)] if clock]
        return " ".join(replaced(self.text, when, lambda _time: " ").split())

    @cached_property
    def topic(self) -> frozenset[str]:
        """What it is about: its words, less the times and those of arranging."""
        found = content_stems(self.timeless)
        return found - set(map(stem, listed("agenda", "arranging")))

    @cached_property
    def people(self) -> frozenset[str]:
        """Who has two appointments is no sign that they are the same one."""
        leads = self.statement.act in (Act.PLAN, Act.TASK)  # "Noor has…", and not "…at Ullock"
        named = [s.of(self.text) for s in capitalised_spans(self.text) if leads and not s.start]
        kin = [w for w in relations.words_in(self.text) if relations.meaning(w).slot != "contact"]
        return content_stems(" ".join([*named, *kin, *_OWNER.findall(self.text)]))


@dataclass(frozen=True)
class Thread:
    entry: Entry
    said: tuple[Said, ...]

    def is_open(self, today: date) -> bool:
        entry, last_heard = self.entry, self.said[-1].message.at.date()
        if entry.is_task:
            return (
                not entry.ended
                and (today - max(entry.day or date.min, last_heard)).days <= TASK_DAYS
            )
        return not entry.ended and (entry.day or today) >= today


def follow(history: Iterable[Said]) -> list[Thread]:
    """`history` is in the order said."""
    threads: list[Thread] = []
    still_open: list[int] = []
    for said in history:
        act, today = said.statement.act, said.message.at.date()
        still_open = [place for place in still_open if threads[place].is_open(today)]
        fit, place = max(
            ((_fit(threads[p], said, p == len(threads) - 1), p) for p in still_open), default=(0, 0)
        )
        if fit:
            threads[place] = Thread(_changed(threads[place], said), (*threads[place].said, said))
        elif act == Act.TASK or (act in (Act.PLAN, Act.MOVED) and said.statement.day):
            day, at = said.statement.day, said.statement.at
            title = _title(said.text)
            entry = Entry(EntryKind.NOTED, said.excerpt, title, day, at, is_task=act == Act.TASK)
            still_open.append(len(threads))
            threads.append(Thread(entry, (said,)))
    return threads


def _fit(thread: Thread, said: Said, is_latest: bool) -> float:
    """How surely `said` speaks of this entry. It is 0 in doubt, since a change hides a truth."""
    entry, act, first = thread.entry, said.statement.act, thread.said[0]
    known = frozenset().union(*(each.topic for each in thread.said))
    shared = said.topic & known
    telling = shared - (said.people | first.people)
    says_no_more = shared == said.topic
    if said.message.id == first.message.id and act != Act.MOVED:
        return 0
    if act == Act.PLAN:  # Said again.
        agrees = said.statement.day == entry.day and said.statement.at in (
            None,
            entry.at or said.statement.at,
        )
        return len(telling) * agrees
    if act in (Act.TASK, Act.DONE):
        most = len(shared) >= 2 and 2 * len(shared) >= min(len(first.topic), len(said.topic))
        enough = (most and bool(telling)) or (bool(shared) and shared in (said.topic, first.topic))
        return len(shared) * (enough and entry.is_task)
    named = dates.days_ahead(said.text, said.message.at.date())[: -1 if act == Act.MOVED else None]
    by_day = any(period.day == entry.day for period in named)
    last = thread.said[-1].message
    just_said = (
        is_latest
        and last.container_id == said.message.container_id
        and said.message.at - last.at <= _SAME_BREATH
        and (not said.topic or has_cue("same_thing", said.text, "agenda"))
    )
    if telling or (shared and (says_no_more or by_day or len(shared) > 1)):
        return len(shared) + by_day
    return (just_said or (by_day and not said.topic)) / 2


def _title(text: str) -> str:
    return cue("joining", "agenda").sub("", text).rstrip(" ,.。")


def _changed(thread: Thread, said: Said) -> Entry:
    entry, new = thread.entry, said.statement
    if new.act in (Act.TASK, Act.PLAN):
        return replace(entry, day=new.day or entry.day, at=new.at or entry.at)
    entry = replace(entry, changes=(*entry.changes, said.excerpt))
    if new.act != Act.MOVED:
        return replace(entry, ended=new.act)
    today = said.message.at.date()
    days = dates.days_ahead(said.text, today, near=entry.day)
    day = days[-1].day if days else entry.day if new.at else None
    entry = replace(entry, title=_title(thread.said[0].timeless) or entry.title)
    return replace(entry, day=day, at=new.at or entry.at, is_task=entry.is_task or day is None)
