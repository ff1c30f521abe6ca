"""How the rows and headings of a paged list are drawn."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QPainter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.pictures import square
from keepsake.ui.kit.theme import colours, scaled
from keepsake.ui.memory_list.formatting import Style, Styled
from keepsake.ui.memory_list.rows import Heading, Row

INSET = 12
_ICON = 16
_DISC = 28
_THUMBNAIL = 56
_GAP = 8
_RADIUS = 7
_LONGEST_LINE = 780  # About 110 letters. The eye loses its place in longer lines.
_PARAGRAPHS_KEPT = 128
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_LEADING = 1.08
_ROOM_FOR_ELLIPSIS = 2


class Paragraph:
    def __init__(self, row: Row, font: QFont, width: int, max_lines: int) -> None:
        text, marks, formats = row.text.replace("\n", "\u2028"), row.marks, _formats(row.styled)
        self._layout, self.height, shown = _set(text, formats, font, width, max_lines)
        while 0 < shown < len(text) and text != "…":  # The ellipsis can push a word off the line.
            text = text[: max(0, shown - _ROOM_FOR_ELLIPSIS)].rstrip() + "…"
            self._layout, self.height, shown = _set(text, formats, font, width, max_lines)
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


def _formats(styled: Sequence[Styled]) -> list[QTextLayout.FormatRange]:
    found, start = [], 0
    for words, style in styled:
        if style:
            part, look = QTextLayout.FormatRange(), QTextCharFormat()
            look.setFontWeight(QFont.Weight.Bold if Style.BOLD in style else QFont.Weight.Normal)
            look.setFontItalic(Style.ITALIC in style)
            look.setFontStrikeOut(Style.STRUCK in style)
            if Style.CODE in style:
                look.setFontFamilies(
                    QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families()
                )
            part.start, part.length, part.format = start, _units(words), look
            found.append(part)
        start += _units(words)
    return found


def _set(
    text: str, formats: list[QTextLayout.FormatRange], font: QFont, width: int, max_lines: int
) -> tuple[QTextLayout, int, int]:
    """The layout, its height, and how many characters it shows."""
    layout = QTextLayout(text, font)
    layout.setFormats(formats)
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


class CardLook:
    """A line with the title, tags and date, above a few lines of text."""

    def __init__(self, max_lines: int = 2, title_scale: float = 0.95, padding: int = 9) -> None:
        self.padding = padding
        self._max_lines = max_lines
        self._title_scale = title_scale
        self._paragraph = lru_cache(_PARAGRAPHS_KEPT)(self._typeset)
        self._square = lru_cache(_PARAGRAPHS_KEPT)(square)
        self.use_font(QFont())

    def use_font(self, font: QFont) -> None:
        self._body = sized(font)
        self._title = sized(font, self._title_scale, QFont.Weight.DemiBold)
        self._small = sized(font, 0.9)
        self._heading = sized(font, 1.2, QFont.Weight.DemiBold)
        self._line = QFontMetrics(self._body).height()
        self.clear()

    def clear(self) -> None:
        """Let go of the text that has been set."""
        self._paragraph.cache_clear()
        self._square.cache_clear()

    def usual_height(self) -> int:
        return 2 * self.padding + 2 * self._line + 3

    def height(self, item: Row | Heading, width: int) -> int:
        if isinstance(item, Heading):
            return QFontMetrics(self._heading).height() + 32
        area = self.text_area(item, QRect(0, 0, width, 0))
        text = self._paragraph(item, area.width()).height
        return area.top() + max(text, _THUMBNAIL * bool(item.thumbnails)) + self.padding

    def text_area(self, row: Row, rect: QRect) -> QRect:
        left = INSET + (_ICON + _GAP + 2 if row.icon else 0)
        area = rect.adjusted(left, self.padding + self._line + 3, -INSET, -self.padding)
        area.setWidth(
            min(area.width() - len(row.thumbnails) * (_THUMBNAIL + _GAP), scaled(_LONGEST_LINE))
        )
        return area

    def paint_row(self, painter: QPainter, row: Row, rect: QRect) -> None:
        area, line = self.text_area(row, rect), self._first_line(rect)
        if row.icon:
            _paint_icon(painter, row.icon, line.left(), line)
        line.setLeft(area.left())
        self._paint_margin(painter, row, line)
        _write(painter, row.title, self._title, _ink(row), line)
        _write(painter, row.note, self._small, colours().muted, line)
        self._paragraph(row, area.width()).draw(painter, area.left(), area.top(), _ink(row))
        for number, thumbnail in enumerate(reversed(row.thumbnails), 1):
            left = rect.right() - INSET - number * (_THUMBNAIL + _GAP) + _GAP
            picture = self._square(thumbnail, 2 * _THUMBNAIL)  # Sharp on a dense screen too.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRect(left, area.top(), _THUMBNAIL, _THUMBNAIL), picture)

    def paint_heading(self, painter: QPainter, heading: Heading, rect: QRect, lit: bool) -> None:
        line = rect.adjusted(INSET, 14, -INSET, -4)
        painter.fillRect(line.left(), rect.bottom() - 1, line.width(), 1, QColor(colours().line))
        if heading.initial or heading.icon:
            self._paint_disc(painter, heading, line)
        ink = colours().accent if lit and heading.link else colours().text
        _write(painter, heading.title, self._heading, ink, line)
        _write(painter, heading.note, self._small, colours().muted, line.adjusted(2, 2, 0, 0))

    def _paint_disc(self, painter: QPainter, heading: Heading, line: QRect) -> None:
        disc = QRect(line.left(), line.center().y() - _DISC // 2, _DISC, _DISC)
        fill(painter, disc, colours().selected, _DISC // 2)
        if heading.icon:
            _paint_icon(painter, heading.icon, disc.left() + (_DISC - _ICON) // 2, disc)
        else:
            painter.setFont(self._title)
            painter.setPen(QColor(colours().accent))
            painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, heading.initial)
        line.setLeft(disc.right() + _GAP + 3)

    def _first_line(self, rect: QRect) -> QRect:
        return QRect(
            rect.left() + INSET, rect.top() + self.padding, rect.width() - 2 * INSET, self._line
        )

    def _margin_width(self, row: Row) -> int:
        measure = QFontMetrics(self._small).horizontalAdvance
        tags = sum(measure(tag) + 3 * _GAP for tag in (*row.tags, *row.warnings))
        return measure(row.when) + 2 * _GAP + tags + (_ICON + _GAP) * row.pinned

    def _paint_margin(self, painter: QPainter, row: Row, line: QRect) -> None:
        """Draws the tags, the pin and the date at the right of `line`, and shortens it."""
        margin = QRect(line)
        line.setRight(line.right() - self._margin_width(row))
        margin.setLeft(line.right() + 2 * _GAP)
        measure = QFontMetrics(self._small).horizontalAdvance
        for tag in (*row.warnings, *row.tags):
            pill = QRect(margin.left(), margin.top(), measure(tag) + 2 * _GAP, margin.height())
            warns = tag in row.warnings
            fill(painter, pill, colours().warning if warns else colours().side, pill.height() // 2)
            ink = colours().text if warns else colours().muted
            _write(painter, tag, self._small, ink, pill.adjusted(_GAP, 0, 0, 0))
            margin.setLeft(pill.right() + _GAP)
        if row.pinned:
            _paint_icon(painter, "pin", margin.left(), margin)
            margin.setLeft(margin.left() + _ICON + _GAP)
        _write(painter, row.when, self._small, colours().muted, margin.adjusted(0, 0, _GAP, 0))

    def _typeset(self, row: Row, width: int) -> Paragraph:
        return Paragraph(row, self._body, width, self._max_lines)


class FactLook(CardLook):
    """The title in a column of its own, beside the text."""

    def usual_height(self) -> int:
        return 2 * self.padding + self._line

    def text_area(self, row: Row, rect: QRect) -> QRect:
        titles = min(scaled(190), rect.width() // 4) if row.title else 0
        left, right = INSET + _DISC + _GAP + 2 + titles, INSET + self._margin_width(row)
        return rect.adjusted(left, self.padding, -right, -self.padding)

    def paint_row(self, painter: QPainter, row: Row, rect: QRect) -> None:
        area, line = self.text_area(row, rect), self._first_line(rect)
        self._paint_margin(painter, row, line)
        line.setCoords(
            line.left() + _DISC + _GAP + 2, line.top(), area.left() - INSET, line.bottom()
        )
        if not row.continues:
            _write(painter, row.title, self._body, colours().muted, line)
        self._paragraph(row, area.width()).draw(painter, area.left(), area.top(), _ink(row))


def fill(painter: QPainter, rect: QRect, colour: str, radius: int = _RADIUS) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(rect, radius, radius)


def ring(painter: QPainter, rect: QRect) -> None:
    """Marks what has the keyboard's focus."""
    painter.setPen(QColor(colours().accent))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), _RADIUS, _RADIUS)


def _ink(row: Row) -> str:
    return colours().muted if row.dimmed else colours().text


def _paint_icon(painter: QPainter, name: str, left: int, line: QRect) -> None:
    icon(name).paint(painter, QRect(left, line.top() + (line.height() - _ICON) // 2, _ICON, _ICON))


def _write(painter: QPainter, text: str, font: QFont, colour: str, line: QRect) -> None:
    """Writes what fits at the left of `line`, and leaves `line` as the room that remains."""
    if not text or line.width() <= 0:
        return
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(line, _LEFT, shown)
    line.setLeft(line.left() + metrics.horizontalAdvance(shown) + _GAP)
