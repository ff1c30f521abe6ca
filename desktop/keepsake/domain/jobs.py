"""The steps that follow storing a memory. Each is a row in the vault until it is done."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class JobKind(StrEnum):
    INTAKE = "intake"  # Embed a memory, and screen it if it is not screened.
    LEARN = "learn"  # Find an episode's facts by rules and the embedder.
    LEARN_WITH_MODEL = "learn_with_model"  # Ask the chat model for the facts that rules missed.
    SUMMARISE = "summarise"  # The target is a conversation or a document.


class Priority(IntEnum):
    """Lower runs first."""

    LIVE = 0
    IMPORT = 1


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: JobKind
    target: int
    priority: Priority
    attempts: int
    error: str | None
