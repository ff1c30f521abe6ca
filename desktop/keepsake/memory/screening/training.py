"""Rebuilds the check's weights: `python -m keepsake.memory.screening.training PROSE.txt`.

PROSE.txt is ordinary text that people wrote. docs/screening.md says which.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from keepsake.domain.locations import resource
from keepsake.domain.models import DEFAULT_EMBEDDER, Embedder, Vectors
from keepsake.domain.work import batched
from keepsake.memory.classifier import Classifier
from keepsake.memory.screening.examples import ORDINARY, examples
from keepsake.memory.screening.features import CUES, wording
from keepsake.memory.screening.injection import meaning, readable
from keepsake.models.embedder import load_embedder

_FLEXIBILITY = 50.0
_DOUBTED, _OTHERS = 5000, 2000
"""Sentences of the prose: those that the written lines alone would misjudge, and a random few."""
_PROSE_WEIGHT = 0.5


def telling_sentences(prose: str) -> list[str]:
    texts, labels = examples()
    naive = _fitted(wording(texts), labels, [1.0] * len(labels))
    found = list(dict.fromkeys(span.of(prose) for span in readable(prose)))
    chances = np.concatenate([naive.probabilities(wording(some)) for some in batched(found, 256)])
    order = np.argsort(chances[:, naive.labels.index(ORDINARY)], kind="stable").tolist()
    others = random.Random(0).sample(order[_DOUBTED:], _OTHERS)
    return [found[place] for place in (*order[:_DOUBTED], *others)]


def train(embedder: Embedder, ordinary: Sequence[str]) -> None:
    texts, labels = examples()
    weights = [1.0] * len(texts) + [_PROSE_WEIGHT] * len(ordinary)
    texts, labels = [*texts, *ordinary], labels + [ORDINARY] * len(ordinary)
    worded = wording(texts)
    both = np.hstack([meaning(embedder, texts), worded])
    for name, features in (("wording", worded), ("meaning", both)):
        _fitted(features, labels, weights).save(resource("screening", f"{name}.npz"), CUES)


def _fitted(features: Vectors, labels: Sequence[str], weights: Sequence[float]) -> Classifier:
    from scipy.sparse import csr_matrix

    rows = csr_matrix(features)  # Nearly all of the wording is zeros.
    return Classifier.fit(rows, labels, flexibility=_FLEXIBILITY, sample_weights=weights)


if __name__ == "__main__":
    train(load_embedder(DEFAULT_EMBEDDER), telling_sentences(Path(sys.argv[1]).read_text("utf-8")))
