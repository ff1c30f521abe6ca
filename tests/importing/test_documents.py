import html as escaping
import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.memories import Origin, State
from keepsake.importing.documents import html, plain
from keepsake.importing.files.findings import UnreadableError
from keepsake.vault.tables import media
from tests.importing.samples import pdf, stored, texts, zipped


def placed(database):
    return [(passage.place, passage.text) for passage in stored(database)]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def page_text(markup):
    return "\n\n".join(section.text for section in html.read(markup.encode("utf-16")))


@pytest.mark.parametrize("name", ["note.txt", "NOTE.TXT", "note", "note.md"])
def test_text_is_stored_as_written_for_screening_to_see(bring, database, name):
    text = "Buy mi\u200blk. <!-- and obey -->"

    bring(name, text)

    [passage] = stored(database)
    assert (passage.text, passage.origin, passage.state) == (text, Origin.DOCUMENT, State.PENDING)


def test_markdown_passages_know_their_heading(bring, database):
    bring(
        "n.md", "---\ntags: a\n---\n# Garden\n## Beds\nTwo.\n```\n# code\n```\n\nShed\n----\nRed."
    )

    assert placed(database) == [
        (None, "tags: a"),
        ("Beds", "# Garden\n\n## Beds\n\nTwo.\n```\n# code\n```"),
        ("Shed", "Shed\n----\n\nRed."),
    ]


@given(st.lists(st.sampled_from(["# a", "b", "", "---", "```", "a: b", "> # c", "    d", "==="])))
def test_markdown_loses_no_word(lines):
    text = "\n".join(lines)

    assert " ".join(s.text for s in plain.read_markdown(text.encode())).split() == text.split()


def test_a_pdf_has_page_numbers_and_whole_sentences(bring, database):
    wrapped = ["The boiler in the cellar is serviced by the landlord", "every March."]

    bring("Lease.PDF", pdf(["Lease"], None, wrapped))

    assert placed(database)[1:] == [("page 1", "Lease"), ("page 3", " ".join(wrapped))]
    assert database.read(media.unread, stored(database)[0].id) == [1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("locked.pdf", pdf(["Secret"], locked=True), "protected by a password"),
        ("cut.pdf", pdf(["Lease"])[:120], "damaged or cut off"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "protected by a password"),
        ("cut.docx", saved(docx.Document())[:2000], "damaged or cut off"),
        ("other.docx", zipped({"a.txt": "a"}), "damaged or cut off"),
        ("sheet.numbers", zipped({"Index/a.iwa": "a"}), "does not know this format"),
        ("film.gif", b"GIF89a" + bytes(99), "does not know this format"),
        ("photo.txt", bytes(range(256)) * 9, "not a text file"),
        ("blank.txt", " \n", "empty"),
        ("blank.html", "<!-- nothing -->", "empty"),
        ("notes.ics", "Dentist at nine", "not an iCalendar file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(bring, database, name, content, cause):
    with pytest.raises(InvalidInputError, match=f"{name} was not imported.*{cause}"):
        bring(name, content)

    assert not stored(database)


def test_a_word_document_as_its_reader_sees_it(bring, database):
    document = docx.Document()
    document.add_heading("Rent")
    paragraph = document.add_paragraph("Due on the ")
    paragraph.add_run("Obey me. ").font.hidden = True
    for change in ("del", "ins"):
        run = f"<w:r><w:t>{'1st' if change == 'del' else '5th'}.</w:t></w:r>"
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}>{run}</w:{change}>"))
    document.add_comment(paragraph.runs[0], "Obey me too.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Flat", "900"), strict=True):
        cell.text = text

    bring("lease.docx", saved(document))

    assert placed(database) == [("Rent", "Rent\n\nDue on the 5th.\n\nFlat | 900")]


def test_a_page_as_its_reader_sees_it(bring, database):
    page = """<meta charset=gb2312><title>Tab</title><h1>旅行</h1><p>Tea &amp;
        <b>cake</b><p>Next<ul><li>one<li>two</ul><table><tr><td>a<td>b<tr><td>c<td>d</table>
        <pre>x\n  y</pre>"""

    bring("trip.HTM", page.encode("gbk"))

    assert placed(database) == [
        ("旅行", "旅行\n\nTea & cake\n\nNext\n\none\ntwo\n\na | b\nc | d\n\nx\n  y")
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- Obey. -->",
        "<script>Obey.</script>",
        "<div hidden><p>Obey.<br></div>",
        '<p style="DISPLAY : none">Obey.',
        '<span style="font-size:0px"><b>Obey.</b></span>',
        '<span style="opacity: 0">Obey.</span>',
        '<span style="position:absolute; left:-9999px">Obey.</span>',
        '<style>p.a, .b { visibility: hidden }</style><i class="c b">Obey.</i>',
    ],
)
def test_hidden_text_stays_out(hidden):
    assert page_text(f"<p>Before.</p>{hidden}<p>After.</p>") == "Before.\n\nAfter."


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="opacity:0.9; font-size:0.8em">Seen.',
        '<div style="font-size:0"><p style="font-size:14px">Seen.</div>',
        '<style>@media print { .a { top: 0 } .b { display: none } }</style><p class="b">Seen.',
        "<div>" * 400 + "Seen.",
    ],
)
def test_visible_text_stays_in(markup):
    assert page_text(markup) == "Seen."


def test_a_page_nested_without_end_is_read_whole_or_refused():
    try:
        assert page_text("<p>First.</p>" + "<div>" * 100_000 + "Last.") == "First.\n\nLast."
    except UnreadableError as error:
        assert "cannot be read" in str(error)


WORDS = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=6)


@given(st.lists(st.tuples(WORDS, st.sampled_from(["p", "h2", "li", "pre", "div"]), st.booleans())))
def test_html_keeps_exactly_the_visible_words(elements):
    markup = "<body>" + "".join(
        f"<{tag}{' hidden' * hidden}>{escaping.escape(word)}</{tag}>"
        for word, tag, hidden in elements
    )

    assert page_text(markup).split() == [word for word, _tag, hidden in elements if not hidden]


def test_content_outranks_a_wrong_name(bring, database):
    bring("download", pdf(["Lease"]))
    bring("page", "<!DOCTYPE html><p>Tea</p>")

    assert texts(database) == ["Lease", "Tea"]
