"""Kills a working process 100 times, and checks the vault each time: `python -m tests.kills`."""

import sys
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from tests.kills.trial import Trials
from tests.kills.victim import WORK


def main(count=100, first_seed=0):
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder))
        for seed, work in islice(enumerate(cycle(WORK)), first_seed, first_seed + count):
            try:
                finished = trials.kill_and_check(work, seed)
            except Exception:
                print(f"Failed: {work}, seed {seed}")
                raise
            outcomes[work, "as it finished" if finished else "half-way"] += 1
    for (work, when), times in sorted(outcomes.items()):
        print(f"{work}, {when}: {times}")
    print(f"kills survived: {outcomes.total()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
