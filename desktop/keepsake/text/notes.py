"""A Markdown note's properties and [[links]], in the plain words that its reader sees."""

import re

FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\w[\w -]*:).*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_CODE_OR_LINK = re.compile(
    r"^```.*?(?:^```|\Z)|`[^`\n]*+`"
    r"|!?\[\[(?=[^\W\d]|\d{4}|#)(?P<target>[^\[\]|\\\n]++)(?:\\?\|(?P<alias>[^\[\]\n]++))?\]\]",
    re.MULTILINE | re.DOTALL,
)
_ITEM = re.compile(r"\s*- ")
_QUOTES = "\"' "


def as_read(text: str) -> str:
    text = _CODE_OR_LINK.sub(_worded, text)
    if not (front_matter := FRONT_MATTER.match(text)):
        return text
    properties: list[tuple[str, list[str]]] = []
    for line in front_matter[0].strip().split("\n")[1:-1]:
        name, colon, value = (part.strip() for part in line.partition(":"))
        if properties and (_ITEM.match(line) or not colon):
            properties[-1][1].append(line.strip().removeprefix("- "))
        else:
            is_list = value.startswith("[") and value.endswith("]")
            properties.append((name, value[1:-1].split(",") if is_list else [value]))
    lines = [
        f"{name}: {', '.join(given)}"
        for name, values in properties
        if (given := [bare for value in values if (bare := value.strip(_QUOTES))])
    ]
    return "\n".join([*lines, text[front_matter.end() :]]).strip()


def _worded(found: re.Match[str]) -> str:
    if not found["target"]:
        return found[0]
    note, _mark, heading = found["target"].partition("#")
    named = [note.rpartition("/")[2].strip(), "" if heading.startswith("^") else heading]
    target, alias = ", ".join(filter(None, named)), (found["alias"] or "").strip()
    if not alias or alias.isdecimal():  # A number is the width of a picture.
        return target
    return alias if target.casefold() in alias.casefold() else f"{alias} ({target})"
