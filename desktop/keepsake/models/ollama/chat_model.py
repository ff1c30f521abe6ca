"""The chat model, as Ollama serves it."""

import re
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from keepsake.domain.errors import KeepsakeError, ModelError, PromptTooLongError, UnavailableError
from keepsake.domain.models import ChatChunk, ChatRequest, ModelInfo, ModelSettings
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, is_background
from keepsake.models.ollama import runtime, wire
from keepsake.models.ollama.catalogue import Catalogue, missing_model, refuse_cloud
from keepsake.models.ollama.client import SLOW, Client, Patience, RefusedError, broke_off
from keepsake.models.ollama.thinking import ThinkingFilter

_TOO_LONG = re.compile(r"(exceeds?|longer than).{0,30}context", re.IGNORECASE)
_UNLOAD_PATIENCE = Patience(3, 3)
"""Locking waits for this."""


class OllamaChatModel:
    """Reads `settings` for each call, and contacts nothing while they name no model."""

    def __init__(self, settings: Callable[[], ModelSettings]) -> None:
        self._settings = settings
        self._catalogue = Catalogue()
        self._lock = threading.Lock()
        self._calls: dict[Cancellation, bool | None] = {}
        """The calls under way: whether each is in the background, or None if it only asks."""
        self._closed = False
        self._requests_sent = 0
        self._loaded: set[tuple[str, str]] = set()

    @property
    def requests_sent(self) -> int:
        return self._requests_sent

    def installed_models(self) -> list[str]:
        """Local chat models. Starts Ollama if need be; raises UnavailableError without one."""
        return self._catalogue.names(runtime.connect(self._settings()))

    def describe(self) -> ModelInfo | None:
        settings = self._settings()
        if not settings.model:
            return None
        with self._call(Cancellation(), takes_model=False) as call:
            return self._reach(settings, call)[1]

    def preload(self) -> None:
        """Load the model, if one is chosen, so that the first reply starts sooner."""
        settings = self._settings()
        if settings.model:
            with self._call(Cancellation(), takes_model=is_background()) as call:
                client, info = self._reach(settings, call)
                self._loaded.add((client.url, info.name))
                client.call("POST", "chat", wire.load_body(info), call, SLOW)

    def unload(self) -> None:
        """Drop the models that were used, and the prompts they cache. Never fails."""
        with self._lock:
            loaded, self._loaded = self._loaded, set()
            self._requests_sent += len(loaded)
        for url, name in loaded:
            body = {"model": name, "messages": [], "keep_alive": 0}
            with suppress(KeepsakeError):
                Client(url).call("POST", "chat", body, patience=_UNLOAD_PATIENCE)

    def close(self) -> None:
        """Stop the calls under way. An Ollama that was started stays for the next vault."""
        with self._lock:
            self._closed = True
            calls = list(self._calls)
        for call in calls:
            call.cancel()

    def stream(
        self, request: ChatRequest, cancel: Cancellation
    ) -> Generator[ChatChunk, None, None]:
        settings = self._settings()
        with self._call(cancel, takes_model=True) as call:
            client, info = self._reach(settings, call)
            with self._lock:
                self._requests_sent += 1
                self._loaded.add((client.url, info.name))
            thinking = ThinkingFilter()
            answers = client.stream("POST", "chat", wire.chat_body(info, request), call)
            with closing(answers), _explaining(info):
                for chunk in map(wire.read_chunk, answers):
                    text = thinking.feed(chunk.text)
                    if chunk.usage:
                        break
                    if text or chunk.tool_calls:
                        yield replace(chunk, text=text)
                else:
                    raise broke_off()
        # Outside the call, so that a caller who stops here leaves the model free.
        yield replace(chunk, text=text + thinking.finish())

    def complete(self, request: ChatRequest, cancel: Cancellation) -> str:
        chunks = list(self.stream(request, cancel))
        if chunks[-1].usage and chunks[-1].usage.cut_off:
            raise ModelError(_("The model's answer was cut off. Try again, or try another model."))
        return "".join(chunk.text for chunk in chunks)

    def _reach(self, settings: ModelSettings, cancel: Cancellation) -> tuple[Client, ModelInfo]:
        if not settings.model:
            raise UnavailableError(_("No chat model is chosen. Choose one in Settings."))
        refuse_cloud(settings.model)
        client = runtime.connect(settings, cancel)
        info = self._catalogue.describe(client, settings.model, settings.context_tokens, cancel)
        return client, info

    @contextmanager
    def _call(self, cancel: Cancellation, takes_model: bool) -> Iterator[Cancellation]:
        """What stops one call: its caller, `close`, or the user's need of the model."""
        call = Cancellation()
        background = is_background()
        with self._lock:
            self._calls[call] = background if takes_model else None
            user_has_model = False in self._calls.values()
            stopped = [
                other
                for other, yields in self._calls.items()
                if self._closed or (yields and user_has_model)
            ]
        try:
            for other in stopped:
                other.cancel()
            with cancel.waking(call.cancel):
                call.check()
                yield call
        finally:
            with self._lock:
                del self._calls[call]


@contextmanager
def _explaining(info: ModelInfo) -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if _TOO_LONG.search(error.reason):
            message = _(
                "This does not fit the model's window of {tokens} tokens. Shorten it, or raise "
                "the context size in Settings."
            )
            raise PromptTooLongError(message.format(tokens=info.context_tokens)) from error
        if error.status == 404:
            raise missing_model(info.name) from error
        raise
