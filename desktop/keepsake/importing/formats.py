"""Telling a file's format, and reading it. `parsing` does the reading in another process."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import StrEnum, auto
from itertools import chain, islice

from keepsake.domain.meter import Meter
from keepsake.domain.transfer import OWN_FORMAT, OWN_LISTS, Skipped
from keepsake.domain.translation import _
from keepsake.importing.chats import detection
from keepsake.importing.documents import calendar, html, pdf, plain, word
from keepsake.importing.files import limits, sources
from keepsake.importing.files.findings import Document, Finding, OwnExport, Section, UnreadableError
from keepsake.importing.files.json_stream import entries_of
from keepsake.importing.files.sources import Source

FILE = "file"
"""The provider of documents that were read from files."""


class Format(StrEnum):
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    CALENDAR = auto()
    PDF = auto()
    WORD = auto()
    JSON = auto()
    ZIP = auto()


STREAMED = (Format.JSON,)
"""These hold many things, and are read a piece at a time."""
_READERS: dict[Format, Callable[[bytes], Iterable[Section | Skipped]]] = {
    Format.TEXT: plain.read_text,
    Format.MARKDOWN: plain.read_markdown,
    Format.HTML: html.read,
    Format.CALENDAR: calendar.read,
    Format.PDF: pdf.read,
    Format.WORD: word.read,
}
_BINARY = (Format.PDF, Format.WORD)
DOCUMENT_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst", ".org"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    **dict.fromkeys((".ics", ".ical"), Format.CALENDAR),
    ".pdf": Format.PDF,
    ".docx": Format.WORD,
}
SUFFIXES = {**DOCUMENT_SUFFIXES, ".zip": Format.ZIP, ".json": Format.JSON, ".jsonl": Format.JSON}

_HEAD_BYTES = 4096
_LISTS = (*detection.LISTS, *OWN_LISTS)
_OWN_FIELDS = {"kind", "state", "origin", "key"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of a new document that has a password.
_OTHER_ZIPS = (".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".pages", ".numbers", ".jar")
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_JSON = re.compile(rb'(?:\[\s*)?\{\s*"')
_EXPORT_FIELD = re.compile(
    rb'"(?:mapping|chat_messages|conversations_memory|currentId|format"\s*:\s*"keepsake)"'
)
_PAGE = re.compile(rb"<!doctype html|<html", re.IGNORECASE)


def check_size(source: Source, kind: Format) -> None:
    of_text = limits.JSON_BYTES if kind in STREAMED else limits.TEXT_BYTES
    limits.check_size(source.size, limits.BINARY_BYTES if kind in _BINARY else of_text)


def read(source: Source, kind: Format) -> Iterator[Finding | OwnExport]:
    return _json(source) if kind == Format.JSON else _document(source, kind)


def _document(source: Source, kind: Format) -> Iterator[Finding]:
    with source.open() as stream:
        data = stream.read(source.size)
    sections = []
    for found in _READERS[kind](data):
        if isinstance(found, Skipped):
            yield replace(found, name=f"{source.name}: {found.name}")
        elif found.text.strip():
            sections.append(found)
    at = plain.own_date(source.title, sections) or source.modified
    # An emptied file is passed on too, so that its passages leave.
    key = f"{FILE}:{source.location}"
    yield Document(FILE, key, source.title, at, sections, source.location, source.stamp)
    if not sections:
        raise UnreadableError(_("It is empty: there is no text in it."))


def _json(source: Source) -> Iterator[Finding | OwnExport]:
    entries = entries_of(source, Meter("", None, None), _LISTS)
    first = list(islice(entries, 1))
    if first and _is_own(*first[0]):
        yield OwnExport()
        deque(entries, maxlen=0)  # Read through here, within the limits, before it is restored.
    else:
        yield from detection.read(chain(first, entries))


def _is_own(key: str | None, entry: object) -> bool:
    """Whether a file that begins with this entry is ours, in whatever order its members are."""
    if not isinstance(entry, dict):
        return False
    if key is None:
        return entry.get("format") == OWN_FORMAT
    return key in OWN_LISTS and len(entry.keys() & _OWN_FIELDS) > 1


def format_of(source: Source) -> Format:
    """By its first bytes, and then by its name."""
    with sources.explained(), source.open() as stream:
        suffix, head = source.suffix, stream.read(_HEAD_BYTES)
    if not head:
        return Format.TEXT
    if head.startswith(b"%PDF-"):
        return Format.PDF
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and suffix not in _OTHER_ZIPS:
        return Format.WORD if suffix == ".docx" or b"word/document.xml" in head else Format.ZIP
    if head.startswith(_OLD_OFFICE) and suffix in (".doc", ".docx"):
        raise UnreadableError(
            _(
                "It is protected by a password, or is in Word's old format. "
                "Save it as a .docx without a password, and import that."
            )
        )
    start = head.replace(b"\0", b"").lstrip(_BEFORE_TEXT)
    named = SUFFIXES.get(suffix)
    # Notepad and some browsers add ".txt" to whatever they save.
    if _JSON.match(start) and (named is None or _EXPORT_FIELD.search(start)):
        return Format.JSON
    if named in (None, Format.TEXT) and start.upper().startswith(b"BEGIN:VCALENDAR"):
        return Format.CALENDAR
    if named:
        return named
    if _PAGE.match(start):
        return Format.HTML
    if not suffix and b"\0" not in head:
        return Format.TEXT
    raise UnreadableError(unknown_format())


def unknown_format() -> str:
    return _(
        "Keepsake does not know this format. It reads chat exports (zip or JSON), "
        "PDF, DOCX, Markdown, text, HTML and .ics files."
    )
