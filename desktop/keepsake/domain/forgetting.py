"""What one act of forgetting takes, as the Forget dialog shows it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from keepsake.domain.memories import Container, Span, StoredMemory


class Part(StrEnum):
    """Why a memory is in the plan."""

    CHOSEN = "chosen"
    HISTORY = "history"
    EVIDENCE = "evidence"
    DERIVED = "derived"
    REPLY = "reply"
    FILE = "file"  # The picture, scan or recording that some of the text was read from.
    ATTACHED = "attached"
    SIMILAR = "similar"  # It may say the same in other words, and goes only if it is ticked.


@dataclass(frozen=True, slots=True)
class Choice:
    """The memories, container or topic that the user asked to forget, and the unticked rows."""

    ids: Sequence[int] = ()
    container_id: int | None = None
    topic: str = ""
    spared: Collection[int] = ()
    spared_titles: Collection[int] = ()
    similar: Collection[int] = ()
    sentences: Mapping[int, Sequence[Span]] = field(default_factory=dict)
    """By a chosen memory's id, the sentences that go, where the user has picked them."""


@dataclass(frozen=True, slots=True)
class Removal:
    memory: StoredMemory
    part: Part
    cuts: tuple[Span, ...] = ()
    """The sentences that go, in order. None at all means that the whole memory does."""

    @property
    def whole(self) -> bool:
        return not self.cuts

    @property
    def pieces(self) -> list[str]:
        """The text that goes."""
        return [cut.of(self.memory.text) for cut in self.cuts] or [self.memory.text]


@dataclass(frozen=True, slots=True)
class Plan:
    removals: tuple[Removal, ...] = ()
    titles: tuple[Container, ...] = ()
    """Conversations whose title gives something away."""
    container: Container | None = None
    """The conversation or document that goes as a whole."""

    def as_ticked(self, choice: Choice) -> "Plan":
        return replace(
            self,
            removals=tuple(each for each in self.removals if each.memory.id not in choice.spared),
            titles=tuple(each for each in self.titles if each.id not in choice.spared_titles),
        )
