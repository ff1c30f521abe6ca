import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from keepsake.exporting.exporter import export
from keepsake.exporting.inert import inert

PIECES = ["```", "~~~", "`", "\n", "\n\n", "<img src=x>", "![a](b)", "### Assistant", "---", "> "]
PIECES += ["- ", "\\", "    ", "a", " | ", "1. ", "==="]


@pytest.mark.parametrize("code", ["```html\n<div>\n# ![a](b)\n```", "Use `<div>` here."])
def test_code_is_unchanged(code):
    assert inert(code) == code


def test_escape_codes_are_made_visible():
    assert inert("\x1b[31mred") == "[U+001B][31mred"


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_message_fetches_anything_or_changes_who_speaks(text):
    blocks = MarkdownIt().enable("table").parse(f"### You\n\n{inert(text)}\n\n### Next\n")

    kinds = [token.type for block in blocks for token in (block, *(block.children or ()))]
    assert {"image", "html_inline", "html_block"}.isdisjoint(kinds)
    assert (kinds.count("heading_open"), blocks[-2].content) == (2, "Next")


def test_notes_have_real_titles_and_one_ending(vault, parts, tmp_path):
    vault.record("Where do swifts sleep?")
    (tmp_path / "Birds.md").write_text("On the wing.")
    vault.import_path(tmp_path / "Birds.md")

    export(parts.database, tmp_path / "out", "markdown")

    names = {path.name[11:] for path in (tmp_path / "out").glob("*/*")}
    assert names == {"Where do swifts sleep.md", "Birds.md"}
