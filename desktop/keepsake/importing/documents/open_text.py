"""The text of an ODT as a reader sees it. What is hidden, struck out or deleted is left out."""

from collections.abc import Iterator
from typing import Any

from keepsake.domain.translation import _
from keepsake.importing.documents import packages
from keepsake.importing.files.findings import Block, Section, UnreadableError, sections_of
from keepsake.text.lines import table_row

_LEFT_OUT = {"tracked-changes", "annotation", "hidden-text", "note-citation", "table-of-content"}
_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_CELLS = ("table-cell", "covered-table-cell")


def read(data: bytes) -> Iterator[Section]:
    with packages.opened(data) as package:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise UnreadableError(
                _("It is protected by a password. Save a copy without one, and import that.")
            )
        content = packages.part(package, "content.xml")
        unseen = {
            _attributes(look.getparent()).get("name")
            for look in content.iter("{*}text-properties")
            if _attributes(look).get("display") == "none"
            or _attributes(look).get("text-line-through-style", "none") != "none"
        }
        yield from sections_of(_blocks(content.find("{*}body"), unseen - {None}))


def _blocks(parent: Any, unseen: set[str | None]) -> Iterator[Block]:
    for element in (each for each in parent if _is_seen(each, unseen)):
        name = _name(element)
        if name in ("p", "h"):
            text = "".join(_pieces(element, unseen)).strip()
            yield Block(text, text if name == "h" else None)
        elif name == "table-row":
            cells = (cell for cell in element if _name(cell) in _CELLS)
            yield Block(table_row(" ".join(b.text for b in _blocks(c, unseen)) for c in cells))
        else:
            yield from _blocks(element, unseen)


def _pieces(parent: Any, unseen: set[str | None]) -> Iterator[str]:
    yield parent.text or ""
    for element in parent:
        if _is_seen(element, unseen):
            inside = _SIGNS.get(_name(element)) or "".join(_pieces(element, unseen))
            yield f" ({inside}) " if _name(element) == "p" else inside  # A footnote or a frame.
        yield element.tail or ""


def _is_seen(element: Any, unseen: set[str | None]) -> bool:
    own = _attributes(element)
    is_shown = own.get("display") != "none" and own.get("style-name") not in unseen
    return isinstance(element.tag, str) and _name(element) not in _LEFT_OUT and is_shown


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}
