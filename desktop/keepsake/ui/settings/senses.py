"""Settings for the models that hear recordings and describe pictures."""

from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake.domain.media import Sense
from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.setup.download import Download


class SensesSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        about = _(
            "Text in pictures and scans is read with no download. These two models come from "
            "Hugging Face. They run on this computer, and only while they have work."
        )
        speech = _("Whisper writes down recordings and dictation. It takes 290 MB.")
        descriptions = _(
            "SmolVLM says what a picture shows, unless your chat model has vision. It takes 510 MB."
        )
        self.speech = _Model(workspace, Sense.SPEECH, _("Speech"), speech)
        self.descriptions = _Model(workspace, Sense.DESCRIPTIONS, _("Descriptions"), descriptions)
        heading = label(_("Pictures and voice"), "heading")
        self.setLayout(
            column(heading, label(about, "muted"), self.speech, self.descriptions, None, spacing=18)
        )


class _Model(QWidget):
    def __init__(self, workspace: Workspace, sense: Sense, name: str, about: str) -> None:
        super().__init__()
        self._workspace, self._sense = workspace, sense
        self.fetch_button = button(_("Download"), self._fetch)
        self.ready = label(_("On this computer"), "muted", wrap=False)
        self.download = Download(workspace)
        self.download.succeeded.connect(self._look)
        self.download.stopped.connect(self._look)
        self.download.retry_asked.connect(self._fetch)
        first_line = row(label(name, wrap=False), None, self.ready, self.fetch_button)
        self.setLayout(column(first_line, label(about, "muted"), self.download, spacing=4))
        self.ready.hide()
        self._look()

    def _look(self) -> None:
        self._workspace.tasks.run(self, self._workspace.api.media.missing, self._show)

    def _show(self, missing: list[Sense]) -> None:
        self.fetch_button.setVisible(self._sense in missing)
        self.ready.setVisible(self._sense not in missing)

    def _fetch(self) -> None:
        self.fetch_button.hide()
        self.download.start(partial(self._workspace.api.media.fetch, self._sense))
