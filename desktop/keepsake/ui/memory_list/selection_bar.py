"""The foot of a list: how many memories there are, and what can be done with those selected."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton

from keepsake.domain.memories import Kind, State
from keepsake.domain.translation import _
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.widgets import DELETE_KEYS, label, row, tooltip
from keepsake.ui.memory_list.commands import Commands
from keepsake.ui.memory_list.view import PagedList
from keepsake.ui.memory_list.wording import MemoryRow, number

_MOST_TO_REARRANGE = 200  # Merging and moving copy each fact for Undo, in one transaction.


class SelectionBar(QFrame):
    """Each action is a button here, a shortcut in the list, and an entry of its context menu."""

    def __init__(self, view: PagedList, commands: Commands, edit: Callable[[int], object]) -> None:
        super().__init__()
        self._view = view
        self._ids: Sequence[int] = []
        self._known: list[MemoryRow] = []
        self._total = ""
        self._buttons: dict[QAction, QToolButton] = {}
        self.count = label(role="muted", wrap=False)
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._row = row(self.count, spacing=2)
        self._row.setContentsMargins(12, 6, 0, 0)
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.setObjectName("foot")
        self.setStyleSheet("#foot { border-top: 1px solid palette(mid); }")

        add = self._add
        self.keep = add(_("Keep mine"), "keep", "", lambda ids: commands.keep_summary(ids[0]))
        self.rebuild = add(_("Rebuild"), "retry", "", lambda ids: commands.rebuild_summary(ids[0]))
        self.restore = add(_("Restore"), "restore", "Ctrl+R", commands.restore)
        self.merge = add(_("Merge…"), "merge", "Ctrl+J", commands.merge)
        self.move_to = add(_("Move…"), "move", "Ctrl+Shift+M", commands.move)
        self.deny = add(_("Never true"), "close", "", commands.deny)
        self.edit = add(_("Edit"), "edit", "F2", lambda ids: edit(ids[0]))
        self.pin = add(_("Pin"), "pin", "Ctrl+D", lambda ids: commands.pin(ids, not self._pinned()))
        self.private = add(
            _("Private"), "private", "", lambda ids: commands.mark_private(ids, not self._private())
        )
        self.forget = add(_("Forget…"), "forget", "Del", commands.forget)
        self.forget.setShortcuts([QKeySequence(key) for key in DELETE_KEYS])

        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        view.selection_changed.connect(self._take_selection)
        view.rows.arrived.connect(self._offer)
        self._offer()

    def button(self, action: QAction) -> QToolButton:
        return self._buttons[action]

    def show_total(self, text: str) -> None:
        self._total = text
        self._offer()

    def _add(
        self, text: str, picture: str, keys: str, act: Callable[[Sequence[int]], object]
    ) -> QAction:
        action = QAction(icon(picture), text, self)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.triggered.connect(lambda: act(self._ids))
        self._view.addAction(action)
        made = QToolButton(
            autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        )
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.setIcon(icon(picture))
        made.setToolTip(
            keys and tooltip(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        )
        made.clicked.connect(action.trigger)
        self._row.addWidget(made)
        self._buttons[action] = made
        return action

    def _take_selection(self) -> None:
        self._ids, self._known = self._view.selected_ids(), []
        self._offer()

    def _pinned(self) -> bool:
        return bool(self._known) and all(each.pinned for each in self._known)

    def _private(self) -> bool:
        return bool(self._known) and all(each.private for each in self._known)

    def _offer(self) -> None:
        """Goes by the selected rows that have been fetched. Curation checks the rest."""
        count = len(self._ids)
        fetched = self._view.rows.fetched(self._ids)
        self._known = [each for each in fetched if isinstance(each, MemoryRow)] or self._known
        known = self._known
        facts = 0 < len(known) <= count <= _MOST_TO_REARRANGE and all(
            (each.kind, each.state) == (Kind.SLOT, State.ACTIVE) for each in known
        )
        outdated = count == 1 and any(each.outdated for each in known)
        self.pin.setText(_("Unpin") if self._pinned() else _("Pin"))
        self.private.setText(_("Not private") if self._private() else _("Private"))
        for action, applies in {
            self.keep: outdated,
            self.rebuild: outdated,
            self.restore: any(each.state == State.FADED for each in known),
            self.merge: facts and count > 1,
            self.move_to: facts,
            self.deny: facts,
            self.edit: count == 1,
            self.pin: count > 0,
            self.private: count > 0,
            self.forget: count > 0,
        }.items():
            action.setEnabled(applies)
            made = self._buttons[action]
            made.setText(action.text())
            made.setAccessibleName(action.text())
            made.setEnabled(applies)
            made.setHidden(not applies and action not in (self.edit, self.pin, self.forget))
        self._buttons[self.private].hide()  # The bar has no room, so it is only in the menu.
        selected = _("{count} selected").format(count=number(count))
        self.count.setText(selected if count > 1 else "" if outdated else self._total)

    def _show_menu(self, at: QPoint) -> None:
        if actions := [action for action in self._buttons if action.isEnabled()]:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(actions)
            menu.popup(self._view.viewport().mapToGlobal(at))
