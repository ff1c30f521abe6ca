"""Stopping work, and telling the user's work from background work."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from keepsake.domain.errors import CancelledError
from keepsake.domain.translation import _

_background: ContextVar[bool] = ContextVar("background", default=False)


def is_background() -> bool:
    """Whether this thread's calls to the vault, embedder and model should let the user's pass."""
    return _background.get()


@contextmanager
def in_background() -> Iterator[None]:
    token = _background.set(True)
    try:
        yield
    finally:
        _background.reset(token)


class Cancellation:
    """A request to stop, made on one thread and obeyed on another."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], None]] = []

    @property
    def requested(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        with self._lock:
            self._event.set()
            callbacks = list(self._callbacks)
        for callback in callbacks:
            callback()

    def check(self) -> None:
        if self.requested:
            raise CancelledError(_("Stopped."))

    def wait(self, seconds: float) -> bool:
        return self._event.wait(seconds)

    @contextmanager
    def waking(self, callback: Callable[[], None]) -> Iterator[None]:
        """Call `callback` on a cancel during the block, to wake a thread that cannot check."""
        with self._lock:
            self._callbacks.append(callback)
            already = self.requested
        try:
            if already:
                callback()
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a long task has come. `total` is 0 while it is unknown."""

    step: str
    done: int = 0
    total: int = 0


OnProgress = Callable[[Progress], None]


_Item = TypeVar("_Item")


def batched(items: Sequence[_Item], size: int) -> list[Sequence[_Item]]:
    """For work on the vault's thread, so that other calls get their turn between batches."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def first_of_each(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[_Item]:
    first: dict[Hashable, _Item] = {}
    for item in items:
        first.setdefault(key(item), item)
    return list(first.values())
