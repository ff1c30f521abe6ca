"""What the model saw for one reply, with the context window drawn as a bar."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from keepsake.domain.chat import Given, PromptView, is_stored
from keepsake.domain.translation import _
from keepsake.text.secrets import masked
from keepsake.text.words import shortened
from keepsake.ui.chat.turn import given_text
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.theme import colours, scaled
from keepsake.ui.kit.widgets import Tabs, button, column, label, row, tooltip
from keepsake.ui.kit.workspace import Workspace

_COLOURS = {
    "instructions": "#8a8f98",
    "profile": "#3f9c8c",
    "summary": "#9a7bc8",
    "turns": "#5b8fd0",
    "recalled": "#dd9a35",
    "tools": "#cf6f7c",
}
_BAR_HEIGHT = 16
_SWATCH = 12
_LONGEST_LINE = 200
_LONGEST_TOOLTIP = 1200


class BudgetBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_BAR_HEIGHT)
        self.setAccessibleName(_("Context window"))
        self.shares: dict[str, float] = {}

    def show_tokens(self, tokens: Mapping[str, int], window: int) -> None:
        self.shares = {part: tokens.get(part, 0) / window for part in _COLOURS}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 4, 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.fillRect(self.rect(), QColor(colours().line))
            left = 0.0
            for part, share in self.shares.items():
                width = share * self.width()
                painter.fillRect(QRectF(left, 0, width, self.height()), QColor(_COLOURS[part]))
                left += width


class PromptDialog(Dialog):
    def __init__(
        self, workspace: Workspace, conversation: int, reply_id: int, parent: QWidget
    ) -> None:
        super().__init__(parent, _("What the model saw"))
        self.resize(scaled(680), 520)
        self._workspace = workspace
        self._read = partial(workspace.api.chat.prompt_of, conversation, reply_id)
        self._loads = Latest(workspace.tasks, self)
        self._prompt: PromptView | None = None
        self.total = label("", "muted")
        self.bar = BudgetBar()
        self.parts = QTreeWidget()
        self.parts.setHeaderHidden(True)
        self.parts.setUniformRowHeights(True)
        self.parts.setAccessibleName(_("What the model saw"))
        self.parts.itemActivated.connect(self._open)
        self.exact = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.exact.setAccessibleName(_("Exact text"))
        self.exact.setPlaceholderText(
            _("The exact text is kept only until the vault locks or you forget something.")
        )
        self.tabs = Tabs(_("Show"), {False: _("By part"), True: _("Exact text")})
        self.tabs.currentChanged.connect(self._show_tab)
        self._hint = label(role="muted")
        bottom = row(self._hint, button(_("Close"), self.close))
        bottom.setStretch(0, 1)
        title = label(_("What the model saw"), "heading")
        top = (title, self.total, self.bar, self.tabs)
        self.setLayout(column(*top, self.parts, self.exact, bottom, margin=18))
        self._show_tab()
        workspace.changed.connect(self._load)
        self._load()

    def _show_tab(self) -> None:
        is_exact = self.tabs.chosen()
        self.parts.setHidden(is_exact)
        self.exact.setVisible(is_exact)
        self._hint.setText(
            _("Word for word as it was sent, except that secrets are hidden here.")
            if is_exact
            else _("Double-click a memory to correct it. Forgotten ones are left out.")
        )

    def _load(self) -> None:
        self._loads.run(self._read, self._show)

    def _show(self, prompt: PromptView | None) -> None:
        if prompt is None:
            self.close()
            return
        if prompt == self._prompt:
            return
        self._prompt = prompt
        total = _("{model} read about {used} of {window} tokens. The rest was room for the reply.")
        used = sum(prompt.tokens.values())
        self.total.setText(
            total.format(model=prompt.model, used=f"{used:,}", window=f"{prompt.window:,}")
        )
        self.bar.show_tokens(prompt.tokens, prompt.window)
        sent = (f"── {role} ──\n{masked(text)}" for role, text in prompt.exact)
        self.exact.setPlainText("\n\n".join(sent))
        self.parts.clear()
        for part, name in _part_names().items():
            if tokens := prompt.tokens.get(part):
                heading = _("{part}: {count} tokens").format(part=name, count=f"{tokens:,}")
                branch = QTreeWidgetItem(self.parts, [heading])
                branch.setIcon(0, _swatch(_COLOURS[part]))
                branch.addChildren([_item(given) for given in prompt.parts.get(part, ())])
                branch.setExpanded(part != "turns")

    def _open(self, item: QTreeWidgetItem) -> None:
        memory_id = item.data(0, Qt.ItemDataRole.UserRole)
        if memory_id and is_stored(memory_id):
            self._workspace.show_memory.emit(memory_id)
            self.close()


def _part_names() -> dict[str, str]:
    return {
        "instructions": _("Rules and standing instructions"),
        "profile": _("Pinned and core facts"),
        "summary": _("Summary of earlier messages"),
        "turns": _("Recent messages"),
        "recalled": _("Recalled memories"),
        "tools": _("Tools and their results"),
    }


def _item(given: Given) -> QTreeWidgetItem:
    text = given_text(given)
    if given.changed:
        text = _("(Edited since) {text}").format(text=text)
    item = QTreeWidgetItem([shortened(text, _LONGEST_LINE)])
    item.setToolTip(0, tooltip(shortened(text, _LONGEST_TOOLTIP)))
    item.setData(0, Qt.ItemDataRole.UserRole, given.id)
    return item


def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(_SWATCH, _SWATCH)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)
