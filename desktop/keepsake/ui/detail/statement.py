"""The top of the detail pane: the memory itself, and the means to correct it."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QWidget

from keepsake.domain.browsing import Explanation
from keepsake.domain.changes import Change
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.memories import ASSISTANT, Kind, Origin, State, StoredMemory, is_current_fact
from keepsake.domain.translation import _
from keepsake.text.secrets import MASK, SHOWN_CHARACTERS
from keepsake.ui.kit.markdown import MarkdownView
from keepsake.ui.kit.when import day_name
from keepsake.ui.kit.widgets import (
    Problem,
    button,
    column,
    day_text,
    icon_button,
    label,
    row,
    time_text,
    typed_text,
)
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.commands import Commands
from keepsake.ui.memory_list.drawing import sized
from keepsake.ui.memory_list.formatting import with_boxes
from keepsake.ui.memory_list.wording import body, caption, is_markdown

_FOLDED = 520  # Characters of a long text shown at first, so that its story stays within reach.
_LARGE_VALUE = 90
_LONGEST_WORD = 24


class _Editor(QPlainTextEdit):
    """Enter saves a fact. In longer text it starts a line, and Ctrl+Enter saves."""

    saved = Signal()
    one_line = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if enter and (held == Qt.KeyboardModifier.ControlModifier or (self.one_line and not held)):
            self.saved.emit()
        elif event.key() == Qt.Key.Key_Escape:
            event.ignore()
        else:
            super().keyPressEvent(event)


class Statement(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._commands = commands
        self._explanation: Explanation | None = None
        self._editing: StoredMemory | None = None
        self._revealed = self._unfolded = False
        self.caption, self.text = label(role="muted"), label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.formatted = MarkdownView()
        self.provenance, self.status = label(role="muted"), label()
        self.provenance.setFont(sized(self.font(), 0.9))
        self.status.setStyleSheet(
            "background: palette(highlight); border-radius: 6px; padding: 8px"
        )
        self.error = Problem()
        self.editor = _Editor(tabChangesFocus=True)
        self.editor.setAccessibleName(_("Text"))
        self.editor.saved.connect(self.save)
        self._make_buttons()
        self._reading, self._writing = QWidget(), QWidget()
        links = (self.unfold_button, self.reveal_button, self.context_button, self.deny_button)
        mends = (self.restore_button, self.review_button, self.rebuild_button, self.keep_button)
        tools = (self.pin_button, self.private_button, self.move_button, self.forget_button)
        self._reading.setLayout(
            column(
                self.text,
                self.formatted,
                self.provenance,
                column(*(row(link, None) for link in links), spacing=0),
                self.status,
                row(*mends, None),
                row(self.edit_button, None, *tools, spacing=2),
            )
        )
        self._writing.setLayout(
            column(self.editor, self.error, row(self.save_button, self.cancel_button, None))
        )
        self.setLayout(column(self.caption, self._reading, self._writing, spacing=4))
        self._writing.hide()

    def show_explanation(self, explanation: Explanation | None) -> None:
        """None lets go of all text."""
        before, self._explanation = self._explanation, explanation
        if not (before and explanation and before.unmasked.id == explanation.unmasked.id):
            self._revealed = self._unfolded = False
            self.stop_editing()
        if explanation is None:
            for shown in (self.caption, self.text, self.provenance):
                shown.clear()
            self.formatted.set_text("")
            return
        self.caption.setText(_breakable(" · ".join(filter(None, caption(explanation.listed)))))
        self._show_text()
        self._show_standing(explanation.unmasked)

    def start_editing(self) -> None:
        self._editing = memory = self._memory()
        self.editor.one_line = memory.kind == Kind.SLOT
        self.editor.setFixedHeight(
            self.fontMetrics().height() * (3 if self.editor.one_line else 12) + 22
        )
        self.editor.setPlainText(body(memory))
        self.error.hide()
        self._writing.show()
        self.editor.setFocus()
        self._reading.hide()
        if self.editor.one_line:
            self.editor.selectAll()

    def stop_editing(self) -> None:
        self._editing = None
        self._reading.show()
        if self._writing.isAncestorOf(self.focusWidget() or self):
            self.edit_button.setFocus()
        self._writing.hide()
        self.editor.clear()

    def save(self) -> None:
        if memory := self._editing:
            self._commands.save(
                memory.id,
                typed_text(self.editor),
                lambda made: self._saved(memory, made),
                lambda error: self._failed(memory, error),
            )

    def save_if_changed(self) -> None:
        """For when the user leaves without saying whether to keep what they typed."""
        if self._editing and typed_text(self.editor).strip() not in (
            "",
            body(self._editing).strip(),
        ):
            self.save()
        self.stop_editing()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._editing:
            self.stop_editing()
        else:
            super().keyPressEvent(event)

    def _make_buttons(self) -> None:
        commands, workspace = self._commands, self._workspace

        def link(text: str, act: Callable[[], object]) -> QPushButton:
            made = button(text, act, "link")
            made.setStyleSheet("QPushButton { padding: 1px 0; }")
            return made

        self.unfold_button = link(_("Show more"), self._unfold)
        self.reveal_button = link("", self._reveal)
        self.context_button = link("", lambda: workspace.show_in_context.emit(self._memory().id))
        self.deny_button = link(
            _("This was never true"), lambda: commands.deny([self._memory().id])
        )
        self.restore_button = button(_("Restore"), lambda: commands.restore([self._memory().id]))
        self.review_button = button(_("Open Review"), lambda: workspace.show_page.emit("review"))
        self.rebuild_button = button(
            _("Rebuild"), lambda: commands.rebuild_summary(self._memory().id)
        )
        self.keep_button = button(_("Keep mine"), lambda: commands.keep_summary(self._memory().id))
        self.edit_button = button(_("Edit"), self.start_editing)
        self.pin_button = icon_button("pin", _("Pin"), self._toggle_pin)
        self.pin_button.setCheckable(True)
        self.private_button = icon_button(
            "private", _("Keep from other assistants"), self._toggle_private
        )
        self.private_button.setCheckable(True)
        self.move_button = icon_button(
            "move", _("Move to another person"), lambda: commands.move([self._memory().id])
        )
        self.forget_button = icon_button(
            "forget", _("Forget…"), lambda: commands.forget([self._memory().id])
        )
        self.save_button = button(_("Save"), self.save, "primary")
        self.cancel_button = button(_("Cancel"), self.stop_editing)

    def _memory(self) -> StoredMemory:
        assert self._explanation is not None, "The pane hides this widget while it is empty."
        return self._explanation.unmasked

    def _show_text(self) -> None:
        assert self._explanation is not None
        memory, masked = self._memory(), body(self._explanation.listed.memory)
        text = body(memory) if self._revealed else masked
        limit = SHOWN_CHARACTERS if self._unfolded else _FOLDED
        large = memory.kind == Kind.SLOT and len(text) <= _LARGE_VALUE
        self.text.setFont(sized(self.font(), 1.35, QFont.Weight.DemiBold) if large else self.font())
        shown = text[:limit].rstrip() + "…" * (len(text) > limit)
        is_note = is_markdown(self._explanation.listed)
        self.formatted.set_text(with_boxes(shown) if is_note else "")
        self.formatted.setVisible(is_note)
        self.text.setText("" if is_note else _breakable(shown))
        self.text.setHidden(is_note)
        self.unfold_button.setVisible(len(text) > limit and not self._unfolded)
        self.reveal_button.setText(_("Hide the secret") if self._revealed else _("Show the secret"))
        self.reveal_button.setVisible(masked[:limit].count(MASK) > body(memory)[:limit].count(MASK))

    def _show_standing(self, memory: StoredMemory) -> None:
        self.provenance.setText(_provenance(memory))
        self.status.setText(_status(memory))
        self.status.setVisible(bool(self.status.text()))
        self.context_button.setText(
            _("Show in the document")
            if memory.kind == Kind.PASSAGE
            else _("Show in the conversation")
        )
        self.context_button.setVisible(memory.kind in (Kind.EPISODE, Kind.PASSAGE))
        in_profile = memory.kind == Kind.SLOT and memory.state in (State.ACTIVE, State.SUPERSEDED)
        self.deny_button.setVisible(
            in_profile and memory.subject != ASSISTANT and not memory.due_on
        )
        self.restore_button.setVisible(memory.state == State.FADED)
        self.review_button.setVisible(memory.state == State.HELD)
        self.rebuild_button.setVisible(memory.outdated)
        self.keep_button.setVisible(memory.outdated)
        self.move_button.setVisible(is_current_fact(memory) and memory.subject != ASSISTANT)
        self.private_button.setChecked(memory.private)
        self.pin_button.setChecked(memory.pinned)
        self.pin_button.setToolTip(_("Unpin") if memory.pinned else _("Pin"))

    def _toggle_pin(self) -> None:
        self._commands.pin([self._memory().id], self.pin_button.isChecked())

    def _toggle_private(self) -> None:
        self._commands.mark_private([self._memory().id], self.private_button.isChecked())

    def _unfold(self) -> None:
        self._unfolded = True
        self._show_text()

    def _reveal(self) -> None:
        self._revealed = not self._revealed
        self._show_text()

    def _saved(self, memory: StoredMemory, made: Change) -> None:
        if self._editing is memory:
            self.stop_editing()

    def _failed(self, memory: StoredMemory, error: KeepsakeError) -> None:
        if self._editing is memory:
            self.error.say(error)
        else:
            self._workspace.notify(str(error))


def _breakable(text: str) -> str:
    """A label wraps only between words, so an address or a key would run off the pane."""
    return re.sub(rf"[!-~]{{{_LONGEST_WORD}}}(?=[!-~])", "\\g<0>\u200b", text)


def _provenance(memory: StoredMemory) -> str:
    if memory.kind != Kind.SLOT:
        when = time_text(memory.at) if memory.kind == Kind.EPISODE else day_text(memory.at)
        return _("{when} · edited by you").format(when=when) if memory.edited else when
    if memory.due_on:
        return _("Due on {day}").format(day=day_name(memory.due_on))
    if memory.edited:
        how = _("Set by you on {day}")
    elif memory.approved:
        how = _("Approved by you, from {day}")
    elif not memory.sources and memory.state != State.HELD:
        how = _("Learned on {day}, from words that have since been forgotten")
    elif memory.origin == Origin.USER:
        how = _("Learned from your words on {day}")
    else:
        how = _("Suggested on {day}")
    return how.format(day=day_text(memory.at))


def _status(memory: StoredMemory) -> str:
    if memory.outdated:
        return _("Its sources have changed since you edited it.")
    return {
        State.ACTIVE: "",
        State.PENDING: _("Not checked yet. The assistant cannot recall it until it is."),
        State.HELD: _("Held for review. The assistant cannot recall it until you approve it."),
        State.SUPERSEDED: _("An earlier value, used only for questions about the past."),
        State.FADED: _("Faded from lack of use, and recalled only on a strong match."),
        State.MISTAKEN: _("This was never true. The assistant is not given it, or its words."),
    }[memory.state]
