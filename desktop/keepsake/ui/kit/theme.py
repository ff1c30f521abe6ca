"""Light and dark colours, the size of text, and the style sheet that gives every panel one look.

Widgets opt in by a `role` property: see `widgets.with_role`.
"""

import re
from dataclasses import asdict, dataclass
from string import Template
from typing import cast

from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from keepsake.domain.locations import resource


@dataclass(frozen=True)
class Colours:
    page: str
    side: str
    card: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    warning: str
    danger: str
    mark: str
    ticked: str
    """Behind the white tick of a check box."""


LIGHT = Colours(
    page="#ffffff",
    side="#f4f3ef",
    card="#f8f7f4",
    line="#dcdad3",
    text="#21241f",
    muted="#666a62",
    accent="#1f6f63",
    on_accent="#ffffff",
    selected="#dcece8",
    warning="#fcf0d4",
    danger="#b3261e",
    mark="#ffe28a",
    ticked="#1f6f63",
)
DARK = Colours(
    page="#1b1d1c",
    side="#242725",
    card="#282b29",
    line="#414542",
    text="#e7e8e4",
    muted="#a3a8a0",
    accent="#6cc5b4",
    on_accent="#0f211e",
    selected="#2b4640",
    warning="#463b1e",
    danger="#f2968f",
    mark="#6b5713",
    ticked="#358b7c",
)
_POINTS = re.compile(r"(?<=font-size: )[\d.]+")
_text_scale = 1.0


def colours() -> Colours:
    """The colours in use. Ask at each paint, or again on a palette change."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def application() -> QApplication:
    return cast(QApplication, QApplication.instance())


def scaled(pixels: int) -> int:
    """A width or height that has to grow with the text."""
    return round(pixels * _text_scale)


def scale_text(scale: float) -> None:
    """Over the system's size. It shows at the next `apply`."""
    global _text_scale
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale / _text_scale)
    _text_scale = scale
    QApplication.setFont(font)


def apply(chosen: Colours) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.page))
    for roles, colour in (
        ((role.Base,), chosen.page),
        ((role.AlternateBase, role.ToolTipBase), chosen.card),
        ((role.Text, role.WindowText, role.ButtonText), chosen.text),
        ((role.ToolTipText, role.HighlightedText), chosen.text),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight,), chosen.selected),
        ((role.Link, role.LinkVisited, role.Accent), chosen.accent),
        ((role.Mid,), chosen.line),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.muted))
    QApplication.setPalette(palette)
    sheet = Template(resource("style.qss").read_text("utf-8"))
    filled = sheet.substitute(asdict(chosen), icons=resource("icons").as_posix())
    application().setStyleSheet(
        _POINTS.sub(lambda size: f"{float(size[0]) * _text_scale:.1f}", filled)
    )
