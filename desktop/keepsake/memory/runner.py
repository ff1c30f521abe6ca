"""Runs the vault's jobs: on background threads for the window, or to the end for `settle`."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from keepsake.domain import diagnostics
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.errors import CancelledError, KeepsakeError, UnavailableError, VaultError
from keepsake.domain.jobs import Job, JobKind, Priority
from keepsake.domain.work import Cancellation, in_background
from keepsake.vault.database import Database
from keepsake.vault.tables import jobs

IDLE_SECONDS = 30.0
"""Long enough to read a reply and start typing, so upkeep seldom displaces the chat's cache."""
_POLL_SECONDS = 2.0
_RETRY_SECONDS = 20.0
_CHORE_SECONDS = 600.0


@dataclass(frozen=True)
class Step:
    """How to do one kind of job. `run` must be safe to repeat, and must skip targets now gone."""

    kind: JobKind
    run: Callable[[Sequence[Job], Cancellation], None]
    batch: int = 1
    when_idle: bool = False
    """Set for steps that use the chat model, or that gain from waiting."""
    after_reply: bool = False
    """Its live jobs also run straight after a reply, while the user reads and types."""
    is_slow: bool = False
    """It starts at once, but on a thread of its own, since no reply should wait for it."""


Chore = Callable[[Cancellation], None]
"""Idle-time work that has no job row. It finds out cheaply whether anything is due."""


class JobRunner:
    def __init__(
        self,
        database: Database,
        steps: Sequence[Step],
        *,
        first_chores: Sequence[Chore] = (),
        last_chores: Sequence[Chore] = (),
    ) -> None:
        """`first_chores` do not wait for a backlog of jobs; `last_chores` follow it."""
        self._database = database
        self._prompt = _Lane([step for step in steps if not (step.when_idle or step.is_slow)])
        self._slow = _Lane([step for step in steps if step.is_slow])
        self._idle = _Lane([step for step in steps if step.when_idle])
        self._first_chores = first_chores
        self._last_chores = last_chores
        self._stopping = Cancellation()
        self._threads: list[threading.Thread] = []
        self._idle_work = Cancellation()
        self._replied = threading.Event()
        self._after_reply = Cancellation()
        self._last_activity = time.monotonic()
        self._awaited: set[object] = set()
        self._chores_due = dict.fromkeys(("first", "last"), 0.0)
        self.idle_seconds = IDLE_SECONDS
        self.obstacles: dict[object, str] = {}
        """Why a step or chore cannot run at present, for the activity view."""
        database.subscribe(self._notice)

    def start(self) -> None:
        loops = {
            "jobs": lambda: self._work_promptly(self._prompt),
            "files": lambda: self._work_promptly(self._slow),
            "upkeep": self._work_when_idle,
        }
        for name, loop in loops.items():
            self._threads.append(threading.Thread(target=loop, name=name, daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        self._stopping.cancel()
        self._idle_work.cancel()
        self._after_reply.cancel()
        self._replied.set()
        self._wake()
        for thread in self._threads:
            thread.join()

    def user_is_active(self) -> None:
        """Interrupt idle-time work, and put it off until the user has paused again."""
        self._last_activity = time.monotonic()
        self._idle_work.cancel()

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """No idle-time work starts while the user waits for a reply, however long that takes."""
        self._awaited.add(ticket := object())
        self.user_is_active()
        self._after_reply.cancel()
        try:
            yield
        finally:
            self.user_is_active()
            self._awaited.remove(ticket)
        self._replied.set()

    def catch_up(self, imports: bool = False) -> None:
        """Embed, screen and learn from the live messages, so that the next answer knows them."""
        blocked: set[JobKind] = set()
        priorities = list(Priority) if imports else [Priority.LIVE]
        lanes = (self._prompt, self._slow) if imports else (self._prompt,)
        while any(self._advance(lane, priorities, blocked, self._stopping) for lane in lanes):
            pass

    def run_live(self, kinds: Collection[JobKind], cancel: Cancellation) -> None:
        """Do these now for what the user has just brought, as far as their models are present."""
        blocked = set(JobKind).difference(kinds)
        for lane in (self._slow, self._idle):
            while self._advance(lane, [Priority.LIVE], blocked, cancel):
                pass

    def settle(self) -> None:
        """Do now all that idle time would do. Work whose model is absent stays queued."""
        blocked: set[JobKind] = set()
        for chores in (self._first_chores, self._last_chores, ()):
            while any(
                self._advance(lane, list(Priority), blocked, self._stopping)
                for lane in (self._prompt, self._slow, self._idle)
            ):
                pass
            with self._idle.lock:
                for chore in chores:
                    self._do_chore(chore, self._stopping)

    def _notice(self, changes: ChangeSet) -> None:
        if changes.kinds or changes.areas - {Area.JOBS, Area.AGENTS}:
            self._chores_due = dict.fromkeys(self._chores_due, 0.0)
        if Area.JOBS in changes.areas:
            self._wake()

    def _wake(self) -> None:
        for lane in (self._prompt, self._slow):
            lane.has_work.set()

    def _work_promptly(self, lane: "_Lane") -> None:
        while not self._stopping.requested:
            lane.has_work.clear()
            blocked: set[JobKind] = set()
            with in_background(), self._surviving(lane):
                while self._advance(lane, list(Priority), blocked, self._stopping):
                    pass
            lane.has_work.wait(_RETRY_SECONDS)

    def _work_when_idle(self) -> None:
        while not self._stopping.requested:
            if self._replied.wait(min(_POLL_SECONDS, self.idle_seconds / 2)):
                self._follow_reply()
            cancel = self._idle_work = Cancellation()
            if self._stopping.requested:
                return
            if self._awaited or time.monotonic() - self._last_activity < self.idle_seconds:
                continue
            blocked: set[JobKind] = set()
            with in_background(), self._surviving(self._idle):
                self._do_chores_if_due("first", self._first_chores, cancel)
                while self._advance(self._idle, list(Priority), blocked, cancel):
                    pass
                self._do_chores_if_due("last", self._last_chores, cancel)
            if blocked:
                cancel.wait(_RETRY_SECONDS)

    def _follow_reply(self) -> None:
        self._replied.clear()
        cancel = self._after_reply = Cancellation()
        blocked = {step.kind for step in self._idle.steps if not step.after_reply}
        with in_background(), self._surviving(self._idle):
            while not (self._awaited or self._stopping.requested):
                if not self._advance(self._idle, [Priority.LIVE], blocked, cancel):
                    return

    def _do_chores_if_due(self, group: str, chores: Sequence[Chore], cancel: Cancellation) -> None:
        if time.monotonic() < self._chores_due[group]:
            return
        self._chores_due[group] = time.monotonic() + _CHORE_SECONDS
        try:
            with self._idle.lock:
                for chore in chores:
                    with self._surviving(chore, passing=CancelledError):
                        self._do_chore(chore, cancel)
        except CancelledError:
            self._chores_due[group] = 0.0
            raise

    def _do_chore(self, chore: Chore, cancel: Cancellation) -> None:
        cancel.check()
        try:
            chore(cancel)
        except (CancelledError, VaultError):
            raise
        except KeepsakeError as error:
            self.obstacles[chore] = str(error)

    def _advance(
        self,
        lane: "_Lane",
        priorities: Sequence[Priority],
        blocked: set[JobKind],
        cancel: Cancellation,
    ) -> bool:
        """Run the lane's most urgent batch. Returns False if there was nothing to run."""
        for priority in priorities:
            for step in lane.steps:
                due = step.kind not in blocked and self._next(step, priority)
                cancel.check()  # After the read, so that a closed vault is reported as closed.
                if not due:
                    continue
                with lane.lock:  # Ask again: another thread may have done it meanwhile.
                    if not self._run(step, self._next(step, priority), cancel):
                        blocked.add(step.kind)
                return True
        return False

    def _next(self, step: Step, priority: Priority) -> list[Job]:
        return self._database.glance(jobs.next_batch, step.kind, priority, step.batch)

    def _run(self, step: Step, batch: Sequence[Job], cancel: Cancellation) -> bool:
        """Returns False if the step has to wait for something that is absent."""
        if not batch:
            return True
        try:
            step.run(batch, cancel)
        except UnavailableError as error:
            self.obstacles[step.kind] = str(error)
            return False
        except (CancelledError, VaultError):
            raise
        except Exception as error:  # noqa: BLE001 - one bad memory must not stop the queue
            if len(batch) > 1:
                return all(self._run(step, [job], cancel) for job in batch)
            self._database.write(jobs.count_failure, batch[0], diagnostics.explained(error))
        else:
            self.obstacles.pop(step.kind, None)
            self._database.write(jobs.finish, batch)
        return True

    @contextmanager
    def _surviving(self, what: object, passing: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        """Keep a background thread alive, and show what went wrong in the activity view."""
        self.obstacles.pop(what, None)
        try:
            yield
        except passing:
            raise
        except CancelledError:
            pass
        except Exception as error:  # noqa: BLE001
            self.obstacles[what] = diagnostics.explained(error)


class _Lane:
    """Steps that run one batch at a time."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.lock = threading.Lock()
        self.has_work = threading.Event()
