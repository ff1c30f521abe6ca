"""The text of an EPUB, in reading order."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from keepsake.domain.translation import _
from keepsake.importing.documents import html, packages
from keepsake.importing.files.findings import Section, UnreadableError

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Iterator[Section]:
    with packages.opened(data) as book:
        root = packages.part(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        contents = packages.part(book, root)
        files = {item.get("id"): item.get("href") for item in contents.iter("{*}item")}
        locked = book.read(_ENCRYPTION) if _ENCRYPTION in book.namelist() else b""
        credits = (each.text or "" for each in contents.iter("{*}title", "{*}creator"))
        yield Section("\n".join(credits))
        for key in dict.fromkeys(each.get("idref") for each in contents.iter("{*}itemref")):
            if posixpath.basename(files[key]).encode() in locked:  # Often only fonts are.
                raise UnreadableError(_("The book is locked by its seller (DRM)."))
            name = posixpath.normpath(posixpath.join(posixpath.dirname(root), unquote(files[key])))
            yield from html.sections_in(book.read(name).decode(errors="replace"))
