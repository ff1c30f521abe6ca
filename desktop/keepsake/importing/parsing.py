"""Parsing a file in a process of its own, which is ended if it takes too much time or memory.

The process asks for the file's bytes as it needs them, so a zip's member is never put on the disk.
"""

import atexit
import base64
import io
import queue
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from keepsake.domain import translation
from keepsake.domain.meter import Meter
from keepsake.domain.translation import _
from keepsake.importing import formats
from keepsake.importing.files import limits, sources, wire
from keepsake.importing.files.findings import Finding, OwnExport, UnreadableError
from keepsake.importing.files.sources import Source
from keepsake.importing.formats import Format
from keepsake.models.processes.child import Channel
from keepsake.models.processes.limits import LimitError, limited
from keepsake.models.processes.parent import Helper, HelperError

_CHUNK_BYTES = limits.MEGABYTE
_IDLE_SECONDS = 10.0  # Starting one takes longer than reading a note.

_idle: queue.SimpleQueue[tuple[Helper, threading.Timer]] = queue.SimpleQueue()


def parsed(source: Source, kind: Format, meter: Meter) -> Iterator[Finding | OwnExport]:
    """Raises UnreadableError if the file, or the rest of it, cannot be read."""
    with _parser() as helper, _watched(helper, source.size, meter), ExitStack() as opened:
        done = 0
        shows_progress = kind in formats.STREAMED  # The others take most time in being stored.
        helper.send(source=wire.of_source(source), kind=kind, language=translation.language())
        while "end" not in (message := helper.receive()):
            if "found" in message:
                yield (found := wire.decoded(message["found"]))
                shows_progress &= not isinstance(found, OwnExport)
                continue
            with sources.explained():
                if message["from_start"]:
                    stream = opened.enter_context(source.open())
                chunk = stream.read(min(message["read"], _CHUNK_BYTES))
            meter.reach(shows_progress * done / max(source.size, 1))
            done = stream.tell()
            helper.send(chunk=base64.b64encode(chunk).decode())
    if message["end"]:
        raise UnreadableError(message["end"])


@atexit.register
def stop_idle_parsers() -> None:
    """Their memory still holds what they read."""
    while helper := _take_idle():
        helper.close()


def _take_idle() -> Helper | None:
    with suppress(queue.Empty):
        while True:
            helper, timer = _idle.get_nowait()
            timer.cancel()
            if helper.alive:
                return helper
            helper.close()
    return None


@contextmanager
def _parser() -> Iterator[Helper]:
    helper = _take_idle() or Helper(__name__)
    try:
        yield helper
    except BaseException:
        helper.close()
        raise
    timer = threading.Timer(_IDLE_SECONDS, stop_idle_parsers)
    timer.daemon = True
    _idle.put((helper, timer))
    timer.start()


@contextmanager
def _watched(helper: Helper, size: int, meter: Meter) -> Iterator[None]:
    seconds = limits.PARSING_SECONDS + limits.PARSING_SECONDS_A_MEGABYTE * size // limits.MEGABYTE
    try:
        with limited(helper, seconds, limits.PARSING_BYTES, meter.cancel):
            yield
    except HelperError as error:
        cause = _("It could not be read ({reason}).").format(reason=error.reason)
        advice = _("Save it again from the program that made it, or split it.")
        raise UnreadableError(
            f"{error if isinstance(error, LimitError) else cause} {advice}"
        ) from None


def serve(channel: Channel) -> None:
    while True:
        request = channel.receive()
        if request["language"] != translation.language():
            translation.use_language(request["language"])
        source = wire.to_source(
            request["source"], lambda: io.BufferedReader(_Remote(channel), _CHUNK_BYTES // 4)
        )
        try:
            for finding in formats.read(source, Format(request["kind"])):
                channel.send(found=wire.encoded(finding))
        except UnreadableError as error:
            channel.send(end=str(error))
        else:
            channel.send(end="")


class _Remote(io.RawIOBase):
    """The file that the parent has open."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._position = channel, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._channel.send(read=len(buffer), from_start=not self._position)
        chunk = base64.b64decode(self._channel.receive()["chunk"])
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
