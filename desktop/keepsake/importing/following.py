"""Following the linked folders for as long as the vault is open."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from keepsake.domain.transfer import NothingImportedError, Tally
from keepsake.domain.work import Cancellation
from keepsake.importing.formats import DOCUMENT_SUFFIXES
from keepsake.importing.importer import Importer
from keepsake.vault.database import Database
from keepsake.vault.tables import documents

LOOK_SECONDS = 2.0
"""How soon a newly linked folder, or a drive that is back, is noticed."""
_QUIET_MS = 500  # An editor saves in several steps.
_UNWATCHED_SECONDS = 300.0


class Following:
    def __init__(self, database: Database, importer: Importer, closing: Cancellation) -> None:
        self._database = database
        self._importer = importer
        self._closing = closing

    def run(self, caught_up: Callable[[Tally], object]) -> None:
        """`caught_up` hears of what changed while a folder was not followed."""
        behind = set(self._linked())
        while not self._closing.requested:
            linked = self._linked()
            present = set(filter(Path.is_dir, linked))
            try:
                self._watch(present, behind & present, caught_up)
                behind = set(linked) - present
            except (OSError, RuntimeError):  # The system may have no watches left.
                self._rescan(present)
                self._closing.wait(_UNWATCHED_SECONDS)

    def _watch(
        self, folders: set[Path], behind: set[Path], caught_up: Callable[[Tally], object]
    ) -> None:
        """Until there are other folders to watch."""
        if not folders:
            self._closing.wait(LOOK_SECONDS)
            return
        from watchfiles import watch

        stop = threading.Event()
        with self._closing.waking(stop.set):
            for changes in watch(
                *folders,
                watch_filter=lambda _change, path: _may_be_documents(Path(path)),
                step=_QUIET_MS,
                stop_event=stop,
                rust_timeout=int(LOOK_SECONDS * 1000),
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if set(filter(Path.is_dir, self._linked())) != folders and not (changes or behind):
                    return
                # Only now, so that no change falls between the scan and the watch.
                if behind and ((report := self._rescan(behind)).added or report.removed):
                    caught_up(report)
                behind = set()
                self._rescan(folders & {up for _how, path in changes for up in Path(path).parents})

    def _rescan(self, folders: Iterable[Path]) -> Tally:
        report = Tally()
        for folder in sorted(set(folders).intersection(self._linked())):
            with suppress(NothingImportedError):
                report += self._importer.rescan(folder, cancel=self._closing)
        return report

    def _linked(self) -> list[Path]:
        return [folder.path for folder in self._database.glance(documents.linked_folders)]


def _may_be_documents(path: Path) -> bool:
    """A name with no ending may be a folder's. The vault's own file must start no scan."""
    return not path.suffix or path.suffix.lower() in DOCUMENT_SUFFIXES
