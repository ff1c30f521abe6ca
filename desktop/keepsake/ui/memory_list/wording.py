"""Memories in the user's words."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from PySide6.QtCore import QDate, QLocale

from keepsake.domain.browsing import Listed
from keepsake.domain.clock import local_time
from keepsake.domain.memories import (
    ASSISTANT,
    ME,
    Kind,
    Origin,
    Scope,
    State,
    StoredMemory,
    is_reply,
)
from keepsake.domain.translation import _
from keepsake.text import slots
from keepsake.text.excerpts import snippet
from keepsake.text.words import has_cjk
from keepsake.ui.kit.widgets import day_text
from keepsake.ui.memory_list.formatting import formatted, with_boxes
from keepsake.ui.memory_list.rows import Row

ICONS = {
    Kind.SLOT: "profile",
    Kind.EPISODE: "episodes",
    Kind.SUMMARY: "summaries",
    Kind.PASSAGE: "documents",
}
_NOTES = (".md", ".markdown")
_BLANK_LINES = re.compile(r"\n{2,}")
_SNIPPET = 320  # More than two lines hold.
_MARKUP = re.compile(
    r"(?<![\w*])\*\*(?P<words>[^\s*][^*\n]{0,200})\*\*|^#{1,6} |^```.*\n?", re.MULTILINE | re.ASCII
)


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryRow(Row):
    """A row that also says what can be done with it."""

    kind: Kind
    state: State
    outdated: bool
    private: bool


def memory_row(listed: Listed, query: str = "", limit: int = _SNIPPET) -> MemoryRow:
    memory = listed.memory
    text, marks = snippet(readable(listed), query, limit)
    title, note = caption(listed)
    tags, warnings = labels(memory)
    return MemoryRow(
        text=text,
        marks=marks,
        title=title,
        note=note,
        when=day_text(memory.at),
        icon=ICONS[memory.kind],
        tags=tags,
        warnings=warnings,
        thumbnails=listed.thumbnails,
        pinned=memory.pinned,
        dimmed=memory.state in (State.FADED, State.SUPERSEDED, State.MISTAKEN),
        kind=memory.kind,
        state=memory.state,
        outdated=memory.outdated,
        private=memory.private,
    )


def body(memory: StoredMemory) -> str:
    """The part that the user edits."""
    return (memory.value or "") if memory.kind == Kind.SLOT else memory.text


def is_markdown(listed: Listed) -> bool:
    """Replies and notes. What is held is shown mark for mark, as Review shows it."""
    memory = listed.memory
    is_note = memory.kind == Kind.PASSAGE and listed.source_title.lower().endswith(_NOTES)
    is_own = is_reply(memory) or memory.scope in (Scope.NOTE, Scope.ANSWER)
    return (is_note or is_own) and memory.state != State.HELD


def readable(listed: Listed) -> str:
    """The body, less the stars and hashes of its Markdown, which are noise in a snippet."""
    if not is_markdown(listed):
        return body(listed.memory)
    return _MARKUP.sub(lambda found: found["words"] or "", with_boxes(listed.memory.text))


def line_by_line(row: Row, listed: Listed, limit: int) -> Row:
    """A snippet runs the lines of a list together. This keeps them, and sets a note's Markdown."""
    text = listed.memory.text[:limit]
    if not is_markdown(listed):
        return replace(row, text=_BLANK_LINES.sub("\n", text))
    parts = tuple(formatted(text))
    return replace(row, text="".join(part.words for part in parts), styled=parts)


def caption(listed: Listed) -> tuple[str, str]:
    """A title, and a note to follow it."""
    memory, source = listed.memory, listed.source_title
    match memory.kind:
        case Kind.SLOT if memory.subject == ASSISTANT:
            return _("Standing instruction"), ""
        case Kind.SLOT:
            return subject_name(memory.subject or ME), slot_name(memory.slot or "")
        case Kind.EPISODE:
            speaker = _("Assistant") if memory.origin == Origin.ASSISTANT else _("You")
            return memory.speaker or speaker, source
        case Kind.PASSAGE:
            return source or _("Document"), memory.place or ""
        case Kind.SUMMARY:
            return _summary_caption(memory, source)


def labels(memory: StoredMemory) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Plain tags, and those that call for attention."""
    quiet = memory.state not in (State.ACTIVE, State.HELD)
    tags = {
        state_name(memory.state): quiet,
        _("Incomplete"): memory.incomplete,
        _("Private"): memory.private,
    }
    warnings = {
        state_name(State.HELD): memory.state == State.HELD,
        _("Out of date"): memory.outdated,
    }
    return tuple(tag for tag in tags if tags[tag]), tuple(tag for tag in warnings if warnings[tag])


def subject_name(subject: str) -> str:
    return _("Me") if subject == ME else subject


def slot_name(slot: str) -> str:
    """Known slots are stored in English, and have Chinese among their synonyms."""
    known = slots.describe(slot)
    if known.name == slot and QLocale().language() == QLocale.Language.Chinese:
        return next(filter(has_cjk, known.synonyms), slot)
    return capitalised(slot)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def panel_name(kind: Kind) -> str:
    return {
        Kind.SLOT: _("Facts"),
        Kind.EPISODE: _("Messages"),
        Kind.SUMMARY: _("Summaries"),
        Kind.PASSAGE: _("Documents"),
    }[kind]


def kind_name(kind: Kind) -> str:
    return {
        Kind.SLOT: _("Fact"),
        Kind.EPISODE: _("Message"),
        Kind.SUMMARY: _("Summary"),
        Kind.PASSAGE: _("Passage"),
    }[kind]


def state_name(state: State) -> str:
    return {
        State.ACTIVE: _("In use"),
        State.PENDING: _("Not checked yet"),
        State.HELD: _("Held for review"),
        State.SUPERSEDED: _("Earlier value"),
        State.FADED: _("Faded"),
        State.MISTAKEN: _("Never true"),
    }[state]


def month_text(month: str) -> str:
    """From "2026-03". A label of any other form is left as it is."""
    parsed = QDate.fromString(month, "yyyy-MM")
    return QLocale().toString(parsed, _("MMMM yyyy")) if parsed.isValid() else month


def number(count: int) -> str:
    return f"{count:,}"


def local_midnight(day: date) -> datetime:
    return local_time(datetime.combine(day, datetime.min.time()))


def _summary_caption(summary: StoredMemory, source: str) -> tuple[str, str]:
    label = summary.label or ""
    match summary.scope:
        case Scope.MONTH:
            return month_text(label), _("The month in brief")
        case Scope.WEEK:
            first = day_text(summary.at - timedelta(summary.at.weekday()))
            return _("The week from {day}").format(day=first), ""
        case Scope.DAY:
            return day_text(summary.at), _("The day in brief")
        case Scope.ANSWER:
            return _("An answer that you kept"), ""
        case Scope.CORRECTION:
            return _("Your correction"), ""
        case Scope.PERSON:
            return label, _("What happened lately")
        case Scope.TOPIC:
            return capitalised(label), _("The topic in brief")
        case Scope.DOCUMENT:
            return source or label, _("Document")
        case Scope.REFLECTION:
            return label or _("Reflection"), _("Reflection") if label else ""
        case Scope.NOTE:
            return label or _("Your note"), _("Your note") if label else ""
        case _:
            return source or label or _("Conversation"), ""
