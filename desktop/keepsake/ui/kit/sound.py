"""The speaker and the microphone.

Both are served from the GUI thread, through devices that Qt made. Its own threads would need the
interpreter to use one made in Python, and stopping them while holding it never returns.
"""

import io
import wave

from PySide6.QtCore import QObject

from keepsake.domain.errors import UnavailableError
from keepsake.domain.media import SAMPLES_A_SECOND
from keepsake.domain.translation import _


class Speaker(QObject):
    def __init__(self, parent: QObject) -> None:
        """Raises UnavailableError if there is none."""
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices  # Slow to load.

        super().__init__(parent)
        device, shape = QMediaDevices.defaultAudioOutput(), QAudioFormat()
        shape.setSampleRate(SAMPLES_A_SECOND)
        shape.setChannelCount(1)
        shape.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = None if device.isNull() else QAudioSink(device, shape, self)
        self._stream = self._sink.start() if self._sink else None
        if self._stream is None:
            raise UnavailableError(_("No speaker can be used. Connect one, and try again."))

    @property
    def is_silent(self) -> bool:
        return not self._sink or self._sink.bytesFree() >= self._sink.bufferSize()

    def play(self, samples: bytearray) -> int:
        """Gives how many bytes it had room for."""
        assert self._sink and self._stream
        return max(0, self._stream.write(bytes(samples[: self._sink.bytesFree()])))

    def stop(self) -> None:
        if self._sink:
            self._sink.reset()
        self.deleteLater()


class Microphone(QObject):
    def __init__(self, parent: QObject) -> None:
        """It records from now on. Raises UnavailableError if it cannot."""
        from PySide6.QtMultimedia import QAudioFormat, QAudioSource, QMediaDevices

        super().__init__(parent)
        device, self._samples = QMediaDevices.defaultAudioInput(), bytearray()
        self._shape = device.preferredFormat()
        self._shape.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._source = None if device.isNull() else QAudioSource(device, self._shape, self)
        stream = self._source.start() if self._source else None
        if stream is None:
            message = _("No microphone can be used. Connect one, and allow Keepsake to use it.")
            raise UnavailableError(message)
        stream.readyRead.connect(lambda: self._samples.extend(stream.readAll().data()))

    def stop(self) -> bytes:
        """What it heard, as WAV."""
        if self._source:
            self._source.stop()
        with wave.open(whole := io.BytesIO(), "wb") as file:
            file.setnchannels(self._shape.channelCount())
            file.setframerate(self._shape.sampleRate())
            file.setsampwidth(self._shape.bytesPerSample())
            file.writeframes(self._samples)
        self.deleteLater()
        return whole.getvalue()
