"""The step that gets whatever is missing: the embedder, Ollama and a chat model."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from keepsake.domain.offers import EMBEDDER_DOWNLOAD_BYTES, OLLAMA_DOWNLOAD_BYTES, Survey
from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.setup.choices import ModelChoices
from keepsake.ui.setup.download import Download, size_text


class ModelSetup(QWidget):
    """Nothing is downloaded before the button that names the size is pressed."""

    finished = Signal()
    """All that was chosen is in place and saved, or the user skipped it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._found: Survey | None = None
        self._working = False
        self.ollama_status = label(_("Looking for Ollama…"), "muted")
        self.embedder_status = label(role="muted")
        self.computer_status = label(role="muted")
        self.choices = ModelChoices()
        self.download = Download(workspace)
        self.skip_button = button(_("Skip for now"), self.finished.emit)
        self.continue_button = button(_("Continue"), self._start, "primary")
        self.setLayout(
            column(
                label(_("Choose a chat model"), "title"),
                column(self.ollama_status, self.embedder_status, self.computer_status, spacing=2),
                self.choices,
                None,
                self.download,
                row(self.skip_button, None, self.continue_button),
                spacing=14,
            )
        )
        self.choices.changed.connect(self.download.hide)
        self.choices.changed.connect(self._show_state)
        self.download.succeeded.connect(self.finished)
        self.download.stopped.connect(self._stopped)
        self.download.retry_asked.connect(self._start)
        self._show_state()
        self._look()

    def _look(self) -> None:
        self._workspace.tasks.run(self, self._workspace.api.models.survey, self._show_found)

    def _show_found(self, found: Survey) -> None:
        if self._found is None:
            self.choices.offer(found.models, found.chosen, found.advice)
        self._found = found
        if found.ollama_missing:
            text = _("Ollama, which runs the model, will be installed for you ({size}).")
            self.ollama_status.setText(text.format(size=size_text(OLLAMA_DOWNLOAD_BYTES)))
        else:
            self.ollama_status.setText(
                found.problem or _("Ollama, which runs the model, is ready.")
            )
        if found.embedder_missing:
            text = _(
                "The search model, which finds memories by meaning, will be downloaded ({size})."
            )
            self.embedder_status.setText(text.format(size=size_text(EMBEDDER_DOWNLOAD_BYTES)))
        else:
            self.embedder_status.setText(
                _("The search model, which finds memories by meaning, is ready.")
            )
        self.computer_status.setText(_about_the_computer(found))
        self._show_state()
        if self.isVisible() and self.focusWidget() in (None, self.skip_button):
            self.continue_button.setFocus()

    def _show_state(self) -> None:
        free = self._found is not None and not self._working
        self.choices.setEnabled(free)
        self.skip_button.setEnabled(not self._working)
        self.continue_button.setEnabled(free and self.choices.source != "")
        self.continue_button.setText(self._continue_text())

    def _continue_text(self) -> str:
        size = self.choices.download_bytes
        if self._found is None:
            return _("Continue")
        if size is None:
            return _("Download and continue")
        if self._found.embedder_missing:
            size += EMBEDDER_DOWNLOAD_BYTES
        if self._found.ollama_missing and self.choices.source is not None:
            size += OLLAMA_DOWNLOAD_BYTES
        if not size:
            return _("Continue")
        return _("Download {size} and continue").format(size=size_text(size))

    def _start(self) -> None:
        self._working = True
        self.download.start(partial(self._workspace.api.models.obtain, self.choices.source))
        self._show_state()

    def _stopped(self) -> None:
        self._working = False
        self._show_state()
        self._look()


def _about_the_computer(found: Survey) -> str:
    if found.advice.memory_bytes is None:
        return _("Ollama runs on another computer, so check that the model fits its memory.")
    gigabytes = math.ceil(found.advice.memory_bytes / 2**30)  # The system keeps a little back.
    lines = [_("This computer has {size} GB of memory.").format(size=gigabytes)]
    if found.unused_graphics_card:
        text = _(
            "It also has an {maker} graphics card, which Keepsake's own Ollama does not use. For "
            "much quicker replies, install Ollama from ollama.com and start Keepsake again."
        )
        lines.append(text.format(maker=found.unused_graphics_card))
    return " ".join(lines)
