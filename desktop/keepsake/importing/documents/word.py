"""The text of a DOCX as a reader sees it. Hidden runs, comments and deletions are left out."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.findings import Block, Section, UnreadableError, sections_of

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK}  # A fallback repeats its text box.
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_NOTES = ("/word/footnotes.xml", "/word/endnotes.xml")


def read(data: bytes) -> Iterator[Section]:
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml.parser import parse_xml
    from lxml import etree

    try:
        _check_unpacked_size(data)
        document = docx.Document(io.BytesIO(data))
        parts = document.part.package.iter_parts()
        notes = [parse_xml(part.blob) for part in parts if part.partname in _NOTES]
        reader = _Reader(document.styles.element)
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
        *(OpcError, etree.LxmlError, KeyError, ValueError, AttributeError),
    ):
        raise UnreadableError(
            _("The Word document is damaged or cut off. Open it in Word and save it again.")
        ) from None
    for root in (document.element, *notes):
        yield from sections_of(reader.blocks(root))


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    limits.check_size(sum(part.file_size for part in parts), limits.BINARY_BYTES)
    for part in parts:
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # Word knows no other method.
        limits.check_packing(part.file_size, part.compress_size)
        if part.filename.endswith(".xml"):
            limits.check_size(part.file_size, limits.TEXT_BYTES)


class _Reader:
    """Walks the XML, since python-docx's own text omits tracked insertions and text boxes."""

    def __init__(self, styles: Any) -> None:
        self._headings, self._hidden = set(), set()
        for style in styles.iter(f"{_W}style"):
            name = (_setting(style, "name") or "").lower()
            if name.startswith("heading") or name == "title":
                self._headings.add(style.get(f"{_W}styleId"))
            if _vanishes(style):
                self._hidden.add(style.get(f"{_W}styleId"))

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            if element.tag == f"{_W}p":
                style = _setting(element.find(f"{_W}pPr"), "pStyle")
                if style not in self._hidden:
                    text = "".join(self._pieces(element)).strip()
                    yield Block(text, text if style in self._headings else None)
            elif element.tag == f"{_W}tr":
                cells = [" ".join(block.text for block in self.blocks(cell)) for cell in element]
                yield Block(" | ".join(filter(None, map(str.strip, cells))))
            elif element.tag not in _LEFT_OUT:
                yield from self.blocks(element)

    def _pieces(self, parent: Any) -> Iterator[str]:
        for element in parent:
            if element.tag == f"{_W}t":
                yield element.text or ""
            elif element.tag in _SIGNS:
                yield _SIGNS[element.tag]
            elif element.tag == f"{_W}txbxContent":
                yield from (f"\n{block.text}\n" for block in self.blocks(element))
            elif element.tag not in _LEFT_OUT and not self._is_hidden(element):
                yield from self._pieces(element)

    def _is_hidden(self, run: Any) -> bool:
        return _vanishes(run) or _setting(run.find(f"{_W}rPr"), "rStyle") in self._hidden


def _setting(properties: Any, name: str) -> str | None:
    found = None if properties is None else properties.find(f"{_W}{name}")
    return None if found is None else str(found.get(f"{_W}val", "true"))


def _vanishes(element: Any) -> bool:
    return _setting(element.find(f"{_W}rPr"), "vanish") in ("true", "1", "on")
