"""Telegram Desktop's `result.json`: one chat, or all of an account's."""

from collections.abc import Iterator

from keepsake.domain.memories import Origin
from keepsake.domain.transfer import TELEGRAM
from keepsake.domain.translation import _
from keepsake.importing.chats.fields import Record, chat, identifier, record, records, string
from keepsake.importing.files.findings import Chat, Turn, digest, moment


def recognises(item: Record) -> bool:
    messages = (message for talk in _chats(item) for message in records(talk.get("messages"))[:1])
    return any(message.get("type") in ("message", "service") for message in messages)


def read(item: Record) -> Iterator[Chat]:
    """A whole account's export says who the user is."""
    user = identifier(record(item.get("personal_information")).get("user_id"))
    for talk in _chats(item):
        said = (each for each in records(talk.get("messages")) if each.get("type") == "message")
        turns = [turn for each in said if (turn := _turn(each, user)).text.strip()]
        if turns:
            yield chat(TELEGRAM, talk.get("id"), talk.get("name"), None, turns)


def _chats(item: Record) -> list[Record]:
    return records(record(item.get("chats")).get("list")) or [item]


def _turn(message: Record, user: str) -> Turn:
    parts = message.get("text")
    pieces = parts if isinstance(parts, list) else [parts]
    text = "".join(string(piece) or string(record(piece).get("text")) for piece in pieces)
    at = moment(message.get("date_unixtime") or message.get("date"))
    key = identifier(message.get("id")) or digest(message.get("date_unixtime"), text)
    is_forwarded = "forwarded_from" in message
    if (
        user
        and identifier(message.get("from_id")).removeprefix("user") == user
        and not is_forwarded
    ):
        return Turn(key, Origin.USER, text, at)
    speaker = string(message.get("forwarded_from" if is_forwarded else "from"))
    return Turn(key, Origin.DOCUMENT, text, at, speaker.strip() or _("Someone"))
