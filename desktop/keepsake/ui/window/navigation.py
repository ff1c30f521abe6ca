"""The rail at the left of the window."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QToolButton

from keepsake.domain.translation import _
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import column, icon_button, label, row, with_role

_WIDTH = 88
_MOST_ON_BADGE = 99


def page_titles() -> dict[str, str]:
    return {
        "chat": _("Chat"),
        "agenda": _("Agenda"),
        "search": _("Search"),
        "profile": _("Profile"),
        "episodes": _("Messages"),
        "summaries": _("Summaries"),
        "documents": _("Documents"),
        "review": _("Review"),
        "activity": _("Activity"),
    }


class Navigation(QFrame):
    chosen = Signal(str)

    def __init__(self, open_settings: Callable[[], object], lock: Callable[[], object]) -> None:
        super().__init__()
        with_role(self, "side").setFixedWidth(scaled(_WIDTH))
        self._group = QButtonGroup(self)
        self.buttons = {name: self._button(name, text) for name, text in page_titles().items()}
        self.settings = icon_button("settings", _("Settings"), open_settings)
        self.lock = icon_button("lock", _("Lock"), lock)
        self.badge = label("", "badge", wrap=False)
        self.badge.setParent(self.buttons["review"])
        self.badge.move(scaled(_WIDTH) // 2, 2)
        self.badge.hide()
        foot = row(self.settings, self.lock, spacing=2)
        self.setLayout(column(*self.buttons.values(), None, foot, margin=6, spacing=2))

    def show_review_count(self, count: int) -> None:
        self.badge.setText(str(count) if count <= _MOST_ON_BADGE else f"{_MOST_ON_BADGE}+")
        self.badge.adjustSize()
        self.badge.setVisible(count > 0)
        self.buttons["review"].setAccessibleDescription(_("{count} waiting").format(count=count))

    def _button(self, name: str, text: str) -> QToolButton:
        made = QToolButton(autoRaise=True)
        made.setCheckable(True)
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setText(text)
        made.setAccessibleName(text)
        made.setIcon(icon(name))
        made.setIconSize(QSize(20, 20))
        made.setFixedSize(scaled(_WIDTH) - 12, 35 + scaled(14))
        made.clicked.connect(lambda: self.chosen.emit(name))
        self._group.addButton(made)
        return with_role(made, "side")
