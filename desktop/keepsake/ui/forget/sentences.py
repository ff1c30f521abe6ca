"""Choosing which sentences of one memory are forgotten."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from keepsake.domain.forgetting import Removal
from keepsake.domain.memories import Span, State
from keepsake.domain.translation import _
from keepsake.text.secrets import masked
from keepsake.text.sentences import sentences
from keepsake.text.spans import overlap
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class SentencesDialog(Dialog):
    chosen = Signal(object)
    """The spans of the sentences that go."""

    def __init__(self, parent: QWidget, removal: Removal) -> None:
        super().__init__(parent, _("Choose sentences"))
        text = removal.memory.text
        shown = masked(text) if removal.memory.state == State.HELD else text
        self._spans = sentences(text)
        self.sentences = QListWidget()
        self.sentences.setWordWrap(True)
        self.sentences.setSpacing(3)
        self.sentences.setAccessibleName(_("What will be forgotten"))
        for span in self._spans:
            goes = removal.whole or any(overlap(span, cut) for cut in removal.cuts)
            item = QListWidgetItem(span.of(shown), self.sentences)
            item.setCheckState(_TICKED if goes else _UNTICKED)
        self.done_button = button(_("Done"), self._choose, "primary")
        self.sentences.itemChanged.connect(lambda: self.done_button.setEnabled(bool(self._ticked)))
        buttons = row(None, button(_("Cancel"), self.reject), self.done_button)
        hint = label(_("The ticked sentences will go, and the others stay."), "muted")
        heading = label(self.windowTitle(), "heading")
        self.setLayout(column(heading, hint, self.sentences, buttons, margin=20, spacing=10))
        self.resize(scaled(560), 380)

    @property
    def _ticked(self) -> tuple[Span, ...]:
        states = (self.sentences.item(n).checkState() for n in range(len(self._spans)))
        return tuple(s for s, state in zip(self._spans, states, strict=True) if state == _TICKED)

    def _choose(self) -> None:
        self.chosen.emit(self._ticked)
        self.accept()
