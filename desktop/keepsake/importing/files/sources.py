"""Files to read, on disk or inside a zip. Nothing is ever unpacked to disk."""

import bz2
import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from keepsake.domain.arguments import storable
from keepsake.domain.clock import local_time
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import UnreadableError, moment

NOTE_SUFFIXES = (".md", ".markdown")

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "node_modules", "__pycache__", "icon\r"}
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_WARY_BYTES = 4096  # LZMA makes 30 MB of this much at most.
_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.(json|zip)", re.IGNORECASE)
_HOUSEKEEPING = re.compile(
    r"chat\.html|(users?|user_settings|message_feedback|model_comparisons|shared_conversations"
    r"|group_chats|shopping|sora|login_history|ads|library_files|(export_)?manifest.*)\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    """Its path within what the user chose."""
    location: str
    size: int
    modified: datetime | None
    open: Callable[[], IO[bytes]]
    stamp: str | None = None
    """Changes whenever a file on disk does."""
    depth: int = 0
    """The number of zips around it."""

    @property
    def title(self) -> str:
        return PurePosixPath(self.name).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@contextmanager
def explained() -> Iterator[None]:
    """Put the failures of a disk or a zip into words."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, UnicodeDecodeError):
        raise UnreadableError(_("The zip is damaged or cut off. Download it again.")) from None
    except NotImplementedError:
        raise UnreadableError(
            _("The zip is packed in a way that Keepsake cannot read. Unpack it first.")
        ) from None
    except (FileNotFoundError, NotADirectoryError):
        raise UnreadableError(
            _("It does not exist. Check the name, and that its drive is connected.")
        ) from None
    except OSError as error:
        raise UnreadableError(
            _("It could not be read ({cause}). Check that you can open it, and try again.").format(
                cause=error.strerror or type(error).__name__
            )
        ) from None


def file(path: Path, name: str) -> Source:
    with explained():
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
        raise UnreadableError(_("It is not an ordinary file."))
    return Source(
        legible(name),
        location_of(path),
        status.st_size,
        moment(status.st_mtime),
        lambda: path.open("rb"),
        stamp=f"{status.st_size}:{status.st_mtime_ns}",
    )


def in_memory(name: str, data: bytes, location: str) -> Source:
    return Source(storable(name), storable(location), len(data), None, lambda: io.BytesIO(data))


def location_of(path: Path) -> str:
    """Bytes that are no UTF-8 are spelled out, so that two files never have the same."""
    return os.fsencode(path).decode(errors="backslashreplace")


def legible(name: str) -> str:
    """Such bytes are mostly Latin-1, from an old disk or zip."""
    return storable(_STRAY_BYTE.sub(lambda found: chr(ord(found[0]) & 0xFF), name))


def is_wanted(name: str, excluded: Sequence[str] = ()) -> bool:
    """`name` is a path within a folder. A pattern may fit all of it, or any name in it."""
    path = PurePosixPath(name.casefold())
    names = [*path.parts, *map(str, (path, *path.parents[:-1]))]
    patterns = (pattern.casefold().strip("/") for pattern in excluded)
    is_excluded = any(fnmatchcase(each, pattern) for pattern in patterns for each in names)
    return not (is_excluded or any(map(_is_clutter, path.parts)))


def in_folder(
    folder: Path, check: Callable[[], None], excluded: Sequence[str] = ()
) -> Iterator[Source | Skipped]:
    """Every file below `folder`. Links to other folders are not followed."""
    with explained():
        os.scandir(folder).close()
    names: list[str] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        check()
        below = Path(parent).relative_to(folder)
        for listed in (folders, files):
            listed[:] = [name for name in listed if is_wanted((below / name).as_posix(), excluded)]
        names += [(below / name).as_posix() for name in files]
        limits.check_count(len(names))
    for error in errors:
        yield Skipped(storable(str(error.filename)), _("The folder could not be opened."))
    for name in _without_housekeeping(sorted(names)):
        check()
        try:
            yield file(folder / name, name)
        except UnreadableError as error:
            yield Skipped(legible(name), str(error))


def in_zip(archive: zipfile.ZipFile, outer: Source) -> list[Source]:
    """In the order packed, since going backwards in a zip within a zip unpacks it again."""
    limits.check_count(len(archive.infolist()))
    members = {
        _name_of(member): member
        for member in sorted(archive.infolist(), key=lambda member: member.header_offset)
    }
    wanted = [name for name in members if not name.endswith("/") and is_wanted(name)]
    if wanted and all(members[name].flag_bits & _ENCRYPTED for name in wanted):
        raise _password_protected()
    return [
        Source(
            name if outer.depth == 0 else f"{outer.name}/{name}",
            f"{outer.location}/{name}",
            members[name].file_size,
            _time_of(members[name]),
            partial(_open_member, archive, members[name]),
            depth=outer.depth + 1,
        )
        for name in _without_housekeeping(wanted)
    ]


def _is_clutter(name: str) -> bool:
    """What systems and editors leave beside people's files, such as `.obsidian` and `._notes`."""
    return (name.startswith((".", "~$")) and name != "..") or name.lower() in _CLUTTER


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not name.isascii() and not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so, and Windows its local encoding.
        try:
            name = decode(name.encode("cp437"))
        except (UnicodeEncodeError, UnreadableError):
            name = member.filename
    return storable(name.replace("\\", "/"))


def _time_of(member: zipfile.ZipInfo) -> datetime | None:
    if member.date_time[0] <= 1980:  # The earliest that a zip can say, and so its "unknown".
        return None
    try:
        return local_time(datetime(*member.date_time, tzinfo=UTC).replace(tzinfo=None))
    except (ValueError, OverflowError, OSError):
        return None


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise _password_protected()
    # zipfile stops at the size declared, so a member cannot get past this by lying.
    limits.check_packing(member.file_size, member.compress_size)
    if member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        return _unpacked_warily(archive, member)
    return archive.open(member)


def _unpacked_warily(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """With these two methods, zipfile unpacks all that it has read before it looks at the size."""
    limits.check_size(member.file_size, limits.BINARY_BYTES)
    as_stored = zipfile.ZipInfo(member.orig_filename)
    as_stored.header_offset, as_stored.flag_bits = member.header_offset, member.flag_bits
    as_stored.file_size = as_stored.compress_size = member.compress_size
    is_bzip2, unpacked = member.compress_type == zipfile.ZIP_BZIP2, io.BytesIO()
    with archive.open(as_stored if is_bzip2 else member) as packed:
        stream = bz2.BZ2File(packed) if is_bzip2 else packed
        while unpacked.write(stream.read(_WARY_BYTES)):
            if unpacked.tell() > member.file_size:
                raise zipfile.BadZipFile
    return io.BytesIO(unpacked.getvalue())


def _password_protected() -> UnreadableError:
    return UnreadableError(_("The zip is protected by a password. Unpack it first."))


def _without_housekeeping(paths: Iterable[str]) -> list[str]:
    """Leave out an export's account details, and its web pages, which repeat its JSON."""
    files = {path: PurePosixPath(path) for path in paths}
    exports = {file.parent for file in files.values() if _CONVERSATIONS.fullmatch(file.name)}
    return [
        path
        for path, file in files.items()
        if not (file.parent in exports and _HOUSEKEEPING.fullmatch(file.name))
        if not (_is_of_takeout(file) and f"{path.removesuffix('.html')}.json" in files)
    ]


def _is_of_takeout(file: PurePosixPath) -> bool:
    return file.suffix == ".html" and not {"Takeout", "Keep"}.isdisjoint(file.parts)
