"""Light and dark colours, and the style sheet that gives every panel one look.

Widgets opt in by a `role` property: see `widgets.with_role`.
"""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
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


def colours() -> Colours:
    """The colours in use. Ask at each paint, or again on a palette change."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def follow_system(application: QApplication) -> None:
    application.setStyle("Fusion")
    hints = application.styleHints()
    hints.colorSchemeChanged.connect(lambda scheme: apply(application, _colours_for(scheme)))
    apply(application, _colours_for(hints.colorScheme()))


def apply(application: QApplication, chosen: Colours) -> None:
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
    application.setPalette(palette)
    sheet = Template(resource("style.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), icons=resource("icons").as_posix()))


def _colours_for(scheme: Qt.ColorScheme) -> Colours:
    return DARK if scheme == Qt.ColorScheme.Dark else LIGHT
