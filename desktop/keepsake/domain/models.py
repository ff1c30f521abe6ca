"""What Keepsake needs from a chat model and from an embedder."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, TypeAlias

from keepsake.domain.work import Cancellation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STARTER_MODEL = "keepsake-starter"
AUTOMATIC = 0
"""The context size that leaves the choice to Keepsake."""
_TINY_PARAMETERS = 1_000_000_000


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """A hub name or a folder. Reading it loads nothing."""

    @property
    def ready(self) -> bool:
        """Whether it is loaded, so that `embed` will answer without a long wait."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text. Raises UnavailableError if the model is absent."""

    def tag(self, network: Path, texts: Sequence[str]) -> list[Vectors]:
        """For each text, a row for each token: its start, its end and the network's outputs."""


@dataclass(frozen=True, slots=True)
class EmbedderState:
    name: str
    fetched: bool
    indexed: int
    memories: int


@dataclass(frozen=True, slots=True)
class ModelSettings:
    SECTION: ClassVar[str] = "model"

    model: str | None = None
    ollama_host: str | None = None
    remote_consent: str | None = None
    """The host on another computer that the user agreed to use."""
    context_tokens: int = AUTOMATIC
    thorough: bool = False
    """Whether to give the model more memories, and wait longer for it to read them."""
    tools: Mapping[str, bool] = field(default_factory=dict)
    """The models whose tools the user has switched on or off. The rest go by their trials."""


@dataclass(frozen=True, slots=True)
class Trial:
    """What a short trial showed of one model on this computer."""

    speed: float
    """Tokens read in a second."""
    uses_notes: bool
    keeps_schema: bool
    calls_tools: bool
    """Whether it searches when it is asked to, and answers from the result."""
    searches_unasked: bool
    """Whether it searches of itself when its notes lack the answer, and only then."""
    roomy: bool = False
    """Whether it stays wholly on a graphics card with a larger window."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    context_tokens: int
    """The window in use, which is never larger than the model's limit."""
    parameters: int = 0
    """The model's size, or 0 if Ollama does not say."""
    sees: bool = False
    """It has vision."""
    has_tools: bool = False
    uses_tools: bool = False
    """Whether they may be offered: by the user's switch, or else by its trial."""
    overuses_tools: bool = False
    """Its template asks for a call with every message."""
    thorough: bool = False
    rewinds: bool = True
    """Whether Ollama can keep the start of a prompt whose end has changed."""
    trial: Trial | None = None
    trial_key: str = ""
    """Stands for this very model on this very Ollama."""

    @property
    def tiny(self) -> bool:
        return is_tiny(self.parameters)


def is_tiny(parameters: int) -> bool:
    """Such a model, the starter among them, is fit for a first look only."""
    return 0 < parameters < _TINY_PARAMETERS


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
    images: tuple[bytes, ...] = ()


@dataclass(frozen=True, slots=True)
class ChatRequest:
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    schema: Mapping[str, Any] | None = None
    tools: tuple[Mapping[str, Any], ...] = ()
    """Tool descriptions in Ollama's wire format."""
    copies: bool = False
    """The reply is to repeat words of the prompt, which Ollama would otherwise discourage."""
    weighs: bool = False
    """It asks for each chunk's `options`."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int
    prompt_seconds: float
    reply_tokens: int
    cut_off: bool
    """The reply stopped at `max_tokens` or at the end of the window."""
    cached_tokens: int | None = None
    """How many of the prompt's tokens did not have to be read, where Ollama says."""


@dataclass(frozen=True, slots=True)
class ChatChunk:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    """Set on the last chunk only."""
    restarts: bool = False
    """The text before this chunk turned out to be the model's thinking, and is to be dropped."""
    options: Mapping[str, float] | None = None
    """The chances of the likeliest tokens in the place of this chunk's first."""


def whole_text(chunks: Iterable[ChatChunk]) -> str:
    pieces: list[str] = []
    for chunk in chunks:
        if chunk.restarts:
            pieces.clear()
        pieces.append(chunk.text)
    return "".join(pieces)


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

    def preload(self, cancel: Cancellation | None = None) -> None:
        """Load the model, if one is chosen, so that the first reply starts sooner."""

    def on_graphics_card(self) -> bool:
        """Whether the model is loaded, and wholly there."""
