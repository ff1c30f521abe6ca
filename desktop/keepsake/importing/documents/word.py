"""The text of a DOCX as a reader sees it. What is hidden, struck out or deleted is left out."""

import re
from collections.abc import Iterator
from typing import Any

from keepsake.importing.documents import packages
from keepsake.importing.files.findings import Block, Section, sections_of
from keepsake.text.lines import table_row

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK}  # A fallback repeats its text box.
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_BEFORE_TERM = {f"{_M}num": "", f"{_M}den": "/", f"{_M}sup": "^", f"{_M}sub": "_"}
_NOTES = ("/word/footnotes.xml", "/word/endnotes.xml")
_LEVELS, _MOST_COLUMNS = 9, 63  # Word's own limits.
_ROMAN = {100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


def read(data: bytes) -> Iterator[Section]:
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml.parser import parse_xml

    with packages.opened(data) as package:
        try:
            document = docx.Document(packages.transitional(package))
        except OpcError:
            raise packages.damaged() from None
        parts = {str(part.partname): part for part in document.part.package.iter_parts()}
        notes = [parse_xml(parts[name].blob) for name in _NOTES if name in parts]
        lists = parts.get("/word/numbering.xml")
        reader = _Reader(document.styles.element, _Numbering(lists and parse_xml(lists.blob)))
        for root in (document.element, *notes):
            yield from sections_of(reader.blocks(root))


class _Reader:
    """Walks the XML, since python-docx's own text omits tracked insertions and text boxes."""

    def __init__(self, styles: Any, numbering: "_Numbering") -> None:
        self._numbering = numbering
        self._headings, self._hidden = set(), set()
        self._listed = {}
        for style in styles.iter(f"{_W}style"):
            key, name = style.get(f"{_W}styleId"), (_setting(style, "name") or "").lower()
            self._listed[key] = style.find(f"{_W}pPr/{_W}numPr")
            if name.startswith("heading") or name == "title":
                self._headings.add(key)
            if _is_unseen(style):
                self._hidden.add(key)

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            if element.tag == f"{_W}p":
                yield from self._paragraph(element)
            elif element.tag == f"{_W}tbl":
                yield from map(Block, self._rows(element))
            elif element.tag not in _LEFT_OUT:
                yield from self.blocks(element)

    def _paragraph(self, element: Any) -> Iterator[Block]:
        style = _setting(element.find(f"{_W}pPr"), "pStyle")
        if style not in self._hidden and (text := "".join(self._pieces(element)).strip()):
            own = element.find(f"{_W}pPr/{_W}numPr")
            label = self._numbering.next_label(own, self._listed.get(style))
            text = f"{label} {text}".lstrip()
            yield Block(text, text if style in self._headings else None)

    def _rows(self, table: Any) -> Iterator[str]:
        """A merged cell's text stands in each column and row that it covers."""
        above: list[str] = []
        for row in _within(table, "tr"):
            cells = [""] * _count(row.find(f"{_W}trPr"), "gridBefore", 0)
            for cell in _within(row, "tc"):
                shape = cell.find(f"{_W}tcPr")
                text = " ".join(block.text for block in self.blocks(cell))
                if _setting(shape, "vMerge") in ("true", "continue"):
                    text = "".join(above[len(cells) : len(cells) + 1])
                cells += [text] * _count(shape, "gridSpan", 1)
            above = cells
            yield table_row(cells[:1] if len(set(cells)) == 1 else cells)

    def _pieces(self, parent: Any) -> Iterator[str]:
        for element in parent:
            if element.tag in (f"{_W}t", f"{_M}t"):
                yield element.text or ""
            elif element.tag in _SIGNS:
                yield _SIGNS[element.tag]
            elif element.tag == f"{_W}txbxContent":
                yield from (f"\n{block.text}\n" for block in self.blocks(element))
            elif str(element.tag).startswith(_M):
                yield self._formula(element)
            elif element.tag not in _LEFT_OUT and not self._is_hidden(element):
                yield from self._pieces(element)

    def _formula(self, element: Any) -> str:
        """On one line, as in "(a+b)/2"."""
        inside = "" if self._is_hidden(element) else "".join(self._pieces(element))
        inside = inside.replace("\u2061", " ")  # The unseen sign between "sin" and its angle.
        if element.tag in _BEFORE_TERM and inside:
            is_one_term = re.fullmatch(r"\w|-?[\d.]+", inside)
            return _BEFORE_TERM[element.tag] + (inside if is_one_term else f"({inside})")
        if element.tag == f"{_M}d":
            return f"{_sign(element, 'begChr', '(')}{inside}{_sign(element, 'endChr', ')')}"
        if element.tag == f"{_M}nary":
            return _sign(element, "chr", "∫") + inside
        return f"√({inside})" if element.tag == f"{_M}rad" else inside

    def _is_hidden(self, run: Any) -> bool:
        return _is_unseen(run) or _setting(run.find(f"{_W}rPr"), "rStyle") in self._hidden


class _Numbering:
    """The numbers of headings and lists, which Word works out as it shows them."""

    def __init__(self, definitions: Any) -> None:
        self._levels, self._lists = {}, {}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._restarts: dict[str, list[int]] = {}
        for element in () if definitions is None else definitions:
            for level in element.findall(f"{_W}lvl"):
                self._levels[element.get(f"{_W}abstractNumId"), level.get(f"{_W}ilvl")] = level
            if element.tag == f"{_W}num":
                key = element.get(f"{_W}numId")
                self._lists[key] = _setting(element, "abstractNumId")
                restarted = element.findall(f"{_W}lvlOverride[{_W}startOverride]")
                self._restarts[key] = [int(each.get(f"{_W}ilvl")) for each in restarted]

    def next_label(self, own: Any, of_style: Any) -> str:
        """Empty for a bullet."""
        key = _setting(own, "numId") or _setting(of_style, "numId") or ""
        depth, kind = _count(own, "ilvl", _count(of_style, "ilvl", 0)), self._lists.get(key)
        levels = [self._levels.get((kind, str(each))) for each in range(_LEVELS)]
        if depth >= _LEVELS or _setting(levels[depth], "numFmt") in (None, "bullet", "none"):
            return ""
        counts = self._counts.setdefault(kind, {})
        for restarted in (*self._restarts.pop(key, ()), *range(depth + 1, _LEVELS)):
            counts.pop(restarted, None)
        for above in range(depth + 1):
            is_next = above == depth and depth in counts
            counts[above] = counts.get(above, int(_setting(levels[above], "start") or 1)) + is_next

        def written(mark: re.Match[str]) -> str:
            level = int(mark[1]) - 1
            return _numeral(counts.get(level, 1), _setting(levels[level], "numFmt") or "")

        return re.sub(r"%([1-9])", written, _setting(levels[depth], "lvlText") or "")


def _numeral(number: int, style: str) -> str:
    text = str(number)
    if style.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 0 < number < 400:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text


def _within(parent: Any, name: str) -> Iterator[Any]:
    """Rows and cells may be wrapped, as in a content control."""
    for element in parent:
        if element.tag == f"{_W}{name}":
            yield element
        elif element.tag not in _LEFT_OUT:
            yield from _within(element, name)


def _setting(properties: Any, name: str) -> str | None:
    found = None if properties is None else properties.find(f"{_W}{name}")
    return None if found is None else str(found.get(f"{_W}val", "true"))


def _count(properties: Any, name: str, default: int) -> int:
    return min(abs(int(_setting(properties, name) or default)), _MOST_COLUMNS)


def _sign(element: Any, name: str, default: str) -> str:
    found = element.find(f"*/{_M}{name}")
    return default if found is None else str(found.get(f"{_M}val", ""))


def _is_unseen(element: Any) -> bool:
    look = element.find(f"{_W}rPr")
    return any(
        _setting(look, how) in ("true", "1", "on") for how in ("vanish", "strike", "dstrike")
    )
