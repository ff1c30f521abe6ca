"""Where a helper process starts, and its end of the pipes to its parent."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from keepsake.models.processes.parent import first_line

_NICENESS = 5
"""Leaves the window three quarters of a shared core. More would starve a query behind Ollama."""


class Channel:
    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._answers = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        # Whatever a library prints must not be taken for an answer.
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

    def receive(self) -> dict[str, Any]:
        """Raises EOFError once the parent has gone."""
        line = self._requests.readline()
        if not line:
            raise EOFError
        message: dict[str, Any] = json.loads(line)
        return message

    def send(self, **message: Any) -> None:
        with self._lock:
            self._answers.write(json.dumps(message).encode() + b"\n")
            self._answers.flush()

    def only_request(self) -> dict[str, Any]:
        """For a helper with one task, which ends at once if its parent goes."""
        request = self.receive()
        self.when_parent_goes(lambda: os._exit(1))
        return request

    def when_parent_goes(self, action: Callable[[], object]) -> None:
        """For a helper that expects no more requests. A hard kill closes the pipe too."""

        def watch() -> None:
            self._requests.read()
            action()

        threading.Thread(target=watch, daemon=True).start()


def give_way() -> None:
    """For a helper that keeps the processor busy."""
    if sys.platform != "win32":  # Windows favours the window in front by itself.
        os.nice(_NICENESS)


def main(role: str) -> NoReturn:
    """Run the `serve` function of the module named `role`, which without a dot is a sibling."""
    channel = Channel()
    try:
        import_module(role if "." in role else f"keepsake.models.processes.{role}").serve(channel)
    except Exception as error:  # noqa: BLE001 - the parent reports it
        with suppress(OSError):
            channel.send(error=first_line(error))
    # Unloading PyTorch takes a second, and nothing here needs tidying.
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
