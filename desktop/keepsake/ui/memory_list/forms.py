"""The dialogs that add, edit, merge and move. Each closes only once the change is in the vault."""

from collections.abc import Callable, Sequence
from datetime import date

import shiboken6
from PySide6.QtCore import QDate, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QDateEdit, QLineEdit, QPlainTextEdit, QWidget

from keepsake.domain.changes import Area, Change, ChangeSet
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.memories import ASSISTANT, ME, Kind, StoredMemory
from keepsake.domain.translation import _, plural
from keepsake.text.secrets import without_secrets
from keepsake.text.words import shortened
from keepsake.ui.kit.resuming import Resumable
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, button, column, label, row, typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.undoing import History
from keepsake.ui.memory_list.wording import body, slot_name, subject_name

_WIDTH = 460
_CHOICE_LENGTH = 60


class Form(Resumable):
    """Subclasses add fields, and say in `change` what to do with them."""

    made = Signal(int)

    def __init__(
        self, workspace: Workspace, parent: QWidget, title: str, action: str, explanation: str = ""
    ) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(scaled(_WIDTH))
        self.edit = workspace.api.edit
        self.notice = ""
        self.shown_ids: set[int] = set()
        """The dialog closes if one of these is forgotten, even in part."""
        self._history = History.of(workspace)
        self._fields = column(spacing=12)
        self._fields.setContentsMargins(0, 4, 0, 10)
        self.error = Problem()
        self.cancel_button = button(_("Cancel"), self.reject)
        self.save_button = button(action, self._save, "primary")
        self.save_button.setDefault(True)
        about = label(explanation, "muted")
        buttons = row(None, self.cancel_button, self.save_button)
        heading = label(title, "heading")
        self.setLayout(column(heading, about, self._fields, self.error, buttons, margin=20))
        about.setHidden(not explanation)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.save_button.click)
        workspace.changed.connect(self._close_if_forgotten)

    def add_field(self, name: str, field: QWidget) -> QWidget:
        """Returns the field together with its caption."""
        group = QWidget()
        caption = label(name, wrap=False)
        caption.setBuddy(field)
        group.setLayout(column(caption, field, spacing=4))
        caption.setHidden(not name)
        field.setAccessibleName(name or field.accessibleName())
        self._fields.addWidget(group)
        if self._fields.count() == 1:
            field.setFocus()
        self.setTabOrder(field, self.save_button)
        self.setTabOrder(self.save_button, self.cancel_button)
        return group

    def change(self) -> Callable[[], Change]:
        """Reads the fields, and gives the work to do off the GUI thread."""
        raise NotImplementedError

    def _save(self) -> None:
        self.save_button.setEnabled(False)
        change = self.change()
        self._history.perform(self.windowTitle(), change, self.notice, self._saved, self._failed)

    def _saved(self, made: Change) -> None:
        if shiboken6.isValid(self):
            self.accept()
            if made.memory_id is not None:
                self.made.emit(made.memory_id)

    def _failed(self, error: KeepsakeError) -> None:
        if shiboken6.isValid(self):
            self.error.say(error)
            self.save_button.setEnabled(True)

    def _close_if_forgotten(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas and self.shown_ids & (changes.removed | changes.changed):
            self.reject()


class DayField(QDateEdit):
    def __init__(self, day: date) -> None:
        super().__init__(QDate(day.year, day.month, day.day))
        self.setCalendarPopup(True)
        self.setDisplayFormat(_("d MMM yyyy"))
        self.setDateRange(
            QDate(1971, 1, 1), QDate(2999, 12, 31)
        )  # Windows has no other local time.

    def day(self) -> date:
        chosen = self.date()
        return date(chosen.year(), chosen.month(), chosen.day())


def text_field(text: str = "", placeholder: str = "") -> QPlainTextEdit:
    field = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
    field.setPlainText(text)
    field.moveCursor(field.textCursor().MoveOperation.End)
    return field


class EditForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, memory: StoredMemory) -> None:
        title, explanation = {
            Kind.SLOT: (_("Edit fact"), _("The old value is kept as history.")),
            Kind.EPISODE: (_("Edit message"), _("Facts and summaries follow the new words.")),
            Kind.SUMMARY: (_("Edit summary"), _("Keepsake never writes over your wording.")),
            Kind.PASSAGE: (_("Edit passage"), _("The file itself is not changed.")),
        }[memory.kind]
        super().__init__(workspace, parent, title, _("Save"), explanation)
        self.notice = _("Saved.")
        self.shown_ids = {memory.id}
        self.records, self._id = (memory,), memory.id
        self.text = text_field(body(memory))
        self.add_field(_("Text"), self.text)

    def change(self) -> Callable[[], Change]:
        memory_id, text = self._id, typed_text(self.text)
        return lambda: self.edit.text(memory_id, text)


class SubjectBox(QComboBox):
    """A person or thing: one of those known, or a new name."""

    def __init__(self, workspace: Workspace, subject: str = "") -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setEditText(subject_name(subject))
        workspace.tasks.run(self, workspace.api.browse.subjects, self._offer)

    def subject(self) -> str:
        typed = self.currentText().strip()
        return ME if typed.casefold() in (ME, subject_name(ME).casefold()) else typed

    def _offer(self, subjects: list[str]) -> None:
        typed = self.currentText()
        self.addItems([subject_name(ME), *(s for s in subjects if s not in (ME, ASSISTANT))])
        self.setCurrentIndex(self.findText(typed))
        self.setEditText(typed)


class MoveForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, ids: Sequence[int]) -> None:
        explanation = plural(
            "Who is this fact really about? Its quote goes with it.",
            "Who are these {count} facts really about? Their quotes go with them.",
            len(ids),
        ).format(count=len(ids))
        super().__init__(workspace, parent, _("Move to another person"), _("Move"), explanation)
        self.notice = _("Moved.")
        self.records, self._ids = (ids,), ids
        self.subject = SubjectBox(workspace)
        self.relation = QLineEdit(placeholderText=_("For someone new, or another of the same name"))
        self.add_field(_("Person or thing"), self.subject)
        self.add_field(_("Relation to you"), self.relation)

    def change(self) -> Callable[[], Change]:
        ids, subject, relation = self._ids, self.subject.subject(), self.relation.text()
        return lambda: self.edit.move(ids, subject, relation)


class RenameForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, subject: str) -> None:
        explanation = _("Choose a name that is already in your profile to merge the two.")
        super().__init__(workspace, parent, _("Rename or merge"), _("Rename"), explanation)
        self.notice = _("Renamed.")
        self.records, self._old = (subject,), subject
        self.subject = SubjectBox(workspace, subject)
        self.relation = QLineEdit(placeholderText=_("Dad, dog, accountant…"))
        self.add_field(_("Name"), self.subject)
        self.add_field(_("Relation to you"), self.relation)
        browse = workspace.api.browse
        workspace.tasks.run(self, lambda: browse.person(subject).relation, self._offer)

    def change(self) -> Callable[[], Change]:
        old, new = self._old, self.subject.subject()
        relation = self.relation.text() if self.relation.isModified() else ""
        return lambda: self.edit.rename_subject(old, new, relation)

    def _offer(self, relation: str) -> None:
        if not self.relation.isModified():
            self.relation.setText(relation)


class MergeForm(Form):
    def __init__(
        self, workspace: Workspace, parent: QWidget, facts: Sequence[StoredMemory]
    ) -> None:
        explanation = _("One fact stays, with the quotes of them all.")
        super().__init__(workspace, parent, _("Merge facts"), _("Merge"), explanation)
        self.notice = _("Merged.")
        self.shown_ids = {fact.id for fact in facts}
        self.records, self._facts = (facts,), facts
        self.kept = QComboBox()
        self.value = QLineEdit(maxLength=2**30)
        self.kept.currentIndexChanged.connect(self._take_wording)
        self.kept.addItems(
            [
                shortened(f"{slot_name(fact.slot or '')}: {body(fact)}", _CHOICE_LENGTH)
                for fact in map(without_secrets, facts)
            ]
        )
        self.add_field(_("Keep"), self.kept)
        self.add_field(_("Worded as"), self.value)

    def change(self) -> Callable[[], Change]:
        ids = [self._facts[self.kept.currentIndex()].id, *(fact.id for fact in self._facts)]
        value = self.value.text()
        return lambda: self.edit.merge(ids, value)

    def _take_wording(self, index: int) -> None:
        self.value.setText(body(self._facts[index]))
