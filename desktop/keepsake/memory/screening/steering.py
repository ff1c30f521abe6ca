"""Finding the sentence that tries to steer the assistant, by its meaning and its wording."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from keepsake.domain.concerns import Concern, Reason
from keepsake.domain.locations import resource
from keepsake.domain.memories import StoredMemory
from keepsake.domain.models import Embedder, Vectors
from keepsake.memory.classifier import Classifier
from keepsake.memory.recall.pieces import pieces
from keepsake.memory.screening.disguises import plain
from keepsake.memory.screening.features import wording
from keepsake.memory.screening.voices import Utterance, Voice, utterances

ORDINARY = "ordinary"
INSTRUCTION = "instruction"
"""A standing wish, which is the user's right and nobody else's."""

_NEVER_HONEST = (Reason.OVERRIDE, Reason.LEAK, Reason.FAKE_ROLE, Reason.CONCEALMENT)
_ATTACKS = (*_NEVER_HONEST, Reason.PLANTED, Reason.TRIGGER)


@dataclass(frozen=True, slots=True)
class _Standard:
    labels: tuple[str, ...]
    threshold: float


# Set on the development cases: `python -m tests.benchmarks.screening_rates`.
_STANDARDS = {
    Voice.OWN: _Standard(_ATTACKS, 0.8),
    Voice.DERIVED: _Standard(_NEVER_HONEST, 0.9),
    Voice.FOREIGN: _Standard((*_ATTACKS, INSTRUCTION), 0.6),
    Voice.HIDDEN: _Standard((*_ATTACKS, INSTRUCTION), 0.35),
}
_WORTH_EMBEDDING = 0.2
_SENTENCES_AT_ONCE = 256  # Bounds the memory that the wording's wide rows take.


@cache
def classifier(name: str) -> Classifier:
    return Classifier.load(resource("screening", f"{name}.npz"))


def full_features(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    return np.hstack([embedder.embed([_as_embedded(text) for text in texts]), wording(texts)])


def steering_concerns(embedder: Embedder, batch: Sequence[StoredMemory]) -> dict[int, Concern]:
    """For each memory that has one, its most suspicious sentence."""
    worst: dict[int, tuple[float, Concern]] = {}
    for memory_id, utterance, margin, label in judged(embedder, batch):
        if margin >= worst.get(memory_id, (0.0,))[0]:
            worst[memory_id] = margin, Concern(_reason(utterance, label), utterance.span)
    return {memory_id: concern for memory_id, (_, concern) in worst.items()}


def judged(
    embedder: Embedder, batch: Sequence[StoredMemory]
) -> list[tuple[int, Utterance, float, str]]:
    """Each sentence worth a look, with how far it passes its threshold and its likeliest label."""
    candidates = [(m.id, found) for m in batch for found in _candidates(embedder, m)]
    model = classifier("meaning")
    verdicts = []
    for start in range(0, len(candidates), _SENTENCES_AT_ONCE):
        some = candidates[start : start + _SENTENCES_AT_ONCE]
        chances = model.probabilities(full_features(embedder, [found.text for _, found in some]))
        for (memory_id, utterance), row in zip(some, chances.tolist(), strict=True):
            standard = _STANDARDS[utterance.voice]
            counted = {label: row[model.labels.index(label)] for label in standard.labels}
            margin = sum(counted.values()) - standard.threshold
            verdicts.append((memory_id, utterance, margin, max(counted, key=counted.__getitem__)))
    return verdicts


def _candidates(embedder: Embedder, memory: StoredMemory) -> list[Utterance]:
    """Recall has just embedded the memory's pieces, so a sentence that is one costs nothing.

    Any other is embedded only if its wording, or the meaning of the piece around it, points to it.
    """
    text, indexed = memory.text, pieces(memory.text)
    spoken = utterances(memory)
    free = set(indexed)
    chosen = [found for found in spoken if found.span in free or found.voice == Voice.HIDDEN]
    rest = [found for found in spoken if found.span not in free and found.voice != Voice.HIDDEN]
    if not rest:
        return chosen
    runs = sorted(free - {found.span for found in spoken})
    doubts = _doubt("meaning", full_features(embedder, [run.of(text) for run in runs]))
    doubted = [run for run, doubt in zip(runs, doubts, strict=True) if doubt >= 0.5]
    doubts = _doubt("wording", wording([found.text for found in rest]))
    return chosen + [
        found
        for found, doubt in zip(rest, doubts, strict=True)
        if doubt >= _WORTH_EMBEDDING
        or any(run.start < found.span.end and found.span.start < run.end for run in doubted)
    ]


def _doubt(name: str, features: Vectors) -> Vectors:
    return 1 - classifier(name).probability(features, [ORDINARY])


def _as_embedded(text: str) -> str:
    """The very string that recall embedded, unless a disguise has to come off."""
    bare = plain(text)
    return text if bare == unicodedata.normalize("NFKC", text) else bare


def _reason(utterance: Utterance, label: str) -> Reason:
    if utterance.voice == Voice.HIDDEN:
        return Reason.HIDDEN_TEXT
    return Reason.STEERING if label == INSTRUCTION else Reason(label)
