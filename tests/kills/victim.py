"""The process that gets killed. It prints a line for each thing that the vault acknowledges.

It counts its calls that reach the disk, and dies within a few milliseconds of the chosen one.
"""

import json
import os
import signal
import sys
import threading
import zlib
from pathlib import Path

import numpy as np

from keepsake.domain.jobs import JobKind
from keepsake.domain.work import Cancellation
from keepsake.importing.importer import Importer
from keepsake.memory import pipeline
from keepsake.memory.forgetting.service import Forgetting
from keepsake.memory.recall.service import Recall
from keepsake.memory.runner import JobRunner, Step
from keepsake.vault.database import Database
from keepsake.vault.safekeeping import Safekeeping
from keepsake.vault.tables import memories, mentions
from tests.fixtures import format_1

OLD, NEW = "the old passphrase", "the new passphrase"
SECRETS = ("quixbarnhold", "zelmorquandt", "vorpenschlag")
IMPORTED = [f"Imported message number {number}." for number in range(600)]
_DISK_CALLS = {"execute", "executemany", "executescript", "fsync", "replace", "unlink", "close"}


class HashEmbedder:
    """Loading the real one would take longer than all the rest. The vectors' table is real."""

    name, ready = "hashes", True

    def embed(self, texts):
        seeds = [zlib.crc32(text.encode()) for text in texts]
        rows = np.array([np.random.default_rng(seed).normal(size=384) for seed in seeds])
        rows = rows.reshape(-1, 384).astype(np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def embed_all(database):
    recall = Recall(database, lambda _name: HashEmbedder())

    def index(batch, _cancel):
        recall.index(database.read(memories.get_many, [job.target for job in batch]))

    JobRunner(database, [Step(JobKind.INTAKE, index, batch=64)]).settle()


def acknowledge(what, value=None):
    os.write(sys.stdout.fileno(), json.dumps([what, value]).encode() + b"\n")


def record(database):
    for number in range(12):
        message = database.write(pipeline.record, f"Recorded message number {number}.", "live")
        acknowledge("stored", [message.text])
        embed_all(database)


def import_export(database):
    Importer(database).import_path(database.path.with_name("conversations.json"))
    acknowledge("stored", IMPORTED)
    embed_all(database)


def forget(database):
    forgetting = Forgetting(database, Safekeeping(database, OLD))
    for secret in SECRETS:
        forgetting.forget(database.read(mentions.with_words, [secret], 10))
        acknowledge("forgot", secret)
    forgetting.scrub_if_needed(Cancellation())


def back_up(database):
    for _attempt in range(3):
        Safekeeping(database, OLD).back_up()


def change_passphrase(database):
    Safekeeping(database, OLD).change_passphrase(OLD, NEW)
    acknowledge("changed")


WORK = {
    "recording": record,
    "importing": import_export,
    "forgetting": forget,
    "migrating": lambda _database: None,  # Opening does it.
    "backing up": back_up,
    "changing the passphrase": change_passphrase,
}


class Fuse:
    def __init__(self, length, delay):
        self.calls = 0
        self.lit = False
        self._length = length
        kill = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows that is as hard.
        self.timer = threading.Timer(delay, os.kill, [os.getpid(), kill])

    def burn(self, _frame, event, function):
        if not self.lit or event != "c_call" or function.__name__ not in _DISK_CALLS:
            return
        if not isinstance(function.__self__, str):
            self.calls += 1
            if self.calls == self._length:
                self.timer.start()
                if not self.timer.interval:
                    self.timer.join()


def main(work, path, length, delay):
    fuse = Fuse(length, delay)
    threading.setprofile(fuse.burn)
    sys.setprofile(fuse.burn)
    fuse.lit = work == "migrating"
    database = Database.open(path, format_1.PASSPHRASE if work == "migrating" else OLD)
    fuse.lit = True
    WORK[work](database)
    database.close()
    acknowledge("finished", fuse.calls)
    if length:
        fuse.timer.function(*fuse.timer.args)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
