"""Settings for the chat model, its context size and where Ollama runs."""

from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QWidget

from keepsake.domain import hosts
from keepsake.domain.errors import InvalidInputError
from keepsake.domain.models import AUTOMATIC, ModelSettings
from keepsake.domain.offers import Survey
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog, confirm
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, button, column, explained, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.settings.trial import TrialReport
from keepsake.ui.setup.model_setup import ModelSetup

_CONTEXT_SIZES = (2048, 4096, 8192, 16384, 32768, 65536, 131072)


class ModelSettingsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._saved = ModelSettings()
        self._surveys = Latest(workspace.tasks, self)

        self.model = QComboBox(minimumContentsLength=20)
        self.model.setAccessibleName(_("Chat model"))
        self.model.activated.connect(lambda: self._save(model=self.model.currentData()))
        self.add_button = button(_("Get a model…"), self._get_model)
        self.status = label(role="muted")
        self.trial = TrialReport(workspace)
        self.quick = QRadioButton(_("Quick"))
        self.quick.clicked.connect(lambda: self._save(thorough=False))
        self.thorough = QRadioButton(_("Thorough"))
        self.thorough.clicked.connect(lambda: self._save(thorough=True))
        self.context = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.context.setAccessibleName(_("Context size"))
        self.context.activated.connect(
            lambda: self._save(context_tokens=self.context.currentData())
        )
        self.host = QLineEdit(placeholderText=_("This computer, found automatically"))
        self.host.setAccessibleName(_("Ollama's address"))
        self.host.returnPressed.connect(self._use_host)
        self.host_button = button(_("Use address"), self._use_host)
        self.local_button = button(_("Use this computer"), lambda: self._save_host(None, None))
        self.host_note = label(role="muted")
        self.host_problem = Problem()
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _lay_out(self) -> None:
        models = row(self.model, self.add_button)
        models.setStretch(0, 1)
        context_note = _(
            "How much the model reads at once. More needs more memory and makes a long chat "
            "slower. Whatever does not fit can still be recalled."
        )
        self.setLayout(
            column(
                column(label(_("Chat model"), "heading"), models, self.status, self.trial),
                column(
                    label(_("Replies"), "heading"),
                    explained(self.quick, _("The model gets the memories that match best.")),
                    explained(
                        self.thorough,
                        _("It gets up to three times as many, and takes longer to begin."),
                    ),
                ),
                column(
                    label(_("Context size"), "heading"),
                    row(self.context, None),
                    label(context_note, "muted"),
                ),
                column(
                    label(_("Ollama's address"), "heading"),
                    row(self.host, self.host_button, self.local_button),
                    self.host_problem,
                    self.host_note,
                ),
                None,
                spacing=22,
            )
        )

    def _load(self) -> None:
        self._workspace.tasks.command(self, self._workspace.api.models.settings, self._show_saved)

    def _save(self, **values: Any) -> None:
        self._workspace.tasks.command(self, lambda: self._workspace.api.models.change(**values))
        self._load()

    def _show_saved(self, saved: ModelSettings) -> None:
        self._saved = saved
        self._list_models(())
        (self.thorough if saved.thorough else self.quick).setChecked(True)
        self.trial.refresh()
        self.context.clear()
        self.context.addItem(_("Automatic"), AUTOMATIC)
        for tokens in sorted({*_CONTEXT_SIZES, saved.context_tokens} - {AUTOMATIC}):
            text = _("{count} tokens").format(count=QLocale().toString(tokens))
            self.context.addItem(text, tokens)
        self.context.setCurrentIndex(self.context.findData(saved.context_tokens))
        if not self.host.isModified():
            self.host.setText(saved.ollama_host or "")
        self.local_button.setVisible(bool(saved.ollama_host))
        if saved.ollama_host and saved.remote_consent == saved.ollama_host:
            self.host_note.setText(_("Your messages and memories are sent to this address."))
        else:
            self.host_note.setText(_("Your messages and memories stay on this computer."))
        self.status.setText(_("Looking for Ollama…"))
        self._surveys.run(self._workspace.api.models.survey, self._show_found)

    def _show_found(self, found: Survey) -> None:
        self._list_models(found.models)
        if found.ollama_missing:
            status = _("Ollama isn't installed. “Get a model…” installs it for you.")
        elif found.problem:
            status = found.problem
        elif found.embedder_missing:
            status = _("The search model is missing. “Get a model…” downloads it.")
        else:
            status = _("Ollama is running. Models that run in the cloud are not offered.")
        self.status.setText(status)

    def _list_models(self, names: tuple[str, ...]) -> None:
        chosen = self._saved.model
        self.model.clear()
        self.model.addItem(_("No chat model"), None)
        for name in sorted({*names, *filter(None, [chosen])}, key=str.casefold):
            self.model.addItem(name, name)
        self.model.setCurrentIndex(max(self.model.findData(chosen), 0))

    def _use_host(self) -> None:
        typed = self.host.text().strip()
        try:
            url = hosts.host_url(typed) if typed else None
        except InvalidInputError as error:
            self.host_problem.say(error)
            return
        if url is None or hosts.is_local(url):
            self._save_host(url, None)
        elif url == self._saved.remote_consent:
            self._save_host(url, url)
        else:
            self._ask_consent(url)

    def _ask_consent(self, url: str) -> None:
        detail = _(
            "{host} is another computer. Whoever controls it can read your messages, and the "
            "memories that go with them."
        ).format(host=url)
        if url.startswith("http:"):
            detail += "\n\n" + _(
                "The connection is not encrypted, so the network can read them too."
            )
        question = _("Send your messages to another computer?")
        confirm(self, question, detail, _("Send them there"), lambda: self._save_host(url, url))

    def _save_host(self, url: str | None, consent: str | None) -> None:
        self.host_problem.hide()
        self.host.setText(url or "")
        self._save(ollama_host=url, remote_consent=consent)

    def _get_model(self) -> None:
        dialog = Dialog(self, _("Get a model"))
        setup = ModelSetup(self._workspace)
        setup.skip_button.setText(_("Close"))
        setup.finished.connect(dialog.accept)
        dialog.setLayout(column(setup, margin=24))
        dialog.finished.connect(self._load)
        dialog.resize(scaled(640), 580)
        dialog.open()
