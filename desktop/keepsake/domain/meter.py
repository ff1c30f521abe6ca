"""How far a task has come, through parts within parts, and whether to stop."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from keepsake.domain.work import Cancellation, OnProgress, Progress

STEPS = 1000
"""The total of every Progress reported here. It measures a share, not bytes or memories."""
_REPORT_SECONDS = 0.1


class Meter:
    def __init__(
        self, step: str, on_progress: OnProgress | None, cancel: Cancellation | None
    ) -> None:
        self._step = step
        self._on_progress = on_progress
        self.cancel = cancel or Cancellation()
        self._start, self._width = 0.0, 1.0
        self._reached = 0.0
        self._next_report = 0.0

    def reach(self, share: float = 0.0) -> None:
        """Note the share of the current part that is done. Raises CancelledError on a cancel."""
        self.cancel.check()
        self._reached = max(self._reached, self._start + self._width * min(share, 1.0))
        if self._on_progress and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_SECONDS
            self._on_progress(Progress(self._step, int(self._reached * STEPS), STEPS))

    def finish(self) -> None:
        if self._on_progress:
            self._on_progress(Progress(self._step, STEPS, STEPS))

    @contextmanager
    def part(self, start: float, end: float) -> Iterator[None]:
        """Within the block, shares are of this stretch of the current part."""
        outer = self._start, self._width
        self._start, self._width = self._start + self._width * start, self._width * (end - start)
        try:
            self.reach()
            yield
        finally:
            self._start, self._width = outer


def stretches(weights: Sequence[int]) -> list[tuple[float, float]]:
    """Where each part starts and ends, if each takes time in proportion to its weight."""
    total = sum(weights) or 1
    ends = [reached / total for reached in accumulate(weights)]
    return list(zip([0.0, *ends], ends, strict=False))
