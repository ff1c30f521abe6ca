"""CSV files and spreadsheets. Each row is one line, with its header's words before its values."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from itertools import islice, zip_longest

from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.documents import packages
from keepsake.importing.files import limits
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Section
from keepsake.importing.files.written_days import DAY, day_of, possible_orders

Rows = list[list[str]]

_SEPARATORS = ("\t", ";", ",", "|")  # In a tie, commas are more likely to be decimal.
_NAMED_SEPARATOR = re.compile(r'"?sep=([^\w\n"])"?\n', re.IGNORECASE)
_ROWS_TRIED = 100
_DATED = re.compile(rf"{DAY}(?P<rest>(?: \d\d?:\d\d.*)?)")
_AMOUNT = (
    r"(?P<before>[-+−(]?(?:[^\w\s.,]|[A-Z]{{3}})? ?-?)(?P<number>{})(?P<after> ?[^\d.,]{{0,4}})"
)
_WITH_COMMA = re.compile(_AMOUNT.format(r"(?:[1-9]\d{0,2}(?:[. '’]\d{3})+|\d+)(?:,\d+)?"))
_WITH_POINT = re.compile(_AMOUNT.format(r"(?:[1-9]\d{0,2}(?:[, '’]\d{3})+|\d+)(?:\.\d+)?"))


def read_csv(data: bytes) -> Iterator[Section | Skipped]:
    text = decode(data).replace("\0", "")
    named = _NAMED_SEPARATOR.match(text)
    text = text[named.end() :] if named else text
    csv.field_size_limit(limits.TEXT_BYTES)
    separator = named[1] if named else max(_SEPARATORS, key=lambda each: _evenness(text, each))
    yield from _table(list(_split(text, separator)), None, doubts_commas=separator != ",")


def read_workbook(data: bytes) -> Iterator[Section | Skipped]:
    """A formula gives the value that was saved with it. Hidden sheets are left out."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with packages.opened(data):
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    rows = book.get_sheet_by_name(sheet.name).to_python()
                    yield from _table([list(map(_shown, row)) for row in rows], sheet.name)
        except CalamineError:
            raise packages.damaged() from None


def _split(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _evenness(text: str, separator: str) -> int:
    """How many of the first rows agree on their number of cells."""
    widths = Counter(map(len, islice(_split(text, separator), _ROWS_TRIED)))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes") if value.time() != time() else str(value.date())
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _table(
    rows: Rows, name: str | None, doubts_commas: bool = False
) -> Iterator[Section | Skipped]:
    rows = [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    if not rows:
        return
    filled = [sum(map(bool, row)) for row in rows[:_ROWS_TRIED]]
    start = next(n for n, count in enumerate(filled) if 3 * count >= 2 * max(filled))
    has_header = start + 1 < len(rows) and not _are_values(rows[start])
    header = rows[start] if has_header else []
    columns: Rows = []
    for column in map(list, zip_longest(*rows[start + has_header :], fillvalue="")):
        label = "".join(header[len(columns) : len(columns) + 1]) or str(len(columns) + 1)
        doubt = _settle_days(column) or _settle_amounts(column, doubts_commas)
        if doubt:
            yield Skipped(_("column {name}").format(name=label), doubt)
        columns.append(column)
    titles = [" ".join(filter(None, row)) for row in rows[:start]]
    lines = [
        "; ".join(f"{label}: {cell}" if label else cell for label, cell in pairs if cell)
        for pairs in (zip_longest(header, row) for row in zip(*columns, strict=True))
    ]
    yield Section("\n".join(filter(None, [*dict.fromkeys([name, *titles]), *lines])), name)


def _are_values(row: Sequence[str]) -> bool:
    """A header may have years, and a bank's file may have no header."""
    figures = [cell for cell in row if _WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell)]
    not_years = [cell for cell in figures if not re.fullmatch(r"(19|20)\d\d|[A-Z]{3} ?\d+", cell)]
    return bool(not_years or _DATED.fullmatch(row[0]))


def _settle_days(column: list[str]) -> str:
    """Rewrite its dates as 2025-03-12, or say why not."""
    dated = {n: found for n, cell in enumerate(column) if (found := _DATED.fullmatch(cell))}
    orders = possible_orders([found.groups()[:4] for found in dated.values()])
    if len(orders) > 1:
        return _("Its dates could have the day or the month first, so they were kept as written.")
    for n, found in dated.items() if orders else ():
        with suppress(ValueError):
            column[n] = f"{day_of(found.groups()[:4], orders[0])}{found['rest']}"
    return ""


def _settle_amounts(column: list[str], doubts_commas: bool) -> str:
    """Rewrite its decimal commas as points, or say why not."""
    commas = {n: found for n, cell in enumerate(column) if (found := _WITH_COMMA.fullmatch(cell))}
    points = {n for n, cell in enumerate(column) if _WITH_POINT.fullmatch(cell)}
    if points - commas.keys():
        return ""
    if commas.keys() - points:
        for n, found in commas.items():
            number = re.sub(r"[^\d,]", "", found["number"]).replace(",", ".")
            column[n] = f"{found['before']}{number}{found['after']}"
    elif doubts_commas and any(re.search("[.,]", found["number"]) for found in commas.values()):
        return _("Its marks could part thousands or decimals, so its numbers were kept as written.")
    return ""
