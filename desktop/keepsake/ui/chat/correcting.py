"""The dialog behind "That's wrong"."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake.domain.changes import Change
from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import Form, text_field


class CorrectionForm(Form):
    def __init__(self, workspace: Workspace, parent: QWidget, reply_id: int) -> None:
        explanation = _(
            "Say what is right, in a full sentence. Keepsake goes by it when you ask again."
        )
        super().__init__(workspace, parent, _("That's wrong"), _("Correct"), explanation)
        self.records, self._reply_id = (reply_id,), reply_id
        self.text = text_field()
        self.add_field(_("What is right"), self.text)

    def change(self) -> Callable[[], Change]:
        return partial(self.edit.correct_answer, self._reply_id, typed_text(self.text))
