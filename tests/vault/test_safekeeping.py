import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Keepsake
from keepsake.domain.backups import Backup, Occasion
from keepsake.domain.errors import (
    InvalidInputError,
    KeepsakeError,
    VaultDamagedError,
    VaultError,
    VaultInUseError,
    WrongPassphraseError,
)
from keepsake.domain.work import Cancellation
from keepsake.vault.database import Database
from keepsake.vault.file import backups, disk
from keepsake.vault.placement import sync_service
from keepsake.vault.safekeeping import Safekeeping, delete_vault
from keepsake.vault.tables import mentions, vectors
from tests.conftest import PASSPHRASE
from tests.damage import spoil_table
from tests.scene import Scene


@pytest.fixture
def scene(database):
    return Scene(database)


@pytest.fixture
def safekeeping(database):
    return Safekeeping(database, PASSPHRASE)


def texts_in_copy(path, passphrase=PASSPHRASE):
    """Of the one file, as it would open on another computer."""
    copy = shutil.copy(path, path.parent.parent / f"{path.parent.name}-{path.name}")
    with closing(Database.open(copy, passphrase)) as database:
        return Scene(database).texts()


def test_when_idle_the_one_file_is_complete(scene, safekeeping):
    scene.say("One.")
    safekeeping.keep_safe(Cancellation())
    scene.say("Two.")
    safekeeping.keep_safe(Cancellation())
    assert texts_in_copy(scene.database.path) == ["One.", "Two."]


def test_a_backup_needs_both_a_change_and_an_hour(scene, safekeeping, clock):
    def count_when_idle():
        safekeeping.keep_safe(Cancellation())
        return len(safekeeping.backups())

    assert count_when_idle() == 1
    clock.advance(hours=2)
    assert count_when_idle() == 1
    scene.say("One.")
    assert count_when_idle() == 2
    scene.say("Two.")
    assert count_when_idle() == 2
    safekeeping.close(Cancellation())
    assert texts_in_copy(safekeeping.backups()[0].path) == ["One.", "Two."]


def test_opening_and_closing_without_a_change_makes_no_backup(parts, vault):
    vault.record("One.")
    vault.close()
    Keepsake.open(parts.database.path, PASSPHRASE).close()
    assert len(backups.newest_first(parts.database.path)) == 1


def test_old_backups_are_thinned_only_once_a_new_one_has_read_back(safekeeping, monkeypatch):
    for _attempt in range(5):
        newest = safekeeping.back_up()
    kept = safekeeping.backups()
    assert (len(kept), kept[0].path) == (3, newest)

    monkeypatch.setattr(backups, "is_sound", lambda *_arguments: False)
    with pytest.raises(KeepsakeError, match="did not read back"):
        safekeeping.back_up()
    assert safekeeping.backups() == kept
    assert backups.leftovers(newest.parent.with_suffix("")) == []


@given(st.lists(st.integers(0, 24 * 400), min_size=1, unique=True))
def test_thinning_is_bounded_and_keeps_the_newest_and_all_that_are_not_routine(ages):
    now = datetime(2026, 8, 9, tzinfo=UTC)
    found = [Backup(None, now - timedelta(hours=a), "", Occasion.ROUTINE, 0) for a in sorted(ages)]
    special = Backup(None, now - timedelta(days=999), "", Occasion.UPGRADE, 0)
    surplus = backups.surplus([*found, special])
    assert not {*found[:3], special} & set(surplus)
    assert len(found) - len(surplus) <= 12


def test_a_year_of_daily_backups_still_reaches_back_months():
    kept = []
    for day in range(365):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=day)
        kept.insert(0, Backup(None, at, "", Occasion.ROUTINE, 0))
        kept = [backup for backup in kept if backup not in backups.surplus(kept)]
    assert kept[0].at - kept[-1].at > timedelta(days=60)


def test_a_new_vault_leaves_the_backups_of_one_that_had_its_path(database, safekeeping):
    theirs = safekeeping.back_up()
    database.close()
    database.path.unlink()
    with closing(Database.create(database.path, PASSPHRASE)) as successor:
        for _attempt in range(5):
            Safekeeping(successor, PASSPHRASE).back_up()
    delete_vault(database.path)
    assert [backup.path for backup in backups.newest_first(database.path)] == [theirs]


def test_a_chosen_folder_is_found_without_the_vault(database, safekeeping, tmp_path):
    beside = safekeeping.back_up()
    (tmp_path / "drive").mkdir()
    safekeeping.choose_folder(tmp_path / "drive")
    database.close()
    database.path.unlink()

    found = {backup.path.parent.parent for backup in backups.newest_first(database.path)}

    assert found == {tmp_path / "drive", beside.parent.parent}


def test_a_folder_that_does_not_work_is_not_chosen(database, safekeeping, tmp_path):
    with pytest.raises(KeepsakeError, match="No backup could be written"):
        safekeeping.choose_folder(tmp_path / "unplugged")
    assert backups.folder(database.path) == backups.default_folder(database.path)


def test_an_unplugged_backup_drive_stops_nothing_else(parts, vault, tmp_path):
    (tmp_path / "drive").mkdir()
    parts.safekeeping.choose_folder(tmp_path / "drive")
    shutil.rmtree(tmp_path / "drive")
    vault.record("One.")

    vault.settle()

    assert any("Connect that drive" in reason for reason in parts.jobs.obstacles.values())
    vault.close()
    assert not (tmp_path / "drive").exists()


@pytest.mark.parametrize("content", ["", "[]", '{"chosen": 1}', "\xff"])
def test_a_spoilt_record_does_not_hide_the_backups(database, safekeeping, content):
    made = safekeeping.back_up()
    backups.record_file(database.path).write_text(content, "latin-1")
    assert [backup.path for backup in backups.newest_first(database.path)] == [made]


@pytest.mark.parametrize("notice", ["check", "back_up"])
def test_damage_is_noticed_and_then_nothing_is_written(scene, safekeeping, notice):
    database = scene.database
    scene.say("One.")
    good = safekeeping.back_up()
    damaged = spoil_table(database.path, "memories")
    database.read(lambda tx: tx.execute("PRAGMA shrink_memory"))

    with pytest.raises(VaultDamagedError, match="Restore a backup"):
        getattr(safekeeping, notice)()

    with pytest.raises(VaultDamagedError):
        scene.say("Two.")
    safekeeping.close(Cancellation())
    database.close()
    assert database.path.read_bytes() == damaged
    assert [backup.path for backup in safekeeping.backups()] == [good]


def test_indexes_are_rebuilt_from_the_text(parts, vault):
    message = vault.record("The marmalade is behind the flour.")
    vault.settle()
    database = parts.database
    database.write(lambda tx: tx.execute("INSERT INTO keywords (keywords) VALUES ('delete-all')"))
    database.write(lambda tx: tx.execute("DELETE FROM pieces"))

    parts.safekeeping.rebuild_indexes()
    vault.settle()

    assert message.id in database.read(mentions.with_words, ["marmalade"], 10)
    assert message.id in database.read(vectors.vectors_of, [message.id])


def test_a_new_passphrase_opens_the_vault_and_its_backups(scene, safekeeping, tmp_path):
    scene.say("One.")
    kept, own = safekeeping.back_up(), safekeeping.back_up(tmp_path / "mine")
    broken = safekeeping.back_up()
    broken.write_bytes(b"x" * 4096)

    change = safekeeping.change_passphrase(PASSPHRASE, "a newer one")
    scene.say("Two.")
    later = safekeeping.back_up()
    scene.database.close()

    assert (change.unchanged_backups, change.in_keyring) == ([broken], None)
    assert texts_in_copy(scene.database.path, "a newer one") == ["One.", "Two."]
    assert texts_in_copy(later, "a newer one") == ["One.", "Two."]
    assert texts_in_copy(kept, "a newer one") == texts_in_copy(own) == ["One."]
    with pytest.raises(WrongPassphraseError):
        Database.open(scene.database.path, PASSPHRASE)


def test_a_change_that_is_refused_leaves_the_old_passphrase(scene, safekeeping, monkeypatch):
    def refuse(*_paths):
        raise PermissionError(13, "In use by a virus scanner")

    with pytest.raises(WrongPassphraseError):
        safekeeping.change_passphrase("wrong", "new")
    with pytest.raises(InvalidInputError):
        safekeeping.change_passphrase(PASSPHRASE, "")
    monkeypatch.setattr(disk, "move_durably", refuse)
    with pytest.raises(VaultError):
        safekeeping.change_passphrase(PASSPHRASE, "new")

    scene.say("Still works.")
    scene.database.close()
    assert texts_in_copy(scene.database.path) == ["Still works."]


def test_deleting_takes_all_that_keepsake_made_and_nothing_else(database, safekeeping, tmp_path):
    safekeeping.back_up()
    (tmp_path / "drive").mkdir()
    safekeeping.choose_folder(tmp_path / "drive")
    own = safekeeping.back_up(tmp_path / "drive")
    safekeeping.change_passphrase(PASSPHRASE, "a newer one")
    safekeeping.back_up().write_bytes(b"damaged")
    with pytest.raises(VaultInUseError):
        delete_vault(database.path)
    database.close()
    disk.side_file(database.path, disk.WORKING).touch()
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    with pytest.raises(VaultError, match="nothing was deleted"):
        delete_vault(database.path)
    (tmp_path / "unplugged").rename(tmp_path / "drive")

    delete_vault(database.path)

    assert set(tmp_path.rglob("*")) == {own.parent, own}


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("Dropbox (Personal)/notes", "Dropbox"),
        ("OneDrive - Acme/Documents", "OneDrive"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud Drive"),
        ("Library/CloudStorage/GoogleDrive-me@example.org", "Google Drive"),
        ("shared/deep", "Syncthing"),
        ("dropbox_notes", None),
        ("Documents", None),
    ],
)
def test_sync_folders(tmp_path, folder, service):
    (tmp_path / "shared" / ".stfolder").mkdir(parents=True)
    assert sync_service(tmp_path / folder / "mine.keepsake") == service
