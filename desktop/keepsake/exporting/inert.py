"""Stored text as Markdown that stays text: it fetches nothing, and poses as no part of the note."""

import re

# A viewer would fetch an image or run a tag, and so tell a stranger that the note was opened.
_LIVE_MARKUP = re.compile(r"(?<!\\)(\\*+)((?<=!)\[|<(?=[A-Za-z!/?]))")
_CODE_OR_LIVE = re.compile(rf"`[^`\n]*+`|{_LIVE_MARKUP.pattern}")
_HEADING = re.compile(r"^([ \t>*+\d.)-]*+)(?=#+(?:\s|$))|^([ \t>]*+)(?=[=-]+[ \t]*$)", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]")
_LIVE_TOKENS = {"image", "html_inline", "html_block"}
_LONGEST_PARSED = 200_000


def inert(text: str, with_headings: bool = False) -> str:
    """Code is left as it is, unless a Markdown parser then finds anything live."""
    text = _CONTROL.sub(lambda found: f"[U+{ord(found[0]):04X}]", text.replace("\r\n", "\n"))

    def prose(part: str, pattern: re.Pattern[str] = _CODE_OR_LIVE) -> str:
        part = pattern.sub(
            lambda found: f"{found[1] * 2}\\{found[2]}" if found[2] else found[0], part
        )
        return part if with_headings else _HEADING.sub(r"\g<0>\\", part)

    if len(text) <= _LONGEST_PARSED and re.search("`|~~~", text):
        spared = "\n".join(part if is_code else prose(part) for part, is_code in _parts(text))
        if not _is_live(spared):
            return spared
    return re.sub(r"(?=```|~~~)(?<![`~])", r"\\", prose(text, _LIVE_MARKUP))


def _parts(text: str) -> list[tuple[str, bool]]:
    """Prose and fenced code. An open fence is closed, or it would take in the next turn."""
    from markdown_it import MarkdownIt

    lines, parts, position = text.rstrip().split("\n"), [], 0
    for token in MarkdownIt(options_update={"html": False}).disable("inline").parse(text.rstrip()):
        if token.type == "fence" and token.map:
            start, end = token.map
            is_open = token.level == 0 and end - start - 1 == len(token.content.splitlines())
            parts += [
                (lines[position:start], False),
                (lines[start:end] + [token.markup] * is_open, True),
            ]
            position = end
    return [
        ("\n".join(part), is_code) for part, is_code in (*parts, (lines[position:], False)) if part
    ]


def _is_live(text: str) -> bool:
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().enable("table").parse(text)
    return any(each.type in _LIVE_TOKENS for b in blocks for each in (b, *(b.children or ())))
