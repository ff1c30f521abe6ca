"""Ollama's chat format, to and from Keepsake's records, less the model's thinking."""

import math
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from keepsake.domain.errors import ModelError
from keepsake.domain.models import ChatChunk, ChatRequest, Message, ModelInfo, ToolCall, Usage
from keepsake.domain.translation import _
from keepsake.models.ollama.compatibility import Traits

_KEEP_ALIVE = "30m"
"""Ollama's own five minutes would lose the cached prompt over a cup of tea."""

_THINKING_TOKENS = 2048
"""Thinking counts against the limit on a reply, so a model that must think gets this much more."""
_OPTIONS = 10
_OPEN, _CLOSE = "<think>", "</think>"
_LONE_CLOSE = f"\n{_CLOSE}"


def load_body(info: ModelInfo) -> dict[str, Any]:
    """Loads the model. A later request with another `num_ctx` or `shift` would load it again."""
    return {
        "model": info.name,
        "messages": [],
        "keep_alive": _KEEP_ALIVE,
        # Without these two, Ollama drops what does not fit and says nothing.
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": info.context_tokens},
    }


def chat_body(info: ModelInfo, traits: Traits, request: ChatRequest) -> dict[str, Any]:
    body: dict[str, Any] = load_body(info) | {
        "messages": [_message(each) for each in _alternating(request.messages, traits)],
        "stream": True,
        "think": traits.think,
    }
    only_reads = request.max_tokens == 1
    room = request.max_tokens + (_THINKING_TOKENS if traits.think and not only_reads else 0)
    body["options"] |= {"num_predict": room, "temperature": request.temperature}
    if request.copies:
        body["options"]["repeat_penalty"] = 1.0
    if request.weighs:
        body |= {"logprobs": True, "top_logprobs": _OPTIONS}
    if request.schema is not None:
        body["format"] = dict(request.schema)
    if request.tools:
        body["tools"] = [dict(tool) for tool in request.tools]
    return body


def read_chunk(answer: Mapping[str, Any], traits: Traits) -> ChatChunk:
    from ollama import ChatResponse  # Slow to import. The client has done so by now.

    try:
        response = ChatResponse.model_validate({"message": {"role": "assistant"}, **answer})
    except ValueError:
        message = _("Ollama's answer could not be read. Try again, or update Ollama.")
        raise ModelError(message) from None
    cached = answer.get("prompt_eval_cached_count")  # The package's record drops it.
    usage = Usage(
        prompt_tokens=(response.prompt_eval_count or 0) if traits.counts_whole_prompt else 0,
        prompt_seconds=(response.prompt_eval_duration or 0) / 1e9,
        reply_tokens=response.eval_count or 0,
        cut_off=response.done_reason == "length",
        cached_tokens=cached if isinstance(cached, int) else None,
    )
    calls = tuple(
        ToolCall(call.function.name, call.function.arguments)
        for call in response.message.tool_calls or ()
    )
    likeliest = (response.logprobs[0].top_logprobs or []) if response.logprobs else []
    options = {each.token: math.exp(min(each.logprob, 0)) for each in likeliest}
    text = response.message.content or ""
    return ChatChunk(text, calls, usage if response.done else None, options=options or None)


def _alternating(messages: Sequence[Message], traits: Traits) -> list[Message]:
    """Some templates fail unless the user speaks first and the roles take turns."""
    merged: list[Message] = []
    for message in messages:
        if message.role == "system" and not traits.reads_system:
            message = replace(message, role="user")
        last = merged[-1] if merged else None
        if last and last.role == message.role != "tool" and not last.tool_calls:
            merged[-1] = replace(
                message,
                content=f"{last.content}\n\n{message.content}",
                images=last.images + message.images,
            )
            continue
        if last and (last.role, message.role) == ("system", "assistant"):
            merged.append(Message("user", "…"))
        merged.append(message)
    return merged


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        sent["tool_calls"] = [
            {"function": {"name": call.name, "arguments": dict(call.arguments)}}
            for call in message.tool_calls
        ]
    if message.images:
        sent["images"] = [b64encode(image).decode() for image in message.images]
    if message.tool_name:
        sent["tool_name"] = message.tool_name
    return sent


class ThinkingFilter:
    """Drops `<think>…</think>` before an answer, however the chunks split it.

    Some templates write the opening tag themselves, and only the closing one shows that the text
    so far was thinking. `restarts` then rises. Once the answer has named the tag, or if the user
    has, it is ordinary text. For a model that is `suspected` of this, all waits for that tag.
    """

    def __init__(self, *, suspected: bool = False, was_asked_about: bool = False) -> None:
        self.restarts = 0
        self._held = ""
        self._suspected = suspected
        self._thinking = False
        self._answering = False
        self._may_restart = not was_asked_about
        self._recent = ""

    def feed(self, chunk: str) -> str:
        self._held += chunk
        while not self._answering:
            if self._thinking:
                _, closed, rest = self._held.partition(_CLOSE)
                if not closed:
                    self._held = self._held[-len(_CLOSE) :]
                    return ""
                self._held, self._thinking, self._may_restart = rest, False, False
            self._held = self._held.lstrip()
            if self._held.startswith((_OPEN, _CLOSE)):
                self._thinking = True
            elif _OPEN.startswith(self._held) or _CLOSE.startswith(self._held):
                return ""
            else:
                self._answering = True
        return self._released()

    def finish(self) -> str:
        """What was held back in case it began a tag."""
        held, self._held = self._held, ""
        return "" if self._thinking else held

    def _released(self) -> str:
        before, closed, rest = self._held.partition(_LONE_CLOSE)
        self._may_restart &= _OPEN not in self._recent + before
        if not self._may_restart:
            return self.finish()
        if closed:
            self.restarts += 1
            self._held, self._answering, self._may_restart = "", False, False
            return self.feed(rest)
        if self._suspected:
            return ""
        line = before.rfind("\n")
        end = line if line >= 0 and _LONE_CLOSE.startswith(before[line:]) else len(before)
        self._held, self._recent = before[end:], (self._recent + before[:end])[-len(_OPEN) :]
        return before[:end]
