"""A whole recall in an encrypted vault, against a bare top-50 query on plain sqlite-vec.

Run `python -m tests.benchmarks.recall_speed`. The last line is the ratio at the largest size.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import mean, median, quantiles

import psutil
import sqlite_vec
from sqlcipher3 import dbapi2 as sqlite

from keepsake.core import assemble
from keepsake.models.embedder import clear_embedding_caches
from keepsake.vault.database import Database
from keepsake.vault.file import backups
from keepsake.vault.tables import vectors
from tests.benchmarks import big_vault
from tests.serialising import public

QUESTIONS = 60
TOP = 50
PAGE = 2000


def bare_index(path, database, count):
    """One float32 vector a memory, although the vault holds one a sentence."""
    fresh = not path.exists()
    connection = sqlite.connect(str(path))  # With no key, this is plain SQLite.
    connection.enable_load_extension(True)
    sqlite_vec.load(connection)
    if fresh:
        connection.execute("CREATE VIRTUAL TABLE bare USING vec0 (embedding float[384])")
        for first in range(1, count + 1, PAGE):
            found = database.read(vectors.vectors_of, range(first, first + PAGE))
            rows = [(memory_id, vector.tobytes()) for memory_id, vector in found.items()]
            connection.executemany("INSERT INTO bare (rowid, embedding) VALUES (?, ?)", rows)
        connection.commit()
    assert connection.execute("SELECT count(*) FROM bare").fetchone()[0] == count
    return connection


def bare_query(connection, vector):
    sql = "SELECT rowid, distance FROM bare WHERE embedding MATCH ? AND k = ?"
    return connection.execute(sql, [vector.tobytes(), TOP]).fetchall()


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - start) * 1000, result


def peak_mb():
    """This process's greatest memory, and that of the embedder's process."""
    children = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6, children / 1e6


def measure(folder, count):
    path = folder / f"{count}.keepsake"
    if not path.exists():  # In a process of its own, whose memory is not the app's.
        subprocess.run([sys.executable, "-m", big_vault.__name__, str(count), path], check=True)
    copy = shutil.copyfile(path, folder / "in use.keepsake")
    parts = assemble(Database.open(copy, big_vault.PASSPHRASE), big_vault.PASSPHRASE)
    with public(parts) as vault:
        warming, _ = timed(parts.recall.warm)
        questions = big_vault.questions(2 * QUESTIONS)
        still, changed, plain = [], [], []
        with closing(bare_index(folder / f"{count}.sqlite", parts.database, count)) as bare:
            for number, question in enumerate(questions):
                if chatting := number >= QUESTIONS:  # In a chat, the vault changes every time.
                    vault.record(questions[number - QUESTIONS], "chat")
                    parts.jobs.catch_up()
                clear_embedding_caches()
                elapsed, hits = timed(vault.recall, question)
                assert len(hits) == 10
                (changed if chatting else still).append(elapsed)
                elapsed, rows = timed(bare_query, bare, parts.embedder.embed([question])[0])
                assert len(rows) == TOP
                plain.append(elapsed)
        app, embedder = peak_mb()
    print(f"{count} memories: bare query {median(plain):.1f} ms, warming {warming / 1000:.1f} s")
    print(f"  memory {app + embedder:.0f} MB (app {app:.0f}, embedder {embedder:.0f})")
    for name, times in (("recall", still), ("after a new message", changed)):
        print(
            f"  {name}: {median(times):.1f} ms, mean {mean(times):.1f}, 95% under "
            f"{quantiles(times, n=20)[-1]:.1f}, ratio {median(times) / median(plain):.3f}",
            flush=True,
        )
    copy.unlink()
    shutil.rmtree(backups.default_folder(copy))
    return median(still) / median(plain)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--folder", type=Path, help="keep the vaults here, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        ratios = [measure(folder, count) for count in sorted(arguments.sizes)]
    print(f"ratio: {ratios[-1]:.2f}")


if __name__ == "__main__":
    main()
