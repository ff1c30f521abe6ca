"""The vault as a folder of notes to read: the profile, summaries, conversations and documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from keepsake.domain.clock import local_time
from keepsake.domain.memories import (
    ASSISTANT,
    ME,
    Container,
    ContainerKind,
    Kind,
    Origin,
    State,
    StoredMemory,
)
from keepsake.domain.meter import Meter
from keepsake.domain.translation import _
from keepsake.exporting.inert import inert
from keepsake.text.secrets import masked
from keepsake.text.words import normalised, shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, conversations, media, memories, transfer

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e<>:"/\\|?*#^\[\]]')
_ENDING = re.compile(r"(?<=.)\.(?=\w*[a-z])[a-z0-9]{2,8}$", re.IGNORECASE)
_NAME_CHARACTERS = 60  # At four bytes each, still within a file system's 255.
_OPENING_CHARACTERS = 40


def notes(database: Database, meter: Meter) -> Iterator[tuple[str, Iterable[str] | bytes]]:
    """Each file's path within the folder, and its paragraphs, or the bytes of a kept file."""
    read = partial(database.fetch, memories.get_many)
    yield f"{_('Profile')}.md", _profile(read(database.read(transfer.ids_of_kind, Kind.SLOT)))
    summaries = read(database.read(transfer.ids_of_kind, Kind.SUMMARY))
    yield f"{_('Summaries')}.md", _summaries(summaries)
    taken: set[str] = set()
    every = list(database.in_pages(transfer.containers_after))
    for done, container in enumerate(every):
        meter.reach(done / len(every))
        contents = read(database.read(containers.member_ids, container.id))
        if not container.title and (talks := database.read(conversations.listings, [container.id])):
            opening = shortened(masked(talks[0].opening), _OPENING_CHARACTERS)
            container = replace(container, title=opening)
        stem = _stem(container, taken)
        yield f"{stem}.md", _container(container, contents)
        for memory_id, _medium in database.read(media.in_documents, [container.id]).values():
            if file := database.read(media.get, memory_id):
                yield stem + file.suffix, file.data


def _stem(container: Container, taken: set[str]) -> str:
    is_chat = container.kind == ContainerKind.CONVERSATION
    title = _one_line(_UNSAFE_IN_NAME.sub(" ", _title(container)))
    title = (title if is_chat else _ENDING.sub("", title))[:_NAME_CHARACTERS]
    # The date also keeps a title from being one of the names that Windows reserves.
    name = f"{local_time(container.created_at).date()} {title}".rstrip(". ")
    stem = path = f"{_('Conversations') if is_chat else _('Documents')}/{name}"
    copy = 1
    while normalised(path) in taken:
        copy += 1
        path = f"{stem} ({copy})"
    taken.add(normalised(path))
    return path


def _profile(facts: Iterable[StoredMemory]) -> Iterator[str]:
    yield f"# {_('Profile')}"
    headings = {ME: _("About me"), ASSISTANT: _("Standing instructions")}
    ordered = sorted(facts, key=lambda f: (f.subject != ME, f.subject or "", f.slot or ""))
    for subject, about in groupby(ordered, lambda fact: fact.subject or ""):
        yield f"## {headings.get(subject) or _inline(subject)}"
        yield "\n".join(map(_fact_line, about))


def _fact_line(fact: StoredMemory) -> str:
    if fact.valid_until:
        dates = f"{fact.at.date()} – {fact.valid_until.date()}"
    else:
        dates = _("since {day}").format(day=fact.at.date())
    due = _("due {day}").format(day=fact.due_on) if fact.due_on else ""
    remarks = ", ".join(filter(None, (dates, due, _remark(fact))))
    return f"- **{_inline(fact.slot or '')}:** {_inline(fact.value or '')} ({remarks})"


def _summaries(summaries: Iterable[StoredMemory]) -> Iterator[str]:
    yield f"# {_('Summaries')}"
    for summary in summaries:
        yield f"## {_caption(str(summary.at.date()), summary.label, _remark(summary))}"
        yield inert(summary.text)


def _container(container: Container, contents: Iterable[StoredMemory]) -> Iterator[str]:
    yield f"# {_inline(_title(container))}"
    if container.location:
        yield _inline(container.location)
    speakers = {Origin.USER: _("You"), Origin.ASSISTANT: _("Assistant")}
    said = (memory for memory in contents if memory.kind in (Kind.EPISODE, Kind.PASSAGE))
    if container.kind == ContainerKind.CONVERSATION:
        for turn in said:
            who = turn.speaker or speakers.get(turn.origin)
            yield f"### {_caption(who, f'{turn.at:%Y-%m-%d %H:%M}', _remark(turn))}"
            yield inert(turn.text)
        return
    # Together, since a block of code may run over several passages.
    for number, (caption, run) in enumerate(groupby(said, lambda p: _caption(p.place, _remark(p)))):
        if caption or number:
            yield f"*{caption}*" if caption else "---"
        yield inert("\n\n".join(passage.text for passage in run), with_headings=True)


def _remark(memory: StoredMemory) -> str:
    return {
        State.HELD: _("waiting in Review"),
        State.PENDING: _("not checked yet"),
        State.SUPERSEDED: _("no longer true"),
        State.MISTAKEN: _("never true"),
    }.get(memory.state, "")


def _title(container: Container) -> str:
    return container.title.strip() or _("Untitled")


def _caption(*parts: str | None) -> str:
    return _inline(" · ".join(filter(None, parts)))


def _inline(text: str) -> str:
    return inert(_one_line(text))


def _one_line(text: str) -> str:
    return " ".join(text.split())
