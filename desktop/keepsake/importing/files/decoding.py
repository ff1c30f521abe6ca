"""Bytes to text, in whichever encoding a file was saved."""

from keepsake.domain.translation import _
from keepsake.importing.files.findings import UnreadableError

# Unicode, and what Windows saves as "ANSI". Another alphabet of Latin letters would have the
# library take "£5" for something else.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]
_ENCODINGS += ["cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"]
_MOST_NULS = 0.1  # Text has a stray one at most.


def decode(data: bytes) -> str:
    """The whole text, with "\\n" for every line end."""
    from chardet import detect  # Slow to import.

    encoding = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    text = data.decode(encoding, "replace").rstrip("\0\x1a") if encoding else ""
    if encoding is None or text.count("\0") > len(text) * _MOST_NULS:
        raise UnreadableError(
            _("It is not a text file, or is in a rare encoding. Save it as UTF-8.")
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")
