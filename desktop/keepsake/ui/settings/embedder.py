"""Settings for the model that finds memories by meaning."""

from dataclasses import astuple
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.models import DEFAULT_EMBEDDER, EmbedderState
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import choose_folder, confirm
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.setup.download import Download


class EmbedderSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._models = workspace.api.models
        self._latest = Latest(workspace.tasks, self)
        self._current = self._wanted = ""
        self._fetched = True
        self._working = False
        self.status = label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(_("Memories ready"))
        self.bar.hide()
        self.name = QLineEdit(placeholderText=_("A Hugging Face name, or a folder"))
        self.name.setAccessibleName(_("Search by meaning"))
        self.name.textChanged.connect(self._enable)
        self.name.returnPressed.connect(self._ask)
        self.use_button = button(_("Use this search model"), self._ask, "primary")
        self.folder_button = button(_("Choose a folder…"), self._browse)
        self.default_button = button(_("Use the default"), self._choose_default)
        self.download = Download(workspace)
        self.download.succeeded.connect(self._finish)
        self.download.stopped.connect(self._finish)
        self.download.retry_asked.connect(self._switch)
        purpose = _(
            "The search model finds memories by their meaning, and runs on this computer. "
            "Any sentence-transformers model will do. The default reads about 50 languages."
        )
        self.setLayout(
            column(
                label(_("Search by meaning"), "heading"),
                label(purpose, "muted"),
                self.name,
                row(self.use_button, self.folder_button, self.default_button, None),
                self.download,
                column(self.status, self.bar, spacing=6),
                None,
                spacing=14,
            )
        )
        workspace.changed.connect(self._notice)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _notice(self, changes: ChangeSet) -> None:
        if self.isVisible() and (changes.kinds or Area.INDEX in changes.areas):
            self._refresh()

    def _refresh(self) -> None:
        self._latest.run(self._models.embedder, self._show)

    def _show(self, state: EmbedderState) -> None:
        name, fetched, done, total = astuple(state)
        if self.name.text() == self._current != name:
            self.name.setText(name)
            self.name.setCursorPosition(0)
        self._current, self._fetched = name, fetched
        if not fetched:
            status = _(
                "This search model is not on this computer, so memories are found by their words "
                "alone. Press “Use this search model” to get it, or choose another."
            )
        elif done < total:
            status = _(
                "Indexed {done} of {total} memories. The rest are found by their words for now. "
                "If you quit, indexing carries on next time."
            ).format(done=QLocale().toString(done), total=QLocale().toString(total))
        else:
            status = _("Every memory is indexed.")
        self.status.setText(status)
        self.bar.setVisible(fetched and done < total)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self._enable()

    def _enable(self) -> None:
        typed, idle = self.name.text().strip(), bool(self._current) and not self._working
        self.name.setEnabled(idle)
        self.folder_button.setEnabled(idle)
        self.use_button.setEnabled(
            idle and bool(typed) and (typed != self._current or not self._fetched)
        )
        self.default_button.setEnabled(idle and self._current != DEFAULT_EMBEDDER)

    def _browse(self) -> None:
        choose_folder(self, _("Choose a folder…"), lambda folder: self.name.setText(str(folder)))

    def _choose_default(self) -> None:
        self.name.setText(DEFAULT_EMBEDDER)
        self._ask()

    def _ask(self) -> None:
        if not self.use_button.isEnabled():
            return
        self._wanted = self.name.text().strip()
        if self._wanted == self._current:
            self._switch()
            return
        confirm(
            self,
            _("Index every memory again with “{name}”?").format(name=self._wanted),
            _(
                "If it is not on this computer, it is downloaded from Hugging Face. "
                "Indexing runs in the background, and search by words works meanwhile."
            ),
            _("Change search model"),
            self._switch,
        )

    def _switch(self) -> None:
        self._working = True
        self._enable()
        self.download.start(partial(self._models.switch_embedder, self._wanted))

    def _finish(self) -> None:
        self._working = False
        self._refresh()
