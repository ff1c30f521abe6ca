"""What the user has said about learning."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from keepsake.vault import settings
from keepsake.vault.times import to_stored
from keepsake.vault.transaction import Transaction


@dataclass(frozen=True, slots=True)
class LearningSettings:
    SECTION: ClassVar[str] = "learning"

    switched_at: tuple[int, ...] = ()
    """When learning was paused, resumed, paused again and so on, as stored times."""
    never: tuple[str, ...] = ()
    """Slots, topics or words that are never learned."""

    @property
    def paused(self) -> bool:
        return len(self.switched_at) % 2 == 1

    def was_paused(self, at: datetime) -> bool:
        return sum(switch <= to_stored(at) for switch in self.switched_at) % 2 == 1


def set_paused(tx: Transaction, paused: bool) -> None:
    saved = settings.load(tx, LearningSettings)
    if paused != saved.paused:
        settings.change(tx, LearningSettings, switched_at=(*saved.switched_at, to_stored(tx.now)))
