"""Sending prompts to the model, and keeping track of what it has cached and how fast it reads."""

import json
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

from keepsake.chat.budget import MESSAGE_OVERHEAD, Budget, Pace, Size, estimate
from keepsake.chat.layout import Record
from keepsake.domain.errors import PromptTooLongError, UnavailableError
from keepsake.domain.models import ChatChunk, ChatModel, ChatRequest, Message, ModelInfo, whole_text
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations

ToolList = tuple[Mapping[str, Any], ...]
PICTURE_TOKENS = 1024
"""Ollama reckons with 768, and starts some models with more."""


class Reader:
    def __init__(self, database: Database, model: ChatModel) -> None:
        self._database = database
        self._model = model
        self._pace: Pace | None = None
        self._cached: list[int] = []
        """Hashes of the messages that Ollama read last, so that no text is kept here."""
        self._cached_tools: ToolList = ()
        self._cached_after = -1

    def has_model(self) -> bool:
        return self._model.describe() is not None

    def describe(self) -> ModelInfo:
        info = self._model.describe()
        if info is None:
            raise UnavailableError(_("No chat model is chosen. Choose one in Settings."))
        return info

    def budget(self, info: ModelInfo, tools: ToolList = ()) -> Budget:
        if self._pace is None and (saved := self._database.read(conversations.last_prompt)):
            self._pace = Record.from_json(saved).pace
        if self._pace is None or self._pace.model != info.name:
            self._pace = Pace(info.name, speed=info.trial.speed if info.trial else 0.0)
        return Budget(
            info.context_tokens, self._pace, self.cost_of(tools), info.tiny, info.thorough
        )

    def cost_of(self, tools: ToolList) -> int:
        return self.pace.tokens(Size(_tool_tokens(tools), from_start=False, with_tools=bool(tools)))

    @property
    def pace(self) -> Pace:
        assert self._pace, "Set by `budget`, which comes before any request."
        return self._pace

    @property
    def is_warm(self) -> bool:
        """Whether Ollama has read nothing else since the last prompt from here."""
        return self._model.requests_sent == self._cached_after

    @property
    def cached_tools(self) -> ToolList:
        return self._cached_tools if self.is_warm else ()

    def unread(self, messages: Sequence[Message], tools: ToolList) -> int:
        """About how many tokens of such a request Ollama would have to read."""
        return self.pace.tokens(self._unread(messages, tools))

    def _unread(self, messages: Sequence[Message], tools: ToolList) -> Size:
        # Tools stand at the start of the prompt, so other tools lose all of the cache.
        kept = self.is_warm and tools == self._cached_tools
        shared = 0
        while kept and shared < min(len(self._cached), len(messages)):
            if self._cached[shared] != _fingerprint(messages[shared]):
                break
            shared += 1
        return Size(size_of(messages[shared:]), False) if shared else _whole(messages, tools)

    def stream(
        self, request: ChatRequest, cancel: Cancellation
    ) -> Generator[ChatChunk, None, None]:
        unread = self._unread(request.messages, request.tools)
        expected_count = self._model.requests_sent + 1
        written: list[ChatChunk] = []
        try:
            with closing(self._model.stream(request, cancel)) as chunks:
                for chunk in chunks:
                    written.append(chunk)
                    if chunk.usage:
                        whole = _whole(request.messages, request.tools)
                        # What a picture costs says nothing of the cost of words.
                        if not any(message.images for message in request.messages):
                            self._pace = self.pace.measured(chunk.usage, whole, unread)
                        read = (*request.messages, Message("assistant", whole_text(written)))
                        self._cached = [_fingerprint(message) for message in read]
                        self._cached_tools, self._cached_after = request.tools, expected_count
                    yield chunk
        except PromptTooLongError:
            self._pace = self.pace.after_overflow()
            raise


def size_of(messages: Sequence[Message]) -> int:
    return sum(
        estimate(message.content + "".join(map(repr, message.tool_calls)))
        + MESSAGE_OVERHEAD
        + PICTURE_TOKENS * len(message.images)
        for message in messages
    )


def _whole(messages: Sequence[Message], tools: ToolList) -> Size:
    return Size(size_of(messages) + _tool_tokens(tools), with_tools=bool(tools))


def _tool_tokens(tools: ToolList) -> int:
    # JSON's marks merge into fewer tokens than prose's do.
    return len(json.dumps(tools)) // 4 if tools else 0


def _fingerprint(message: Message) -> int:
    return hash((message.role, message.content, message.images))
