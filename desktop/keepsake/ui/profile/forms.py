"""Adding to the profile, and editing a fact where it stands."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from keepsake.domain.changes import Change
from keepsake.domain.memories import ASSISTANT
from keepsake.domain.translation import _
from keepsake.text import slots
from keepsake.ui.kit.widgets import Tabs
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import Form, SubjectBox
from keepsake.ui.memory_list.view import PagedList

_TEXT_INSET = 10  # The field's own border and padding, so that its text stays where the row's was.
_PASSING = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class AddFactForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, subject: str) -> None:
        super().__init__(workspace, parent, _("Add to the profile"), _("Add"))
        self.notice = _("Added.")
        self.records = (subject,)
        self.sort = Tabs(
            _("What to add"),
            {"": _("Fact"), slots.INSTRUCTION: _("Standing instruction")},
        )
        self.subject = SubjectBox(workspace, subject)
        self.slot = QLineEdit(placeholderText=_("Home, birthday, allergy…"))
        self.value = QLineEdit()
        self.add_field("", self.sort)
        self._of_a_fact = [
            self.add_field(_("About"), self.subject),
            self.add_field(_("What"), self.slot),
        ]
        self.add_field(_("Value"), self.value)
        self.sort.currentChanged.connect(self._show_fields)
        self._show_fields()
        self.slot.setFocus()

    def change(self) -> Callable[[], Change]:
        subject, slot, value = self.subject.subject(), self.slot.text(), self.value.text()
        if self.sort.chosen() == slots.INSTRUCTION:
            return lambda: self.edit.add_fact(ASSISTANT, slots.INSTRUCTION, value)
        return lambda: self.edit.add_fact(subject, slot.strip() or slots.NOTE, value)

    def _show_fields(self) -> None:
        chosen = self.sort.chosen()
        for field in self._of_a_fact:
            field.setVisible(not chosen)
        examples = {
            "": _("Lisbon, 14 March, peanuts…"),
            slots.INSTRUCTION: _("Answer briefly, and use metric units"),
        }
        self.value.setPlaceholderText(examples[chosen])
        self.adjustSize()


class ValueEditor(QLineEdit):
    """Follows its fact by id, where an item view's own editor would be lost at each refresh."""

    committed = Signal(int, str)

    def __init__(self, view: PagedList) -> None:
        super().__init__(view.viewport())
        self._view = view
        self._fact_id: int | None = None
        self._original = ""
        self.setAccessibleName(_("Value"))
        self.hide()
        view.laid_out.connect(self._place)

    @property
    def fact_id(self) -> int | None:
        return self._fact_id

    def begin(self, fact_id: int, value: str) -> None:
        self.commit()
        self._fact_id, self._original = fact_id, value
        self.setText(value)
        self.selectAll()
        self.show()
        self.setFocus()
        self._place()

    def commit(self) -> None:
        """An emptied field counts as a change of mind. Forget is the way to delete."""
        fact_id, value = self._fact_id, self.text()
        changed = value.strip() not in ("", self._original)
        self.cancel()
        if fact_id is not None and changed:
            self.committed.emit(fact_id, value)

    def cancel(self) -> None:
        self._fact_id, self._original = None, ""
        if self.hasFocus():
            self._view.setFocus()
        self.hide()
        self.setText("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commit()
        elif event.key() == Qt.Key.Key_Escape:
            self.cancel()
        else:
            super().keyPressEvent(event)
            event.accept()  # Or the list would act on the arrow keys.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._fact_id is not None and event.reason() not in _PASSING:
            self.commit()

    def _place(self) -> None:
        if self._fact_id is None:
            return
        if self._fact_id not in self._view.outline:
            self.cancel()
        elif row := self._view.row(self._fact_id):
            rect = self._view.rect_of(self._fact_id)
            rect.setLeft(self._view.look.text_area(row, rect).left() - _TEXT_INSET)
            rect.setHeight(self._view.look.usual_height())
            self.setGeometry(rect.adjusted(0, 1, -4, -1))
