"""One message (.eml) or a mailbox (.mbox). Each message and attachment is a document."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import IO

from keepsake.domain.transfer import MAIL, Skipped
from keepsake.domain.translation import _
from keepsake.importing.documents import html
from keepsake.importing.files import limits
from keepsake.importing.files.findings import (
    Attachment,
    Document,
    Section,
    UnreadableError,
    digest,
    moment,
)

START = re.compile(rb"From \S+ .{0,60}\d\d:\d\d")
"""The line before each message of a mailbox."""

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_QUOTED = re.compile(r"^(?:.{1,200}[:：]\n\n?)?(?:>.*\n?)+", re.MULTILINE)
_HTML_QUOTE = re.compile(r'<(blockquote type="cite"|div class="gmail_quote)', re.IGNORECASE)
_UNWANTED_LABELS = {"Spam", "Trash", "Bin"}
_SMALLEST_PHOTO = 50_000  # Bytes. A smaller picture within the text is a logo.
_MOST_NAMED = 12
_MALFORMED = (ValueError, LookupError, AttributeError, TypeError, RecursionError)


def read_mailbox(stream: IO[bytes]) -> Iterator[Document | Attachment | Skipped]:
    for number, data in enumerate(_messages(stream), 1):
        try:
            limits.check_size(len(data), limits.MAIL_BYTES)
            yield from read_message(_ESCAPED_FROM.sub(rb"\1", data), in_mailbox=True)
        except UnreadableError as error:
            yield Skipped(_("Message {number}").format(number=number), str(error))


def read_message(data: bytes, in_mailbox: bool = False) -> Iterator[Document | Attachment]:
    """In a mailbox, a reply loses what it quotes, which is there as a message of its own."""
    try:
        message = message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n"), policy=policy.default)
        written = {name.lower(): value for name, value in message.raw_items()}
        if written.keys().isdisjoint(("from", "subject", "date")):
            raise ValueError
        if not _UNWANTED_LABELS.isdisjoint(written.get("x-gmail-labels", "").split(",")):
            raise UnreadableError(_("It is spam, or in the bin."))
        subject, senders = _header(message, "subject"), _header(message, "from")
        is_reply = "in-reply-to" in written and not subject.lower().startswith("fw")
        body, at = _body(message, in_mailbox and is_reply), _sent(written.get("date", ""))
        files = list(_attachments(message))
        details = [
            (_("From: {value}"), senders),
            (_("To: {value}"), _some(_header(message, "to"), _header(message, "cc"))),
            (_("Date: {value}"), f"{at:%Y-%m-%d %H:%M}" if at else ""),
            (_("Attached: {value}"), ", ".join(file.name for file in files)),
        ]
    except _MALFORMED:
        raise UnreadableError(_("It is not an email, or is damaged. Save it again.")) from None
    # As one sentence, or forgetting this message would bar its sender's line from all others.
    head = "; ".join(line.format(value=value) for line, value in details if value)
    head += f"\n{_('Subject: {value}').format(value=subject)}" if subject else ""
    key = digest(written.get("message-id", "").strip() or (head, body))
    sender = next((name or address for name, address in getaddresses([senders])), None)
    section = Section(f"{head}\n\n{body}", sender or None)
    yield Document(MAIL, f"{MAIL}:{key}", subject or _("No subject"), at, [section])
    yield from files


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    """One that is over the limit is cut off just past it."""
    data, follows_gap = bytearray(), True
    for line in stream:
        if follows_gap and START.match(line.removeprefix(b"\xef\xbb\xbf")):
            if data.strip():
                yield bytes(data)
            data.clear()
        elif len(data) <= limits.MAIL_BYTES:
            data += line
        follows_gap = line.isspace()
    if data.strip():
        yield bytes(data)


def _header(message: Message, name: str) -> str:
    """A broken header costs only itself."""
    with suppress(*_MALFORMED):
        return " ".join(str(message.get(name, "")).split())
    return ""


def _some(*lists: str) -> str:
    named = ", ".join(filter(None, lists)).split(", ")
    return ", ".join(named[:_MOST_NAMED]) + "…" * (len(named) > _MOST_NAMED)


def _sent(written: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return moment(parsedate_to_datetime(written).isoformat())
    return None


def _body(message: EmailMessage, without_quotes: bool) -> str:
    """The HTML, where there is any: the user saw that, and its twin may say something else."""
    for kind in ("html", "plain"):
        if (part := message.get_body([kind])) is None:
            continue
        text = _text(part)
        if kind == "html":
            text = html.text_of(_HTML_QUOTE.sub(_hidden, text) if without_quotes else text)
        if text.strip():
            return (_QUOTED.sub("", text) if without_quotes else text).strip()
    return ""


def _hidden(tag: re.Match[str]) -> str:
    return tag[0].replace(" ", " hidden ", 1)


def _text(part: Message) -> str:
    data, declared = part.get_payload(decode=True), part.get_content_charset("utf-8")
    assert isinstance(data, bytes)
    # Mail programs declare the smaller set, and write the larger.
    wider = {"us-ascii": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030"}
    try:
        return data.decode(wider.get(declared, declared), "replace").replace("\r\n", "\n")
    except LookupError:
        message = _("It is in an encoding that Keepsake does not know ({name}).")
        raise UnreadableError(message.format(name=declared)) from None


def _attachments(message: EmailMessage) -> Iterator[Attachment]:
    for part in message.iter_parts() if message.get_content_maintype() == "multipart" else ():
        assert isinstance(part, EmailMessage)
        name, data = part.get_filename(), part.get_payload(decode=True)
        if part.get_content_type() == "message/rfc822":
            inner = part.get_content()
            yield Attachment(f"{_header(inner, 'subject')}.eml", inner.as_bytes())
        elif not isinstance(data, bytes):
            yield from _attachments(part)
        elif name:
            is_inline = part.get_content_maintype() == "image" and not part.is_attachment()
            if not is_inline or len(data) >= _SMALLEST_PHOTO:
                yield Attachment(name, data)
