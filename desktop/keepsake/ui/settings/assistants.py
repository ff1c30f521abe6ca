"""Settings for the other assistants that may use this memory."""

from functools import partial

from PySide6.QtWidgets import QListWidget, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.clients import Agent
from keepsake.domain.translation import _
from keepsake.ui.assistants.dialogs import AllowanceDialog, allowance_names, cloud_warning
from keepsake.ui.kit.tasks import Refresher
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace


class AssistantSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._connections = workspace, workspace.api.connections
        self._agents: list[Agent] = []
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(3)
        self.list.setAccessibleName(_("Other assistants"))
        self.list.currentRowChanged.connect(self._offer)
        self.connect_button = button(_("Connect an assistant…"), lambda: self._ask(None), "primary")
        self.change_button = button(_("Change…"), lambda: self._ask(self._chosen()))
        self.revoke_button = button(_("Revoke"), self._revoke, "danger")
        about = _(
            "An assistant that speaks MCP can search this memory while it is unlocked. What it "
            "writes waits in Review, and Activity shows what it read."
        )
        actions = row(self.connect_button, self.change_button, self.revoke_button, None)
        heading = label(_("Other assistants"), "heading")
        parts = (heading, label(about, "muted"), label(cloud_warning()), self.list, actions)
        self.setLayout(column(*parts, spacing=14))
        self._refresher = Refresher(
            workspace.tasks, self, lambda: self._connections.agents, self._show
        )
        workspace.changed.connect(self._follow)
        self._offer()

    def _follow(self, changes: ChangeSet) -> None:
        if Area.AGENTS in changes.areas:
            self._refresher.soon()

    def _show(self, agents: list[Agent]) -> None:
        if agents != self._agents:
            self._agents = agents
            self.list.clear()
            for agent in agents:
                parts = [name for part, name in allowance_names().items() if part in agent.allowed]
                state = (
                    _("Revoked")
                    if agent.is_revoked
                    else " · ".join(parts) or _("It can only write")
                )
                self.list.addItem(f"{agent.name}\n{state}")
            self.list.setCurrentRow(0)
            self._offer()

    def _chosen(self) -> Agent | None:
        return next(iter(self._agents[max(0, self.list.currentRow()) :]), None)

    def _offer(self) -> None:
        agent = self._chosen()
        self.change_button.setEnabled(agent is not None)
        self.revoke_button.setEnabled(agent is not None)
        self.revoke_button.setText(
            _("Remove, with its history") if agent and agent.is_revoked else _("Revoke")
        )

    def _ask(self, agent: Agent | None) -> None:
        AllowanceDialog(self._workspace, self, agent).open()

    def _revoke(self) -> None:
        if agent := self._chosen():
            end = self._connections.remove if agent.is_revoked else self._connections.revoke
            self._workspace.tasks.command(self, partial(end, agent.name))
