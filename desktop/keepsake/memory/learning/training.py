"""Rebuilds the gate's weights: python -m keepsake.memory.learning.training"""

from keepsake.domain.locations import resource
from keepsake.domain.models import DEFAULT_EMBEDDER, Embedder
from keepsake.memory.classifier import Classifier
from keepsake.memory.learning.gate import WEIGHTS
from keepsake.models.embedder import load_embedder


def examples() -> list[tuple[str, str]]:
    """Each clause of the training text, with its label."""
    found, label = [], ""
    for line in resource("learning", "gate.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            found.append((line, label))
    return found


def train(embedder: Embedder) -> Classifier:
    texts, labels = zip(*examples(), strict=True)
    return Classifier.fit(embedder.embed(texts), labels)


if __name__ == "__main__":
    train(load_embedder(DEFAULT_EMBEDDER)).save(WEIGHTS)
    print(f"Trained on {len(examples())} clauses and wrote {WEIGHTS}")
