"""The vault's one connection, and the thread that serves calls on it."""

import itertools
import logging
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from operator import attrgetter
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import filelock
from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain import diagnostics
from keepsake.domain.changes import ChangeSet
from keepsake.domain.clock import Clock, system_clock
from keepsake.domain.errors import VaultClosedError, VaultDamagedError
from keepsake.domain.translation import _
from keepsake.domain.work import is_background
from keepsake.vault.file import disk, failures, opening
from keepsake.vault.tables.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")
Listener = Callable[[ChangeSet], None]

PAGE = 200
_USER, _BACKGROUND, _CLOSING = range(3)
_log = logging.getLogger(__name__)


class Database:
    """Runs functions of a Transaction one at a time, the user's before background ones.

    There is one connection because a commit from a second would empty this one's cache of
    decrypted pages, and a second's read would block checkpoints. So keep each call short.
    """

    def __init__(
        self, path: Path, connection: sqlite.Connection, lock: filelock.BaseFileLock, clock: Clock
    ) -> None:
        self.path = path
        self.clock = clock
        self._connection = connection
        self._file_lock = lock
        self._listeners: list[Listener] = []
        self._calls: queue.PriorityQueue[tuple[int, int, Callable[[], None] | None]]
        self._calls = queue.PriorityQueue()
        self._arrivals = itertools.count()
        self._admission = threading.Lock()
        self._in_use = threading.Lock()
        self._closed = False
        self._admitted: tuple[threading.Thread, ...] | None = None
        self.damaged = False
        """Whether a damaged page has been met. Nothing more is written once it has."""
        self._thread = threading.Thread(target=self._serve, name="vault", daemon=True)
        self._thread.start()

    @classmethod
    def create(cls, path: Path, passphrase: str, clock: Clock = system_clock) -> Self:
        with failures.explained(path):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        return cls._start(opening.create_file, path, passphrase, clock)

    @classmethod
    def open(cls, path: Path, passphrase: str, clock: Clock = system_clock) -> Self:
        with failures.explained(path):
            opening.check_file(path)
        return cls._start(opening.open_file, path, passphrase, clock)

    @classmethod
    def _start(
        cls,
        connect: Callable[[Path, str], sqlite.Connection],
        path: Path,
        passphrase: str,
        clock: Clock,
    ) -> Self:
        path = path.resolve()
        lock = claim(path)
        try:
            return cls(path, connect(path, passphrase), lock, clock)
        except BaseException:
            lock.release()
            raise

    def read(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` outside a transaction: for queries, and for VACUUM and checkpoints.

        Work that replaces the file closes `tx.connection`, and leaves the new one in its place.
        """

        def run() -> T:
            tx = self._transaction()
            try:
                return work(tx, *args, **kwargs)
            finally:
                self._connection = tx.connection

        return self._call(run)

    def glance(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As `read`, for a brief query, but on this thread if the connection is idle.

        Waking the vault's thread and being woken by it takes longer than such a query does.
        """
        if self._calls.empty() and self._in_use.acquire(blocking=False):
            try:
                if self._is_open():
                    return self._explained(lambda: work(self._transaction(), *args, **kwargs))
            finally:
                self._in_use.release()
        return self.read(work, *args, **kwargs)

    def write(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` as one transaction. On return it is durable, and listeners have heard."""
        return self._call(lambda: self._commit(lambda tx: work(tx, *args, **kwargs)))

    def in_pages(
        self,
        page: Callable[[Transaction, int, int], Sequence[T]],
        id_of: Callable[[T], int] = attrgetter("id"),
    ) -> Iterator[T]:
        """All that `page(tx, after_id, limit)` gives, in calls short enough to let others pass."""
        after = 0
        while found := self.read(page, after, PAGE):
            yield from found
            after = id_of(found[-1])

    def fetch(
        self, get_many: Callable[[Transaction, Sequence[int]], Sequence[T]], ids: Sequence[int]
    ) -> Iterator[T]:
        """Likewise for rows in an order of the caller's."""
        for start in range(0, len(ids), PAGE):
            yield from self.read(get_many, ids[start : start + PAGE])

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call `listener` on the database thread after each commit. Returns the way to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def admit_only(self, *threads: threading.Thread) -> None:
        """To every other thread, the vault is closed from now on."""
        with self._admission:
            self._admitted = threads

    def close(self) -> None:
        """Finish the calls that are waiting, and leave one complete file."""
        with self._admission:
            if not self._closed:
                self._closed = True
                self._calls.put((_CLOSING, next(self._arrivals), None))
        self._thread.join()

    def _is_open(self) -> bool:
        admitted = self._admitted is None or threading.current_thread() in self._admitted
        return admitted and not self._closed

    def _transaction(self) -> Transaction:
        return Transaction(self._connection, self.clock())

    def _call(self, work: Callable[[], T]) -> T:
        if threading.current_thread() is self._thread:
            raise RuntimeError("Use the transaction at hand: a nested call would wait for ever.")
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                with self._in_use:
                    result = self._explained(work)
            except BaseException as error:  # noqa: BLE001 - raised again on the caller's thread
                outcome.set_exception(error)
            else:
                outcome.set_result(result)

        with self._admission:
            if not self._is_open():
                raise VaultClosedError(_("The vault is closed. Open it again to use it."))
            urgency = _BACKGROUND if is_background() else _USER
            self._calls.put((urgency, next(self._arrivals), run))
        result: T = outcome.result()
        return result

    def _explained(self, work: Callable[[], T]) -> T:
        try:
            with failures.explained(self.path):
                return work()
        except VaultDamagedError:
            self.damaged = True
            raise

    def _commit(self, work: Callable[[Transaction], T]) -> T:
        if self.damaged:
            raise failures.damaged(self.path)
        tx = self._transaction()
        tx.execute("BEGIN IMMEDIATE")
        try:
            result = work(tx)
            tx.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()
        if changes := tx.changes():
            self._publish(changes)
        return result

    def _publish(self, changes: ChangeSet) -> None:
        for listener in list(self._listeners):
            try:
                listener(changes)
            except Exception as error:  # noqa: BLE001 - the commit stands, and must be reported so
                _log.error("A listener failed\n%s", diagnostics.describe(error))

    def _serve(self) -> None:
        try:
            while (call := self._calls.get()[2]) is not None:
                call()
            with self._in_use:
                self._connection.close()  # The last to close checkpoints and drops the log.
        finally:
            self._file_lock.release()


def claim(path: Path) -> filelock.BaseFileLock:
    """Take the lock that keeps a second copy of Keepsake out. The system frees it on a crash."""
    lock = filelock.FileLock(disk.side_file(path, ".lock"), mode=0o600, thread_local=False)
    with failures.explained(path):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise failures.in_use(path) from None
    return lock
