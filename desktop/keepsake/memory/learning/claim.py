"""What a message may say about someone: as a reader proposes it, and as the verifier passes it."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, IntEnum, StrEnum, auto

from keepsake.domain.agenda import Schedule
from keepsake.domain.memories import Span
from keepsake.domain.people import Person


class Stance(StrEnum):
    HOLDS = "holds"
    ENDED = "ended"  # "Not any more": it held once.
    DENIED = "denied"  # A plain "not": it may never have held.
    MISTAKEN = "mistaken"  # "Sorry, I meant": it never held.


class Reader(Enum):
    TAGGER = auto()
    RULE = auto()
    MODEL = auto()
    EARLIER = auto()  # Whatever learned a fact before the message was read again.


class Certainty(IntEnum):
    DOUBTFUL = auto()  # For Review.
    LIKELY = auto()  # Enough to add a fact.
    SURE = auto()  # Enough to replace or end one, which hides something that may be true.
    ASKED = auto()  # The user asked for it to be kept.


@dataclass(frozen=True, slots=True)
class Proposal:
    reader: Reader
    slot: str
    value: str
    span: Span
    """Where the message has the value, or else the words that imply it."""
    person: Person | None = None
    """None leaves it to the verifier."""
    stance: Stance = Stance.HOLDS
    is_known: bool = False
    """It speaks of a fact in the profile, which the message need not name."""


@dataclass(frozen=True, slots=True)
class Claim:
    person: Person
    slot: str
    value: str
    span: Span
    """The sentence that says it."""
    stance: Stance = Stance.HOLDS
    certainty: Certainty = Certainty.SURE
    implied: bool = False
    """Taken for granted by a question, as the dog is by "how old is my dog?"."""
    corrects: bool = False
    """Its message apologises for a slip, so a value that it replaces was never true."""
    schedule: Schedule | None = None
    expires_on: date | None = None

    @property
    def due_on(self) -> date | None:
        return self.schedule.day if self.schedule else None
