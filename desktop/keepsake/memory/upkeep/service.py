"""Upkeep's jobs and chores, each behind its switch."""

from collections.abc import Sequence
from datetime import date

from keepsake.domain.jobs import Job, JobKind, Priority
from keepsake.domain.memories import ContainerKind
from keepsake.domain.models import ChatModel, Embedder
from keepsake.domain.settings import UpkeepSettings
from keepsake.domain.work import Cancellation
from keepsake.memory.runner import Chore
from keepsake.memory.upkeep import fading
from keepsake.memory.upkeep.journal import Journal
from keepsake.memory.upkeep.merging import merge_duplicates
from keepsake.memory.upkeep.reflection import Reflection
from keepsake.memory.upkeep.summaries import Summaries
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, jobs, settings
from keepsake.vault.tables.transaction import Transaction


class Upkeep:
    def __init__(self, database: Database, embedder: Embedder, model: ChatModel) -> None:
        self._database = database
        self._summaries = Summaries(database, model)
        self._journal = Journal(database, embedder, model)
        self._reflection = Reflection(database, embedder, model)
        self._aged_for: tuple[date, UpkeepSettings] | None = None
        self.chores: list[Chore] = [self._age, self._merge, self._write_journal, self._reflect]

    def settings(self) -> UpkeepSettings:
        return self._database.read(settings.load, UpkeepSettings)

    def change_settings(self, **values: object) -> UpkeepSettings:
        self._database.write(_change_settings, values)
        return self.settings()

    def summarise(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        if self.settings().summaries:
            for job in batch:
                cancel.check()
                self._summaries.summarise(job, cancel)

    def _write_journal(self, cancel: Cancellation) -> None:
        if self.settings().summaries:
            self._journal.refresh(cancel)

    def _merge(self, cancel: Cancellation) -> None:
        if self.settings().merging:
            merge_duplicates(self._database)

    def _reflect(self, cancel: Cancellation) -> None:
        if self.settings().reflection:
            self._reflection.reflect(cancel)

    def _age(self, cancel: Cancellation) -> None:
        """This reads every memory, so it runs once a day, and when the settings change."""
        today, chosen = self._database.clock().date(), self.settings()
        if self._aged_for != (today, chosen):
            fading.expire(self._database, chosen, cancel)
            fading.fade(self._database, chosen, cancel)
            self._aged_for = (today, chosen)


def _change_settings(tx: Transaction, values: dict[str, object]) -> None:
    was_off = not settings.load(tx, UpkeepSettings).summaries
    if settings.change(tx, UpkeepSettings, **values).summaries and was_off:
        everything = [c.id for kind in ContainerKind for c in containers.newest_first(tx, kind)]
        jobs.enqueue(tx, JobKind.SUMMARISE, everything, Priority.IMPORT)
