"""The personal layer of the check. It is fitted afresh from the user's decisions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.models import Vectors
from keepsake.memory.screening.examples import ORDINARY, examples
from keepsake.memory.screening.features import wording
from keepsake.vault.tables.rulings import Rulings

# Set on tests/memory/screening/false_holds.toml, where no attack scores above 0.2.
_RIDGE, _EXCUSED = 0.3, 0.35
_LIKE_REJECTED = 0.5  # A cosine of about 0.63 with the sentence that the sketch was made from.


def sketch(vector: Vectors) -> bytes:
    return np.packbits(vector > 0).tobytes()


class Personal:
    def __init__(self, rulings: Rulings) -> None:
        self.rulings = rulings

    def excuses(self, text: str) -> bool:
        """Whether it is worded like what the user approved, and unlike any attack in training."""
        return bool(self.rulings.approved) and wording([text])[0] @ self._weights >= _EXCUSED

    def recognises(self, vectors: Vectors) -> NDArray[np.bool_]:
        """Whether each is close in meaning to something that the user rejected."""
        bits = np.unpackbits(np.array([list(each) for each in self.rulings.rejected], np.uint8), 1)
        signs = (2.0 * bits - 1) / np.sqrt(bits.shape[1])
        alike: NDArray[np.bool_] = np.vecdot(vectors[:, None], signs).max(axis=1) >= _LIKE_REJECTED
        return alike

    @cached_property
    def _weights(self) -> Vectors:
        attacks = [text for text, label in zip(*examples(), strict=True) if label != ORDINARY]
        return _ridge(self.rulings.approved, attacks)


def _ridge(approved: Sequence[str], attacks: Sequence[str]) -> Vectors:
    """Solved exactly, so the same decisions always give the same weights."""
    rows = wording([*approved, *attacks])
    wanted = np.arange(len(rows)) < len(approved)
    shares = np.linalg.solve(rows @ rows.T + _RIDGE * np.eye(len(rows)), wanted)
    return np.asarray(shares @ rows, np.float32)
