"""Text and Markdown. Both are kept as written, comments included, so that screening sees all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from keepsake.domain.clock import local_time
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Block, Section, sections_of

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\w[\w -]*:).*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DATE_PROPERTY = re.compile(r"^(?:date|created):(.*)$", re.MULTILINE | re.IGNORECASE)
_DAY = re.compile(r"(?<!\d)(19[7-9]\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_LARGEST_PARSED_BYTES = 4_000_000  # Finding the headings takes seconds, and cannot be cancelled.


def read_text(data: bytes) -> Iterator[Section]:
    yield Section(decode(data))


def read_markdown(data: bytes) -> Iterator[Section]:
    if len(data) > _LARGEST_PARSED_BYTES:
        return read_text(data)
    return sections_of(_blocks(decode(data)))


def own_date(name: str, sections: Sequence[Section]) -> datetime | None:
    """The midnight of the day that a note is of, by its front matter or else its file's name."""
    front_matter = _FRONT_MATTER.match(sections[0].text) if sections else None
    given = _DATE_PROPERTY.findall(front_matter[0]) if front_matter else []
    for text in (*given, name):
        with suppress(ValueError):
            if found := _DAY.search(text):
                return local_time(datetime.fromisoformat(f"{found[1]}-{found[3]}-{found[4]}"))
    return None


def _blocks(text: str) -> Iterator[Block]:
    from markdown_it import MarkdownIt

    if front_matter := _FRONT_MATTER.match(text):  # CommonMark would take it for a heading.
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
