"""Choosing what an assistant may read, and the text that connects it."""

from collections.abc import Collection
from functools import partial

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QWidget

from keepsake.domain import launching
from keepsake.domain.clients import Agent, Allowance
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import Problem, Tabs, button, column, label, row
from keepsake.ui.kit.workspace import Workspace

_PARTS = (Allowance.PROFILE, Allowance.DOCUMENTS, Allowance.AGENDA)


def allowance_names() -> dict[Allowance, str]:
    return {
        Allowance.PROFILE: _("Profile"),
        Allowance.DOCUMENTS: _("Documents"),
        Allowance.AGENDA: _("Agenda"),
        Allowance.ALL: _("Profile, documents, agenda and conversations"),
        Allowance.HEALTH: _("Even what is about health"),
        Allowance.PRIVATE: _("Even what I marked private"),
    }


def cloud_warning() -> str:
    return _(
        "What a cloud assistant reads leaves this computer. Its maker may keep it, and forgetting "
        "it here does not take it back."
    )


class AllowanceDialog(Dialog):
    """For a new assistant, or one that was revoked, it ends by showing the token."""

    def __init__(self, workspace: Workspace, parent: QWidget, agent: Agent | None = None) -> None:
        super().__init__(parent, _("What may it read?"))
        self._workspace, self._parent = workspace, parent
        self._needs_token = agent is None or agent.is_revoked
        self.name = QComboBox(editable=True)
        self.name.setAccessibleName(_("Name"))
        self.name.addItems([agent.name] if agent else list(launching.HOSTS))
        self.name.setEnabled(agent is None)
        self.boxes = {part: QCheckBox(name) for part, name in allowance_names().items()}
        self.boxes[Allowance.ALL].toggled.connect(self._follow_all)
        for part in agent.allowed if agent else [Allowance.PROFILE]:
            self.boxes[part].setChecked(True)
        self.error = Problem()
        action = _("Connect") if self._needs_token else _("Save")
        self.save_button = button(action, self._save, "primary")
        doubt = _(
            "A model judges what is about health, and can miss. Mark private what must not leave."
        )
        self.setLayout(
            column(
                label(self.windowTitle(), "heading"),
                self.name,
                *self.boxes.values(),
                label(doubt, "muted"),
                label(cloud_warning()),
                self.error,
                row(None, button(_("Cancel"), self.reject), self.save_button),
                margin=20,
                spacing=10,
            )
        )
        self.setMinimumWidth(scaled(460))

    def _follow_all(self, is_all: bool) -> None:
        for part in _PARTS:
            self.boxes[part].setEnabled(not is_all)
            self.boxes[part].setChecked(is_all or part == Allowance.PROFILE)

    def _allowed(self) -> Collection[Allowance]:
        return [part for part, box in self.boxes.items() if box.isChecked() and box.isEnabled()]

    def _save(self) -> None:
        name, connections = self.name.currentText(), self._workspace.api.connections
        save = partial(
            connections.connect if self._needs_token else connections.allow, name, self._allowed()
        )
        self._workspace.tasks.command(self, save, partial(self._saved, name), self.error.say)

    def _saved(self, name: str, token: str | None) -> None:
        self.accept()
        if token:
            TokenDialog(self._workspace, self._parent, name, token).open()


class TokenDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, name: str, token: str) -> None:
        super().__init__(parent, _("Connect {name}").format(name=name))
        self._configuration = partial(launching.configuration, workspace.api.vault.path(), token)
        self.hosts = Tabs(_("Assistant"), {host: host for host in launching.HOSTS})
        self.hosts.setCurrentIndex(
            list(launching.HOSTS).index(name) if name in launching.HOSTS else 0
        )
        self.hosts.currentChanged.connect(self._show)
        self.where = label()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPointSizeF(self.font().pointSizeF())
        self.text.setFont(fixed)
        self.text.setAccessibleName(_("The text to paste"))
        once = _("It is shown only now. Any program that has its token can read what you allowed.")
        copy = button(
            _("Copy"),
            lambda: QGuiApplication.clipboard().setText(self.text.toPlainText()),
            "primary",
        )
        buttons = row(None, button(_("Close"), self.accept), copy)
        heading = label(self.windowTitle(), "heading")
        parts = (heading, self.hosts, self.where, self.text, label(once, "muted"), buttons)
        self.setLayout(column(*parts, margin=20, spacing=10))
        self.resize(scaled(640), 540)
        self._show()

    def _show(self) -> None:
        host = self.hosts.chosen()
        where = _("Add this to its file {name}, and restart it.")
        self.where.setText(where.format(name=launching.HOSTS[host]))
        self.text.setPlainText(self._configuration(host))
