"""Telling the exports apart by their content, since their files have the same names."""

import re
from collections.abc import Iterable, Iterator

from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.chats import chatgpt, claude, google, openwebui, telegram
from keepsake.importing.chats.fields import Record, record, string
from keepsake.importing.files.findings import Finding, UnreadableError
from keepsake.importing.files.json_stream import Broken, Entry
from keepsake.text.words import shortened

LISTS = ("conversations", "chats")
"""The members of a top-level object that hold the chats."""

_FORMATS = (
    (claude.recognises, claude.read),
    (chatgpt.recognises, chatgpt.read),
    (telegram.recognises, telegram.read),
    (google.is_gemini, google.read_gemini),
    (google.is_keep, google.read_keep),
    (openwebui.recognises, openwebui.read),
)
_ZIP_NAME = re.compile(r"[\w-]{1,80}\.zip\b")
_STRANGERS_BEFORE_GIVING_UP = 1000
_NAME_CHARACTERS = 80


def read(entries: Iterable[Entry]) -> Iterator[Finding]:
    """All that an export holds. A broken chat is reported, and the rest are read."""
    recognised = False
    strangers: list[Skipped] = []  # Not reported one by one unless the file proves to be an export.
    item: object = None
    for number, (key, item) in enumerate(entries, 1):
        fields = record(item)
        reader = next((read for recognises, read in _FORMATS if recognises(fields)), None)
        if reader:
            recognised = True
            try:
                yield from reader(fields)
            except UnreadableError as error:
                yield Skipped(_name(fields, number), str(error))
        elif key or not any(name in fields for name in LISTS):
            reason = item.reason if isinstance(item, Broken) else _("It has no messages with text.")
            strangers.append(Skipped(_name(fields, number), reason))
        if recognised:
            yield from strangers
            strangers.clear()
        elif len(strangers) > _STRANGERS_BEFORE_GIVING_UP:
            break
    if not recognised:
        raise UnreadableError(_why_not(item, strangers))


def _name(fields: Record, number: int) -> str:
    title = string(fields.get("title")) or string(fields.get("name"))
    return shortened(title, _NAME_CHARACTERS) or _("Chat {number}").format(number=number)


def _why_not(last: object, strangers: list[Skipped]) -> str:
    if isinstance(last, Broken):
        return last.reason
    if not strangers:
        return _("It has no chats in it.")
    if zips := dict.fromkeys(_ZIP_NAME.findall(repr(last))):
        return _(
            "It only lists the parts of an export. Download {names} by the links in it, "
            "and import those."
        ).format(names=", ".join(zips))
    return _(
        "It is JSON, but not an export of ChatGPT, Claude, Gemini, Open WebUI, Telegram, "
        "Google Keep or Keepsake."
    )
