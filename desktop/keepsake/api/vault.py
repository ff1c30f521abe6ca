"""Operations on the open vault as a whole: its life, its background work and its backups."""

from datetime import datetime
from pathlib import Path

from keepsake.api.session import Operations, for_agents
from keepsake.domain.backups import BackupOverview, PassphraseChange
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.events import Locking
from keepsake.domain.jobs import JobKind, LogEntry, Workload
from keepsake.domain.settings import LockSettings
from keepsake.vault import keychain, preferences
from keepsake.vault.file import backups
from keepsake.vault.placement import sync_warning
from keepsake.vault.tables import jobs, settings


class Vault(Operations):
    def path(self) -> Path:
        """At once."""
        return self._database.path

    def now(self) -> datetime:
        """At once."""
        return self._database.clock()

    def is_open(self) -> bool:
        """At once."""
        return self._caller in self._caller.session.callers

    def is_damaged(self) -> bool:
        """At once."""
        return self._database.damaged

    def make_usual(self, unlock_automatically: bool = False) -> str:
        """Make it the one that opens next time. Gives a warning, or "": it is open all the same."""
        path = self._database.path
        was_locked = preferences.is_locked(path)  # Which took its passphrase out of the keyring.
        preferences.note_opened(path)
        try:
            chosen = self._database.read(settings.load, LockSettings)
            if unlock_automatically or (was_locked and chosen.unlock_automatically):
                self.unlock_automatically(True)
        except KeepsakeError as error:
            return str(error)
        return sync_warning(path)

    def unlock_automatically(self, on: bool) -> None:
        if on:
            keychain.remember(self._database.path, self._parts.safekeeping.passphrase)
        else:
            keychain.discard(self._database.path)
        self._database.write(settings.change, LockSettings, unlock_automatically=on)

    def start(self) -> None:
        """At once. Jobs, warming and the watch for idleness run in the background from now on."""
        self._caller.session.start()

    def note_input(self, busy: bool = True) -> None:
        """At once. It puts off locking, and with `busy` idle-time work too."""
        self._caller.session.note_input()
        if busy:
            self._parts.jobs.user_is_active()

    def note_screen_lock(self) -> None:
        if self._database.read(settings.load, LockSettings).locks_with_screen:
            self._caller.session.announce(Locking())

    def settle(self) -> None:
        self._parts.jobs.settle()

    def catch_up(self, imports: bool = False) -> None:
        """Embed, screen and learn from the live messages, and with `imports` from all."""
        self._parts.jobs.catch_up(imports)

    def workload(self) -> Workload:
        obstacles = tuple(dict.fromkeys(self._parts.jobs.obstacles.copy().values()))
        waiting, failed = self._database.read(lambda tx: (jobs.waiting(tx), jobs.failed(tx)))
        seconds = self._parts.learning.seconds_for(waiting.get(JobKind.LEARN_WITH_MODEL, 0))
        return Workload(waiting, failed, obstacles, seconds)

    def log(self) -> list[LogEntry]:
        return self._database.read(jobs.log_entries)

    def retry_failed(self) -> None:
        self._database.write(jobs.retry_failed)

    def cancel(self, token: str) -> None:
        """At once."""
        self._caller.cancellation(token).cancel()

    def lock(self) -> None:
        """Close it for every client. Only the passphrase opens it again.

        The scrub and the backup go on afterwards: see `opening.finish_tidying`.
        """
        keychain.require_passphrase(self._database.path)
        self._caller.session.announce(Locking())
        self._caller.session.close(at_once=True)

    @for_agents
    def leave(self) -> None:
        """Stop this client's work. The vault closes when none but guests are left."""
        self._caller.leave()
        if not self._caller.is_guest and all(
            each.is_guest for each in self._caller.session.callers
        ):
            self._caller.session.close()


class Backups(Operations):
    def overview(self) -> BackupOverview:
        path, keeper = self._database.path, self._parts.safekeeping
        folder = backups.folder(path)
        beside = folder == backups.default_folder(path)
        return BackupOverview(folder, beside, keeper.backups(), keeper.unreached())

    def back_up(self, folder: Path | None = None) -> Path:
        return self._parts.safekeeping.back_up(folder)

    def choose_folder(self, parent: Path | None) -> None:
        self._parts.safekeeping.choose_folder(parent)

    def discard_unreached(self) -> None:
        self._parts.safekeeping.discard_unreached()

    def change_passphrase(self, current: str, new: str) -> PassphraseChange:
        return self._parts.safekeeping.change_passphrase(current, new)

    def check_vault(self) -> None:
        self._parts.safekeeping.check()

    def rebuild_indexes(self) -> None:
        self._parts.safekeeping.rebuild_indexes()
