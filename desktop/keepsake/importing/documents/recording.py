"""A recording, which is kept as it came, once it is known to play."""

from collections.abc import Iterator

from keepsake.domain.media import LONGEST_RECORDING_SECONDS, Media, Medium
from keepsake.domain.translation import _
from keepsake.importing.files.findings import Kept, UnreadableError
from keepsake.models import sound

_SUFFIXES = {b"RIFF": ".wav", b"OggS": ".ogg", b"ftyp": ".m4a"}


def read(data: bytes) -> Iterator[Kept]:
    start, seconds = sound.decoded(data, most_seconds=1)
    if not start:
        raise UnreadableError(_("The recording is empty, damaged or cut off. Save it again."))
    if seconds > LONGEST_RECORDING_SECONDS:
        message = _("It is over the limit of {limit} hours. Split it into shorter recordings.")
        raise UnreadableError(message.format(limit=LONGEST_RECORDING_SECONDS // 3600))
    suffix = _SUFFIXES.get(data[:4]) or _SUFFIXES.get(data[4:8], ".mp3")
    yield Kept(Media(Medium.RECORDING, suffix, data))
