"""A picture as the vault keeps it: upright, of a modest size, and with nothing but its date.

Only the pixels are carried over, so no kind of tag can bring a location along.
"""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from keepsake.domain.clock import local_time
from keepsake.domain.media import Media, Medium
from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.findings import Kept, UnreadableError, moment

if TYPE_CHECKING:
    from PIL.Image import Image

_KEPT_PIXELS = (
    4_000_000  # Small print on a page stays legible, and each backup holds every picture.
)
_THUMBNAIL = (240, 240)
_QUALITY, _THUMBNAIL_QUALITY = 85, 70
_DETAILS, _TAKEN, _TAKEN_OFFSET = 0x8769, 0x9003, 0x9011


def read(data: bytes) -> Iterator[Kept]:
    from PIL import Image

    try:
        original = _opened(data)
        at, is_lossless = _taken(original), original.format == "PNG"
        picture = _upright(original)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise UnreadableError(_("The picture is damaged or cut off. Save it again.")) from None
    tags, kept = Image.Exif(), io.BytesIO()
    if at:
        tags[_DETAILS] = {_TAKEN: f"{at:%Y:%m:%d %H:%M:%S}"}
    picture.save(kept, "PNG" if is_lossless else "JPEG", quality=_QUALITY, exif=tags)
    suffix = ".png" if is_lossless else ".jpg"
    yield Kept(Media(Medium.PICTURE, suffix, kept.getvalue(), thumbnail_of(picture)), at)


def thumbnail_of(picture: "Image") -> bytes:
    """It shrinks `picture` itself."""
    picture.thumbnail(_THUMBNAIL)
    picture.save(small := io.BytesIO(), "JPEG", quality=_THUMBNAIL_QUALITY)
    return small.getvalue()


def _opened(data: bytes) -> "Image":
    from pi_heif import register_heif_opener
    from PIL import Image

    register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None
    picture = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "WEBP", "HEIF"])
    if picture.width * picture.height > limits.PIXELS:
        message = _("It is over the limit of {limit} million pixels. Save a smaller copy.")
        raise UnreadableError(message.format(limit=limits.PIXELS // 10**6))
    return picture


def _taken(picture: "Image") -> datetime | None:
    details = picture.getexif().get_ifd(_DETAILS)
    with suppress(ValueError, OverflowError, OSError):
        written = str(details.get(_TAKEN)).strip("\0 ").replace(":", "-", 2)
        at = datetime.fromisoformat(written + str(details.get(_TAKEN_OFFSET, "")).strip("\0 :"))
        at = at if at.tzinfo else local_time(at)
        return moment(at.isoformat()) and at  # With its own offset, it keeps its own day.
    return None


def _upright(picture: "Image") -> "Image":
    """On white, as a viewer shows what is transparent."""
    from PIL import Image, ImageOps

    scale = math.sqrt(_KEPT_PIXELS / (picture.width * picture.height))
    if picture.mode.startswith("I"):  # A scanner's 16 bits of grey would all turn white.
        picture = picture.point(lambda level: level / 256).convert("L")
    elif picture.has_transparency_data or picture.mode in ("P", "1"):
        picture = picture.convert("RGBA")
    picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
    ImageOps.exif_transpose(picture, in_place=True)
    plain = Image.new("RGB", picture.size, "white")
    plain.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return plain
