"""Correcting a held item on the way to approving it, and distrusting its source."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from keepsake.domain.changes import Change
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.review import HeldItem
from keepsake.domain.translation import _, plural
from keepsake.text.exhibits import snippet
from keepsake.text.words import shortened
from keepsake.ui.kit.dialogs import Dialog, confirm
from keepsake.ui.kit.resuming import Resumable
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, button, column, day_text, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import Form, SubjectBox
from keepsake.ui.memory_list.wording import slot_name

_QUOTE_LENGTH = 240


def ask_to_distrust(workspace: Workspace, parent: QWidget, container_id: int, title: str) -> None:
    def distrust() -> dict[int, str]:
        replies = workspace.api.review.distrust(container_id)
        return {
            reply.id: f"{day_text(reply.at)}   {snippet(reply.text, None)}" for reply in replies
        }

    def report(replies: dict[int, str]) -> None:
        if replies:
            RepliesDialog(workspace, parent, title, replies).open()
        else:
            notice = _("“{title}” is pulled back. No reply in another conversation was given it.")
            workspace.notify(notice.format(title=title))

    confirm(
        parent,
        _("Distrust “{title}”?").format(title=title),
        _(
            "Everything from it, and the facts learned from it, will wait in Review, out of the "
            "assistant's reach. Nothing is erased, and you can trust it again there."
        ),
        _("Distrust"),
        lambda: workspace.tasks.command(parent, distrust, report),
    )


class RepliesDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, title: str, replies: dict[int, str]
    ) -> None:
        super().__init__(parent, _("Replies that were given it"))
        self._workspace = workspace
        self._ids = list(replies)
        message = plural(
            "“{title}” is pulled back. {count} reply was given it, and may have been swayed.",
            "“{title}” is pulled back. {count} replies were given it, and may have been swayed.",
            len(replies),
        )
        self.replies = QListWidget()
        self.replies.setAccessibleName(_("Replies that were given it"))
        self.replies.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.replies.setUniformItemSizes(True)
        self.replies.setSpacing(2)
        for line in replies.values():
            QListWidgetItem(line, self.replies)
        self.replies.setCurrentRow(0)
        self.replies.itemActivated.connect(self._open_reply)
        self.forget = button(_("Forget these replies…"), self._forget, "danger")
        actions = row(
            button(_("Show in conversation"), self._open_reply),
            self.forget,
            None,
            button(_("Close"), self.accept, "primary"),
        )
        heading = label(self.windowTitle(), "heading")
        about = label(message.format(title=title, count=len(replies)), "muted")
        self.setLayout(column(heading, about, self.replies, actions, margin=20, spacing=10))
        self.resize(scaled(620), 360)

    def _open_reply(self) -> None:
        self.accept()
        self._workspace.show_in_context.emit(self._ids[self.replies.currentRow()])

    def _forget(self) -> None:
        self.accept()
        self._workspace.forget_memories.emit(self._ids)


class FactDialog(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, item: HeldItem) -> None:
        quote = item.quote and _("From: “{text}”").format(text=shortened(item.quote, _QUOTE_LENGTH))
        super().__init__(workspace, parent, _("Edit and approve"), _("Save and approve"), quote)
        self.records = (item,)
        self._fact, self._review = item.memory, workspace.api.review
        self.shown_ids = {item.memory.id, *item.memory.sources}
        self.subject = SubjectBox(workspace, item.memory.subject or "")
        self.slot = QLineEdit(slot_name(item.memory.slot or ""))
        self.value = QLineEdit(maxLength=2**30)
        self.value.setText(item.memory.value or "")
        for name, field in (
            (_("About"), self.subject),
            (_("What"), self.slot),
            (_("Value"), self.value),
        ):
            self.add_field(name, field)
        self.value.setFocus()

    def change(self) -> Callable[[], Change]:
        memory_id, parts = (
            self._fact.id,
            (self.subject.subject(), self.slot.text(), self.value.text()),
        )

        def approve() -> Change:
            self._review.approve_fact_as(memory_id, *parts)
            return Change(None, memory_id, False)

        return approve


class EditDialog(Resumable):
    def __init__(self, workspace: Workspace, parent: QWidget, item: HeldItem) -> None:
        super().__init__(parent, _("Edit and approve"))
        self._workspace = workspace
        self.records, self._memory_id = (item,), item.memory.id
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName(_("Held text"))
        self.text.setPlainText(item.memory.value or item.memory.text)
        self.error = Problem()
        self.save_button = button(_("Save and approve"), self._save, "primary")
        QShortcut(QKeySequence("Ctrl+Return"), self, self._save)
        if item.concern.span and not item.memory.value:
            hint = _("The suspect part is selected. Press Delete to take it out.")
            self._select(item.memory.text, *item.concern.span)
        else:
            hint = _("Correct the text.")
        actions = row(None, button(_("Cancel"), self.reject), self.save_button)
        top = label(self.windowTitle(), "heading"), label(hint, "muted")
        self.setLayout(column(*top, self.text, self.error, actions, margin=20, spacing=10))
        self.resize(scaled(560), 260 if item.memory.value else 380)

    def _select(self, text: str, start: int, end: int) -> None:
        def position(offset: int) -> int:
            # Qt counts in UTF-16, and takes CR LF for one character.
            return len(text[:offset].replace("\r\n", "\n").encode("utf-16-le")) // 2

        cursor = self.text.textCursor()
        cursor.setPosition(position(start))
        cursor.setPosition(position(end), QTextCursor.MoveMode.KeepAnchor)
        self.text.setTextCursor(cursor)

    def _save(self) -> None:
        approve = partial(
            self._workspace.api.review.approve_as, self._memory_id, self.text.toPlainText()
        )
        self.save_button.setEnabled(False)
        self._workspace.tasks.command(self, approve, lambda _: self.accept(), self._fail)

    def _fail(self, error: KeepsakeError) -> None:
        self.error.say(error)
        self.save_button.setEnabled(True)
