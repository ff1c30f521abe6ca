import time
from contextlib import suppress

import psutil


def all_ended(processes, seconds=30):
    """One that has ended counts, whether or not its parent has collected it."""
    deadline = time.monotonic() + seconds
    while any(map(_runs, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(_runs, processes))


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False
