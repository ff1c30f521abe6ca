"""What the user has said about learning."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class LearningSettings:
    SECTION: ClassVar[str] = "learning"

    paused: bool = False
    never: tuple[str, ...] = ()
    """Slots, topics or words that are never learned."""
