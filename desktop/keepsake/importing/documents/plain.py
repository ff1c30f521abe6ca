"""Text, RTF and Markdown. A note keeps its comments, so that screening sees all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from keepsake.domain.clock import local_time
from keepsake.domain.translation import _
from keepsake.importing.documents import packages
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Block, Section, UnreadableError, sections_of
from keepsake.text.lines import table_row
from keepsake.text.notes import FRONT_MATTER

_DATE_PROPERTY = re.compile(r"^(?:date|created):(.*)$", re.MULTILINE | re.IGNORECASE)
_DAY = re.compile(r"(?<!\d)(19[7-9]\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
# A drawing of Obsidian's Excalidraw, and a picture that is written into the note.
_PACKED = re.compile(
    r"^```(?:compressed-json|json\n\{\s{0,9}\"type\": \"excalidraw\").*?(?:^```$|\Z)"
    r"|(?<=\()data:image/[\w+.-]{1,20};base64,[\w+/=]++",
    re.MULTILINE | re.DOTALL,
)
_LARGEST_PARSED = 4_000_000  # Finding the headings takes seconds, and cannot be cancelled.


def read_text(data: bytes) -> Iterator[Section]:
    yield Section(decode(data))


def read_markdown(data: bytes) -> Iterator[Section]:
    text = _PACKED.sub("", decode(data))
    if len(text) > _LARGEST_PARSED:
        return iter([Section(text)])
    return sections_of(_blocks(text))


def read_rich_text(data: bytes) -> Iterator[Section]:
    from striprtf.striprtf import rtf_to_text

    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableError(_("It is not an RTF file. Save it again as one, or as text."))
    try:
        text = rtf_to_text(data.decode("latin-1"), errors="replace")  # type: ignore[no-untyped-call]
    except (LookupError, ValueError, TypeError, OverflowError):
        raise packages.damaged() from None
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines = (table_row(line.split("|")) if "|" in line else line for line in whole.split("\n"))
    yield Section("\n".join(lines))


def own_date(name: str, sections: Sequence[Section]) -> datetime | None:
    """The midnight of the day that a note is of, by its front matter or else its file's name."""
    front_matter = FRONT_MATTER.match(sections[0].text) if sections else None
    given = _DATE_PROPERTY.findall(front_matter[0]) if front_matter else []
    for text in (*given, name):
        with suppress(ValueError):
            if found := _DAY.search(text):
                return local_time(datetime.fromisoformat(f"{found[1]}-{found[3]}-{found[4]}"))
    return None


def _blocks(text: str) -> Iterator[Block]:
    from markdown_it import MarkdownIt

    if front_matter := FRONT_MATTER.match(text):  # CommonMark would take it for a heading.
        yield Block(front_matter[0])
        text = text[front_matter.end() :]
    lines = text.split("\n")
    tokens = MarkdownIt().disable("inline").parse(text)
    position = 0
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            start, end = token.map
            yield Block("\n".join(lines[position:start]))
            yield Block("\n".join(lines[start:end]), heading=tokens[index + 1].content)
            position = end
    yield Block("\n".join(lines[position:]))
