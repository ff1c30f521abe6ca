"""The text of a web page as a reader sees it. Comments and hidden elements are left out."""

import re
from collections.abc import Iterator, Mapping

from keepsake.domain.arguments import storable
from keepsake.domain.translation import _
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Block, Section, UnreadableError, sections_of

_UNSEEN = {"script", "style", "template", "noscript", "svg", "iframe", "select", "nav", "title"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {"p", "div", "pre", "blockquote", "section", "article", "header", "footer"}
_BLOCKS |= {"main", "aside", "table", "ul", "ol", "dl", "figure", "form", "details", "hr", "body"}
_LINES = {"br", "li", "tr", "dt", "dd", "caption", "figcaption", "summary", "address"}
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|opacity\s*:\s*0(?:\.0+)?(?![\d.])|(?:left|top|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(0(?:\.0+)?(?![\d.]))?", re.IGNORECASE)
_STYLE_SHEET = re.compile(r"<style\b([^<>]*)>([^<]*)", re.IGNORECASE)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SPACE = re.compile(r"[ \t\n\f]+")


def read(data: bytes) -> Iterator[Section]:
    return sections_in(decode(data))


def text_of(markup: str) -> str:
    return "\n\n".join(section.text for section in sections_in(markup)) if markup.strip() else ""


def sections_in(markup: str) -> Iterator[Section]:
    from lxml import etree

    markup = storable(markup)
    page = _Page(_hiding_selectors(markup))
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)
    try:
        etree.fromstring(markup.encode(), parser)
    except etree.LxmlError:
        raise _damaged() from None
    if parser.error_log.filter_from_fatals():
        raise _damaged()
    return sections_of(page.blocks)


def _damaged() -> UnreadableError:
    return UnreadableError(_("Its HTML cannot be read. Open it in a browser and save it as text."))


def _hiding_selectors(markup: str) -> set[str]:
    """Such as ".note" or "#box". Text hidden in subtler ways is imported, and so screened."""
    selectors: set[str] = set()
    for attributes, sheet in _STYLE_SHEET.findall(markup):
        depth = 0
        for rule in [] if "print" in attributes else _CSS_COMMENT.sub("", sheet).split("}"):
            *openings, declarations = rule.split("{")
            # A rule inside @media holds only for some screens.
            if depth == 0 and len(openings) == 1 and _HIDING.search(declarations):
                selectors.update(name.strip() for name in openings[0].split(","))
            depth = max(0, depth + len(openings) - 1)
    return selectors


class _Page:
    """Receives lxml's events, which are balanced however careless the markup was."""

    def __init__(self, hiding_selectors: set[str]) -> None:
        self.blocks: list[Block] = []
        self._hiding_selectors = hiding_selectors
        self._pieces: list[str] = []
        self._hidden_depth = 0
        self._preformatted_depth = 0
        self._sizeless = [False]  # Layouts set a font size of 0, and their children undo it.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._hidden_depth or self._hides(tag, attributes):
            self._hidden_depth += 1
            return
        size = _FONT_SIZE.search(attributes.get("style", ""))
        self._sizeless.append(bool(size[1]) if size else self._sizeless[-1])
        if tag in _BLOCKS:
            self._end_block()
        elif tag in _LINES:
            self._pieces.append("\n")
        elif tag in ("td", "th") and "".join(self._pieces[-3:]).rpartition("\n")[2].strip():
            self._pieces.append(" | ")
        self._preformatted_depth += tag == "pre"

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
            return
        self._sizeless.pop()
        if tag in _BLOCKS:
            self._end_block(is_heading=tag in _HEADINGS)
        self._preformatted_depth -= tag == "pre"

    def data(self, text: str) -> None:
        if not self._hidden_depth and not self._sizeless[-1]:
            self._pieces.append(text if self._preformatted_depth else _SPACE.sub(" ", text))

    def close(self) -> None:
        self._end_block()

    def _hides(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in ("html", "body"):  # Pages hide these only until their scripts have run.
            return False
        names = [f".{name}" for name in attributes.get("class", "").split()]
        names.append(f"#{attributes.get('id')}")
        return (
            tag in _UNSEEN
            or "hidden" in attributes
            or _HIDING.search(attributes.get("style", "")) is not None
            or not self._hiding_selectors.isdisjoint([*names, *(tag + name for name in names)])
        )

    def _end_block(self, is_heading: bool = False) -> None:
        text = "".join(self._pieces)
        self._pieces.clear()
        if not self._preformatted_depth:
            lines = (_SPACE.sub(" ", line).strip() for line in text.split("\n"))
            text = "\n".join(filter(None, lines))
        if text:
            self.blocks.append(Block(text, text if is_heading else None))
