"""What the window asks before an import or export, and the report at the end."""

from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit, QWidget

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.transfer import Tally
from keepsake.domain.translation import _, plural
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.resuming import Resumable
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, button, column, label, row, typed_text
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.forms import text_field

_NAMES_FOR_A_REASON = 50  # An export may hold thousands of pictures.
_REASONS = 50
_WIDTH = 560


def ask_to_trust(parent: QWidget, name: str, answered: Callable[[bool], object]) -> QMessageBox:
    """`answered` is not called if the user cancels."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle("Keepsake")
    box.setText(
        _(
            "Use the facts and standing instructions in {name}?\n\n"
            "They will shape every answer. Use them if you made this export yourself. "
            "If it came from someone else, have them wait in Review."
        ).format(name=name)
    )
    use = box.addButton(_("Use them"), QMessageBox.ButtonRole.YesRole)
    review = box.addButton(_("Review them first"), QMessageBox.ButtonRole.NoRole)
    box.setEscapeButton(box.addButton(_("Cancel"), QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(review)
    use.clicked.connect(lambda: answered(True))
    review.clicked.connect(lambda: answered(False))
    box.open()
    return box


class PasteDialog(Resumable):
    """It closes only once the list is in the vault."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, _("Paste saved memories"))
        self._workspace = workspace
        self._parent = parent
        explanation = _(
            "Copy the list from the other assistant's memory settings, one memory to a line. "
            "Each waits in Review until you approve it."
        )
        self.text = text_field(placeholder=_("Is vegetarian.\nHas a dog named Rex."))
        self.text.setAccessibleName(_("Saved memories"))
        self.error = Problem()
        self.save_button = button(_("Send to Review"), self._send, "primary")
        self.setLayout(
            column(
                label(_("Paste saved memories"), "heading"),
                label(explanation, "muted"),
                self.text,
                self.error,
                row(None, button(_("Cancel"), self.reject), self.save_button),
                margin=20,
                spacing=10,
            )
        )
        self.resize(scaled(540), 380)

    def _send(self) -> None:
        text, importer = typed_text(self.text), self._workspace.api.transfer
        self.save_button.setEnabled(False)
        self._workspace.tasks.command(
            self, lambda: importer.import_memories(text), self._finish, self._fail
        )

    def _finish(self, report: Tally) -> None:
        self.accept()
        ReportDialog(self._workspace, self._parent, report).open()

    def _fail(self, error: KeepsakeError) -> None:
        self.error.say(error)
        self.save_button.setEnabled(True)


def outcome(report: Tally) -> str:
    """The report in a line or two."""
    count = len(report.skipped)
    skipped = plural("Skipped {count} item.", "Skipped {count} items.", count)
    return " ".join([*report.lines(), *([skipped.format(count=f"{count:,}")] if count else [])])


class ReportDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, report: Tally) -> None:
        super().__init__(parent, _("Import report"))
        self._workspace = workspace
        self.setMinimumWidth(scaled(_WIDTH))
        self.counts = label("\n".join(report.lines()))
        screening = label(
            _(
                "What was added can be browsed now. The assistant uses it once it has been "
                "checked, and anything suspicious will wait in Review."
            ),
            "muted",
        )
        skipped_heading = label(_("Skipped"), "heading")
        self.skipped = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.skipped.setAccessibleName(_("Skipped"))
        self.skipped.setPlainText(_by_reason(report))
        self.review = button(_("Open Review"), self._open_review)
        close = button(_("Close"), self.accept, "primary")
        close.setDefault(True)
        heading = label(_("Import report"), "heading")
        parts = (heading, self.counts, screening, skipped_heading, self.skipped)
        self.setLayout(column(*parts, row(None, self.review, close), margin=20, spacing=10))
        screening.setVisible(report.added > 0)
        self.review.setVisible(report.held > 0)
        for widget in (skipped_heading, self.skipped):
            widget.setVisible(bool(report.skipped))
        close.setFocus()

    def _open_review(self) -> None:
        self.accept()
        self._workspace.show_page.emit("review")


def _by_reason(report: Tally) -> str:
    names = defaultdict(list)
    for skipped in report.skipped:
        names[skipped.reason].append(skipped.name)
    groups = []
    for reason in sorted(names, key=lambda reason: len(names[reason]))[:_REASONS]:
        lines = [reason, *(f"  •  {name}" for name in names[reason][:_NAMES_FOR_A_REASON])]
        if (more := len(names[reason]) - _NAMES_FOR_A_REASON) > 0:
            lines.append("  •  " + _("and {count} more").format(count=f"{more:,}"))
        groups.append("\n".join(lines))
    return "\n\n".join(groups)
