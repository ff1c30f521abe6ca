"""The text of a PDF, page by page."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.findings import Section, UnreadableError
from keepsake.text.words import has_cjk

_SOFT_HYPHEN = re.compile(r"[\x02\ufffe](?:\r\n)?")  # PDFium's mark for a word split over lines.
_FULL_LINE_SHARE = 0.7  # A shorter line ended because its paragraph did.
_NARROWEST_COLUMN = 30
_LIST_ITEM = re.compile(r"[-•▪*]\s|\d+[.)]\s")


def read(data: bytes) -> Iterator[Section | Skipped]:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        raise UnreadableError(_why_not(str(error))) from None
    characters = 0
    left_out = []
    with closing(document):
        for index in range(len(document)):
            place = _("page {number}").format(number=index + 1)
            try:
                with closing(document[index]) as page:
                    text = _text_of(page)
                    is_picture = not text and next(page.get_objects(), None) is not None
            except pdfium.PdfiumError:
                left_out.append(Skipped(place, _("The page is damaged.")))
                continue
            characters += len(text)
            limits.check_size(characters, limits.TEXT_BYTES)
            if is_picture:
                left_out.append(Skipped(place, _("The page is a picture, with no text.")))
            yield Section(text, place)
    if not characters:
        raise UnreadableError(
            _(
                "It has no text, so it is probably a scan. "
                "Run it through text recognition (OCR), and import the result."
            )
        )
    yield from left_out


def _why_not(error: str) -> str:
    if "password" in error.lower() or "security" in error.lower():
        return _("It is protected by a password. Save a copy without one, and import that.")
    return _("The PDF is damaged or cut off. Download or save it again.")


def _text_of(page: Any) -> str:
    with closing(page.get_textpage()) as text_page:
        text = _SOFT_HYPHEN.sub("", text_page.get_text_range())
    return _unwrapped([line.strip() for line in text.splitlines()]).strip()


def _unwrapped(lines: list[str]) -> str:
    """Join the lines that the page's width broke, so that each sentence is whole again."""
    widths = sorted(len(line.encode(errors="replace")) for line in lines if line) or [0]
    full = max(widths[len(widths) * 3 // 4] * _FULL_LINE_SHARE, _NARROWEST_COLUMN)
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        wrapped = len(line.encode(errors="replace")) >= full and not _LIST_ITEM.match(following)
        pieces += [line, ("" if has_cjk(line[-1]) else " ") if wrapped and following else "\n"]
    return "".join(pieces)
