"""What pictures do to a vault of 10,000 memories: `python -m tests.benchmarks.pictures`."""

import argparse
import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from keepsake.core import assemble
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.media import file_key
from keepsake.domain.meter import Meter
from keepsake.domain.work import Cancellation
from keepsake.importing.documents import picture
from keepsake.importing.files.findings import Document, Section
from keepsake.importing.store import Writer
from keepsake.models.embedder import clear_embedding_caches
from keepsake.vault.database import Database
from tests.benchmarks import big_vault
from tests.benchmarks.big_vault import PASSPHRASE
from tests.benchmarks.chat_export import Prose
from tests.benchmarks.forgetting import MEGABYTE, measure
from tests.benchmarks.recall_speed import QUESTIONS, timed
from tests.media.samples import saved
from tests.serialising import public


def photo(size=(4000, 3000)):
    """Grain that packs about as well as a phone's photograph."""
    grain = np.random.default_rng(0).integers(0, 256, (size[1] // 24, size[0] // 24, 3), np.uint8)
    return saved(Image.fromarray(grain).resize(size, Image.Resampling.BICUBIC), "JPEG")


def add_pictures(parts, count):
    """One picture is really read. Its copies differ in their last bytes and in their text."""
    [(kept, _at)], prose = picture.read(photo()), Prose(0)
    writer = Writer(parts.database, Meter("", None, None), Priority.IMPORT)
    for number in range(count):
        file = replace(kept, data=kept.data + b"%d" % number, unread=())
        name, text, at = f"IMG_{number}.jpg", [Section(prose.text(20))], parts.database.clock()
        writer.write(
            Document("file", name, name, at, text, file=file, file_key=file_key(file.data))
        )
    writer.finish()
    parts.database.write(
        lambda tx: tx.execute("DELETE FROM jobs WHERE kind = ?", [JobKind.DESCRIBE])
    )
    parts.jobs.settle()


def opened(path):
    parts = assemble(Database.open(path, PASSPHRASE), PASSPHRASE)
    parts.recall.warm()
    return parts


def report_upkeep(path):
    print(f"{path.stem}: {path.stat().st_size / MEGABYTE:.0f} MB")
    held = []
    measure("unlock, and load the index", lambda: held.append(opened(path)))
    with closing(held[0].database) as database:
        measure("scrub", database.read, held[0].safekeeping.scrub, Cancellation())
        measure("back up and verify", held[0].safekeeping.back_up)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as folder:
        plain = big_vault.build_vault(Path(folder, "without.keepsake"), 10_000)
        paths = [plain, shutil.copyfile(plain, Path(folder, "with.keepsake"))]
        for path, pictures in zip(paths, (0, count), strict=True):
            parts = opened(path)
            with closing(parts.database):
                add_pictures(parts, pictures)
            report_upkeep(path)
        with public(opened(paths[0])) as without, public(opened(paths[1])) as pictured:
            times = {without: [], pictured: []}
            for question in big_vault.questions(QUESTIONS):
                for vault, taken in times.items():
                    clear_embedding_caches()
                    taken.append(timed(vault.recall, question)[0])
        before, after = map(median, times.values())
        print(f"recall: {before:.1f} ms without, {after:.1f} with, ratio {after / before:.2f}")


if __name__ == "__main__":
    main()
