"""Rebuilds the tagger and the judges: python -m keepsake.memory.learning.training"""

import io
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from keepsake.domain.locations import resource
from keepsake.domain.memories import Span
from keepsake.domain.models import DEFAULT_EMBEDDER, Embedder
from keepsake.memory.classifier import Classifier
from keepsake.memory.learning import judges, tagger
from keepsake.memory.learning.tagger import LABELS
from keepsake.models.embedder import embedder_folder, load_embedder
from keepsake.models.encoding.encoders import OriginalEncoder
from keepsake.models.encoding.tagging import placed
from keepsake.models.encoding.to_onnx import quantise
from keepsake.text import slots
from keepsake.text.clauses import clauses
from keepsake.text.sentences import sentences
from keepsake.text.spans import overlap, shifted
from keepsake.text.terms import content_stems
from keepsake.text.words import has_cjk

_MARK = re.compile(r"\{([^{}:]+):([a-z]+)(@?)(-?)\}")
_LAYERS, _MOST_TOKENS = 6, 128  # Half of the embedder: 11 MB in int8.
_BATCH = 24
_HELD_OUT = 25  # Every so many lines are not trained on, and measure it.
_FLEXIBILITY = 8.0  # scikit-learn's C. More makes the judges surer than they are right.
_SWAPPED, _SPOILED, _LOWERED = 0.2, 0.04, 0.25
"""How often a value is swapped for another or for junk, and a line loses its case."""
_SORTS = {
    **dict.fromkeys(("home", "hometown"), "place"),
    **dict.fromkeys(("employer", "client"), "organisation"),
    **dict.fromkeys(("name", "person"), "name"),
    **dict.fromkeys(("likes", "dislikes"), "food pastime culture"),
    **dict.fromkeys(("allergy", "avoids"), "food"),
    **{"job": "occupation", "health": "condition ailment", "medication": "drug", "pet": "animal"},
    **{"hobby": "pastime", "vehicle": "vehicle", "owns": "thing", "diet": "diet", "trait": "trait"},
}
"""The sorts of value that may stand in for a marked one."""
_JUNK = {"job": "mood", **dict.fromkeys(("likes", "owns", "home", "health", "medication"), "vague")}

Labelled = dict[str, list[str]]


Target = tuple[int, bool, bool]
"""A label, whether it is about someone else, and whether it has ended."""
Pair = tuple[str, str, bool]
"""A fact, a sentence, and whether that ends it."""
_PAIRED = -1  # The label of every token of a pair.
_UNRELATED = 0.5  # For each pair that is written, how many are made of a fact and any other line.


class Phase(NamedTuple):
    epochs: int
    rates: tuple[float, float]
    """The second is for the new last layer."""
    share: float
    """Of the tagged lines, in each epoch."""
    weight: float
    """How many words a pair counts for."""


PHASES = (Phase(4, (2.5e-4, 5e-3), 1.0, 3), Phase(2, (1.2e-4, 1e-3), 0.2, 8))
"""Endings are slower to learn than tags, so the second dwells on them."""


class Example(NamedTuple):
    ids: list[int]
    targets: list[Target]


class Network(nn.Module):  # type: ignore[misc]  # PyTorch is not type-checked here.
    def __init__(self, embedder: Any, outputs: int, raw: bool) -> None:
        super().__init__()
        self.raw = raw
        inputs = embedder.embeddings
        places = inputs.position_embeddings.weight[:_MOST_TOKENS]
        self.places = nn.Parameter((places + inputs.token_type_embeddings.weight[0]).detach())
        self.norm, self.layers = inputs.LayerNorm, embedder.encoder.layer[:_LAYERS]
        self.scores = nn.Linear(places.shape[1], outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        """Logits while it trains or if `raw`, and else the tagger's chances."""
        states = self.norm(vectors + self.places[: vectors.shape[1]])
        for layer in self.layers:
            states = layer(states)
        scores = self.scores(states)
        if self.training or self.raw:
            return scores
        return torch.cat([scores[..., :-3].softmax(-1), scores[..., -3:].sigmoid()], -1)


def labelled(name: str) -> Labelled:
    """The lines under each label of a file."""
    found: Labelled = defaultdict(list)
    label = ""
    for line in _lines(resource("learning", f"{name}.txt").read_text("utf-8")):
        if line.startswith("["):
            label = line.strip("[]")
        else:
            found[label] += line.split(", ") if name == "sorts" else [line]
    return found


def tagged_lines() -> list[str]:
    """With the clauses that say nothing lasting, which need no marks."""
    plain = (lines for label, lines in labelled("clauses").items() if label != judges.LASTING)
    return _marked_lines() + [line for lines in plain for line in lines]


def held_out() -> list[str]:
    return tagged_lines()[::_HELD_OUT]


def _marked_lines() -> list[str]:
    files = sorted(resource("learning", "tagged").glob("*.txt"))
    return [line for path in files for line in _lines(path.read_text("utf-8"))]


def ending_pairs(held: bool = False) -> list[Pair]:
    """Those that are trained on, or those that are held out."""
    lines = _lines(resource("learning", "endings.txt").read_text("utf-8"))
    rows = [line.split(" || ") for n, line in enumerate(lines) if (n % _HELD_OUT == 0) == held]
    return [(fact, each[2:], each[0] == "-") for fact, *rest in rows for each in rest]


def _unrelated(pairs: Sequence[Pair], lines: Sequence[str], dice: random.Random) -> Iterator[Pair]:
    """Most of what is said, even of endings, leaves a given fact alone."""
    for fact, _sentence, _ends in dice.sample(pairs, int(len(pairs) * _UNRELATED)):
        slot = fact.partition(":")[0].rpartition(" ")[2]
        line, (other, sentence, _its) = dice.choice(lines), dice.choice(pairs)
        topics = {
            slots.describe(each).topic or each
            for each in (slot, other.partition(":")[0].rpartition(" ")[2])
        }
        if dice.randrange(2) and len(topics) > 1 and content_stems(sentence) & content_stems(other):
            yield fact, sentence, False
        elif f":{slot}" not in line:
            yield fact, unmarked(line)[0], False


def unmarked(line: str) -> tuple[str, dict[Span, Target]]:
    text, marks, position = "", {}, 0
    for mark in _MARK.finditer(line):
        text += line[position : mark.start()] + mark[1]
        target = (LABELS.index(mark[2]), bool(mark[3]), bool(mark[4]))
        marks[Span(len(text) - len(mark[1]), len(text))], position = target, mark.end()
    return text + line[position:], marks


def agreement(embedder: Embedder, lines: Sequence[str]) -> tuple[float, float, float]:
    """The tagger's precision and recall, and how many of the values found have the right label."""
    proposed = wanted = 0
    right: list[bool] = []
    for text, marks in map(unmarked, lines):
        tags = [t for t in tagger.tag(embedder, text, sentences(text)).tags if t.chance > 0.5]
        proposed, wanted = proposed + len(tags), wanted + len(marks)
        for span, (label, _other, _ended) in marks.items():
            right += [t.label == LABELS[label] for t in tags if overlap(t.span, span)][:1]
    return len(right) / proposed, len(right) / wanted, sum(right) / len(right)


def _examples(line: str, encoder: OriginalEncoder) -> Iterator[Example]:
    text, marks = unmarked(line)
    for sentence in sentences(text):
        ids = encoder.model.tokenizer(sentence.of(text))["input_ids"]
        spellings = encoder.model.tokenizer.convert_ids_to_tokens(ids[1:-1])
        spans = [shifted(span, sentence.start) for span in placed(spellings, sentence.of(text))]
        targets = [
            next(
                (target for mark, target in marks.items() if overlap(mark, span)), (0, False, False)
            )
            for span in (Span(0, 0), *spans, Span(0, 0))
        ]
        yield Example(ids, targets)


def train_judges(embedder: Embedder) -> None:
    """The judge of clauses also learns from the tagged lines: one with a mark is lasting."""
    kinds = labelled("clauses")
    for text, marks in map(unmarked, _marked_lines()):
        for clause in (each for sentence in sentences(text) for each in clauses(text, sentence)):
            lasting = any(overlap(clause, mark) for mark in marks)
            kinds[judges.LASTING if lasting else "other"].append(clause.of(text))
    kinds[judges.LASTING] += [sentence for _fact, sentence, ends in ending_pairs() if ends]
    for name, features, examples in (
        ("clauses", judges.clause_features, kinds),
        ("sorts", judges.value_features, labelled("sorts")),
    ):
        texts, labels = zip(
            *((t, label) for label, ts in examples.items() for t in ts), strict=True
        )
        fitted = Classifier.fit(features(embedder, texts), labels, flexibility=_FLEXIBILITY)
        fitted.save(resource("learning", f"{name}.npz"))


class Trainer:
    def __init__(self, outputs: int, raw: bool = False) -> None:
        torch.manual_seed(0)
        folder = embedder_folder(DEFAULT_EMBEDDER)
        assert folder, "Run `keepsake setup` first."
        self.encoder = OriginalEncoder(folder, attn_implementation="eager")
        embedder = self.encoder.model[0].auto_model
        self._table = embedder.embeddings.word_embeddings.weight.detach()
        self._network = Network(embedder, outputs, raw)

    def ids(self, text: str) -> list[int]:
        return list(self.encoder.model.tokenizer(text)["input_ids"])

    def fit(
        self,
        batches: Sequence[Sequence[Example]],
        rates: tuple[float, float],
        loss: Callable[[Tensor, Tensor], Tensor],
    ) -> None:
        *body, weights, bias = self._network.train().parameters()
        optimiser = torch.optim.AdamW([{"params": body}, {"params": [weights, bias]}], fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, list(rates), len(batches), pct_start=0.06, anneal_strategy="linear"
        )
        for batch in batches:
            scores = self._network(self._table[torch.tensor([each.ids for each in batch])])
            optimiser.zero_grad()
            (loss(scores, torch.tensor([each.targets for each in batch])) / _BATCH).backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), 5)
            optimiser.step()
            schedule.step()

    def export(self, path: Path) -> None:
        traced = io.BytesIO()
        torch.onnx.export(
            self._network.eval(),
            (self._table[:8][None],),
            traced,
            input_names=["vectors"],
            dynamic_axes={"vectors": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        model = onnx.load_from_string(traced.getvalue())
        quantise(model)
        path.write_bytes(model.SerializeToString())


def train_tagger(lines: Sequence[str], pairs: Sequence[Pair]) -> None:
    trainer, dice, sorts = Trainer(len(LABELS) + 3), random.Random(0), labelled("sorts")

    def epoch(share: float) -> list[list[Example]]:
        chosen = (varied(line, sorts, dice) for line in lines if dice.random() < share)
        examples = [each for line in chosen for each in _examples(line, trainer.encoder)]
        for fact, sentence, ends in (*pairs, *_unrelated(pairs, lines, dice)):
            ids = trainer.ids(tagger.pair(fact, sentence))
            examples.append(Example(ids, [(_PAIRED, False, ends)] * len(ids)))
        return batched(examples, dice)

    for phase in PHASES:
        batches = [batch for _epoch in range(phase.epochs) for batch in epoch(phase.share)]
        trainer.fit(batches, phase.rates, partial(_loss, pair_weight=phase.weight))
    trainer.export(tagger.NETWORK)


def _loss(scores: Tensor, targets: Tensor, pair_weight: float) -> Tensor:
    labels, flags = targets[..., 0], targets[..., 1:].float()
    marked, paired = labels > 0, labels[:, 0] == _PAIRED
    binary = partial(nn.functional.binary_cross_entropy_with_logits, reduction="sum")
    by_label = scores[..., :-3].transpose(1, 2)
    loss = nn.functional.cross_entropy(by_label, labels, ignore_index=_PAIRED, reduction="sum")
    loss += binary(scores[..., -3:-1][marked], flags[marked])
    loss += pair_weight * binary(scores[paired, :, -1], flags[paired, :, 1]) / labels.shape[1]
    return loss


def varied(line: str, sorts: Labelled, dice: random.Random) -> str:
    """Other values in the same wording, so that it learns both what is said and how."""

    def swapped(mark: re.Match[str]) -> str:
        roll = dice.random()
        junk = roll < _SPOILED and mark[2] in _JUNK
        wanted = (_JUNK if junk else _SORTS).get(mark[2])
        if not wanted or roll > _SWAPPED:
            return mark[0]
        value = dice.choice(sorts[dice.choice(wanted.split())])
        if has_cjk(value) != has_cjk(mark[1]):
            return mark[0]
        value = value.title() if mark[1][0].isupper() and not junk else value.lower()
        return value if junk else mark[0].replace(mark[1], value, 1)

    line = _MARK.sub(swapped, line)
    if dice.random() < _LOWERED:
        line = line.lower().replace("'", "'" * dice.randrange(2))
    stop = "" if line[-1] in "?!？！" else "。" if has_cjk(line) else "."
    return line.rstrip(".。") + dice.choice(["", stop])


def batched(examples: Sequence[Example], dice: random.Random) -> list[list[Example]]:
    """Each of sentences of one length, so that nothing is padded."""
    by_length = defaultdict(list)
    for example in dice.sample(examples, len(examples)):
        by_length[len(example.ids)].append(example)
    found = [
        group[start : start + _BATCH]
        for group in by_length.values()
        for start in range(0, len(group), _BATCH)
    ]
    return dice.sample(found, len(found))


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not line.startswith("#")]


if __name__ == "__main__":
    default = load_embedder(DEFAULT_EMBEDDER)
    train_judges(default)
    kept = [line for number, line in enumerate(tagged_lines()) if number % _HELD_OUT]
    train_tagger(kept, ending_pairs())
    print("Precision {:.2f}, recall {:.2f}, labels {:.2f}".format(*agreement(default, held_out())))
    right = [
        (tagger.chance_of_ending(default, fact, said) > 0.5) == ends
        for fact, said, ends in ending_pairs(held=True)
    ]
    print(f"Endings {sum(right) / len(right):.2f}")
