"""Background work: the steps that follow storing a memory, and the log of what was done."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum


class JobKind(StrEnum):
    INTAKE = "intake"  # Embed a memory, screen it if it is not screened, and note its statements.
    LEARN = "learn"  # Find a message's facts at once, without the chat model.
    LEARN_WITH_MODEL = "learn_with_model"  # Have the chat model read it too.
    SUMMARISE = "summarise"  # The target is a conversation or a document.
    RECOGNISE = "recognise"  # Read the text of a picture, or of a scan's next page.
    TRANSCRIBE = "transcribe"  # Write down the next half minute of a recording.
    DESCRIBE = "describe"  # Say what a picture shows.


ON_FILES = (JobKind.RECOGNISE, JobKind.TRANSCRIBE, JobKind.DESCRIBE)


class Priority(IntEnum):
    """Lower runs first."""

    LIVE = 0
    IMPORT = 1
    UPGRADE = 2  # Learning from what an earlier format stored. The chat model waits to be asked.


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: JobKind
    target: int
    priority: Priority
    attempts: int
    error: str | None


class UpkeepEvent(StrEnum):
    SUMMARISED = "summarised"
    SUMMARY_FELL_BACK = "summary_fell_back"
    SUMMARY_OUTDATED = "summary_outdated"
    MERGED = "merged"
    REFLECTED = "reflected"
    FADED = "faded"
    EXPIRED = "expired"


@dataclass(frozen=True, slots=True)
class LogEntry:
    at: datetime
    event: str
    count: int
    memory_id: int | None


@dataclass(frozen=True, slots=True)
class Workload:
    waiting: dict[JobKind, int]
    failed: list[Job]
    obstacles: tuple[str, ...]
    """Why some of it cannot run at present."""
    reading_seconds: float | None = None
    """How long the chat model will take over the messages that wait, once it has read some."""
