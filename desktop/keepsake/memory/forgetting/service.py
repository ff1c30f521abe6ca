"""Forgetting, its Undo, and the scrub that makes it final."""

import time
from collections.abc import Sequence

from keepsake.domain.errors import NotFoundError
from keepsake.domain.forgetting import Choice, Plan
from keepsake.domain.review import Verdict
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, is_background
from keepsake.memory.forgetting import erasing, planning, undoing
from keepsake.memory.forgetting.backups import catch_up
from keepsake.models.embedder import clear_embedding_caches
from keepsake.vault.database import Database
from keepsake.vault.safekeeping import Safekeeping
from keepsake.vault.tables import erasures, memories, scrubbing
from keepsake.vault.tables.erasures import Ledger
from keepsake.vault.tables.scrubbing import Place
from keepsake.vault.tables.transaction import Transaction

UNDO_SECONDS = 60.0
"""How long idle time leaves Undo alone: enough to read the notice and think again."""


class Forgetting:
    def __init__(self, database: Database, safekeeping: Safekeeping) -> None:
        self._database = database
        self._safekeeping = safekeeping
        self.undo_seconds = UNDO_SECONDS
        self._undos: dict[object, undoing.Undo] = {}
        """Each client's, oldest first. Set and used on the vault's thread."""
        self._undo_until = 0.0

    def forget(self, ids: Sequence[int]) -> None:
        """Erase these with all that the Forget dialog ticks."""
        self._database.write(_forget_existing, ids)
        clear_embedding_caches()

    def preview(self, choice: Choice) -> Plan:
        return self._database.read(planning.plan_for, choice, Verdict.FORGOTTEN)

    def forget_undoably(self, choice: Choice, by: object = None) -> Plan:
        """Forget what `preview` shows, as it stands now, less what the user unticked."""

        def forget(tx: Transaction) -> Plan:
            undo = undoing.forget_undoably(tx, choice)
            self._undos.pop(by, None)
            self._undos[by] = undo
            self._undo_until = time.monotonic() + self.undo_seconds
            return undo.plan

        done = self._database.write(forget)
        clear_embedding_caches()
        return done

    def undo(self, by: object = None) -> None:
        """Take back that client's last `forget_undoably`."""

        def take_back(tx: Transaction) -> None:
            self._undos = undoing.take_back_one(tx, self._undos, by)
            self._undo_until = self._undo_until if self._undos else 0.0

        self._database.write(take_back)

    def scrub_if_needed(self, cancel: Cancellation) -> None:
        """Leave no trace of what was deleted, in the vault and then in its backups."""
        if self._database.damaged:
            return  # It is not written to again. Restoring carries the forgetting over.
        while is_background() and (left := self._undo_until - time.monotonic()) > 0:
            cancel.wait(left)
            cancel.check()
        retry = self._safekeeping.worth_revising_again()
        ledger = self._database.read(self._scrub_vault, retry, is_background(), cancel)
        if ledger is not None:
            self._safekeeping.revise_backups(lambda copy: catch_up(copy, ledger), cancel)
            self._database.write(_finish_backups, ledger)

    def _scrub_vault(
        self, tx: Transaction, retry: bool, patient: bool, cancel: Cancellation
    ) -> Ledger | None:
        """One call, so that nothing can be forgotten, or undone, half-way through it."""
        due = scrubbing.due(tx)
        if (not due and not retry) or (patient and time.monotonic() < self._undo_until):
            return None
        self._undos = {}
        if Place.VAULT in due:
            self._safekeeping.scrub(tx, cancel)
        return erasures.read_ledger(tx) if retry or Place.BACKUPS in due else None


def _forget_existing(tx: Transaction, ids: Sequence[int]) -> None:
    """An id that was forgotten before is no mistake. One that never existed is."""
    highest = memories.last_id(tx)
    if unknown := [memory_id for memory_id in ids if not 0 < memory_id <= highest]:
        raise NotFoundError(
            _("There is no memory {id}, so nothing was forgotten.").format(id=unknown[0])
        )
    erasing.erase(tx, ids, Verdict.FORGOTTEN)


def _finish_backups(tx: Transaction, ledger: Ledger) -> None:
    if erasures.last_entry(tx) == ledger.last_entry:
        scrubbing.unflag(tx, Place.BACKUPS)
