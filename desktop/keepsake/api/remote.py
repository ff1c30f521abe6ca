"""A client of a vault that another process hosts. It loads none of the core."""

import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from keepsake.api import sockets, wire
from keepsake.api.sockets import Connection
from keepsake.domain.errors import KeepsakeError, VaultClosedError
from keepsake.domain.events import Event


def connect(vault: Path, greeting: Callable[[], dict[str, str]]) -> "RemoteClient | None":
    """None if the vault has no host. `greeting` gives a "passphrase" or a "token", and may ask."""
    if (probe := sockets.dial(vault)) is None:
        return None
    probe.close()
    said = greeting()  # The host would not wait for a passphrase to be typed.
    connection = sockets.dial(vault)
    return connection and RemoteClient(connection, said)


class RemoteClient:
    """It has the groups and operations of a `Client`."""

    def __init__(self, connection: Connection, greeting: dict[str, str]) -> None:
        self.is_connected = True
        self._connection = connection
        self._numbers = itertools.count(1)
        self._awaited: dict[int, Future[Any]] = {}
        self._listeners: list[Callable[[Event], object]] = []
        self._lock = threading.Lock()
        self._awaited[0] = welcome = Future[Any]()
        threading.Thread(target=self._read, name="host's answers", daemon=True).start()
        self._send(json.dumps(greeting).encode())
        welcome.result()

    def __getattr__(self, group: str) -> Any:
        return _Group(partial(self._call, group))

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def _call(self, group: str, name: str, /, *arguments: object, **keywords: object) -> Any:
        if (group, name) == ("vault", "leave"):  # The host sees to the rest.
            with self._lock:
                return sockets.hang_up(self._connection)
        number, answer = next(self._numbers), Future[Any]()
        self._awaited[number] = answer
        if not self.is_connected:
            raise _cut_off()
        self._send(wire.packed((number, group, name, arguments, keywords)))
        return answer.result()

    def _send(self, data: bytes) -> None:
        with self._lock, suppress(OSError):  # The reader finds the connection broken, and says so.
            self._connection.send_bytes(data)

    def _read(self) -> None:
        last_word: KeepsakeError | None = None
        with suppress(EOFError, OSError, ValueError):
            while True:
                number, value = wire.unpacked(self._connection.recv_bytes())
                if number is None:
                    for listener in list(self._listeners):
                        with suppress(OSError):  # Its terminal may have gone.
                            listener(value)
                elif number not in self._awaited:
                    last_word = value
                elif isinstance(value, KeepsakeError):
                    self._awaited.pop(number).set_exception(value)
                else:
                    self._awaited.pop(number).set_result(value)
        self.is_connected = False
        with self._lock:
            self._connection.close()
        while self._awaited:
            self._awaited.popitem()[1].set_exception(last_word or _cut_off())


class _Group:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, name)


def _cut_off() -> VaultClosedError:
    return VaultClosedError("Keepsake was locked or closed, or it ended this connection.")
