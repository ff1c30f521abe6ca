"""Plays a recording from memory, a piece at a time, so that no plain copy touches the disk."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.media import BYTES_A_SECOND, time_place
from keepsake.domain.translation import _
from keepsake.ui.kit.sound import Speaker
from keepsake.ui.kit.widgets import button, label, row
from keepsake.ui.kit.workspace import Workspace

_FEED_MS = 20
_AHEAD_BYTES = 10 * BYTES_A_SECOND


class Player(QWidget):
    def __init__(self, workspace: Workspace, document_id: int) -> None:
        super().__init__()
        self._tasks, self._read = workspace.tasks, partial(workspace.api.media.sound, document_id)
        self._speaker: Speaker | None = None
        self._waiting, self._played = bytearray(), 0
        self._is_fetching = self._has_all = False
        self._timer = QTimer(self, interval=_FEED_MS)
        self._timer.timeout.connect(self._feed)
        self.play_button = button(
            _("Play"), lambda: self._stop() if self._speaker else self._play()
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName(_("Place in the recording"))
        self.time = label(time_place(0), "muted", wrap=False)
        self.slider.setTracking(False)
        self.slider.valueChanged.connect(self._follow_slider)
        self.setLayout(row(self.play_button, self.slider, self.time))
        workspace.closing.connect(self._stop)

    def go_to(self, second: int) -> None:
        self.slider.setMaximum(max(second, self.slider.maximum()))
        self.slider.setValue(second)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # A minimised window plays on.
            self._stop()

    def _follow_slider(self, second: int) -> None:
        self.time.setText(time_place(second))
        if self._speaker and second != self._played // BYTES_A_SECOND:
            self._stop()
            self._play()

    def _play(self) -> None:
        try:
            self._speaker = Speaker(self)
        except KeepsakeError as error:
            self._fail(error)
            return
        self._waiting, self._played = bytearray(), self.slider.value() * BYTES_A_SECOND
        self._is_fetching = self._has_all = False
        self.play_button.setText(_("Pause"))
        self._timer.start()

    def _stop(self) -> None:
        speaker, self._speaker = self._speaker, None
        if speaker:
            speaker.stop()
        self._timer.stop()
        self.play_button.setText(_("Play"))

    def _feed(self) -> None:
        speaker = self._speaker
        assert speaker
        if len(self._waiting) < _AHEAD_BYTES and not (self._is_fetching or self._has_all):
            self._is_fetching = True
            second = (self._played + len(self._waiting)) // BYTES_A_SECOND
            self._tasks.run(
                self, partial(self._read, second), partial(self._take, speaker), self._fail
            )
        taken = speaker.play(self._waiting)
        del self._waiting[:taken]
        self._played += taken
        if self._has_all and not self._waiting and speaker.is_silent:
            self._stop()
            self.slider.setValue(0)
        elif not self.slider.isSliderDown():
            self.slider.setValue(self._played // BYTES_A_SECOND)

    def _take(self, speaker: Speaker, piece: tuple[bytes, int]) -> None:
        if speaker is self._speaker:
            samples, seconds = piece
            self._waiting += samples
            self.slider.setMaximum(max(seconds, self.slider.value()))
            self._is_fetching, self._has_all = (
                False,
                not samples or len(samples) % BYTES_A_SECOND > 0,
            )

    def _fail(self, error: KeepsakeError) -> None:
        self._stop()
        self._tasks.failed.emit(str(error))
