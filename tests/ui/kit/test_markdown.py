import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QTextBrowser

from keepsake.ui.kit.markdown import PIECE_CHARACTERS, MarkdownView, split, to_html
from tests.ui.chat.driver import shown_text

fragments = st.sampled_from(["word ", "\n", "\n\n", "```py\n", "```\n", "- item\n", "字"])
texts = st.lists(st.tuples(fragments, st.integers(1, 900)), max_size=10).map(
    lambda runs: "".join(fragment * count for fragment, count in runs)
)


@pytest.mark.parametrize(
    "markdown",
    [
        "![picture](picture.png)",
        '<img src="picture.png">',
        "[file](file:///notes.txt)",
        "[file](notes.txt)",
        "<javascript:void(0)>",
    ],
)
def test_nothing_names_an_image_or_a_file(markdown):
    assert "<img" not in to_html(markdown)
    assert "href" not in to_html(markdown)


def test_a_link_shows_its_real_address_before_it_opens(qtbot, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    view = MarkdownView()
    qtbot.addWidget(view)
    view.set_text("[https://bank.example](https://bänk.example/login)")
    view.findChild(QTextBrowser).anchorClicked.emit(QUrl("https://bänk.example/login"))
    box = view.findChild(QMessageBox)
    assert "https://xn--bnk-qla.example/login" in box.text()
    assert opened == []
    next(button for button in box.buttons() if button.text() == "Open").click()
    assert opened == [QUrl("https://bänk.example/login")]


@given(texts)
def test_pieces_are_small_and_lose_nothing(text):
    pieces = split(text, fences=False)
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= PIECE_CHARACTERS


@given(texts, texts)
def test_more_text_changes_only_the_last_piece(start, more):
    finished = split(start)[:-1]
    assert split(start + more)[: len(finished)] == finished


def test_a_growing_text_is_drawn_as_it_would_be_at_once(qtbot):
    text = "Intro.\n\n```\n" + "total = *a*\n" * 500 + "```\n\n" + "Some *words*.\n\n" * 300
    grown, whole = MarkdownView(), MarkdownView()
    for end in range(0, len(text) + 700, 700):
        grown.set_text(text[:end])
    whole.set_text(text)
    qtbot.waitUntil(lambda: not (grown.drawing or whole.drawing))
    assert shown_text(grown).split() == shown_text(whole).split()
    assert (shown_text(grown).count("*a*"), shown_text(grown).count("*words*")) == (500, 0)


def test_a_long_code_block_stays_code_in_every_piece():
    pieces = split("```py\n" + "total = *a* + 1\n\n" * 600 + "```\n\nDone.")
    assert len(pieces) > 3
    assert not any("<em>" in to_html(piece) for piece in pieces)
    assert to_html(pieces[-1]).endswith("<p>Done.</p>")
