"""Printing and asking in a terminal."""

import re
import sys
import time

from keepsake.domain.work import Progress

# Stored text and model output could otherwise move the cursor or retitle the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_DIRECTIONS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")  # These reorder the rest of a line.
_PROGRESS_SECONDS = 3.0


def _harmless(text: str) -> str:
    return _DIRECTIONS.sub(lambda mark: f"[U+{ord(mark[0]):04X}]", _CONTROLS.sub("", text))


def say(text: str, end: str = "\n") -> None:
    print(_harmless(text), end=end, flush=True)


def remark(text: str) -> None:
    """For the person, and not for a program that reads the output."""
    print(_harmless(text), file=sys.stderr, flush=True)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def agrees(question: str) -> bool:
    if not is_interactive():
        return False
    remark(f"{question} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


class ProgressLines:
    """A line for each step, and one more every few seconds."""

    def __init__(self, in_bytes: bool = False) -> None:
        self._in_bytes = in_bytes
        self._step = ""
        self._shown_at = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.step == self._step and now - self._shown_at < _PROGRESS_SECONDS:
            return
        self._step, self._shown_at = progress.step, now
        share = f" {progress.done / progress.total:.0%}" if progress.total else ""
        size = f" of {progress.total / 1e6:,.0f} MB" if share and self._in_bytes else ""
        remark(progress.step + share + size)
