"""What forgetting, the scrub and a backup cost: `python -m tests.benchmarks.forgetting`."""

import argparse
import random
import shutil
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import psutil

from keepsake.api import opening
from keepsake.domain.clients import Identity
from keepsake.domain.forgetting import Choice
from keepsake.domain.work import Cancellation
from keepsake.memory.forgetting.service import Forgetting
from keepsake.vault.database import Database
from keepsake.vault.safekeeping import Safekeeping
from tests.benchmarks.big_vault import PASSPHRASE, build_vault

MEGABYTE = 1_000_000


def measure(name, work, *arguments):
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    work(*arguments)
    seconds = time.perf_counter() - started
    done.set()
    watcher.join()
    print(f"{name}: {seconds:.2f} s, {(max(sizes) - sizes[0]) / MEGABYTE:.0f} MB more at the peak")
    return seconds


def run(database):
    safekeeping = Safekeeping(database, PASSPHRASE)
    forgetting = Forgetting(database, safekeeping)
    ids = database.read(lambda tx: tx.column("SELECT id FROM memories ORDER BY id"))
    one, *many = random.Random(5).sample(ids, 1001)
    print(f"{len(ids):,} memories, {database.path.stat().st_size / MEGABYTE:.0f} MB")
    measure("forget 1", forgetting.forget_undoably, Choice([one]))
    measure("forget 1,000", forgetting.forget_undoably, Choice(many))
    measure("undo", forgetting.undo)
    measure("scrub the vault", forgetting.scrub_if_needed, Cancellation())
    measure("back up and verify", safekeeping.back_up)
    forgetting.forget(many)
    database.read(safekeeping.scrub, Cancellation())
    measure("scrub one backup", forgetting.scrub_if_needed, Cancellation())


def lock_after_forgetting(path):
    """The vault has a backup, which holds what is forgotten."""

    def forget_and_lock():
        started = time.perf_counter()
        client = opening.unlock(path, PASSPHRASE, Identity("benchmark"))
        print(f"unlock: {time.perf_counter() - started:.2f} s")
        client.forgetting.erase([client.browse.page(None, None, 0, 1)[0].id])
        measure("lock after forgetting", client.vault.lock)

    forget_and_lock()
    time.sleep(1)  # So that the second unlock meets the cleaning under way.
    forget_and_lock()
    measure("the cleaning that follows", opening.finish_tidying, path)


def small_vault(path):
    """What the backup on closing adds for a program that uses many small vaults."""
    started = time.perf_counter()
    with closing(Database.create(path, PASSPHRASE)) as database:
        created = time.perf_counter()
        Safekeeping(database, PASSPHRASE).close(Cancellation())
        backed_up = time.perf_counter()
    print(
        f"a new vault's backup over its creation: {(backed_up - created) / (created - started):.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--vault", type=Path, help="one that big_vault made; a copy is used")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small_vault(Path(folder, "small.keepsake"))
        path = Path(folder, "big.keepsake")
        if arguments.vault:
            shutil.copyfile(arguments.vault, path)
        else:
            build_vault(path, arguments.count)
        with closing(Database.open(path, PASSPHRASE)) as database:
            run(database)
        lock_after_forgetting(path)


if __name__ == "__main__":
    main()
