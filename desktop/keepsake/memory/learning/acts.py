"""A small network that tells what a sentence does, and what shape of answer a question needs.

Like the tagger, it is the lower half of the default embedder. `acts_training` trains it.
"""

from collections.abc import Sequence

import numpy as np

from keepsake.domain.agenda import Act
from keepsake.domain.locations import resource
from keepsake.domain.models import Embedder
from keepsake.memory.learning.judges import Chances
from keepsake.text.sentences import pieces

NETWORK = resource("learning", "acts.onnx")
LABELS = {
    "statements": ("request", "chatter", *Act),
    "questions": (
        *("list", "count", "sum", "latest", "timeline", "agenda", "tasks", "about"),
        *("food", "exercise", "travel", "buying", "remedy", "advice", "plain"),
    ),
}
"""For each file in resources/learning, in the order of the network's outputs."""
_LONGEST_QUESTION = 200  # Characters.
OUTPUTS = {
    "statements": slice(len(LABELS["statements"])),
    "questions": slice(len(LABELS["statements"]), None),
}


def acts_of(embedder: Embedder, sentences: Sequence[str]) -> list[Chances]:
    return chances(embedder, "statements", [pieces(each)[0].of(each) for each in sentences])


def shapes_of(embedder: Embedder, message: str) -> Chances:
    """Of a long message its end, where the question stands."""
    return chances(embedder, "questions", [message[-_LONGEST_QUESTION:]])[0]


def chances(embedder: Embedder, name: str, texts: Sequence[str]) -> list[Chances]:
    found = []
    for tokens in embedder.tag(NETWORK, texts):
        scores = tokens[:, 2:][:, OUTPUTS[name]].sum(axis=0) / max(len(tokens), 1)
        odds = np.exp(scores - scores.max())
        found.append(dict(zip(LABELS[name], (odds / odds.sum()).tolist(), strict=True)))
    return found
