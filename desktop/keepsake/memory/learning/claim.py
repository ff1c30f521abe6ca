"""What a sentence says about someone, before it is weighed against the profile."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from keepsake.domain.memories import Span


class Stance(StrEnum):
    HOLDS = "holds"
    ENDED = "ended"  # "Not any more": it held once.
    DENIED = "denied"  # A plain "not": it may never have held.


class Certainty(StrEnum):
    """How much the wording alone proves, and so how much the gate has to agree."""

    ASKED = "asked"  # The user asked for it to be kept.
    SURE = "sure"
    LIKELY = "likely"
    DOUBTFUL = "doubtful"


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str
    slot: str
    """Empty for an ending that names no slot, such as "I gave up chess"."""
    value: str
    span: Span
    """The sentence that says it."""
    stance: Stance = Stance.HOLDS
    certainty: Certainty = Certainty.SURE
    clause: str = ""
    """The words that the gate judges."""
    implied: bool = False
    """Taken for granted by a question, as the dog is by "how old is my dog?"."""
    due_on: date | None = None
