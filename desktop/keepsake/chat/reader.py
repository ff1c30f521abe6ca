"""Sending prompts to the model, and keeping track of what it has cached and how fast it reads."""

import json
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

from keepsake.chat.budget import MESSAGE_OVERHEAD, Budget, Pace, estimate
from keepsake.chat.layout import Record
from keepsake.domain.errors import PromptTooLongError, UnavailableError
from keepsake.domain.models import ChatChunk, ChatModel, ChatRequest, Message, ModelInfo
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.vault import prompts
from keepsake.vault.database import Database

ToolList = tuple[Mapping[str, Any], ...]


class Reader:
    def __init__(self, database: Database, model: ChatModel) -> None:
        self._database = database
        self._model = model
        self._pace: Pace | None = None
        self._cached: list[int] = []
        """Hashes of the messages that Ollama read last, so that no text is kept here."""
        self._cached_after = -1

    def has_model(self) -> bool:
        return self._model.describe() is not None

    def describe(self) -> ModelInfo:
        info = self._model.describe()
        if info is None:
            raise UnavailableError(_("No chat model is chosen. Choose one in Settings."))
        return info

    def budget(self, info: ModelInfo, tools: ToolList) -> Budget:
        if self._pace is None and (saved := self._database.read(prompts.last_record)):
            self._pace = Record.from_json(saved).pace
        if self._pace is None or self._pace.model != info.name:
            self._pace = Pace(info.name)
        described = int(_tool_tokens(tools) * self._pace.scale)
        return Budget(info.context_tokens, self._pace, described)

    @property
    def pace(self) -> Pace:
        assert self._pace, "Set by `budget`, which comes before any request."
        return self._pace

    def unread(self, messages: Sequence[Message]) -> int:
        """About how many tokens of `messages` Ollama would have to read."""
        cached = self._cached if self._model.requests_sent == self._cached_after else []
        shared = 0
        while shared < min(len(cached), len(messages)):
            if cached[shared] != _fingerprint(messages[shared]):
                break
            shared += 1
        return size_of(messages[shared:])

    def stream(
        self, request: ChatRequest, cancel: Cancellation
    ) -> Generator[ChatChunk, None, None]:
        estimated = size_of(request.messages) + _tool_tokens(request.tools)
        unread = self.unread(request.messages)
        expected_count = self._model.requests_sent + 1
        written: list[str] = []
        try:
            with closing(self._model.stream(request, cancel)) as chunks:
                for chunk in chunks:
                    written.append(chunk.text)
                    if chunk.usage:
                        self._pace = self.pace.measured(chunk.usage, estimated, unread)
                        read = (*request.messages, Message("assistant", "".join(written)))
                        self._cached = [_fingerprint(message) for message in read]
                        self._cached_after = expected_count
                    yield chunk
        except PromptTooLongError:
            self._pace = self.pace.after_overflow()
            raise


def size_of(messages: Sequence[Message]) -> int:
    return sum(
        estimate(message.content + "".join(map(repr, message.tool_calls))) + MESSAGE_OVERHEAD
        for message in messages
    )


def _tool_tokens(tools: ToolList) -> int:
    # JSON's marks merge into fewer tokens than prose's do.
    return len(json.dumps(tools)) // 4 if tools else 0


def _fingerprint(message: Message) -> int:
    return hash((message.role, message.content))
