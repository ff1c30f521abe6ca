"""What the embedder's own process costs and saves: `python -m tests.benchmarks.embedder_lane`."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
from PySide6.QtCore import QCoreApplication, QTimer

from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.domain.work import in_background
from keepsake.models.embedder import embedder_folder, load_embedder

MESSAGES, INTAKE_BATCH, QUERIES = 512, 64, 15
SOURCE = "we walked along the river after lunch and talked about her new job in the old town"


def messages(seed):
    chance = random.Random(seed)
    return [
        " ".join(chance.choices(SOURCE.split(), k=chance.randint(6, 60))) for _ in range(MESSAGES)
    ]


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def index(embedder, texts):
    with in_background():
        for start in range(0, len(texts), INTAKE_BATCH):
            embedder.embed(texts[start : start + INTAKE_BATCH])


def longest_stall(work):
    """The longest gap between the ticks of a 5 ms timer, while `work` runs on a thread."""
    application = QCoreApplication.instance() or QCoreApplication([])
    ticks = [time.perf_counter()]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        timer = QTimer(interval=5)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.timeout.connect(lambda: running.done() and application.quit())
        timer.start()
        application.exec()
        running.result()
    return max(after - before for before, after in pairwise(ticks))


def query_times(embedder, seed):
    times = []
    for query in messages(seed)[:QUERIES]:
        times.append(seconds(embedder.embed, [query[:40]]))
        time.sleep(0.1)
    return f"median {statistics.median(times) * 1000:.0f} ms, longest {max(times) * 1000:.0f} ms"


def main():
    embedder = load_embedder(DEFAULT_EMBEDDER)
    stall = longest_stall(lambda: index(embedder, messages(0)[:INTAKE_BATCH]))
    print(f"longest stall while loading and embedding: {stall * 1000:.0f} ms")
    print(f"a query, when idle: {query_times(embedder, 1)}")
    with ThreadPoolExecutor() as pool:
        pool.submit(index, embedder, messages(2))
        print(f"a query, during indexing: {query_times(embedder, 3)}")
    ours = seconds(index, embedder, messages(4))
    [helper] = psutil.Process().children()
    print(f"the embedder's process: {helper.memory_info().rss / 1e6:.0f} MB")

    bare = []

    def load_here():
        from sentence_transformers import SentenceTransformer

        bare.append(SentenceTransformer(str(embedder_folder(DEFAULT_EMBEDDER)), device="cpu"))

    print(f"longest stall if loaded on a thread instead: {longest_stall(load_here) * 1000:.0f} ms")
    bare[0].encode(messages(0)[:INTAKE_BATCH])
    theirs = seconds(bare[0].encode, messages(4))
    print(f"messages a second: {MESSAGES / ours:.0f}, and {MESSAGES / theirs:.0f} bare")
    print(f"ratio: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
