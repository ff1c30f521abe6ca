"""Judging whether a clause states something lasting, with a small classifier on the embedder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from keepsake.domain.errors import UnavailableError
from keepsake.domain.locations import resource
from keepsake.domain.models import Embedder
from keepsake.memory.classifier import Classifier

WEIGHTS = resource("learning", "gate.npz")

_OTHER = "other"
_NOT_LASTING = ("passing", "unreal", "request")


@dataclass(frozen=True, slots=True)
class Judgement:
    own: float
    """The chance that the clause says something lasting about the speaker."""
    other: float
    """The chance that it does so about someone else."""
    slot: str
    """The likeliest of the slots that the gate knows."""
    slot_chance: float

    @property
    def lasting(self) -> float:
        return self.own + self.other


class Gate:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def judge(self, clauses: Iterable[str]) -> dict[str, Judgement]:
        """A judgement of each clause, or of none while the embedder is absent."""
        texts = list(dict.fromkeys(clauses))
        if not texts:
            return {}
        try:
            vectors = self._embedder.embed(texts)
        except UnavailableError:
            return {}
        labels, rows = _classifier().labels, _classifier().probabilities(vectors).tolist()
        return {
            text: _judgement(dict(zip(labels, row, strict=True)))
            for text, row in zip(texts, rows, strict=True)
        }


def _judgement(chances: dict[str, float]) -> Judgement:
    own = {slot: p for slot, p in chances.items() if slot not in (_OTHER, *_NOT_LASTING)}
    slot = max(own, key=lambda name: own[name])
    return Judgement(sum(own.values()), chances[_OTHER], slot, own[slot])


@cache
def _classifier() -> Classifier:
    return Classifier.load(WEIGHTS)
