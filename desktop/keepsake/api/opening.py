"""Operations on a vault that is not open: making, opening, restoring and deleting it."""

import shutil
from pathlib import Path

from keepsake.api import tidying
from keepsake.api.client import Client
from keepsake.api.session import Session
from keepsake.core import assemble
from keepsake.domain.backups import Backup, Restored
from keepsake.domain.clients import Identity
from keepsake.domain.settings import LockSettings
from keepsake.memory import sample
from keepsake.memory.forgetting import backups as restoring
from keepsake.vault import keychain, preferences
from keepsake.vault.database import Database, claim
from keepsake.vault.file import backups, failures
from keepsake.vault.file.opening import check_file
from keepsake.vault.safekeeping import delete_vault
from keepsake.vault.tables import settings


def create(
    path: Path, passphrase: str, who: Identity, model: str | None = None, host: str | None = None
) -> Client:
    """`model` and `host` stand in for the vault's saved choices while it is open."""
    return Client(
        Session(assemble(Database.create(path, passphrase), passphrase, model, host)), who
    )


def unlock(
    path: Path, passphrase: str, who: Identity, model: str | None = None, host: str | None = None
) -> Client:
    tidying.give_way(path, passphrase)
    return Client(Session(assemble(Database.open(path, passphrase), passphrase, model, host)), who)


def open_sample(who: Identity) -> Client:
    """A fresh copy each time, so that its dates are recent and nothing typed there lingers."""
    shutil.rmtree(sample.path().parent, ignore_errors=True)
    database = Database.create(sample.path(), sample.PASSPHRASE)
    session = Session(assemble(database, sample.PASSPHRASE), throwaway=True)
    try:
        database.write(settings.change, LockSettings, idle_minutes=0, with_screen=False)
        sample.fill(database)
    except BaseException:
        session.close()
        raise
    return Client(session, who)


def check(path: Path) -> None:
    """So that nobody types a passphrase for a vault that is missing or in use."""
    with failures.explained(path):
        check_file(path)
    if not tidying.is_under_way(path):
        claim(path.resolve()).release()


def finish_tidying(path: Path) -> None:
    """Wait until a vault that was locked has been scrubbed, backed up and closed."""
    tidying.finish(path)


def automatic_passphrase(path: Path) -> str | None:
    """From the keyring, unless the user has locked the vault."""
    return keychain.automatic_passphrase(path)


def has_keyring() -> bool:
    return keychain.available()


def delete(path: Path) -> None:
    tidying.finish(path)
    delete_vault(path)
    preferences.note_deleted(path)


def backups_of(vault: Path) -> tuple[list[Backup], Path]:
    """Newest first, and the folder that the next would go to."""
    return backups.newest_first(vault), backups.folder(vault)


def newest_good_backup(vault: Path, passphrase: str) -> Backup | None:
    tidying.finish(vault)
    return restoring.newest_good_backup(vault, passphrase)


def restore(vault: Path, backup: Path, passphrase: str, vault_passphrase: str | None) -> Restored:
    tidying.finish(vault)
    return restoring.restore(vault, backup, passphrase, vault_passphrase)
