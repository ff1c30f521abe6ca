"""Bringing files, folders and pasted memories into the vault."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from keepsake.domain.arguments import required_text
from keepsake.domain.errors import CancelledError
from keepsake.domain.jobs import Priority
from keepsake.domain.media import Sense, file_key
from keepsake.domain.meter import Meter
from keepsake.domain.transfer import NothingImportedError, Skipped, Tally
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, in_background
from keepsake.importing import reader
from keepsake.importing.chats.memory_lists import notes_in
from keepsake.importing.files import sources
from keepsake.importing.files.findings import Document, Finding, SavedMemories, UnreadableError
from keepsake.importing.files.sources import Source
from keepsake.importing.formats import DOCUMENT_SUFFIXES
from keepsake.importing.keepsake_json_store import restore
from keepsake.importing.reader import Reader
from keepsake.importing.store import Writer
from keepsake.models.senses import is_fetched
from keepsake.vault.database import Database
from keepsake.vault.tables import documents


class Importer:
    """Each call may run on any thread, beside others, and lets the user's own work go first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def import_path(
        self,
        path: Path,
        on_progress: OnProgress | None = None,
        cancel: Cancellation | None = None,
        trust_export: bool = False,
        *,
        priority: Priority = Priority.IMPORT,
    ) -> Tally:
        """Import a file, or a folder, which is linked if it holds documents.

        Raises NothingImportedError if `path` gives nothing at all. A cancel keeps what was stored.
        """
        run = _Run(self._database, path, on_progress, cancel, priority, trust_export)
        return run.complete(run.read_path)

    def rescan(
        self,
        folder: Path,
        on_progress: OnProgress | None = None,
        cancel: Cancellation | None = None,
    ) -> Tally:
        """Follow a linked folder's documents, leaving any chat exports in it alone."""
        run = _Run(self._database, folder, on_progress, cancel)
        return run.complete(lambda: run.read_folder(is_rescan=True))

    def import_memories(self, text: str) -> Tally:
        """Offer in Review each line of a list that was copied from another assistant."""
        writer = Writer(self._database, Meter("", None, None), Priority.IMPORT)
        writer.write(SavedMemories("pasted", list(notes_in(required_text(text)))))
        return writer.finish()

    def import_pasted(self, name: str, data: bytes, cancel: Cancellation) -> Tally:
        """A file that is on no disk, such as a picture from the clipboard."""
        run = _Run(self._database, Path(name), None, cancel, Priority.LIVE)
        return run.complete(lambda: run.read_pasted(data))

    def exclude(self, folder: Path, patterns: Sequence[str]) -> Tally:
        """Link a folder less these names. The documents that a new pattern fits leave the vault."""
        folder = Path(os.path.realpath(folder))
        new = set(patterns).difference(self._database.read(documents.excluded_from, folder))
        self._database.write(documents.link_folder, folder, patterns)
        prefix = f"{sources.location_of(folder)}{os.sep}"
        writer = Writer(self._database, Meter("", None, None), Priority.IMPORT)
        for location, known in self._database.read(documents.files_under, prefix).items():
            if not sources.is_wanted(Path(location.removeprefix(prefix)).as_posix(), list(new)):
                writer.remove_document(known.container_id, even_if_kept=True)
        return writer.finish()

    def is_own_export(self, path: Path) -> bool:
        """Whether `trust_export` would matter, so that the user has to be asked."""
        try:
            return reader.is_own_export(sources.file(path, path.name))
        except UnreadableError:
            return False


class _Run:
    def __init__(
        self,
        database: Database,
        path: Path,
        on_progress: OnProgress | None,
        cancel: Cancellation | None,
        priority: Priority = Priority.IMPORT,
        trust_export: bool = False,
    ) -> None:
        self._database = database
        self._path = Path(os.path.realpath(path))
        self._name = sources.legible(path.name or self._path.name)
        self._trust_export = trust_export
        self._meter = Meter(_("Importing {name}").format(name=self._name), on_progress, cancel)
        self._reader = Reader(self._meter)
        self._writer = Writer(database, self._meter, priority)
        self._found_something = False

    def complete(self, work: Callable[[], None]) -> Tally:
        with in_background():
            try:
                work()
            except CancelledError:
                return replace(self._writer.finish(), cancelled=True)
            except UnreadableError as error:
                skipped = Skipped(self._name, str(error))
                if not self._found_something:
                    raise NothingImportedError(skipped) from None
                self._writer.write(skipped)
            report = self._writer.finish()
        self._meter.finish()
        return replace(report, waiting=0) if report.waiting and is_fetched(Sense.SPEECH) else report

    def read_pasted(self, data: bytes) -> None:
        source = sources.in_memory(self._name, data, file_key(data))
        for finding in self._reader.read(replace(source, modified=self._database.clock())):
            self._store(
                replace(finding, location=None) if isinstance(finding, Document) else finding
            )

    def read_path(self) -> None:
        with sources.explained():
            is_folder = self._path.is_dir()
        if is_folder:
            self.read_folder()
            return
        self._meter.reach()
        for finding in self._reader.read(sources.file(self._path, self._name)):
            self._store(finding)

    def read_folder(self, is_rescan: bool = False) -> None:
        excluded = self._database.read(documents.excluded_from, self._path)
        listing = list(sources.in_folder(self._path, self._meter.reach, excluded))
        if is_rescan and not listing:  # More likely an unmounted drive than the end of every note.
            raise UnreadableError(
                _("The folder is empty, so its documents were kept. Is its drive connected?")
            )
        prefix = f"{sources.location_of(self._path)}{os.sep}"
        stored = self._database.read(documents.files_under, prefix)
        if not listing and not stored:
            raise UnreadableError(_("The folder has no files in it."))
        changed: list[Source] = []
        has_documents = False
        for file in listing:
            if isinstance(file, Skipped):
                self._writer.write(file)
                continue
            is_document = file.suffix in DOCUMENT_SUFFIXES
            has_documents |= is_document
            if (known := stored.get(file.location)) and known.stamp == file.stamp:
                unchanged = Tally(unchanged=known.passages, documents=(known.container_id,))
                self._writer.count(unchanged)
            elif is_document or not is_rescan:
                changed.append(file)
        if has_documents:
            self._database.write(documents.link_folder, self._path)
        for finding in self._reader.read_all(changed):
            self._store(finding, in_folder=True)
        # Last, so that a note that was renamed can be followed to its new name.
        present = {file.location for file in listing if isinstance(file, Source)}
        for location, known in stored.items():
            if location not in present and _is_gone(location):
                self._writer.remove_document(known.container_id)

    def _store(self, finding: Finding | Source, in_folder: bool = False) -> None:
        if isinstance(finding, Source):
            self._restore(finding, in_folder)
        elif isinstance(finding, Document):
            self._writer.write(finding, linked=in_folder and finding.stamp is not None)
        else:
            self._writer.write(finding)
        is_empty = isinstance(finding, Document) and not (finding.sections or finding.file)
        self._found_something |= not is_empty

    def _restore(self, source: Source, in_folder: bool) -> None:
        try:
            restore(self._database, source, self._meter, self._writer.count, self._trust_export)
        except UnreadableError as error:
            if not in_folder and source.depth == 0:
                raise
            self._writer.write(Skipped(source.name, str(error)))


def _is_gone(location: str) -> bool:
    """A file that merely cannot be reached is not gone."""
    try:
        Path(location).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
