"""Telling a file's format, and reading it. `parsing` does the reading in another process."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum, auto
from itertools import chain, islice

from keepsake.domain.media import PICTURE_SUFFIXES, RECORDING_SUFFIXES, file_key
from keepsake.domain.meter import Meter
from keepsake.domain.transfer import FILE, OWN_FORMAT, OWN_LISTS, Skipped, place_of_attachments
from keepsake.domain.translation import _
from keepsake.importing.chats import detection, whatsapp
from keepsake.importing.collections import evernote, mail
from keepsake.importing.documents import (
    book,
    calendar,
    contacts,
    html,
    open_text,
    pdf,
    picture,
    plain,
    recording,
    slides,
    tables,
    word,
)
from keepsake.importing.files import limits, sources
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import (
    Attachment,
    Document,
    Finding,
    Kept,
    OwnExport,
    Section,
    UnreadableError,
)
from keepsake.importing.files.json_stream import entries_of
from keepsake.importing.files.sources import Source


class Format(StrEnum):
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    CALENDAR = auto()
    CONTACTS = auto()
    CSV = auto()
    PDF = auto()
    WORD = auto()
    OPEN_TEXT = auto()
    RICH_TEXT = auto()
    WORKBOOK = auto()
    SLIDES = auto()
    BOOK = auto()
    PICTURE = auto()
    RECORDING = auto()
    MESSAGE = auto()
    MAILBOX = auto()
    EVERNOTE = auto()
    WHATSAPP = auto()
    JSON = auto()
    ZIP = auto()


STREAMED = (Format.JSON, Format.MAILBOX, Format.EVERNOTE)
"""These hold many things, and are read a piece at a time."""
_READERS: dict[Format, Callable[[bytes], Iterable[Section | Skipped | Kept]]] = {
    Format.TEXT: plain.read_text,
    Format.MARKDOWN: plain.read_markdown,
    Format.HTML: html.read,
    Format.CALENDAR: calendar.read,
    Format.CONTACTS: contacts.read,
    Format.CSV: tables.read_csv,
    Format.PDF: pdf.read,
    Format.WORD: word.read,
    Format.OPEN_TEXT: open_text.read,
    Format.RICH_TEXT: plain.read_rich_text,
    Format.WORKBOOK: tables.read_workbook,
    Format.SLIDES: slides.read,
    Format.BOOK: book.read,
    Format.PICTURE: picture.read,
    Format.RECORDING: recording.read,
}
_PACKAGES = (Format.WORD, Format.OPEN_TEXT, Format.WORKBOOK, Format.SLIDES, Format.BOOK)
_MOST_BYTES = {
    **dict.fromkeys((*_PACKAGES, Format.PDF, Format.RICH_TEXT), limits.BINARY_BYTES),
    **dict.fromkeys((Format.PICTURE, Format.RECORDING), limits.KEPT_BYTES),
    **dict.fromkeys(STREAMED, limits.STREAM_BYTES),
}
DOCUMENT_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst", ".org"), Format.TEXT),
    **dict.fromkeys(sources.NOTE_SUFFIXES, Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    **dict.fromkeys((".ics", ".ical"), Format.CALENDAR),
    **dict.fromkeys((".csv", ".tsv"), Format.CSV),
    **dict.fromkeys((".xlsx", ".ods"), Format.WORKBOOK),
    **dict.fromkeys(PICTURE_SUFFIXES, Format.PICTURE),
    **dict.fromkeys(RECORDING_SUFFIXES, Format.RECORDING),
    ".vcf": Format.CONTACTS,
    ".pdf": Format.PDF,
    ".docx": Format.WORD,
    ".odt": Format.OPEN_TEXT,
    ".rtf": Format.RICH_TEXT,
    ".pptx": Format.SLIDES,
    ".epub": Format.BOOK,
    ".eml": Format.MESSAGE,
}
SUFFIXES = {
    **DOCUMENT_SUFFIXES,
    **dict.fromkeys((".json", ".jsonl"), Format.JSON),
    ".mbox": Format.MAILBOX,
    ".enex": Format.EVERNOTE,
    ".zip": Format.ZIP,
}

_HEAD_BYTES = 4096
_DEEPEST_ATTACHMENT = 3
_LISTS = (*detection.LISTS, *OWN_LISTS)
_OWN_FIELDS = {"kind", "state", "origin", "key"}
_SIGNATURES = {
    Format.PDF: re.compile(rb"%PDF-"),
    Format.PICTURE: re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|....ftyp(hei[cx]|mif1)", re.S),
    Format.RECORDING: re.compile(rb"OggS\0|ID3[\2-\4]|RIFF....WAVE|....ftypM4A", re.DOTALL),
    Format.RICH_TEXT: re.compile(rb"\{\\rtf"),
}
_BEGINNINGS = {b"BEGIN:VCALENDAR": Format.CALENDAR, b"BEGIN:VCARD": Format.CONTACTS}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of a new document that has a password.
_OFFICE = (".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx")
_OTHER_ZIPS = (".odp", ".pages", ".numbers", ".jar")
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_JSON = re.compile(rb'(?:\[\s*)?\{\s*"')
_EXPORT_FIELD = re.compile(
    rb'"(?:mapping|chat_messages|conversations_memory|currentId|date_unixtime|safeHtmlItem'
    rb'|userEditedTimestampUsec|format"\s*:\s*"keepsake)"'
)
_PAGE = re.compile(rb"<!doctype html|<html", re.IGNORECASE)


def check_size(source: Source, kind: Format) -> None:
    limits.check_size(source.size, _MOST_BYTES.get(kind, limits.TEXT_BYTES))


def read(source: Source, kind: Format) -> Iterator[Finding | OwnExport]:
    if kind == Format.JSON:
        yield from _json(source)
        return
    with source.open() as stream:
        if kind in STREAMED:
            reader = mail.read_mailbox if kind == Format.MAILBOX else evernote.read
            yield from _with_attachments(source, reader(stream))
        elif kind == Format.WHATSAPP:
            yield from whatsapp.read(stream.read(source.size), source.location)
        elif kind == Format.MESSAGE:
            message, *files = mail.read_message(stream.read(source.size))
            assert isinstance(message, Document)
            yield from _with_attachments(source, [_as_file(message, source), *files])
        else:
            yield from _document(source, kind, stream.read(source.size))


def _document(source: Source, kind: Format, data: bytes) -> Iterator[Finding]:
    sections, file, at = [], None, None
    for found in _READERS[kind](data):
        if isinstance(found, Skipped):
            yield replace(found, name=f"{source.name}: {found.name}")
        elif isinstance(found, Kept):
            file, at = found
        elif found.text.strip():
            sections.append(found)
    at = at or plain.own_date(source.title, sections) or source.modified
    key = file_key(data) if file else ""
    # An emptied file is passed on too, so that its passages leave.
    yield _as_file(Document(FILE, "", source.title, at, sections, file=file, file_key=key), source)
    if not (sections or file):
        raise UnreadableError(_("It is empty: there is no text in it."))


def _as_file(document: Document, source: Source) -> Document:
    key = f"{FILE}:{source.location}"
    return replace(document, key=key, location=source.location, stamp=source.stamp)


def _with_attachments(
    outer: Source, found: Iterable[Document | Attachment | Skipped]
) -> Iterator[Finding]:
    holder = None
    for each in found:
        if not isinstance(each, Attachment):
            holder = each if isinstance(each, Document) else holder
            yield each
            continue
        assert holder
        location = place_of_attachments(holder.key) + each.name
        source = replace(sources.in_memory(each.name, each.data, location), modified=holder.at)
        try:
            yield from _attached(replace(source, depth=outer.depth + 1))
        except UnreadableError as error:
            yield Skipped(each.name, str(error))


def _attached(source: Source) -> Iterator[Finding]:
    kind = format_of(source)
    if kind not in DOCUMENT_SUFFIXES.values() or source.depth > _DEEPEST_ATTACHMENT:
        raise UnreadableError(
            _("It is an attachment that has to be saved, and imported by itself.")
        )
    check_size(source, kind)
    for found in read(source, kind):
        assert not isinstance(found, OwnExport)
        yield replace(found, location=None) if isinstance(found, Document) else found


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
    named = SUFFIXES.get(suffix)
    if not head:
        return Format.TEXT
    if signed := next((kind for kind, mark in _SIGNATURES.items() if mark.match(head)), None):
        return signed
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and suffix not in _OTHER_ZIPS:
        if named in _PACKAGES:
            return named
        return Format.WORD if b"word/document.xml" in head else Format.ZIP
    if head.startswith(_OLD_OFFICE) and suffix in _OFFICE:
        message = _(
            "It is protected by a password, or is in an old format. "
            "Save it as a {suffix} without a password, and import that."
        )
        raise UnreadableError(message.format(suffix=f"{suffix[:4]}x"))
    start = head.replace(b"\0", b"").lstrip(_BEFORE_TEXT)
    # Notepad and some browsers add ".txt" to whatever they save.
    if _JSON.match(start) and (named is None or _EXPORT_FIELD.search(start)):
        return Format.JSON
    if named in (None, Format.TEXT) and (kind := _by_text(source, head, start)):
        return kind
    if named:
        return named
    if _PAGE.match(start):
        return Format.HTML
    if not suffix and b"\0" not in head:
        return Format.TEXT
    raise UnreadableError(unknown_format())


def _by_text(source: Source, head: bytes, start: bytes) -> Format | None:
    if mail.START.match(start):
        return Format.MAILBOX
    with suppress(UnreadableError):
        if whatsapp.recognises(source.title, decode(head)):
            return Format.WHATSAPP
    return next(
        (kind for mark, kind in _BEGINNINGS.items() if start.upper().startswith(mark)), None
    )


def unknown_format() -> str:
    return _(
        "Keepsake does not know this format. It reads documents, spreadsheets, slides, pictures, "
        "recordings, mail, calendars, contacts and exports of chats."
    )
