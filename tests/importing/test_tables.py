from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.transfer import Skipped
from keepsake.importing.documents import tables
from tests.importing.samples import stored, zipped

CLEAN = "Date,Café,Cost\n2025-03-04,Crème brûlée,1234.50\n2025-03-25,Thé,3.20\n"
ROWS = [
    "Date: 2025-03-04; Café: Crème brûlée; Cost: 1234.50",
    "Date: 2025-03-25; Café: Thé; Cost: 3.20",
]
GERMAN = "Date;Café;Cost\n04.03.2025;Crème brûlée;1.234,50\n25.03.2025;Thé;3,20\n"


def lines(text, encoding="utf-8"):
    *doubts, section = tables.read_csv(text.encode(encoding))
    return section.text.split("\n") + doubts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        f"sep=;\n{GERMAN}",
        GERMAN.replace(";", "\t").replace("\n", "\r\n"),
        CLEAN.replace("2025-03-04", "4/3/25").replace("2025-03-25", "25/3/25"),
        CLEAN.replace("2025-03-04", "3/4/2025").replace("2025-03-25", "3/25/2025"),
        CLEAN.replace("1234.50", '"1234,50"').replace("3.20", '"3,20"'),
        CLEAN.replace(",", ", ").replace("\n", ",,\n\n"),
    ],
)
def test_however_it_was_saved_each_row_has_its_header(text, encoding):
    assert lines(text, encoding) == ROWS


def test_a_title_above_the_header_is_no_header():
    assert lines(f"Spring, so far\n;;\n{GERMAN}") == ["Spring, so far", *ROWS]


def test_a_file_with_no_header_loses_no_row():
    assert lines("2025-03-04,Tea,3\n2025-03-05,Jam,4\n") == [
        "2025-03-04; Tea; 3",
        "2025-03-05; Jam; 4",
    ]


def test_what_is_ambiguous_is_kept_as_written_and_named():
    first, _second, days, amounts = lines("Day;Cost\n03/04/2025;1,250\n05/06/2025;2,500\n")

    assert first == "Day: 03/04/2025; Cost: 1,250"
    assert (days.name, "day or the month" in days.reason) == ("column Day", True)
    assert (amounts.name, "thousands or decimals" in amounts.reason) == ("column Cost", True)


def test_phone_numbers_versions_and_formulas_stay_text():
    assert lines("Phone,App,Note\n020 7946 0001,1.2.3,=1+1\n007,2.10.4,x\n") == [
        "Phone: 020 7946 0001; App: 1.2.3; Note: =1+1",
        "Phone: 007; App: 2.10.4; Note: x",
    ]


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1)), min_size=1, max_size=6), st.booleans()
)
def test_a_date_is_read_rightly_or_left_with_a_doubt(days, day_first):
    written = [f"{day:%d/%m/%Y}" if day_first else f"{day:%m/%d/%Y}" for day in days]

    found = lines("Day,N\n" + "".join(f"{day},1\n" for day in written))

    expected = written if isinstance(found[-1], Skipped) else days
    assert found[: len(days)] == [f"Day: {day}; N: 1" for day in expected]


def test_a_late_row_of_a_spreadsheet_has_its_header(bring, database):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(kind, value):
        given = {"string": "", "float": "office:value", "date": "office:date-value"}[kind]
        typed = f'office:value-type="{kind}" ' + (f'{given}="{value}"' if given else "")
        return f"<table:table-cell {typed}><text:p>{value}</text:p></table:table-cell>"

    rows = [row(cell("string", "Day"), cell("string", "Pulse"))]
    rows += [row(cell("date", "2025-03-04"), cell("float", n)) for n in range(60, 120)]
    content = f'<table:table table:name="Readings">{"".join(rows)}</table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"

    bring(
        "log.ods",
        zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content}),
    )

    last = stored(database)[-1]
    assert (last.place, last.text.split("\n")[-1]) == ("Readings", "Day: 2025-03-04; Pulse: 119")
