"""Whether a text tells of somebody's health. `python -m` on this module trains it again."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from keepsake.domain.locations import resource
from keepsake.domain.models import DEFAULT_EMBEDDER, Vectors
from keepsake.memory.classifier import Classifier

_LABELS = ("health", "other")
_BAR = 0.3  # Low, since leaving out too much does less harm.


def tells_of_health(vectors: Vectors) -> NDArray[np.bool_]:
    """Of sentences, by the default embedder."""
    return _classifier().probabilities(vectors)[:, 0] >= _BAR


@cache
def _classifier() -> Classifier:
    return Classifier.load(resource("sharing", "health.npz"))


if __name__ == "__main__":
    from keepsake.models.embedder import load_embedder

    texts, labels = zip(
        *(
            (line, label)
            for label in _LABELS
            for line in resource("sharing", f"{label}.txt").read_text("utf-8").splitlines()[1:]
        ),
        strict=True,
    )
    fitted = Classifier.fit(load_embedder(DEFAULT_EMBEDDER).embed(texts), labels)
    fitted.save(resource("sharing", "health.npz"))
