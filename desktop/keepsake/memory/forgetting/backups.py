"""Making backups forget what the vault has, and restoring one without reviving any of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from keepsake.domain.backups import Backup, Occasion, Restored
from keepsake.domain.clock import Clock, system_clock
from keepsake.domain.errors import (
    InvalidInputError,
    OtherPassphraseError,
    VaultError,
    WrongPassphraseError,
)
from keepsake.domain.memories import ContainerKind, Kind, StoredMemory
from keepsake.domain.translation import _
from keepsake.memory import follow_up
from keepsake.memory.forgetting.erasing import untitled_key, without_forgotten
from keepsake.vault.database import claim
from keepsake.vault.file import backups, disk, failures, opening
from keepsake.vault.tables import agents, containers, documents, erasures, memories, scrubbing
from keepsake.vault.tables.erasures import Erased, Ledger
from keepsake.vault.tables.transaction import Transaction

_WORDING = ("text", "pasted", "label", "subject", "value")


def newest_good_backup(vault: Path, passphrase: str) -> Backup | None:
    for backup in backups.newest_first(vault):
        if backup.occasion != Occasion.REPLACED:
            with suppress(VaultError):
                _identify(backup.path, passphrase, vault)
                return backup
    return None


def restore(
    vault: Path,
    backup: Path,
    passphrase: str,
    vault_passphrase: str | None = None,
    clock: Clock = system_clock,
) -> Restored:
    """`vault_passphrase` opens the file being replaced, if it differs. "" says it is not known."""
    vault = vault.resolve()
    if backup.resolve() == vault or not backup.is_file():
        raise InvalidInputError(
            _("{path} is not a backup. Choose another file.").format(path=backup)
        )
    with failures.explained(vault):
        vault.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = claim(vault)
    try:
        vault_id = _identify(backup, passphrase, vault)
        own = _ledger_of_vault(vault, vault_id, passphrase, vault_passphrase)
        ledger = own or next(_ledgers_of_backups(vault, vault_id, passphrase), None)
        with failures.explained(vault), disk.replacing(vault) as draft:
            with opening.working_copy(backup, passphrase, vault) as connection:
                copy = Transaction(connection, clock())
                agents.revoke(copy, None)  # The backup may be older than a revocation.
                if ledger:
                    catch_up(copy, ledger)
                    scrubbing.flag(copy, scrubbing.Place.BACKUPS)
                backups.write_checked(connection, draft)
            replaced = backups.set_aside(vault, clock(), vault_id)
    finally:
        lock.release()
    return Restored(replaced, own is not None)


def _identify(backup: Path, passphrase: str, vault: Path) -> str:
    """The id of a backup's vault, once every page of the backup has been read."""
    with failures.explained(backup), opening.working_copy(backup, passphrase, vault) as connection:
        if not backups.is_sound(connection):
            raise failures.damaged(backup)
        return backups.vault_id(connection)


def _ledger_of_vault(
    vault: Path, vault_id: str, passphrase: str, vault_passphrase: str | None
) -> Ledger | None:
    for read in (erasures.read_ledger, erasures.read_bare_ledger):
        try:
            return _read(vault, vault_passphrase or passphrase, vault, vault_id, read)
        except WrongPassphraseError:
            if vault_passphrase == "":
                return None
            raise OtherPassphraseError(
                _(
                    "The backup opens, but the vault that it replaces does not. If that has "
                    "another passphrase, enter it, so that what you forgot stays forgotten. "
                    "If not, leave it empty."
                )
            ) from None
        except VaultError:
            continue
    return None


def _ledgers_of_backups(vault: Path, vault_id: str, passphrase: str) -> Iterator[Ledger | None]:
    for backup in backups.newest_first(vault, vault_id):
        with suppress(VaultError):
            yield _read(backup.path, passphrase, vault, vault_id, erasures.read_ledger)


def _read(
    source: Path,
    passphrase: str,
    vault: Path,
    vault_id: str,
    read: Callable[[Transaction], Ledger],
) -> Ledger | None:
    """None if `source` is another vault altogether."""
    with failures.explained(source), opening.working_copy(source, passphrase, vault) as connection:
        same = backups.vault_id(connection) == vault_id
        return read(Transaction(connection, system_clock())) if same else None


def catch_up(tx: Transaction, ledger: Ledger) -> bool:
    """Work on a passing copy, outside a transaction. Returns whether it held any of the text.

    If so its keyword index is clean afterwards, and a compact copy of it holds no trace.
    """
    tx.execute("BEGIN")
    news = erasures.adopt(tx, ledger)
    reasons = [scrubbing.Place.VAULT in scrubbing.due(tx)]
    if news.entries:
        # All drafts go, since none is linked to the message that it became.
        before = containers.newest_first(tx, ContainerKind.DOCUMENT)
        reasons += [erasures.drop_drafts(tx), _erase_memories(tx, news), _erase_titles(tx, news)]
        left = {each.location for each in containers.newest_first(tx, ContainerKind.DOCUMENT)}
        documents.unlink_emptied(tx, [each for each in before if each.location not in left])
    if any(reasons):
        scrubbing.rebuild_keywords(tx)
        scrubbing.unflag(tx, scrubbing.Place.VAULT)
    tx.execute("COMMIT")
    return any(reasons)


def _erase_memories(tx: Transaction, ledger: Ledger) -> bool:
    named = set(erasures.still_present(tx, ledger.entries, Erased.MEMORY))
    for container_id in erasures.still_present(tx, ledger.entries, Erased.CONTAINER):
        named.update(containers.member_ids(tx, container_id))
    # The vault has judged all that it shares with this copy. What it has since deleted or
    # rewritten, such as an earlier summary or a corrected value, is left to judge here.
    own = erasures.revisions(tx)
    judged = own if ledger.revisions is None else ledger.revisions
    unjudged = {key for key, revision in own.items() if judged.get(key) != revision}
    stale = memories.get_many(tx, sorted(unjudged - named))
    left = without_forgotten(tx, [memory.text for memory in stale])
    touched = [memory for memory, text in zip(stale, left, strict=True) if text != memory.text]
    touched += [m for m in memories.get_many(tx, sorted(named)) if not _is_as_left(m, ledger)]

    def falls(memory: StoredMemory) -> bool:
        return memory.id in unjudged or (memory.kind == Kind.SUMMARY and not ledger.revisions)

    derived = follow_up.descendants(tx, (memory.id for memory in touched), falls)
    found = {memory.id: memory for memory in (*touched, *derived)}
    shortened = [ledger.shortened[key] for key in found if key in named and key in ledger.shortened]
    for now in shortened:
        worded = {name: getattr(now, name) for name in _WORDING}
        memories.update(tx, now.id, **worded)
    memories.delete(tx, found.keys() - {memory.id for memory in shortened})
    follow_up.summarise_again(tx, list(found.values()))
    for document in {each.container_id for each in found.values() if each.kind == Kind.PASSAGE}:
        if document and not containers.member_ids(tx, document):
            containers.delete(tx, document)
    return bool(found)


def _is_as_left(memory: StoredMemory, ledger: Ledger) -> bool:
    return memory.id in ledger.shortened and ledger.shortened[memory.id].text == memory.text


def _erase_titles(tx: Transaction, ledger: Ledger) -> bool:
    changed = False
    for container_id in erasures.still_present(tx, ledger.entries, Erased.TITLE):
        old, now = containers.get(tx, container_id), ledger.retitled.get(container_id)
        if now is None and not containers.member_ids(tx, container_id):
            containers.delete(tx, container_id)
            changed = True
            continue
        title, key = (now.title, now.key) if now else ("", untitled_key(tx, old))
        if (old.title, old.key) != (title, key):
            containers.update(tx, container_id, title=title, key=key, location=None)
            changed = True
    return changed
