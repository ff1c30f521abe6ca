"""Ollama's wire format, to and from Keepsake's records."""

import os
import sys
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from keepsake.domain.errors import ModelError
from keepsake.domain.models import ChatChunk, ChatRequest, Message, ModelInfo, ToolCall, Usage
from keepsake.domain.translation import _

if TYPE_CHECKING:
    from ollama import ChatResponse

_KEEP_ALIVE = "30m"
"""Ollama's own five minutes would lose the cached prompt over a cup of tea."""

_importing = threading.Lock()


def load_body(info: ModelInfo) -> dict[str, Any]:
    """Loads the model. A later request with another `num_ctx` would load it again."""
    return {
        "model": info.name,
        "messages": [],
        "keep_alive": _KEEP_ALIVE,
        "options": {"num_ctx": info.context_tokens},
    }


def chat_body(info: ModelInfo, request: ChatRequest) -> dict[str, Any]:
    body: dict[str, Any] = load_body(info) | {
        "messages": [_message(message) for message in request.messages],
        "stream": True,
        "think": False,
        # Without these two, Ollama drops what does not fit and says nothing.
        "truncate": False,
        "shift": False,
    }
    body["options"] |= {"num_predict": request.max_tokens, "temperature": request.temperature}
    if request.schema is not None:
        body["format"] = dict(request.schema)
    if request.tools:
        body["tools"] = [dict(tool) for tool in request.tools]
    return body


def read_chunk(answer: Mapping[str, Any]) -> ChatChunk:
    try:
        response = _response_type().model_validate({"message": {"role": "assistant"}, **answer})
    except ValueError:
        message = _("Ollama's answer could not be read. Try again, or update Ollama.")
        raise ModelError(message) from None
    usage = Usage(
        prompt_tokens=response.prompt_eval_count or 0,
        prompt_seconds=(response.prompt_eval_duration or 0) / 1e9,
        reply_tokens=response.eval_count or 0,
        cut_off=response.done_reason == "length",
    )
    calls = tuple(
        ToolCall(call.function.name, call.function.arguments)
        for call in response.message.tool_calls or ()
    )
    return ChatChunk(response.message.content or "", calls, usage if response.done else None)


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        sent["tool_calls"] = [
            {"function": {"name": call.name, "arguments": dict(call.arguments)}}
            for call in message.tool_calls
        ]
    if message.tool_name:
        sent["tool_name"] = message.tool_name
    return sent


def _response_type() -> "type[ChatResponse]":
    """Importing `ollama` is slow, and makes a client that fails on a SOCKS proxy or a bad host."""
    with _importing:
        hidden = {}
        if "ollama" not in sys.modules:
            names = [n for n in os.environ if n.lower().endswith("_proxy") or n == "OLLAMA_HOST"]
            hidden = {name: os.environ.pop(name) for name in names}
        try:
            from ollama import ChatResponse
        finally:
            os.environ.update(hidden)
    return ChatResponse
