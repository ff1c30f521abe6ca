"""From files and zips to findings. One that cannot be read is reported, and the others go on."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from keepsake.domain.arguments import storable
from keepsake.domain.meter import Meter, stretches
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing import formats
from keepsake.importing.files import limits, sources
from keepsake.importing.files.findings import Finding, OwnExport, UnreadableError
from keepsake.importing.files.sources import Source
from keepsake.importing.formats import SUFFIXES, Format
from keepsake.importing.parsing import parsed

_ASSET_NAMES = "conversation_asset_file_names.json"
_FILE_WEIGHT = 20_000  # A file's commits take about as long as reading this many bytes.
_INNER_ZIP_IN_MEMORY_BYTES = 64 * limits.MEGABYTE  # A larger one is read in place, more slowly.


def is_own_export(source: Source) -> bool:
    if formats.format_of(source) != Format.JSON:
        return False
    return isinstance(next(parsed(source, Format.JSON, Meter("", None, None)), None), OwnExport)


class Reader:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._unpacked_bytes = 0

    def read(self, source: Source) -> Iterator[Finding | Source]:
        """Raises UnreadableError if the file, or the rest of it, cannot be read.

        A Source among the findings is Keepsake's own export.
        """
        kind = formats.format_of(source)
        if kind == Format.ZIP:
            with sources.explained():
                yield from self._zip(source)
            return
        formats.check_size(source, kind)
        is_own = False
        for found in parsed(source, kind, self._meter):
            if isinstance(found, OwnExport):
                is_own = True
            else:
                yield found
        if is_own:
            yield source

    def read_all(self, files: Sequence[Source]) -> Iterator[Finding | Source]:
        """The files of a folder or zip. Those with no name that we know are left unopened."""
        files = _under_real_names(files)
        known = [file for file in files if file.suffix in SUFFIXES]
        unknown = formats.unknown_format()
        yield from (Skipped(f.name, unknown) for f in files if f.suffix not in SUFFIXES)
        weights = [file.size + _FILE_WEIGHT for file in known]
        for file, stretch in zip(known, stretches(weights), strict=True):
            with self._meter.part(*stretch):
                try:
                    yield from self.read(file)
                except UnreadableError as error:
                    yield Skipped(file.name, str(error))

    def _zip(self, source: Source) -> Iterator[Finding | Source]:
        if source.depth >= limits.ZIP_DEPTH:
            raise UnreadableError(
                _("It is over the limit of {limit} zips within zips. Unpack it first.").format(
                    limit=limits.ZIP_DEPTH
                )
            )
        with source.open() as stream:
            in_memory = source.depth > 0 and source.size <= _INNER_ZIP_IN_MEMORY_BYTES
            packed = io.BytesIO(stream.read(source.size)) if in_memory else stream
            with zipfile.ZipFile(packed) as archive:
                files = sources.in_zip(archive, source)
                if not files:
                    raise UnreadableError(_("It is empty: there is no text in it."))
                self._unpacked_bytes += sum(
                    f.size for f in files if f.suffix in (*SUFFIXES, ".dat")
                )
                limits.check_size(self._unpacked_bytes, limits.UNPACKED_BYTES)
                yield from self.read_all(files)


def _under_real_names(files: Sequence[Source]) -> list[Source]:
    """ChatGPT's export calls each attachment `file-….dat`, and lists their names apart."""
    names: dict[str, object] = {}
    for listing in (file for file in files if file.title == _ASSET_NAMES):
        with suppress(UnreadableError, ValueError, TypeError, RecursionError):
            limits.check_size(listing.size, limits.TEXT_BYTES)
            with sources.explained(), listing.open() as stream:
                names.update(json.load(stream))
    return [
        replace(file, name=storable(str(names[file.title]))) if file.title in names else file
        for file in files
        if file.title != _ASSET_NAMES
    ]
