"""The models that read pictures and hear recordings. Each has a process, which ends when idle."""

import atexit
import threading
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from keepsake.domain.errors import ModelError, UnavailableError
from keepsake.domain.media import Sense
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models import hub
from keepsake.models.priority_lock import PriorityLock
from keepsake.models.processes.limits import limited
from keepsake.models.processes.parent import Helper, HelperError

IDLE_SECONDS = 60.0
_MOST_SECONDS, _MOST_BYTES = 900, 4096 * 2**20  # For one part, on all cores, with loading.


def is_fetched(sense: Sense) -> bool:
    return hub.cached_folder(sense) is not None


def fetch(sense: Sense, on_progress: OnProgress, cancel: Cancellation) -> None:
    hub.fetch(sense, _("Downloading {name}").format(name=sense), on_progress, cancel)


class Resident:
    """One model. Its process keeps the file that it was last given, for the next part of it."""

    def __init__(self, role: str, sense: Sense | None = None) -> None:
        self._role, self._sense = role, sense
        self._lock = PriorityLock()
        self._helper: Helper | None = None
        self._timer: threading.Timer | None = None
        self._holds = ""

    def ask(
        self, key: str, data: Callable[[], bytes], cancel: Cancellation, **request: Any
    ) -> dict[str, Any]:
        """`key` stands for what `data` gives. Raises UnavailableError if the model is absent."""
        folder = self._folder()
        with self._lock.claim(), self._lock.turn():
            if self._timer:
                self._timer.cancel()
            if not (self._helper and self._helper.alive):
                self.stop()
            helper = self._helper = self._helper or Helper(self._role)
            try:
                packed = "" if key == self._holds else b64encode(data()).decode()
                with limited(helper, _MOST_SECONDS, _MOST_BYTES, cancel):
                    helper.send(folder=folder, data=packed, **request)
                    answer = helper.receive()
            except BaseException as error:
                self.stop()
                if isinstance(error, HelperError):
                    message = _("It could not be read ({reason}).")
                    raise ModelError(message.format(reason=error.reason)) from error
                raise
            self._holds, self._timer = key, threading.Timer(IDLE_SECONDS, self.stop)
            self._timer.daemon = True
            self._timer.start()
        return answer

    def stop(self) -> None:
        helper, self._helper, self._holds = self._helper, None, ""
        if helper:
            helper.close()

    def _folder(self) -> str:
        if self._sense is None:
            return ""
        if found := hub.cached_folder(self._sense):
            return str(found)
        if self._sense == Sense.SPEECH:
            raise UnavailableError(
                _(
                    "Recordings and dictation need the speech model. Download it in Settings, "
                    "under Pictures and voice, or run “keepsake setup --speech”."
                )
            )
        raise UnavailableError(
            _(
                "Pictures wait for a description. Choose a chat model with vision, or download "
                "the small one in Settings, under Pictures and voice."
            )
        )


TEXT = Resident("text_recognition")
PLAYBACK = Resident("playback")
SPEECH = Resident("transcription", Sense.SPEECH)
DESCRIPTIONS = Resident("description", Sense.DESCRIPTIONS)


@atexit.register
def stop_all() -> None:
    """Their memory still holds the last file."""
    for resident in (TEXT, PLAYBACK, SPEECH, DESCRIPTIONS):
        resident.stop()
