"""The text of a PDF, page by page. Pages that are pictures are left for text recognition."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

from keepsake.domain.media import Media, Medium
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.documents.picture import thumbnail_of
from keepsake.importing.files import limits
from keepsake.importing.files.findings import Kept, Section, UnreadableError
from keepsake.text.lines import CELL_BREAK, unwrapped

_SOFT_HYPHEN = re.compile(r"[\x02\ufffe](?:\r\n)?")  # PDFium's mark for a word split over lines.
_LINE = re.compile(r"[^\r\n]+")
_SPACES = re.compile(r"(?<=\S) +(?=\S)")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u06ff]{2,}")
_TABLE_GAP, _CELL_GAP = 2.0, 0.9  # In heights of a line. Justified text has no gap of the first.
_STAMP_CHARACTERS = 80  # A scanner adds its name, or a page number.
_SCANNED_SHARE = 0.5
_THUMBNAIL_SIDE = 480


def read(data: bytes) -> Iterator[Section | Skipped | Kept]:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
        document.init_forms()
    except pdfium.PdfiumError as error:
        raise UnreadableError(_why_not(str(error))) from None
    characters, scanned = 0, []
    with closing(document):
        for index in range(len(document)):
            place = _("page {number}").format(number=index + 1)
            try:
                with closing(document[index]) as page:
                    text = "\n".join([_text_of(page), *_filled_in(document, page)]).strip()
                    is_scan = _is_scan(page, text)
            except pdfium.PdfiumError:
                yield Skipped(place, _("The page is damaged."))
                continue
            characters += len(text)
            limits.check_size(characters, limits.TEXT_BYTES)
            if is_scan and len(data) <= limits.KEPT_BYTES:
                scanned.append(index)
                continue
            if is_scan:
                reason = _("It is a scan, in a file over the limit of {limit} MB for those.")
                yield Skipped(place, reason.format(limit=limits.KEPT_BYTES // limits.MEGABYTE))
            yield Section(text, place)
        if scanned:
            with closing(document[scanned[0]]) as page:
                small = page.render(_THUMBNAIL_SIDE / max(page.get_size())).to_pil()
            yield Kept(Media(Medium.SCAN, ".pdf", data, thumbnail_of(small), tuple(scanned)))


def _why_not(error: str) -> str:
    if "password" in error.lower() or "security" in error.lower():
        return _("It is protected by a password. Save a copy without one, and import that.")
    return _("The PDF is damaged or cut off. Download or save it again.")


def _is_scan(page: Any, text: str) -> bool:
    from pypdfium2 import PdfImage

    if not text or len(text) > _STAMP_CHARACTERS:
        return not text and next(page.get_objects(), None) is not None
    boxes = (each.get_bounds() for each in page.get_objects() if isinstance(each, PdfImage))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _SCANNED_SHARE * page.get_width() * page.get_height())


def _text_of(page: Any) -> str:
    from pypdfium2.raw import FPDFText_GetUnicode

    with closing(page.get_textpage()) as layout:
        codes = (FPDFText_GetUnicode(layout, n) for n in range(layout.count_chars()))
        text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
        letters = list(text)
        for word in _RIGHT_TO_LEFT.finditer(text):
            _unreverse_ligatures(layout, letters, *word.span())
        _mark_cells(layout, letters, text)
    text = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unwrapped([line.strip() for line in _SOFT_HYPHEN.sub("", text).splitlines()]).strip()


def _unreverse_ligatures(layout: Any, letters: list[str], start: int, end: int) -> None:
    """PDFium turns a right-to-left word round letter by letter, even within one glyph."""
    boxes = [layout.get_charbox(n) for n in range(start, end)]
    changes = (start + n for n, pair in enumerate(pairwise(boxes), 1) if pair[0] != pair[1])
    for first, last in pairwise([start, *changes, end]):
        letters[first:last] = letters[first:last][::-1]


def _mark_cells(layout: Any, letters: list[str], text: str) -> None:
    """Part the cells of a table's rows, and mend a row that a raised letter broke."""
    in_row, last = False, 0
    for line in _LINE.finditer(text):
        spaces = list(_SPACES.finditer(text, *line.span()))
        gaps = [_gap(layout, space.start() - 1, space.end()) for space in spaces]
        goes_on = in_row and _gap(layout, last - 1, line.start()) > -1
        if goes_on:
            letters[last : line.start()] = [""] * (line.start() - last)
        in_row, last = goes_on or max(gaps, default=0) > _TABLE_GAP, line.end()
        for space, gap in zip(spaces, gaps, strict=True):
            if in_row and gap > _CELL_GAP:
                letters[space.start()] = CELL_BREAK


def _gap(layout: Any, before: int, after: int) -> float:
    _left, bottom, right, top = layout.get_charbox(before, loose=True)
    return float((layout.get_charbox(after, loose=True)[0] - right) / max(top - bottom, 1))


def _filled_in(document: Any, page: Any) -> Iterator[str]:
    """A form's values, each with its field's name. They are no part of the page's text."""
    from pypdfium2 import raw

    def wording(getter: Any, field: Any) -> str:
        size = getter(document.formenv, field, None, 0)
        getter(document.formenv, field, buffer := (raw.FPDF_WCHAR * size)(), size)
        return bytes(buffer).decode("utf-16-le", "replace").strip("\0 ")

    found: dict[str, None] = {}
    for number in range(raw.FPDFPage_GetAnnotCount(page) if document.formenv else 0):
        field = raw.FPDFPage_GetAnnot(page, number)
        value = wording(raw.FPDFAnnot_GetFormFieldValue, field)
        is_hidden = raw.FPDFAnnot_GetFlags(field) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if value not in ("", "Off") and not is_hidden:
            name = wording(raw.FPDFAnnot_GetFormFieldAlternateName, field)
            found[f"{name or wording(raw.FPDFAnnot_GetFormFieldName, field)}: {value}"] = None
        raw.FPDFPage_CloseAnnot(field)
    yield from found
