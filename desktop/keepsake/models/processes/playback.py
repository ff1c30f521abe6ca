"""The helper that decodes a recording for the window, which so never opens a stranger's file."""

from base64 import b64decode, b64encode

from keepsake.domain.media import BYTES_A_SECOND
from keepsake.models import sound
from keepsake.models.processes.child import Channel

_SECONDS = 30


def serve(channel: Channel) -> None:
    samples = bytearray()
    while True:
        request = channel.receive()
        if request["data"]:
            samples = sound.decoded(b64decode(request["data"]))[0]
        start = max(0, request["second"]) * BYTES_A_SECOND
        piece = samples[start : start + _SECONDS * BYTES_A_SECOND]
        channel.send(samples=b64encode(piece).decode(), seconds=len(samples) // BYTES_A_SECOND)
