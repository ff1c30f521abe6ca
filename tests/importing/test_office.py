import io
import zipfile

import docx
import pptx
import pytest
from docx.oxml.parser import parse_xml

from keepsake.domain.transfer import NothingImportedError
from tests.importing.samples import stored, texts, zipped

MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_word_is_read_as_it_is_shown(bring, database):
    document = docx.Document()
    for step in ("Weigh", "Mix"):
        document.add_paragraph(step, "List Number")
    dose = document.add_paragraph()
    dose.add_run("10 mg").font.strike = True
    dose.add_run(" 5 mg")
    above, below = "<m:r><m:t>θ+1</m:t></m:r>", "<m:r><m:t>2</m:t></m:r>"
    formula = f"<m:oMath {MATH}><m:f><m:num>{above}</m:num><m:den>{below}</m:den></m:f></m:oMath>"
    document.add_paragraph("It is ")._p.append(parse_xml(formula))
    table = document.add_table(3, 3)
    for place, text in enumerate(["Who", "Mon", "Tue", "Al", "", "", "", "", "Off"]):
        table.cell(*divmod(place, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(1, 1).merge(table.cell(1, 2)).text = "Away"

    bring("a.docx", saved(document))

    assert texts(database)[0].split("\n\n") == [
        *("1. Weigh", "2. Mix", "5 mg", "It is (θ+1)/2"),
        *("Who | Mon | Tue", "Al | Away | Away", "Al |  | Off"),
    ]


def test_strict_word_is_read(bring, database):
    document = docx.Document()
    document.add_paragraph("Strictly.")
    with zipfile.ZipFile(io.BytesIO(saved(document))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    for kind in (b"wordprocessingml", b"officeDocument"):
        usual, strict = b"schemas.openxmlformats.org/%b/2006/", b"purl.oclc.org/ooxml/%b/"
        parts = {name: data.replace(usual % kind, strict % kind) for name, data in parts.items()}

    bring("a.docx", zipped(parts))

    assert texts(database) == ["Strictly."]


def test_slides_come_with_their_notes_and_without_the_hidden_ones(bring, database):
    deck = pptx.Presentation()
    for title in ("Hidden", "Plans"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "Smile."
    deck.slides[0].element.set("show", "0")

    bring("a.pptx", saved(deck))

    assert [(each.place, each.text) for each in stored(database)] == [
        ("slide 2", "Plans\n\nSmile.")
    ]


def test_open_text_leaves_out_what_is_struck_or_remarked(bring, database):
    content = (
        '<d xmlns:t="t"><style t:name="S"><text-properties t:text-line-through-style="solid"/>'
        '</style><body><h>Dose</h><p><span t:style-name="S">10</span>5<s/>mg'
        "<annotation><p>Sure?</p></annotation></p></body></d>"
    )

    bring("a.odt", zipped({"META-INF/manifest.xml": "<m/>", "content.xml": content}))

    assert [(each.place, each.text) for each in stored(database)] == [("Dose", "Dose\n\n5 mg")]


def test_rich_text_in_any_script(bring, database):
    bring("a.rtf", rb"{\rtf1\ansi\ansicpg1252 Caf\'e9 \u20013?\u-10179?\u-8704?\par}")

    assert texts(database) == ["Café 中😀"]


def test_a_book_is_read_in_its_own_order_unless_it_is_locked(bring, database):
    items = '<item id="a" href="a%20b.html"/><item id="z" href="z.html"/>'
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="x/p.opf"/></c>',
        "x/p.opf": f'<p><title>Owls</title>{items}<itemref idref="z"/><itemref idref="a"/></p>',
        "x/a b.html": "<p>Second.</p>",
        "x/z.html": "<p>First.</p>",
    }

    bring("a.epub", zipped(book))

    assert texts(database) == ["Owls", "First.", "Second."]
    with pytest.raises(NothingImportedError, match="DRM"):
        bring("b.epub", zipped({**book, "META-INF/encryption.xml": '<e URI="x/z.html"/>'}))


@pytest.mark.parametrize("suffix", ["docx", "pptx", "xlsx", "ods", "odt", "epub"])
@pytest.mark.parametrize("content", [b"Just words.", zipped({"a.txt": "b"})])
def test_a_damaged_one_is_refused(bring, suffix, content):
    with pytest.raises(NothingImportedError, match="damaged"):
        bring(f"a.{suffix}", content)
