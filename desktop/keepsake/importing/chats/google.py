"""From Google Takeout: Gemini's activity, and Keep's notes."""

from collections.abc import Iterator

from keepsake.domain.memories import Origin
from keepsake.domain.transfer import GEMINI, KEEP
from keepsake.domain.translation import _
from keepsake.importing.chats.fields import Record, chat, records, string
from keepsake.importing.documents import html
from keepsake.importing.files.findings import (
    Chat,
    Document,
    Section,
    Turn,
    UnreadableError,
    digest,
    moment,
)
from keepsake.text.words import shortened

_PROMPTED = "Prompted "
_TITLE_CHARACTERS = 60


def is_gemini(item: Record) -> bool:
    return "time" in item and any(name in string(item.get("header")) for name in ("Gemini", "Bard"))


def read_gemini(item: Record) -> Iterator[Chat]:
    """Takeout does not say which exchanges belong together, so each is a conversation."""
    title, at = string(item.get("title")), moment(item.get("time"))
    parts = (html.text_of(string(part.get("html"))) for part in records(item.get("safeHtmlItem")))
    reply = "\n\n".join(parts)
    # Without a reply, it may be a note of some other activity, such as giving feedback.
    asked = title.removeprefix(_PROMPTED) if reply or title.startswith(_PROMPTED) else ""
    turns = [Turn("1", Origin.USER, asked, at), Turn("2", Origin.ASSISTANT, reply, at)]
    yield chat(GEMINI, None, "", at, turns)


def is_keep(item: Record) -> bool:
    return "userEditedTimestampUsec" in item


def read_keep(item: Record) -> Iterator[Document]:
    if item.get("isTrashed") is True:
        raise UnreadableError(_("It is spam, or in the bin."))
    boxes = [
        f"- [{'x' if entry.get('isChecked') is True else ' '}] {string(entry.get('text'))}"
        for entry in records(item.get("listContent"))
    ]
    links = [string(link.get("url")) for link in records(item.get("annotations"))]
    tags = ", ".join(string(label.get("name")) for label in records(item.get("labels")))
    lines = [string(item.get("textContent")), *boxes, *links]
    text = "\n".join(filter(None, [*lines, tags and _("Tags: {value}").format(value=tags)]))
    title = shortened(string(item.get("title")), _TITLE_CHARACTERS)
    created, edited = item.get("createdTimestampUsec"), item.get("userEditedTimestampUsec")
    key = f"{KEEP}:{digest(created or (edited, title))}"
    yield Document(KEEP, key, title or _("Untitled"), moment(edited), [Section(text or title)])
