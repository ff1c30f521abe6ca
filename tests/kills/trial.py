"""One hard kill, and the checks on what it left."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from keepsake.domain.backups import Occasion
from keepsake.domain.errors import WrongPassphraseError
from keepsake.domain.work import Cancellation
from keepsake.importing.importer import Importer
from keepsake.memory.forgetting.service import Forgetting
from keepsake.vault.database import Database
from keepsake.vault.file import backups, migrations, opening
from keepsake.vault.safekeeping import Safekeeping
from tests.decrypted import traces_of
from tests.fakes.exports import claude_export
from tests.fixtures import format_1
from tests.kills import victim
from tests.kills.victim import IMPORTED, NEW, OLD, SECRETS
from tests.scene import Scene

VAULT = "mine.keepsake"
EARLIER = [f"Earlier message number {number}. " * 10 for number in range(100)]
_LONGEST_DELAY = 0.003  # About one commit, so that a kill also lands inside SQLite.
_OUT_OF_STEP = (
    "PRAGMA foreign_key_check",
    "SELECT id FROM pieces EXCEPT SELECT rowid FROM vectors",
    "SELECT rowid FROM vectors EXCEPT SELECT id FROM pieces",
    """SELECT id FROM memories EXCEPT SELECT memory_id FROM pieces
       EXCEPT SELECT target FROM jobs WHERE kind = 'intake'""",
)


class Trials:
    def __init__(self, folder):
        self._start, self._folder = folder / "start", folder / "trial"
        self._calls = {}
        with closing(Database.create(self._start / VAULT, OLD)) as database:
            for text in (*EARLIER, *(f"My secret is {secret}." for secret in SECRETS)):
                Scene(database).say(text)
            victim.embed_all(database)
            for _attempt in range(2):
                Safekeeping(database, OLD).back_up()
        chats = {f"Chat {first}": IMPORTED[first : first + 20] for first in range(0, 600, 20)}
        (self._start / "conversations.json").write_text(claude_export(chats))

    def kill_and_check(self, work, seed):
        """Returns whether the work had finished when the kill came."""
        if work not in self._calls:
            self._calls[work] = dict(self._run(work, 0, 0))["finished"]
        chance = random.Random(seed)
        delay = chance.choice([0, chance.uniform(0, _LONGEST_DELAY)])
        heard = self._run(work, chance.randint(1, self._calls[work]), delay)
        if work == "migrating":
            check_migrated(self._folder / VAULT)
        else:
            check(self._folder / VAULT, work, heard)
        return "finished" in dict(heard)

    def _run(self, work, length, delay):
        shutil.rmtree(self._folder, ignore_errors=True)
        if work == "migrating":
            self._folder.mkdir()
            shutil.copy(format_1.VAULT, self._folder / VAULT)
        else:
            shutil.copytree(self._start, self._folder)
        arguments = map(str, (work, self._folder / VAULT, length, delay))
        child = subprocess.run(
            [sys.executable, "-m", "tests.kills.victim", *arguments],
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        assert (child.returncode != 0, child.stderr) == (length != 0, "")
        return [json.loads(line) for line in child.stdout.splitlines()]


def check(path, work, heard):
    passphrases = [NEW] if ["changed", None] in heard else [OLD]
    if work == "changing the passphrase":
        passphrases.append(NEW)
    database, passphrase = _first_that_opens(Database.open, path, passphrases)
    with closing(database):
        texts = Scene(database).texts()
        stored = [text for what, value in heard if what == "stored" for text in value]
        assert {*EARLIER, *stored} <= set(texts)
        gone = [secret for secret in SECRETS if secret not in " ".join(texts)]
        assert {value for what, value in heard if what == "forgot"} <= set(gone)
        assert work == "forgetting" or not gone
        database.read(_assert_in_step)
        kept = backups.newest_first(path)
        assert len(kept) >= 2
        for backup in kept:
            assert _first_that_opens(_is_sound, backup.path, passphrases)[0]
        if work == "importing":
            Importer(database).import_path(path.with_name("conversations.json"))
            assert sorted(Scene(database).texts()[-len(IMPORTED) :]) == sorted(IMPORTED)
        if work == "forgetting":
            Forgetting(database, Safekeeping(database, OLD)).scrub_if_needed(Cancellation())
            assert traces_of(gone, path, passphrase) == []
            assert backups.leftovers(path) == []


def check_migrated(path):
    with closing(Database.open(path, format_1.PASSPHRASE)) as database:
        assert database.read(lambda tx: migrations.format_of(tx.connection)) == migrations.FORMAT
        assert format_1.as_listed(database) == format_1.expected()
        database.read(_assert_in_step)
    kept = backups.newest_first(path)
    assert {backup.occasion for backup in kept} == {Occasion.UPGRADE}
    assert all(_is_sound(backup.path, format_1.PASSPHRASE) for backup in kept)


def _assert_in_step(tx):
    assert tx.column("PRAGMA integrity_check") == ["ok"]
    tx.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
    assert [query for query in _OUT_OF_STEP if tx.rows(query)] == []


def _is_sound(path, passphrase):
    with opening.working_copy(path, passphrase, path, upgrade=False) as connection:
        return backups.is_sound(connection)


def _first_that_opens(attempt, path, passphrases):
    for passphrase in passphrases:
        with suppress(WrongPassphraseError):
            return attempt(path, passphrase), passphrase
    raise AssertionError(f"No passphrase opens {path.name}")
