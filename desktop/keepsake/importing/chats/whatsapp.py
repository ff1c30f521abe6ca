"""A WhatsApp chat as its "Export chat" writes it, in the formats of any region."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from itertools import pairwise
from pathlib import PurePosixPath

from keepsake.domain.clock import local_time
from keepsake.domain.memories import Origin
from keepsake.domain.transfer import WHATSAPP, Skipped
from keepsake.domain.translation import _
from keepsake.importing.chats.fields import chat
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Chat, Turn, UnreadableError, digest, moment
from keepsake.importing.files.written_days import DAY, Order, day_of, possible_orders
from keepsake.text.dates import month_comes_first

_STAMP = re.compile(
    rf"^\u200e?\[?{DAY}\.?,? (?P<period>[上下中晚早凌清傍半][午上晨夜晚])? ?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?(?:\] | [-–] )",
    re.MULTILINE,
)
_SAID = re.compile(r"(?P<speaker>[^:\n\"“]{1,60}):(?: |(?=\S$))(?P<text>.*)", re.DOTALL)
# WhatsApp's own words: an iPhone marks them, and Android brackets them or names a file.
_NOT_SAID = re.compile(
    r"\u200e.*|<[^<>\n]{1,80}>$|^(?:IMG|VID|PTT|AUD|STK|DOC)-\d{8}-WA.*"
    r"|^(?:null|This message was deleted|You deleted this message)$",
    re.MULTILINE,
)
_UNSEEN = re.compile(r"[\u200e\u202a\u202c\u2068\u2069]")  # Around names and phone numbers.
_AFTERNOON = ("p", "P", "下午", "晚上", "傍晚", "中午")
_IPHONE_NAME = "_chat"


def recognises(name: str, head: str) -> bool:
    """A diary can have such dates too, so an unfamiliar name needs people who take turns."""
    stamps = list(_STAMP.finditer(head))
    said = [found["speaker"] for each in stamps if (found := _SAID.match(head, each.end()))]
    is_named = "whatsapp" in name.lower() or PurePosixPath(name).stem == _IPHONE_NAME
    return bool(said) and stamps[0].start() == 0 and (is_named or len(said) > len(set(said)) > 1)


def read(data: bytes, location: str) -> Iterator[Chat | Skipped]:
    text = decode(data)
    stamps = list(_STAMP.finditer(text))
    path = PurePosixPath(location.replace("\\", "/"))
    title = (path.parent if path.stem == _IPHONE_NAME else path).stem
    order, is_sure = _order([stamp.groups()[:4] for stamp in stamps])
    if not is_sure:
        reason = _("Its dates could have the day or the month first. The first was read as {day}.")
        yield Skipped(title, reason.format(day=day_of(stamps[0].groups(), order)))
    turns, repeats = [], Counter[str]()
    for stamp, end in zip(stamps, [*(s.start() for s in stamps[1:]), len(text)], strict=False):
        if said := _SAID.match(text[stamp.end() : end].strip()):
            speaker = _UNSEEN.sub("", said["speaker"]).strip("~ \u202f")
            words = _UNSEEN.sub("", _NOT_SAID.sub("", said["text"])).strip()
            # Without the speaker, whose name changes with the address book.
            key = digest(stamp.groups(), words)
            repeats[key] += 1
            at = _time(stamp, order)
            turns.append(Turn(f"{key}.{repeats[key]}", Origin.DOCUMENT, words, at, speaker))
    yield chat(WHATSAPP, None, title, None, turns)


def _order(days: Sequence[Sequence[str]]) -> tuple[Order, bool]:
    """Where both orders make dates, only one may keep time from running backwards."""
    orders = possible_orders(days)
    if not orders:
        raise UnreadableError(_("Its dates cannot be read. Export the chat again."))
    forwards = [o for o in orders if all(a <= b for a, b in pairwise(day_of(d, o) for d in days))]
    if len(orders := forwards or orders) == 1:
        return orders[0], True
    return Order.MONTH_FIRST if month_comes_first() else Order.DAY_FIRST, False


def _time(stamp: re.Match[str], order: Order) -> datetime | None:
    hour = int(stamp["hour"])
    if half := stamp["half"] or stamp["period"]:
        hour = hour % 12 + 12 * (half in _AFTERNOON)
    with suppress(ValueError, OverflowError, OSError):
        clock = time(hour, int(stamp["minute"]), int(stamp["second"] or 0))
        return moment(
            local_time(datetime.combine(day_of(stamp.groups(), order), clock)).timestamp()
        )
    return None
