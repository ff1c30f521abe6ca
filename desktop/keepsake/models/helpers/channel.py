"""The helper's end of the pipes to its parent."""

import json
import os
import threading
from collections.abc import Callable
from typing import Any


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

    def when_parent_goes(self, action: Callable[[], object]) -> None:
        """For a helper that expects no more requests. A hard kill closes the pipe too."""

        def watch() -> None:
            self._requests.read()
            action()

        threading.Thread(target=watch, daemon=True).start()
