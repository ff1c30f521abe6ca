"""An Evernote export (.enex). Each note is a document, and so is each attachment."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import IO, Any

from keepsake.domain.transfer import EVERNOTE, Skipped
from keepsake.domain.translation import _
from keepsake.importing.documents import html
from keepsake.importing.files.findings import (
    Attachment,
    Document,
    Section,
    UnreadableError,
    digest,
    moment,
)

_CHECKBOX = re.compile(r"<en-todo\b[^<>]*+>|<li\b(?=[^<>]*--en-checked)[^<>]*+>")
_TICKED = re.compile(r'checked(?:="|:\s?)true')
_ENCRYPTED = re.compile(r"<en-crypt\b[^<>]*+>[^<]*")


def read(stream: IO[bytes]) -> Iterator[Document | Attachment | Skipped]:
    from lxml import etree

    try:
        for _end, note in etree.iterparse(
            stream, tag="note", huge_tree=True, resolve_entities=False
        ):
            title = (note.findtext("title") or "").strip() or _("Untitled")
            try:
                yield from _note(note, title)
            except (UnreadableError, binascii.Error, ValueError):
                yield Skipped(title, _("The note is damaged."))
            note.clear()
    except etree.LxmlError:
        raise UnreadableError(
            _("It is cut off before its end. Export or download it again.")
        ) from None


def _note(note: Any, title: str) -> Iterator[Document | Attachment]:
    markup = _CHECKBOX.sub(_box, _ENCRYPTED.sub("", note.findtext("content") or "").strip())
    tasks = [
        f"- [{'x' if task.findtext('taskStatus') == 'completed' else ' '}] {task.findtext('title')}"
        for task in note.iter("task")
    ]
    tags = ", ".join(tag.text or "" for tag in note.iter("tag"))
    ending = [*tasks, tags and _("Tags: {value}").format(value=tags), note.findtext("*/source-url")]
    sections = [
        *(html.sections_in(markup) if markup else ()),
        Section("\n".join(filter(None, ending))),
    ]
    created = note.findtext("created")
    key = f"{EVERNOTE}:{digest(created, title)}"
    yield Document(EVERNOTE, key, title, moment(created), [s for s in sections if s.text])
    for resource in note.iter("resource"):
        kind = (resource.findtext("mime") or "").rpartition("/")[2]
        name = resource.findtext("*/file-name") or f"{title}.{kind}"
        yield Attachment(name, base64.b64decode(resource.findtext("data") or ""))


def _box(tag: re.Match[str]) -> str:
    box = "- [x] " if _TICKED.search(tag[0]) else "- [ ] "
    return tag[0] + box if tag[0].startswith("<li") else box
