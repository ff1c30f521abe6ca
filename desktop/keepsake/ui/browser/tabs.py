"""A few ways to look at one list, of which one is chosen."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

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
