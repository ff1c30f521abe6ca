import threading

import pytest

from keepsake.api import opening
from keepsake.domain.clients import Identity
from keepsake.domain.errors import WrongPassphraseError
from keepsake.vault import safekeeping
from tests.conftest import PASSPHRASE
from tests.decrypted import traces_of

WHO = Identity("test")
pytestmark = pytest.mark.stock_keys


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.keepsake"


@pytest.fixture
def forgetful(path):
    """It has just forgotten what a backup holds."""
    client = opening.create(path, PASSPHRASE, WHO)
    client.chat.record("The train was late.", None, None, "user", None)
    doomed = client.chat.record("The zeppelin is mine.", None, None, "user", None)
    client.backups.back_up()
    client.forgetting.erase([doomed.id])
    return client


@pytest.fixture
def slow_backups(monkeypatch):
    """Cleaning them waits until it is cancelled, or the event is set."""
    go_on, revise = threading.Event(), safekeeping.Safekeeping.revise_backups

    def slowly(self, work, cancel):
        while not go_on.wait(0.01):
            cancel.check()
        revise(self, work, cancel)

    monkeypatch.setattr(safekeeping.Safekeeping, "revise_backups", slowly)
    yield go_on
    go_on.set()


def holding_it(path):
    return traces_of(["zeppelin"], path, PASSPHRASE)


def test_locking_returns_before_the_backups_are_clean(path, forgetful, slow_backups):
    forgetful.vault.lock()
    opening.check(path)
    with pytest.raises(WrongPassphraseError):
        opening.unlock(path, "a stranger's guess", WHO)
    slow_backups.set()
    opening.finish_tidying(path)
    assert holding_it(path) == []


def test_unlocking_does_not_wait_and_the_cleaning_stays_due(path, forgetful, slow_backups):
    forgetful.vault.lock()
    again = opening.unlock(path, PASSPHRASE, WHO)
    assert again.browse.memory(1).text == "The train was late."
    slow_backups.set()
    again.vault.leave()
    assert holding_it(path) == []


def test_a_large_vault_is_scrubbed_by_a_copy_and_stays_in_use(path, forgetful, monkeypatch):
    monkeypatch.setattr(safekeeping, "REWRITTEN_IN_PLACE_BYTES", 0)
    before = path.stat().st_ino
    forgetful.vault.settle()
    assert path.stat().st_ino != before
    assert holding_it(path) == []
    forgetful.chat.record("The bus was early.", None, None, "user", None)
    assert [hit.memory.text for hit in forgetful.browse.recall("bus", 1)] == ["The bus was early."]
    forgetful.vault.leave()
    assert path.stat().st_mode & 0o777 == 0o600
