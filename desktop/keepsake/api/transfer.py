"""Operations that import and export: at once, or in a queue that reports by events."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from keepsake.api.session import Caller, Operations
from keepsake.domain.diagnostics import explained
from keepsake.domain.errors import CancelledError
from keepsake.domain.events import TRANSFERS, Exported, TransferFailed, TransfersEnded
from keepsake.domain.jobs import ON_FILES, JobKind, Priority
from keepsake.domain.memories import Container
from keepsake.domain.transfer import Format, NothingImportedError, Tally
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.exporting import exporter
from keepsake.importing import formats
from keepsake.importing.claiming import claim
from keepsake.vault.tables import containers, documents, media

Work = Callable[[OnProgress, Cancellation], Tally | None]


class Transfer(Operations):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self._waiting: deque[Work] = deque()
        self._working = False
        self._lock = threading.Lock()

    def suffixes(self, documents_only: bool = False) -> list[str]:
        """At once. Those of the files that can be imported."""
        return list(formats.DOCUMENT_SUFFIXES if documents_only else formats.SUFFIXES)

    def own_exports(self, paths: Sequence[Path]) -> list[Path]:
        """Those for which trust matters, so that the user has to be asked."""
        return list(filter(self._parts.importer.is_own_export, paths))

    def import_path(self, path: Path, token: str, trust: bool = False) -> Tally:
        with self._caller.running(token) as control:
            return self._parts.importer.import_path(path, *control, trust)

    def attach(self, path: Path, token: str, pasted: bytes = b"") -> tuple[Tally, list[Container]]:
        """Import and read a file ahead of any backlog, for a message to be about.

        Gives its documents. For what was `pasted`, the path is only a name.
        """
        importer = self._parts.importer
        with self._caller.running(token) as (on_progress, cancel):
            if pasted:
                report = importer.import_pasted(path.name, pasted, cancel)
            else:
                report = importer.import_path(path, on_progress, cancel, priority=Priority.LIVE)
            if self._database.read(media.in_documents, report.documents):
                spared = [JobKind.DESCRIBE] if self._parts.perceiving.model_sees() else []
                self._parts.jobs.run_live(set(ON_FILES).difference(spared), cancel)
        return report, [self._database.read(containers.get, each) for each in report.documents]

    def import_memories(self, text: str) -> Tally:
        return self._parts.importer.import_memories(text)

    def claim(self, container_ids: Sequence[int], speaker: str | None = None) -> int:
        """Make this speaker's turns, or with None these recordings, the user's own words."""
        return sum(claim(self._database, each, speaker) for each in container_ids)

    def exclude(self, folder: Path, patterns: Sequence[str]) -> Tally:
        return self._parts.importer.exclude(folder, patterns)

    def unlink_folder(self, path: Path) -> None:
        self._database.write(documents.unlink_folder, path)

    def export(self, path: Path, format: Format) -> None:
        exporter.export(self._database, path, format)

    def queue_imports(self, paths: Sequence[Path], trusted: Sequence[Path] = ()) -> None:
        """At once. Cancelling TRANSFERS empties the queue."""
        self._queue([partial(self._import, p, p in trusted, len(paths) == 1) for p in paths])

    def queue_export(self, path: Path, format: Format) -> None:
        """At once."""
        self._queue([partial(self._export, path, format)])

    def _import(
        self, path: Path, trust: bool, alone: bool, on_progress: OnProgress, cancel: Cancellation
    ) -> Tally:
        try:
            return self._parts.importer.import_path(path, on_progress, cancel, trust)
        except NothingImportedError as error:
            if alone:
                raise
            return Tally(skipped=(error.skipped,))

    def _export(
        self, path: Path, format: Format, on_progress: OnProgress, cancel: Cancellation
    ) -> None:
        exporter.export(self._database, path, format, on_progress, cancel)
        self._caller.emit(Exported(path))

    def _queue(self, work: Sequence[Work]) -> None:
        with self._lock:
            self._waiting += work
            if not self._working:
                self._working = True
                threading.Thread(target=self._work_through, name="transfers").start()

    def _work_through(self) -> None:
        total: Tally | None = None
        while work := self._next(total):
            with (
                self._caller.running(TRANSFERS) as (on_progress, cancel),
                cancel.waking(self._waiting.clear),
            ):
                try:
                    if report := work(on_progress, cancel):
                        total = (total or Tally()) + report
                except CancelledError:
                    pass
                except Exception as error:  # noqa: BLE001 - the rest of the queue goes on
                    self._caller.emit(TransferFailed(explained(error)))

    def _next(self, total: Tally | None) -> Work | None:
        with self._lock:
            try:
                return self._waiting.popleft()
            except IndexError:
                self._working = False
                self._caller.emit(TransfersEnded(total))
                return None
