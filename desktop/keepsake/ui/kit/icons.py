"""Line icons from resources/icons, drawn at the size and in the colour of the moment."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from keepsake.domain.locations import resource
from keepsake.ui.kit.theme import colours


@cache
def icon(name: str) -> QIcon:
    return QIcon(_TintedSvg(resource("icons", f"{name}.svg").read_bytes()))


@cache
def _renderer(svg: bytes, colour: str) -> QSvgRenderer:
    return QSvgRenderer(svg.replace(b"currentColor", colour.encode()))


class _TintedSvg(QIconEngine):
    def __init__(self, svg: bytes) -> None:
        super().__init__()
        self._svg = svg

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = colours().line if mode == QIcon.Mode.Disabled else colours().muted
        _renderer(self._svg, colour).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if size.isEmpty():
            return QPixmap()
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _TintedSvg(self._svg)
