"""Plain text set in a few lines, with its matches highlighted. No markup is ever parsed."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption

from keepsake.domain.memories import Span
from keepsake.ui.kit.theme import colours

_LEADING = 1.08
_ROOM_FOR_ELLIPSIS = 2


class Paragraph:
    def __init__(
        self, text: str, marks: tuple[Span, ...], font: QFont, width: int, max_lines: int
    ) -> None:
        text = text.replace("\n", "\u2028")
        self._layout, self.height, shown = _set(text, font, width, max_lines)
        while 0 < shown < len(text) and text != "…":  # The ellipsis can push a word off the line.
            text = text[: max(0, shown - _ROOM_FOR_ELLIPSIS)].rstrip() + "…"
            self._layout, self.height, shown = _set(text, font, width, max_lines)
        self.text = text
        self._marks = [
            (_units(text[:start]), _units(text[start:end])) for start, end in marks if start < shown
        ]

    def draw(self, painter: QPainter, x: int, y: int, colour: str) -> None:
        highlights = []
        for start, length in self._marks:
            highlight, look = QTextLayout.FormatRange(), QTextCharFormat()
            look.setBackground(QColor(colours().mark))
            look.setForeground(QColor(colours().text))
            highlight.start, highlight.length, highlight.format = start, length, look
            highlights.append(highlight)
        painter.setPen(QColor(colour))
        self._layout.draw(painter, QPointF(x, y), highlights)


def sized(font: QFont, scale: float = 1, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    made = QFont(font)
    made.setPointSizeF(font.pointSizeF() * scale)
    made.setWeight(weight)
    return made


def _set(text: str, font: QFont, width: int, max_lines: int) -> tuple[QTextLayout, int, int]:
    """The layout, its height, and how many characters it shows."""
    layout = QTextLayout(text, font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    top, bottom, end = 0.0, 0.0, 0
    while layout.lineCount() < max_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(max(1, width))
        line.setPosition(QPointF(0, round(top)))
        bottom, end = top + line.height(), line.textStart() + line.textLength()
        top += line.height() * _LEADING
    layout.endLayout()
    shown = text.encode("utf-16-le")[: end * 2].decode("utf-16-le", "ignore")
    return layout, round(bottom), len(shown)


def _units(text: str) -> int:
    """Qt counts UTF-16 units, of which an emoji has two."""
    return len(text.encode("utf-16-le")) // 2
