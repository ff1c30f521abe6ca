"""Small widgets. All of them show their text as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import QDateTime, QLocale, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from keepsake.domain.translation import _
from keepsake.ui.kit.icons import icon

W = TypeVar("W", bound=QWidget)
Role = Literal[
    "title",
    "heading",
    "muted",
    "error",
    "primary",
    "danger",
    "link",
    "card",
    "warning",
    "side",
    "badge",
    "notice",
]
Item = QWidget | QLayout | None
"""None is a stretch."""

DELETE_KEYS = ("Del", "Backspace", "Ctrl+Backspace")
"""A Mac laptop's delete key is Backspace, and the Finder deletes with Command as well."""
T = TypeVar("T")

_STYLE = """
QTabBar { outline: none; }
QTabBar::tab {
    color: palette(placeholder-text); background: transparent; margin-right: 4px;
    border: 1px solid transparent; border-radius: 6px; padding: 4px 11px;
}
QTabBar::tab:hover { color: palette(text); }
QTabBar::tab:selected { color: palette(text); background: palette(highlight); }
QTabBar::tab:selected:focus { border-color: palette(link); }
"""


def with_role(widget: W, role: Role | None) -> W:
    widget.setProperty("role", role)
    return widget


def label(text: str = "", role: Role | None = None, *, wrap: bool = True) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    return with_role(made, role)


def button(text: str, clicked: Callable[[], object], role: Role | None = None) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: clicked())
    return with_role(made, role)


def icon_button(name: str, text: str, clicked: Callable[[], object]) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setIcon(icon(name))
    made.setAccessibleName(text)
    made.setToolTip(tooltip(text))
    made.clicked.connect(lambda: clicked())
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML that says only `text`."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, margin, spacing)
    return layout


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, margin, spacing)
    return layout


def explained(switch: QWidget, note: str) -> QVBoxLayout:
    """A check box with a line under it that says what it does."""
    explanation = label(note, "muted")
    explanation.setIndent(22)
    switch.setAccessibleDescription(note)
    return column(switch, explanation, spacing=2)


def day_text(at: datetime) -> str:
    return QLocale().toString(_local(at).date(), _("d MMM yyyy"))


def time_text(at: datetime) -> str:
    return f"{day_text(at)} {QLocale().toString(_local(at).time(), 'HH:mm')}"


class Problem(QLabel):
    """What went wrong. Hidden until it has something to say."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        with_role(self, "error").hide()

    def say(self, problem: object) -> None:
        self.setText(str(problem))
        self.setVisible(bool(self.text()))


class EmptyState(QWidget):
    """What a panel shows while it has nothing: what will appear, and how to get it."""

    def __init__(self, heading: str, explanation: str, action: QPushButton | None = None) -> None:
        super().__init__()
        self.heading = label(heading, "heading")
        self.explanation = label(explanation, "muted")
        for text in (self.heading, self.explanation):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(None, action, None) if action else row()
        self.setLayout(column(None, self.heading, self.explanation, actions, None, margin=32))


class Banner(QFrame):
    """A message in place, with at most one next step. Hidden until it has something to say."""

    def __init__(self, role: Role = "warning", margin: int = 6) -> None:
        super().__init__()
        with_role(self, role)
        self.message = label()
        self.action = button("", self._act)
        self._callback: Callable[[], object] | None = None
        layout = row(self.message, self.action, icon_button("close", _("Dismiss"), self.hide))
        layout.setContentsMargins(12, margin, 6, margin)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(
        self, text: str, action: str = "", callback: Callable[[], object] | None = None
    ) -> None:
        self.message.setText(text)
        self.action.setText(action)
        self.action.setVisible(bool(action))
        self._callback = callback
        self.show()

    def _act(self) -> None:
        self.hide()
        if self._callback:
            self._callback()


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def _local(at: datetime) -> QDateTime:
    return QDateTime.fromSecsSinceEpoch(int(at.timestamp()))


def typed_text(field: QPlainTextEdit) -> str:
    """`toPlainText` would also turn no-break spaces into plain ones."""
    return field.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")


def passphrase_field(name: str) -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=name)
    field.setAccessibleName(name)
    return field


class Tabs(QTabBar, Generic[T]):
    def __init__(self, name: str, choices: Mapping[T, str]) -> None:
        super().__init__()
        self._values = list(choices)
        self.setAccessibleName(name)
        self.setStyleSheet(_STYLE)
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setUsesScrollButtons(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for text in choices.values():
            self.addTab(text)

    def chosen(self) -> T:
        return self._values[self.currentIndex()]

    def choose(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value))
