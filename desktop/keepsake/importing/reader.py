"""From files to findings. One that cannot be read is reported, and the others go on."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain, islice

from keepsake.domain.meter import Meter, stretches
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.exporting.keepsake_json import LISTS as OWN_LISTS
from keepsake.importing import keepsake_json
from keepsake.importing.chats import detection
from keepsake.importing.documents import calendar, html, pdf, plain, word
from keepsake.importing.files import limits, sources
from keepsake.importing.files.findings import Document, Finding, Section, UnreadableError
from keepsake.importing.files.json_stream import entries_of
from keepsake.importing.files.sources import Source

FILE = "file"
"""The provider of documents that were read from files."""

_FILE_WEIGHT = 20_000  # A file's commits take about as long as reading this many bytes.
_INNER_ZIP_IN_MEMORY_BYTES = 64 * limits.MEGABYTE  # A larger one is read in place, more slowly.
_HEAD_BYTES = 4096
_LISTS = (*detection.LISTS, *OWN_LISTS)


@dataclass(frozen=True, slots=True)
class DocumentFormat:
    read: Callable[[bytes], Iterable[Section | Skipped]]
    max_bytes: int = limits.TEXT_BYTES


class Bundle(Enum):
    """A file that holds many things."""

    JSON = auto()
    ZIP = auto()


TEXT = DocumentFormat(plain.read_text)
HTML = DocumentFormat(html.read)
CALENDAR = DocumentFormat(calendar.read)
PDF = DocumentFormat(pdf.read, limits.BINARY_BYTES)
WORD = DocumentFormat(word.read, limits.BINARY_BYTES)

DOCUMENT_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst", ".org"), TEXT),
    **dict.fromkeys((".md", ".markdown"), DocumentFormat(plain.read_markdown)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".ics", ".ical"), CALENDAR),
    ".pdf": PDF,
    ".docx": WORD,
}
SUFFIXES: dict[str, DocumentFormat | Bundle] = {**DOCUMENT_SUFFIXES, ".zip": Bundle.ZIP}
SUFFIXES |= dict.fromkeys((".json", ".jsonl"), Bundle.JSON)

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of a new document that has a password.
_OTHER_ZIPS = (".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".pages", ".numbers", ".jar")
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_JSON = re.compile(rb'(?:\[\s*)?\{\s*"')
_EXPORT_FIELD = re.compile(
    rb'"(?:mapping|chat_messages|conversations_memory|currentId|format"\s*:\s*"keepsake)"'
)
_PAGE = re.compile(rb"<!doctype html|<html", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class OwnExport:
    """Keepsake's own JSON, which is read by `keepsake_json_store`."""

    source: Source


def is_own_export(source: Source) -> bool:
    if _format_of(source) is not Bundle.JSON:
        return False
    first = islice(entries_of(source, Meter("", None, None), _LISTS), 1)
    return any(keepsake_json.recognises(*entry) for entry in first)


class Reader:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._unpacked_bytes = 0

    def read(self, source: Source) -> Iterator[Finding | OwnExport]:
        """Raises UnreadableError if the file, or the rest of it, cannot be read."""
        kind = _format_of(source)
        with sources.explained():
            if isinstance(kind, DocumentFormat):
                yield from self._document(source, kind)
            elif kind is Bundle.ZIP:
                yield from self._zip(source)
            else:
                yield from self._json(source)

    def read_all(self, files: Sequence[Source]) -> Iterator[Finding | OwnExport]:
        """The files of a folder or zip. Those with no name that we know are left unopened."""
        known = [file for file in files if file.suffix in SUFFIXES]
        unknown = _unknown_format()
        yield from (Skipped(f.name, unknown) for f in files if f.suffix not in SUFFIXES)
        weights = [file.size + _FILE_WEIGHT for file in known]
        for file, stretch in zip(known, stretches(weights), strict=True):
            with self._meter.part(*stretch):
                try:
                    yield from self.read(file)
                except UnreadableError as error:
                    yield Skipped(file.name, str(error))

    def _document(self, source: Source, kind: DocumentFormat) -> Iterator[Finding]:
        limits.check_size(source.size, kind.max_bytes)
        with source.open() as stream:
            data = stream.read(kind.max_bytes)
        sections = []
        for found in kind.read(data):
            self._meter.reach()
            if isinstance(found, Skipped):
                yield replace(found, name=f"{source.name}: {found.name}")
            elif found.text.strip():
                sections.append(found)
        # An emptied file is passed on too, so that its passages leave.
        yield Document(
            FILE,
            f"{FILE}:{source.location}",
            source.title,
            plain.own_date(source.title, sections) or source.modified,
            sections,
            source.location,
            source.stamp,
        )
        if not sections:
            raise UnreadableError(_("It is empty: there is no text in it."))

    def _json(self, source: Source) -> Iterator[Finding | OwnExport]:
        entries = entries_of(source, self._meter, _LISTS)
        first = list(islice(entries, 1))
        if first and keepsake_json.recognises(*first[0]):
            del entries  # Closes the file, which restoring reads again from its start.
            yield OwnExport(source)
        else:
            yield from detection.read(chain(first, entries))

    def _zip(self, source: Source) -> Iterator[Finding | OwnExport]:
        if source.depth >= limits.ZIP_DEPTH:
            raise UnreadableError(
                _("It is over the limit of {limit} zips within zips. Unpack it first.").format(
                    limit=limits.ZIP_DEPTH
                )
            )
        with source.open() as stream:
            in_memory = source.depth > 0 and source.size <= _INNER_ZIP_IN_MEMORY_BYTES
            with zipfile.ZipFile(io.BytesIO(stream.read()) if in_memory else stream) as archive:
                files = sources.in_zip(archive, source)
                if not files:
                    raise UnreadableError(_("It is empty: there is no text in it."))
                self._unpacked_bytes += sum(f.size for f in files if f.suffix in SUFFIXES)
                limits.check_size(self._unpacked_bytes, limits.UNPACKED_BYTES)
                yield from self.read_all(files)


def _format_of(source: Source) -> DocumentFormat | Bundle:
    """By its first bytes, and then by its name."""
    with sources.explained(), source.open() as stream:
        suffix, head = source.suffix, stream.read(_HEAD_BYTES)
    if not head:
        return TEXT
    if head.startswith(b"%PDF-"):
        return PDF
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and suffix not in _OTHER_ZIPS:
        return WORD if suffix == ".docx" or b"word/document.xml" in head else Bundle.ZIP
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
        return Bundle.JSON
    if named in (None, TEXT) and start.upper().startswith(b"BEGIN:VCALENDAR"):
        return CALENDAR
    if named:
        return named
    if _PAGE.match(start):
        return HTML
    if not suffix and b"\0" not in head:
        return TEXT
    raise UnreadableError(_unknown_format())


def _unknown_format() -> str:
    return _(
        "Keepsake does not know this format. It reads chat exports (zip or JSON), "
        "PDF, DOCX, Markdown, text, HTML and .ics files."
    )
