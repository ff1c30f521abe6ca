"""The status bar: the model, background work, notices, and whether everything is local."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.events import Event, GuestsChanged
from keepsake.domain.hosts import remote_host
from keepsake.domain.jobs import Workload
from keepsake.domain.models import ModelSettings
from keepsake.domain.translation import _, plural
from keepsake.text.words import shortened
from keepsake.ui.activity import time_left
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.widgets import Banner, button, label, row
from keepsake.ui.kit.workspace import Workspace

_NAMES_CHARACTERS = 60
_REFRESH_MS = 700  # Counting an import's jobs takes tens of milliseconds.
_READ_MS, _ACT_MS = 8000, 20000


class Notices(Banner):
    """A passing message. It has a place kept for it, so it neither covers nor moves anything."""

    def __init__(self) -> None:
        super().__init__("notice", margin=0)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def say(
        self, text: str, action: str = "", callback: Callable[[], object] | None = None
    ) -> None:
        super().say(text, action, callback)
        self._timer.start(_ACT_MS if action else _READ_MS)


class Status(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._api = workspace.api
        self._latest = Latest(workspace.tasks, self)
        self.model = button("", lambda: workspace.show_settings.emit("models"), "link")
        self.work = button("", lambda: workspace.show_page.emit("activity"), "link")
        self.locality = label("", "muted", wrap=False)
        self.remote = label("", "error", wrap=False)
        self.guests = button("", lambda: workspace.show_settings.emit("assistants"), "link")
        self.guests.hide()
        self.notices = Notices()
        place = QWidget()
        place.setLayout(row(self.notices))
        place.setMinimumHeight(self.notices.action.sizeHint().height() + 2)
        layout = row(
            self.model, self.work, place, self.guests, self.locality, self.remote, spacing=16
        )
        layout.setStretchFactor(place, 1)
        layout.setContentsMargins(8, 0, 8, 0)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        workspace.changed.connect(self._follow)
        workspace.happened.connect(self._follow_guests)
        self._refresh()

    def _follow_guests(self, event: Event) -> None:
        if isinstance(event, GuestsChanged):
            self._refresh()

    def _follow(self, changes: ChangeSet) -> None:
        if Area.SETTINGS in changes.areas:
            self._refresh()
        elif Area.JOBS in changes.areas and not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        api = self._api
        self._latest.run(
            lambda: (api.models.settings(), api.vault.workload()), lambda found: self._show(*found)
        )

    def _show(self, chosen: ModelSettings, work: Workload) -> None:
        waiting, failed = sum(work.waiting.values()), len(work.failed)
        self.model.setText((chosen.model or _("No model chosen")).replace("&", "&&"))
        if waiting:
            text = plural("{count} background task", "{count} background tasks", waiting)
        elif failed:
            text = plural("{count} task failed", "{count} tasks failed", failed)
        else:
            text = _("Up to date")
        left = [time_left(work.reading_seconds)] if work.reading_seconds and waiting > 1 else []
        self.work.setText(" · ".join([text.format(count=f"{waiting or failed:,}"), *left]))
        host = remote_host(chosen)
        self.locality.setText(_("Everything stays on this computer"))
        self.remote.setText(_("Chats are sent to {host}").format(host=host))
        guests = self._api.connections.connected()
        names = ", ".join(who.name for who in guests).replace("&", "&&")
        self.guests.setText(
            _("Connected: {names}").format(names=shortened(names, _NAMES_CHARACTERS))
        )
        self.guests.setVisible(bool(guests))
        self.locality.setVisible(host is None and not any(who.is_agent for who in guests))
        self.remote.setVisible(host is not None)
