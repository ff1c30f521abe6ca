"""Rebuilds the network of `acts`: python -m keepsake.memory.learning.acts_training"""

import random
from collections.abc import Iterator

from torch import Tensor, nn

from keepsake.domain.models import DEFAULT_EMBEDDER, Embedder
from keepsake.memory.learning import acts, training
from keepsake.memory.learning.training import Example, Trainer
from keepsake.models.embedder import load_embedder

_EPOCHS, _RATES = 4, (1.5e-4, 5e-3)
_HELD_OUT = 10  # Every so many lines are not trained on, and measure it.
_SMOOTHING = 0.05  # Many a line could have had another label.


def lines(name: str, held: bool) -> Iterator[tuple[str, str]]:
    """Each with its label."""
    for label, texts in training.labelled(name).items():
        yield from ((t, label) for n, t in enumerate(texts) if (n % _HELD_OUT == 0) == held)


def accuracy(embedder: Embedder, name: str) -> float:
    texts, labels = zip(*lines(name, held=True), strict=True)
    guesses = (max(each, key=each.__getitem__) for each in acts.chances(embedder, name, texts))
    return sum(map(str.__eq__, guesses, labels)) / len(labels)


def train() -> None:
    trainer, dice = Trainer(sum(map(len, acts.LABELS.values())), raw=True), random.Random(0)
    batches = []
    for _epoch in range(_EPOCHS):
        examples = [
            Example(
                trainer.ids(training.varied(text, {}, dice)),
                [(labels.index(label), bool(file), False)],
            )
            for file, (name, labels) in enumerate(acts.LABELS.items())
            for text, label in lines(name, held=False)
        ]
        batches += training.batched(examples, dice)
    trainer.fit(batches, _RATES, _loss)
    trainer.export(acts.NETWORK)


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    means, (labels, files, _unused) = scores[:, 1:-1].mean(1), targets[:, 0].T
    return sum(
        nn.functional.cross_entropy(
            means[files == file][:, outputs],
            labels[files == file],
            reduction="sum",
            label_smoothing=_SMOOTHING,
        )
        for file, outputs in enumerate(acts.OUTPUTS.values())
    )


if __name__ == "__main__":
    train()
    for each in acts.LABELS:
        print(f"{each}: {accuracy(load_embedder(DEFAULT_EMBEDDER), each):.2f}")
