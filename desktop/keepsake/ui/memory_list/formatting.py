"""Markdown as a row shows it: its words without the marks, and how each part is set."""

import re
from enum import Flag, auto
from typing import NamedTuple

from markdown_it.token import Token

from keepsake.ui.kit.markdown import parser

_BOXES = {"[ ]": "☐", "[x]": "☑", "[X]": "☑"}
_BOX = re.compile(r"^([ \t]*[-*+] )(\[[ xX]\])(?= )", re.MULTILINE)
_INDENT = "    "


class Style(Flag):
    PLAIN = 0
    BOLD = auto()
    ITALIC = auto()
    STRUCK = auto()
    CODE = auto()


class Styled(NamedTuple):
    words: str
    style: Style


_STYLES = {
    **dict.fromkeys(("heading", "strong", "th"), Style.BOLD),
    **dict.fromkeys(("em", "blockquote"), Style.ITALIC),
    "s": Style.STRUCK,
}


def with_boxes(markdown: str) -> str:
    return _BOX.sub(lambda found: found[1] + _BOXES[found[2]], markdown)


def formatted(markdown: str) -> list[Styled]:
    parts: list[Styled] = []
    within: list[Token] = []
    lead = ""

    def add(words: str, own: Style = Style.PLAIN) -> None:
        nonlocal lead
        for token in within:
            own |= _STYLES.get(token.type.removesuffix("_open"), Style.PLAIN)
        if lead.endswith("• ") and words[:1] in _BOXES.values():
            lead = lead.removesuffix("• ")
        parts.extend(
            [Styled(lead if parts else lead.lstrip("\n"), Style.PLAIN), Styled(words, own)]
        )
        lead = ""

    for block in parser().parse(with_boxes(markdown)):
        for token in block.children or [block]:
            if token.nesting:
                within = [*within, token] if token.nesting > 0 else within[:-1]
            match token.type:
                case "list_item_open":
                    depth = sum(each.type == token.type for each in within) - 1
                    lead = "\n" + _INDENT * depth + (f"{token.info}. " if token.info else "• ")
                case "paragraph_open" | "heading_open" | "tr_open" | "softbreak" | "hardbreak":
                    lead = lead or "\n"
                case "td_open" | "th_open":
                    lead = lead or "  |  "
                case "fence" | "code_block":
                    lead = lead or "\n"
                    add("\n".join([token.info, token.content]).strip("\n"), Style.CODE)
                case "code_inline":
                    add(token.content, Style.CODE)
                case "text" if token.content:
                    add(token.content)
    return [part for part in parts if part.words]
