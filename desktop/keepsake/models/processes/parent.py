"""The parent's end of a helper process.

A helper is started afresh rather than by `multiprocessing`, which would run a user's script again.
It reads its work from a pipe, never from arguments, and ends when that pipe closes.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

from keepsake.domain.errors import UnavailableError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, Progress

HELPER_FLAG = "--helper"
"""The first argument by which a frozen program, which cannot run `-m`, becomes a helper."""

_QUIET_LIBRARIES = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # PyTorch's threads would spin between tasks, on the cores that Ollama needs.
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
}


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


class HelperError(Exception):
    """The helper could not do its work, and said why in a library's words; or it just ended."""

    @property
    def reason(self) -> str:
        return str(self).rstrip(".") or _("it stopped unexpectedly")


class Helper:
    """One running helper. Messages are lines of JSON; one thread talks to it at a time."""

    def __init__(self, role: str) -> None:
        environment = {**os.environ, **_QUIET_LIBRARIES}
        environment.pop("KEEPSAKE_PASSPHRASE", None)
        if getattr(sys, "frozen", False):
            command = [sys.executable, HELPER_FLAG, role]
        else:
            command = [sys.executable, "-P", "-m", "keepsake.models.processes.child", role]
            environment["PYTHONPATH"] = os.pathsep.join(os.fspath(p) for p in sys.path if p)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                # Ctrl+C is for the parent to answer. Not a new session: Linux would schedule that
                # as the window's equal, whatever its niceness.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            message = _("Keepsake could not start a process: {reason}. Close other programs.")
            raise UnavailableError(message.format(reason=error.strerror)) from error
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, **message: Any) -> None:
        try:
            self._requests.write(json.dumps(message).encode() + b"\n")
            self._requests.flush()
        except (OSError, ValueError) as error:
            raise HelperError from error

    def receive(self) -> dict[str, Any]:
        try:
            message: dict[str, Any] = json.loads(self._answers.readline())
        except (OSError, ValueError) as error:
            raise HelperError from error
        if "error" in message:
            raise HelperError(message["error"])
        return message

    def kill(self) -> None:
        """End it now, which wakes a thread that waits in `receive`."""
        self._process.kill()

    def close(self, grace_seconds: float = 0.0) -> None:
        if not grace_seconds:
            self.kill()
        with suppress(OSError):
            self._requests.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace_seconds)
        self.kill()
        self._process.wait()
        self._answers.close()


def download(
    role: str, step: str, on_progress: OnProgress, cancel: Cancellation, **request: Any
) -> None:
    try:
        run_with_progress(role, step, on_progress, cancel, **request)
    except HelperError as error:
        message = _(
            "The download failed ({reason}). Check the name, your connection and your free disk "
            "space, then try again."
        )
        raise UnavailableError(message.format(reason=error.reason)) from error


def run_with_progress(
    role: str, step: str, on_progress: OnProgress, cancel: Cancellation, **request: Any
) -> None:
    """Long work in a helper, so that Cancel works even if it hangs. Raises HelperError."""
    cancel.check()
    on_progress(Progress(step))
    helper = Helper(role)
    try:
        with cancel.waking(helper.kill):
            helper.send(**request)
            while True:
                report = helper.receive()
                on_progress(Progress(step, report["done"], report["total"]))
                if report.get("finished"):
                    return
    except HelperError:
        cancel.check()
        raise
    finally:
        helper.close()
