"""One open vault and its clients: its background work, and when it locks."""

import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, Protocol, TypeVar

from keepsake.api import tidying
from keepsake.core import Parts
from keepsake.domain.clients import Identity
from keepsake.domain.errors import KeepsakeError, NotAllowedError
from keepsake.domain.events import Event, FoldersChanged, Locking, Progressed
from keepsake.domain.settings import LockSettings
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, Progress, in_background
from keepsake.importing.following import Following
from keepsake.vault.tables import settings

F = TypeVar("F", bound=Callable[..., Any])

RESCAN_AFTER_SECONDS = 5.0  # Unlocking, and loading the models, come first.
_IDLE_CHECK_SECONDS = 5.0
_PROGRESS_SECONDS = 0.1
_FOLLOWER_SECONDS = 2.0


class Door(Protocol):
    def drop(self, name: str) -> None:
        """Cut off the agent of this name."""

    def close(self) -> None: ...


class Session:
    def __init__(self, parts: Parts, throwaway: bool = False) -> None:
        """A throwaway vault's whole folder goes when it closes."""
        self.parts = parts
        self.callers: list[Caller] = []
        self.host: Door | None = None
        self.calls: dict[int, deque[float]] = {}
        """When each agent made its latest calls."""
        self.wall_time: Callable[[], float] = time.time
        """Unlike a timer, it goes on while the computer sleeps."""
        self._throwaway = throwaway
        self._closing = Cancellation()
        self._started = False
        self._follower = threading.Thread(
            target=_quietly, args=[self._follow_folders], name="folders", daemon=True
        )
        self._last_input = self.wall_time()
        self._idle_minutes = 0
        parts.database.subscribe(self.announce)

    def announce(self, event: Event) -> None:
        for caller in list(self.callers):
            caller.emit(event)

    def start(self) -> None:
        """Work in the background from now on. A short program calls `settle` instead."""
        if not self._started:
            self._started = True
            self.parts.jobs.start()
            self._follower.start()
            for work in (self._warm_up, self._watch_for_idleness):
                threading.Thread(target=_quietly, args=[work], name="session", daemon=True).start()

    def note_input(self) -> None:
        self._lock_if_idle()  # The first touch after a sleep must lock, not restart the count.
        self._last_input = self.wall_time()

    def check_idleness(self) -> None:
        chosen = self.parts.database.read(settings.load, LockSettings)
        self._idle_minutes = chosen.minutes_until_lock
        self._lock_if_idle()

    def close(self, at_once: bool = False) -> None:
        """A session that had started also takes its text out of the models' caches.

        `at_once` leaves the scrub and the backup to `tidying`.
        """
        first = not self._closing.requested
        self._closing.cancel()
        if self.host:
            self.host.close()
        for caller in list(self.callers):
            caller.leave()
        if at_once and not self._throwaway:
            self.parts.stop(clear_models=self._started)
            if first:
                tidying.begin(self.parts)
        else:
            self.parts.close(clear_models=self._started)
        if self._started:  # Python must not end while the watcher's own code runs.
            self._follower.join(_FOLLOWER_SECONDS)
        if self._throwaway:
            shutil.rmtree(self.parts.database.path.parent, ignore_errors=True)

    def _warm_up(self) -> None:
        _quietly(self.parts.recall.warm)
        self.parts.model.preload()

    def _follow_folders(self) -> None:
        if not self._closing.wait(RESCAN_AFTER_SECONDS):
            following = Following(self.parts.database, self.parts.importer, self._closing)
            following.run(lambda report: self.announce(FoldersChanged(report)))

    def _watch_for_idleness(self) -> None:
        while not self._closing.requested:
            _quietly(self.check_idleness)
            self._closing.wait(_IDLE_CHECK_SECONDS)

    def _lock_if_idle(self) -> None:
        if 0 < self._idle_minutes * 60 <= self.wall_time() - self._last_input:
            self.announce(Locking())


def _quietly(work: Callable[[], object]) -> None:
    """What is absent is reported when it is needed, with the step that mends it."""
    with suppress(KeepsakeError), in_background():
        work()


class Caller:
    """The session's side of one client: who it is, who listens, and its work under way."""

    def __init__(self, session: Session, identity: Identity, is_guest: bool = False) -> None:
        """A guest has come through the host, and does not keep the vault open."""
        self.is_guest = is_guest
        self.session = session
        self.identity = identity
        self.listeners: list[Callable[[Event], object]] = []
        self._running: dict[str, Cancellation] = {}
        self._left = False
        session.callers.append(self)

    def emit(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener(event)

    def cancellation(self, token: str) -> Cancellation:
        """Made on first use, since a cancel may overtake the call that it is for."""
        cancel = self._running.setdefault(token, Cancellation())
        if self._left:
            cancel.cancel()
        return cancel

    @contextmanager
    def running(self, token: str) -> Iterator[tuple[OnProgress, Cancellation]]:
        last, last_at = Progress(""), 0.0

        def report(progress: Progress) -> None:
            nonlocal last, last_at
            same = (progress.step, progress.total) == (last.step, last.total)
            finished = progress.done == progress.total
            if not same or finished or time.monotonic() - last_at > _PROGRESS_SECONDS:
                last, last_at = progress, time.monotonic()
                self.emit(Progressed(token, progress))

        try:
            yield report, self.cancellation(token)
        finally:
            self._running.pop(token, None)

    def leave(self) -> None:
        self._left = True
        with suppress(ValueError):
            self.session.callers.remove(self)
        for cancel in list(self._running.values()):
            cancel.cancel()


def for_agents(operation: F) -> F:
    """Lets an agent call it too."""
    vars(operation)["for_agents"] = True
    return operation


class Operations:
    """A group of operations. Each public method is one, and is the user's alone unless marked.

    They take and return plain records, and block. Those that say "At once" do not, and may be
    called on a GUI thread.
    """

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._parts = caller.session.parts
        self._database = caller.session.parts.database

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            if not name.startswith("_") and not hasattr(method, "for_agents"):
                setattr(cls, name, _for_the_user(method))


def _for_the_user(operation: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(operation)
    def guarded(self: Operations, /, *args: object, **kwargs: object) -> Any:
        who = self._caller.identity
        if who.is_agent:
            raise NotAllowedError(_("Only you can do that, and not {name}.").format(name=who.name))
        return operation(self, *args, **kwargs)

    return guarded
