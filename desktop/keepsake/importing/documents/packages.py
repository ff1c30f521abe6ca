"""Office files and books, which are zips of XML."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.findings import UnreadableError

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_MARKUP = (".xml", ".rels", "html", ".htm", ".opf")


@contextmanager
def opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Whatever the block finds amiss in it is put down to damage."""
    from lxml import etree

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            _check_unpacked_size(package.infolist())
            yield package
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, etree.LxmlError),
        *(LookupError, ValueError, AttributeError, TypeError),
    ):
        raise damaged() from None


def damaged() -> UnreadableError:
    return UnreadableError(
        _("It is damaged or cut off. Open it in the program that made it, and save it again.")
    )


def part(package: zipfile.ZipFile, name: str) -> Any:
    from lxml import etree

    return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False))


def transitional(package: zipfile.ZipFile) -> io.BytesIO:
    """A copy without its pictures, and with "Strict Open XML" under the usual names."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as written:
        for name in dict.fromkeys(package.namelist()):
            content = package.read(name) if name.endswith(_MARKUP) else b""
            usual = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content)
            written.writestr(name, usual)
    return copy


def _check_unpacked_size(members: list[zipfile.ZipInfo]) -> None:
    limits.check_size(sum(member.file_size for member in members), limits.BINARY_BYTES)
    for member in members:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # These formats know no other method.
        limits.check_packing(member.file_size, member.compress_size)
        if member.filename.endswith(_MARKUP):
            limits.check_size(member.file_size, limits.TEXT_BYTES)
