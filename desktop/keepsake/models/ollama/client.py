"""Requests to one Ollama server.

The `ollama` package's client has no timeout, follows redirects and proxy variables, sends
OLLAMA_API_KEY to any host, and cannot be woken. So requests are made here, and that package
checks the answers (see `wire`).
"""

import json
import socket
import ssl
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from keepsake.domain.errors import KeepsakeError, ModelError, UnavailableError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation

_CONNECT_SECONDS = 5.0
_QUOTED_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Patience:
    """How long Ollama may be silent: before its answer begins, and within it."""

    first_seconds: float
    next_seconds: float


QUICK = Patience(20, 20)
SLOW = Patience(600, 120)
"""On two cores a 1.7B model takes four minutes to read a full window."""


class RefusedError(ModelError):
    """Ollama answered with an error. `status` is 200 for one that came mid-stream."""

    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason[:_QUOTED_CHARACTERS].strip().rstrip(".")
        message = _("Ollama reported an error: {reason}. Try again, or choose another model.")
        super().__init__(message.format(reason=self.reason))


class Client:
    def __init__(self, url: str) -> None:
        self.url = url

    def answers(self) -> bool:
        """Whether an Ollama is there."""
        try:
            return "version" in self.call("GET", "version", patience=Patience(3, 3))
        except KeepsakeError:
            return False

    def call(
        self,
        method: str,
        endpoint: str,
        body: Mapping[str, Any] | Iterable[bytes] | None = None,
        cancel: Cancellation | None = None,
        patience: Patience = QUICK,
    ) -> dict[str, Any]:
        with closing(self.stream(method, endpoint, body, cancel, patience)) as answers:
            return next(answers, {})

    def stream(
        self,
        method: str,
        endpoint: str,
        body: Mapping[str, Any] | Iterable[bytes] | None = None,
        cancel: Cancellation | None = None,
        patience: Patience = SLOW,
    ) -> Generator[dict[str, Any], None, None]:
        """Each JSON object of the answer. Closing the generator makes Ollama stop working."""
        cancel = cancel or Cancellation()
        cancel.check()
        line = _Line(cancel)
        try:
            with (
                cancel.waking(line.cut),
                self._connect(patience) as http,
                http.stream(
                    method,
                    f"{self.url}/api/{endpoint}",
                    content=json.dumps(body).encode() if isinstance(body, Mapping) else body,
                    extensions={"trace": line.trace},
                ) as response,
            ):
                line.answered = True
                response.request.extensions["timeout"]["read"] = patience.next_seconds
                for answer in self._read(response):
                    cancel.check()
                    yield answer
        except httpx.HTTPError as error:
            cancel.check()
            raise self._explain(error, line.answered) from error
        cancel.check()

    def not_ollama(self) -> UnavailableError:
        message = _("What answers at {host} is not Ollama. Check the address in Settings.")
        return UnavailableError(message.format(host=self.url))

    def _connect(self, patience: Patience) -> httpx.Client:
        # Reading the certificates takes longer than a whole request to loopback.
        secure = self.url.startswith("https:")
        return httpx.Client(
            headers={"Content-Type": "application/json"},
            timeout=httpx.Timeout(patience.first_seconds, connect=_CONNECT_SECONDS),
            verify=ssl.create_default_context()
            if secure
            else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            follow_redirects=False,
        )

    def _read(self, response: httpx.Response) -> Generator[dict[str, Any], None, None]:
        if 300 <= response.status_code < 400:
            raise self.not_ollama()
        if response.is_error:
            reason = (_parse(response.read()) or {}).get("error", response.reason_phrase)
            raise RefusedError(response.status_code, str(reason))
        begun = False
        for text in _lines(response.iter_bytes()):
            answer = _parse(text)
            if answer is None:
                raise broke_off() if begun else self.not_ollama()
            if answer.get("error"):
                raise RefusedError(response.status_code, str(answer["error"]))
            begun = True
            yield answer

    def _explain(self, error: httpx.HTTPError, answered: bool) -> KeepsakeError:
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            message = _(
                "Ollama isn't running at {host}. Start it, or change the address in Settings."
            )
            return UnavailableError(message.format(host=self.url))
        if isinstance(error, httpx.TimeoutException):
            message = _("Ollama stopped answering. Try again, or restart Ollama.")
            return ModelError(message) if answered else UnavailableError(message)
        return broke_off()


def broke_off() -> ModelError:
    return ModelError(_("Ollama stopped before it had finished. Check that it runs, and retry."))


class _Line:
    """One request's socket. Only shutting it down wakes a thread that is blocked reading it."""

    def __init__(self, cancel: Cancellation) -> None:
        self.answered = False
        self._cancel = cancel
        self._socket: socket.socket | None = None

    def trace(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self._cancel.requested:
                self.cut()

    def cut(self) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


def _lines(chunks: Iterable[bytes]) -> Generator[bytes, None, None]:
    """Split at line feeds only: httpx would also split a reply at U+0085 or U+2028."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from filter(bytes.strip, whole)
    if rest.strip():
        yield rest


def _parse(text: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(text)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None
