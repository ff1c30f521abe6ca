"""What Keepsake needs from a chat model and from an embedder."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, TypeAlias

from keepsake.domain.work import Cancellation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STARTER_MODEL = "keepsake-starter"


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """A hub name or a folder. Reading it loads nothing."""

    @property
    def ready(self) -> bool:
        """Whether it is loaded, so that `embed` will answer without a long wait."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text. Raises UnavailableError if the model is absent."""


@dataclass(frozen=True, slots=True)
class ModelSettings:
    SECTION: ClassVar[str] = "model"

    model: str | None = None
    ollama_host: str | None = None
    remote_consent: str | None = None
    """The host on another computer that the user agreed to use."""
    context_tokens: int = 4096


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    context_tokens: int
    """The window in use: the user's setting, or the model's limit if that is smaller."""
    tools: bool = False
    parameters: int = 0
    """The model's size, or 0 if Ollama does not say."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_name: str | None = None


@dataclass(frozen=True, slots=True)
class ChatRequest:
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    schema: Mapping[str, Any] | None = None
    tools: tuple[Mapping[str, Any], ...] = ()
    """Tool descriptions in Ollama's wire format."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int
    prompt_seconds: float
    reply_tokens: int
    cut_off: bool
    """The reply stopped at `max_tokens` or at the end of the window."""


@dataclass(frozen=True, slots=True)
class ChatChunk:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    """Set on the last chunk only."""


class ChatModel(Protocol):
    """A call made under `in_background` raises CancelledError when the user's call arrives."""

    @property
    def requests_sent(self) -> int:
        """A running count, by which the chat notices that its cached prefix was displaced."""

    def describe(self) -> ModelInfo | None:
        """None if no model is chosen. Raises UnavailableError if it cannot be used now."""

    def stream(
        self, request: ChatRequest, cancel: Cancellation
    ) -> Generator[ChatChunk, None, None]:
        """The reply without its thinking.

        Raises UnavailableError, CancelledError, PromptTooLongError, or ModelError for a reply that
        breaks off.
        """

    def complete(self, request: ChatRequest, cancel: Cancellation) -> str:
        """The whole reply, as `stream` gives it. Raises ModelError if it was cut off."""
