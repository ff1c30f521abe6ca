"""Ending a helper that takes too much time or memory over a file that anyone may have made."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.models.processes.parent import Helper, HelperError

_WATCH_SECONDS = 0.05


class LimitError(HelperError):
    """Its message names the limit."""


@contextmanager
def limited(helper: Helper, seconds: int, most_bytes: int, cancel: Cancellation) -> Iterator[None]:
    """Time is the processor's, so a busy or sleeping computer costs no file."""
    done, passed = threading.Event(), list[str]()

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(helper.pid)
            start = sum(process.cpu_times()[:2])
            while not (passed or done.wait(_WATCH_SECONDS)):
                if process.memory_info().rss > most_bytes:
                    words = _("Reading it passed the limit of {limit} MB of memory.")
                    passed.append(words.format(limit=most_bytes // 2**20))
                elif sum(process.cpu_times()[:2]) - start > seconds:
                    words = _("Reading it passed the limit of {limit} seconds.")
                    passed.append(words.format(limit=seconds))
            if passed:
                helper.kill()

    watcher = threading.Thread(target=watch, name="helper's limits", daemon=True)
    watcher.start()
    try:
        with cancel.waking(helper.kill):
            yield
    except HelperError:
        cancel.check()
        if not passed:
            raise
    finally:
        done.set()
        watcher.join()
    if passed:
        raise LimitError(passed[0])
