"""Locked vaults that are still being scrubbed and backed up, which can take minutes."""

import hmac
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from keepsake.core import Parts
from keepsake.domain.errors import CancelledError
from keepsake.domain.work import Cancellation
from keepsake.vault.file import failures


class _Tidying(NamedTuple):
    parts: Parts
    cancel: Cancellation


_threads = ThreadPoolExecutor(thread_name_prefix="tidying")  # Python waits for it before it ends.
_under_way: dict[Path, _Tidying] = {}
_outcomes: dict[Path, Future[None]] = {}


def begin(parts: Parts) -> None:
    """The parts have been stopped, so nothing else can reach the vault."""
    path = parts.database.path
    tidying = _under_way[path] = _Tidying(parts, Cancellation())

    def put_away() -> None:
        try:
            with suppress(CancelledError):
                parts.put_away(tidying.cancel)
        finally:
            del _under_way[path]

    _outcomes[path] = _threads.submit(put_away)


def is_under_way(path: Path) -> bool:
    return path.resolve() in _under_way


def finish(path: Path) -> None:
    """Wait for it. Raises its failure, once."""
    if outcome := _outcomes.get(path.resolve()):
        wait([outcome])
        if _outcomes.pop(path.resolve(), None):
            outcome.result()


def give_way(path: Path, passphrase: str) -> None:
    """Stop it, for one who may open the vault. The rest is done at the next idle time."""
    if tidying := _under_way.get(path.resolve()):
        own = tidying.parts.safekeeping.passphrase
        if not hmac.compare_digest(passphrase.encode(errors="replace"), own.encode()):
            raise failures.wrong_passphrase(path)
        tidying.cancel.cancel()
    if outcome := _outcomes.pop(path.resolve(), None):
        wait([outcome])
