from PySide6.QtGui import QFont

from keepsake.ui.memory_list.drawing import Paragraph
from keepsake.ui.memory_list.rows import Row

TEXT = "A good first step with the pottery class 🙂 is to check the kiln.\n陶艺课很有趣。" * 4


def test_cut_text_fits_its_lines_at_any_width_and_ends_in_an_ellipsis(qapp):
    for width in range(1, 500, 3):
        cut = Paragraph(Row(TEXT), QFont(), width, max_lines=2)
        assert cut.text.endswith("…")
        assert TEXT.startswith(cut.text[:-1].replace("\u2028", "\n"))
        assert Paragraph(Row(cut.text), QFont(), width, max_lines=99).height == cut.height


def test_text_that_fits_is_left_whole(qapp):
    assert Paragraph(Row("Bristol"), QFont(), 300, max_lines=1).text == "Bristol"
