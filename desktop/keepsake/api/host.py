"""Offers an open vault's operations to the user's other programs.

A guest first sends a passphrase or a token, as plain JSON. After that it sends calls, as
(number, group, operation, arguments, keywords), and gets (number, result or error), or
(None, event). Each guest has threads of its own, so none can hold up the vault or another.
"""

import hmac
import json
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from typing import Any

from keepsake.api import sockets, wire
from keepsake.api.agents import revoked
from keepsake.api.session import Operations, Session
from keepsake.api.sockets import Connection
from keepsake.domain.clients import Identity
from keepsake.domain.diagnostics import explained
from keepsake.domain.errors import (
    InvalidInputError,
    KeepsakeError,
    UnavailableError,
    WrongPassphraseError,
)
from keepsake.domain.events import GuestsChanged
from keepsake.domain.translation import _
from keepsake.vault.tables import agents

MOST_GUESTS = 64
GREETING_SECONDS = 5.0
AGENT_BYTES, _USER_BYTES = 64 * 1024, 256 * 1024 * 1024
_MOST_AT_ONCE = 8
_MOST_UNREAD = 20_000  # Events and results. A guest that lets this many pile up is dropped.
_LAST_WORDS_SECONDS = 1.0
_WRONG_PASSPHRASE_SECONDS = 0.5  # No quicker to guess at than the file itself.


class Host:
    def __init__(self, session: Session, join: Callable[[Identity], Any]) -> None:
        self._session, self._join = session, join
        self._path = session.parts.database.path
        self._listener = sockets.listen(self._path)
        self._guests: set[_Guest] = set()
        self._closed = False
        self._checking = threading.Lock()
        self._accepting = _started(self._accept)

    def drop(self, name: str) -> None:
        for guest in list(self._guests):
            if guest.who and guest.who.is_agent and guest.who.name.lower() == name.lower():
                guest.end()

    def close(self) -> None:
        was_closed, self._closed = self._closed, True
        if not was_closed:
            if waking := sockets.dial(self._path):
                self._accepting.join()
                waking.close()
            with suppress(OSError):
                self._listener.close()
            for guest in list(self._guests):
                guest.end()

    def _accept(self) -> None:
        while not self._closed:
            try:
                guest = _Guest(self._listener.accept())
            except OSError:  # Such as too many open files.
                time.sleep(_LAST_WORDS_SECONDS)
                continue
            if len(self._guests) >= MOST_GUESTS or self._closed:
                guest.turn_away(UnavailableError("Keepsake is taking no more connections."))
            else:
                self._guests.add(guest)
                _started(self._attend, guest)

    def _attend(self, guest: "_Guest") -> None:
        try:
            with guest:
                guest.who = self._identify(guest.greeting())
                client = self._join(guest.who)
                try:
                    self._session.announce(GuestsChanged())
                    guest.serve(client)
                finally:
                    client.vault.leave()
                    self._session.announce(GuestsChanged())
        finally:
            self._guests.discard(guest)

    def _identify(self, greeting: dict[str, str]) -> Identity:
        parts = self._session.parts
        if "token" in greeting:
            if not (agent := parts.database.read(agents.holder_of, greeting["token"])):
                raise revoked()
            return Identity(agent.name, greeting["token"])
        given, own = greeting.get("passphrase", ""), parts.safekeeping.passphrase
        with self._checking:
            if not hmac.compare_digest(*(ascii(each) for each in (given, own))):
                time.sleep(_WRONG_PASSPHRASE_SECONDS)
                raise WrongPassphraseError(_("That is not the passphrase of this vault."))
        return Identity(_("Command line"))


class _Guest:
    """One connection. Leaving its `with` block tells the guest of any error, and hangs up."""

    def __init__(self, connection: Connection) -> None:
        self.who: Identity | None = None
        self._connection = connection
        self._outgoing: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._slots = threading.Semaphore(_MOST_AT_ONCE)
        self._ending = threading.Lock()

    def __enter__(self) -> None:
        self._writer = _started(self._write)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, KeepsakeError):
            self._send(0, error)
        self._outgoing.put(None)
        self._writer.join(_LAST_WORDS_SECONDS)
        self.end()
        self._writer.join()
        with self._ending:
            self._connection.close()
        return isinstance(error, KeepsakeError | EOFError | OSError)

    def turn_away(self, error: KeepsakeError) -> None:
        with suppress(OSError), self._connection:
            self._connection.send_bytes(wire.packed((0, error)))

    def end(self) -> None:
        with self._ending:
            sockets.hang_up(self._connection)

    def greeting(self) -> dict[str, str]:
        patience = threading.Timer(GREETING_SECONDS, self.end)
        patience.daemon = True
        patience.start()
        try:
            return {key: str(value) for key, value in json.loads(self._receive()).items()}
        except (ValueError, AttributeError, RecursionError):
            raise _malformed() from None
        finally:
            patience.cancel()

    def serve(self, client: Any) -> None:
        assert self.who
        self._send(0, None)
        if not self.who.is_agent:  # Even an event's ids would tell an agent something.
            client.subscribe(lambda event: self._send(None, event))
        while True:
            try:
                number, group, name, arguments, keywords = wire.unpacked(self._receive())
                operations = vars(client)[group]
                if not isinstance(operations, Operations) or name.startswith("_"):
                    raise TypeError
                call = signature(operation := getattr(operations, name)).bind(
                    *arguments, **keywords
                )
            except (ValueError, TypeError, LookupError, AttributeError):
                raise _malformed() from None
            if self.who.is_agent and group != "serving":
                raise _malformed()
            self._slots.acquire()  # A flood waits in its own socket.
            _started(self._answer, number, lambda run=operation, c=call: run(*c.args, **c.kwargs))

    def _answer(self, number: int, call: Callable[[], object]) -> None:
        try:
            self._send(number, call())
        except KeepsakeError as error:
            self._send(number, error)
        except Exception as error:  # noqa: BLE001 - logged, and the host carries on
            self._send(number, KeepsakeError(explained(error)))
        finally:
            self._slots.release()

    def _receive(self) -> bytes:
        most = _USER_BYTES if self.who and not self.who.is_agent else AGENT_BYTES
        return bytes(self._connection.recv_bytes(most))

    def _send(self, number: int | None, value: object) -> None:
        """Never waits, since the vault's own thread sends the events."""
        if self._outgoing.qsize() > _MOST_UNREAD:
            self.end()
        else:
            self._outgoing.put((number, value))

    def _write(self) -> None:
        with suppress(OSError):
            while message := self._outgoing.get():
                self._connection.send_bytes(wire.packed(message))


def _malformed() -> InvalidInputError:
    return InvalidInputError("The request was malformed, or is from another version of Keepsake.")


def _started(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="host", daemon=True)
    thread.start()
    return thread
