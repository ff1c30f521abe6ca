"""Importing a large mailbox, and a tenth of it: `python -m tests.benchmarks.mailbox`."""

import argparse
import tempfile
import threading
import time
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path

import psutil

from keepsake.importing.importer import Importer
from keepsake.vault.database import Database
from tests.benchmarks.chat_export import Prose
from tests.benchmarks.importing import MEGABYTE, PASSPHRASE, apart
from tests.benchmarks.pictures import photo

CELL = '<tr><td style="padding:0 24px;font:15px/22px Helvetica,Arial,sans-serif">{}</td></tr>\n'


def write_mailbox(path, megabytes):
    """As in real mail, attachments are most of the bytes. One message in 50 has a photo."""
    prose, picture = Prose(0), photo()
    number = 0
    with path.open("wb") as file:
        while file.tell() < megabytes * MEGABYTE:
            number += 1
            message, text = EmailMessage(), prose.text(200)
            message["From"], message["To"] = f"sender{number % 300}@example.com", "me@example.com"
            message["Subject"] = prose.text(5).replace("\n", " ")
            message["Message-ID"] = f"<{prose.id()}@example.com>"
            message["Date"] = formatdate(1_600_000_000 + 9000 * number)
            message.set_content(text)
            rows = "".join(map(CELL.format, text.split(". "))) + CELL.format("&nbsp;") * 100
            message.add_alternative(f"<table>{rows}</table>", subtype="html")
            if number % 50 == 0:
                data = picture + b"%d" % number
                message.add_attachment(data, "image", "jpeg", filename=f"IMG_{number}.jpg")
            elif number % 50 == 25:
                data = prose.random.randbytes(MEGABYTE)
                message.add_attachment(data, "video", "mp4", filename="clip.mp4")
            file.write(b"From - Mon Jan  5 09:00:00 2026\n" + message.as_bytes() + b"\n")
    return number


def resident_bytes():
    """With the parser's process."""
    own, total = psutil.Process(), 0
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def imported(mailbox):
    with closing(Database.create(mailbox.with_suffix(".keepsake"), PASSPHRASE)) as database:
        sizes, done = [resident_bytes()], threading.Event()

        def watch():
            while not done.wait(0.05):
                sizes.append(resident_bytes())

        threading.Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        tally = Importer(database).import_path(mailbox)
        done.set()
        return time.perf_counter() - started, max(sizes) - sizes[0], tally.added


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    largest, times = parser.parse_args().megabytes, []
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (largest // 10, largest):
            messages = write_mailbox(path := Path(folder, f"{megabytes}.mbox"), megabytes)
            seconds, extra, passages = apart(imported, path)
            assert passages > messages
            times.append(seconds)
            print(
                f"{megabytes} MB, {messages:,} messages, {passages:,} passages: "
                f"{seconds:.1f} s, {extra / MEGABYTE:.0f} MB more at the peak",
                flush=True,
            )
    print(f"share of the time for a tenth: {times[0] / times[1]:.3f}")


if __name__ == "__main__":
    main()
