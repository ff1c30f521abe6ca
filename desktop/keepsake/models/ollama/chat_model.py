"""The chat model, as Ollama serves it."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from keepsake.domain import hosts
from keepsake.domain.errors import KeepsakeError, ModelError, PromptTooLongError, UnavailableError
from keepsake.domain.locations import data_folder
from keepsake.domain.models import (
    ChatChunk,
    ChatRequest,
    ModelInfo,
    ModelSettings,
    Trial,
    whole_text,
)
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, is_background
from keepsake.models.ollama import runtime, wire
from keepsake.models.ollama.catalogue import Catalogue, missing_model, refuse_cloud, short_name
from keepsake.models.ollama.client import SLOW, Client, Patience, RefusedError, broke_off
from keepsake.models.ollama.compatibility import Traits
from keepsake.models.ollama.wire import ThinkingFilter

_TOO_LONG = re.compile(r"(exceeds?|longer than).{0,30}context", re.IGNORECASE)
_TOO_LARGE = re.compile(
    r"more (system )?memory|out of memory|(unable|failed) to allocate|signal: killed", re.IGNORECASE
)
_STUCK_AFTER = 30  # Ollama ends a reply, without a word, after this many equal tokens.
_SLOWEST_READING = 5  # Tokens a second. A long prompt is waited for at this rate.
_UNLOAD_PATIENCE = Patience(3, 3)
"""Locking waits for this."""


class OllamaChatModel:
    """Reads `settings` for each call, and contacts nothing while they name no model."""

    def __init__(self, settings: Callable[[], ModelSettings]) -> None:
        self.trials = Trials()
        self._settings = settings
        self._catalogue = Catalogue()
        self._lock = threading.Lock()
        self._calls: dict[Cancellation, bool | None] = {}
        """The calls under way: whether each is in the background, or None if it only asks."""
        self._closed = False
        self._requests_sent = 0
        self._loaded: set[tuple[str, str]] = set()
        self._thinks_aloud: dict[str, bool] = {}
        """What each model was seen to do when it was asked not to think."""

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

    def preload(self, cancel: Cancellation | None = None) -> None:
        settings = self._settings()
        if settings.model:
            with self._call(cancel or Cancellation(), takes_model=is_background()) as call:
                client, info, _traits = self._reach(settings, call)
                self._loaded.add((client.url, info.name))
                with _explaining(info):
                    client.call("POST", "chat", wire.load_body(info), call, SLOW)

    def on_graphics_card(self) -> bool:
        settings = self._settings()
        with runtime.connect(settings).library() as ollama:
            running = ollama.ps().models
        return any(
            short_name(each.name or "") == short_name(settings.model or "")
            and 0 < (each.size or 0) <= (each.size_vram or 0)
            for each in running
        )

    def unload(self) -> None:
        """Drop the models that were used, and the prompts they cache. Never fails."""
        with self._lock:
            loaded, self._loaded = self._loaded, set()
            self._requests_sent += len(loaded)
        for url, name in loaded:
            with suppress(KeepsakeError), Client(url).library(patience=_UNLOAD_PATIENCE) as ollama:
                ollama.chat(name, keep_alive=0)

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
            client, info, traits = self._reach(settings, call)
            with self._lock:
                self._requests_sent += 1
                self._loaded.add((client.url, info.name))
            aloud = self._thinks_aloud.get(info.trial_key)
            if aloud and traits.can_think:
                traits = replace(traits, think=traits.think or True)
            thinking = ThinkingFilter(
                suspected=traits.may_think_aloud if aloud is None else aloud and not traits.think,
                was_asked_about=any("think>" in each.content for each in request.messages[-1:]),
            )
            body = wire.chat_body(info, traits, request)
            answers = client.stream("POST", "chat", body, call, _patience(info))
            with closing(answers), _explaining(info):
                for chunk in _to_the_end(answers, traits):
                    restarts = thinking.restarts
                    text = thinking.feed(chunk.text)
                    chunk = replace(chunk, text=text, restarts=thinking.restarts > restarts)
                    if chunk.restarts:
                        self._thinks_aloud[info.trial_key] = True
                    if chunk.usage:
                        break
                    if text or chunk.tool_calls or chunk.restarts or chunk.options:
                        yield chunk
        if chunk.usage and not (chunk.usage.cut_off or request.schema):
            self._thinks_aloud.setdefault(info.trial_key, False)
        # Outside the call, so that a caller who stops here leaves the model free.
        yield replace(chunk, text=text + thinking.finish())

    def complete(self, request: ChatRequest, cancel: Cancellation) -> str:
        chunks = list(self.stream(request, cancel))
        if chunks[-1].usage and chunks[-1].usage.cut_off:
            raise ModelError(_("The model's answer was cut off. Try again, or try another model."))
        return whole_text(chunks)

    def _reach(
        self, settings: ModelSettings, cancel: Cancellation
    ) -> tuple[Client, ModelInfo, Traits]:
        if not settings.model:
            raise UnavailableError(_("No chat model is chosen. Choose one in Settings."))
        refuse_cloud(settings.model)
        client = runtime.connect(settings, cancel)
        entry = self._catalogue.entry(client, settings.model, cancel)
        traits, computer = entry.traits, hosts.remote_host(settings) or ""
        key = f"{entry.digest or entry.name} {traits.version.text} {computer}"
        return client, traits.info(settings.model, settings, key, self.trials.get(key)), traits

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


def _patience(info: ModelInfo) -> Patience:
    reading = info.context_tokens / _SLOWEST_READING
    return replace(SLOW, first_seconds=max(SLOW.first_seconds, reading))


def _to_the_end(answers: Iterable[Mapping[str, Any]], traits: Traits) -> Iterator[ChatChunk]:
    """Raises if it is asked for more than Ollama sent."""
    last, equal = None, 0
    for answer in answers:
        yield wire.read_chunk(answer, traits)
        token = str(answer.get("message")).replace(" ", "")
        last, equal = token, equal + 1 if token == last else 1
    if equal >= _STUCK_AFTER:
        raise ModelError(_("The model got stuck repeating itself. Retry, or choose another model."))
    raise broke_off()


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
        if _TOO_LARGE.search(error.reason):
            message = _(
                "“{name}” does not fit in the free memory ({reason}). Close other programs, or "
                "choose a smaller model or context size in Settings."
            )
            raise UnavailableError(message.format(name=info.name, reason=error.reason)) from error
        if error.status == 404:
            raise missing_model(info.name) from error
        raise


class Trials:
    """The results of trials. They tell of this computer and not the user, so vaults share them."""

    def __init__(self) -> None:
        self._own: dict[str, Trial] = {}
        """So that a full disk does not bring the trial round again and again."""

    def get(self, key: str) -> Trial | None:
        """A mangled file counts as none, since the trial can be run again."""
        try:
            return self._own.get(key) or Trial(**json.loads(_trial_file(key).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, key: str, trial: Trial) -> None:
        self._own[key] = trial
        with suppress(OSError):
            data_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
            _trial_file(key).parent.mkdir(exist_ok=True)
            _trial_file(key).write_text(json.dumps(asdict(trial)), encoding="utf-8")


def _trial_file(key: str) -> Path:
    return data_folder() / "trials" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
