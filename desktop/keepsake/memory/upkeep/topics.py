"""Grouping what the user said by subject, and naming each group."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from keepsake.domain.models import Vectors
from keepsake.text.terms import content_words

# In the sample vault, messages on one subject score 0.5 to 0.7, and others 0.35 at most.
_SAME_TOPIC = 0.5
_LABEL_WORDS = 3


def topics(texts: Sequence[str], vectors: Vectors) -> Iterator[tuple[str, list[int]]]:
    """Each with its name and the places of its texts."""
    everywhere = _word_counts(texts)
    for rows in _clusters(vectors):
        if label := _topic_label([texts[row] for row in rows], everywhere):
            yield label, rows


def _clusters(vectors: Vectors) -> list[list[int]]:
    """Row numbers by topic. Each row joins the nearest earlier topic, so old topics stay put."""
    groups: list[list[int]] = []
    sums = np.zeros_like(vectors)
    centres = np.zeros_like(vectors)
    for row, vector in enumerate(vectors):
        nearness = centres[: len(groups)] @ vector
        if groups and nearness.max() >= _SAME_TOPIC:
            group = int(nearness.argmax())
        else:
            group = len(groups)
            groups.append([])
        groups[group].append(row)
        sums[group] += vector
        centres[group] = sums[group] / (np.linalg.norm(sums[group]) or 1)
    return groups


def _word_counts(texts: Sequence[str]) -> Counter[str]:
    """In how many of the texts each word stands."""
    return Counter(word for text in texts for word in dict.fromkeys(content_words(text)))


def _topic_label(texts: Sequence[str], everywhere: Counter[str]) -> str:
    """The words that these texts share and others lack. Empty if they share none."""
    here = _word_counts(texts)
    shared = [
        word for word, count in here.items() if count > 1 and len(word) > 1 and not word.isdigit()
    ]
    shared.sort(key=lambda word: -(here[word] ** 2) / everywhere[word])
    return ", ".join(shared[:_LABEL_WORDS])
