"""A recording's samples, by Qt's FFmpeg. For helper processes only."""

from keepsake.domain.media import BYTES_A_SECOND, LONGEST_RECORDING_SECONDS, SAMPLES_A_SECOND

_PATIENCE_MS = 5000


def decoded(data: bytes, most_seconds: int = LONGEST_RECORDING_SECONDS) -> tuple[bytearray, float]:
    """The start of it, and the whole length in seconds. Empty if it is damaged."""
    from PySide6.QtCore import QBuffer, QCoreApplication, QEventLoop, QTimer
    from PySide6.QtMultimedia import QAudioDecoder, QAudioFormat

    if not QCoreApplication.instance():
        QCoreApplication([])
    wanted, source, samples = QAudioFormat(), QBuffer(), bytearray()
    wanted.setSampleRate(SAMPLES_A_SECOND)
    wanted.setChannelCount(1)
    wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    source.setData(data)
    source.open(QBuffer.OpenModeFlag.ReadOnly)
    decoder, loop = QAudioDecoder(), QEventLoop()
    decoder.setAudioFormat(wanted)
    decoder.setSourceDevice(source)
    decoder.start()
    seconds = decoder.duration() / 1000
    # On a file with no sound in it, the decoder never says that it has finished.
    patience = QTimer(singleShot=True, interval=_PATIENCE_MS)
    patience.start()
    most_bytes = most_seconds * BYTES_A_SECOND
    while decoder.isDecoding() and patience.isActive() and len(samples) < most_bytes:
        loop.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if decoder.bufferAvailable():
            piece = decoder.read()
            samples += piece.constData()
            patience.start()
    decoder.stop()
    return samples, seconds
