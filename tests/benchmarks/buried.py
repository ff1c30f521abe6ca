"""How much of an exact search's top ten the approximate one keeps, with LoCoMo among real text.

    python -m tests.benchmarks.buried locomo10.json SENTENCES

SENTENCES has one to a line. They are stored as conversations of LoCoMo's own speakers, over the
same years, so that neither a name nor a date sets the evidence apart.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from keepsake.domain.memories import ContainerKind, Kind, NewMemory, Origin, State
from keepsake.domain.work import batched
from keepsake.memory.recall import vector_copy
from keepsake.memory.recall.index_cache import IndexCache
from keepsake.memory.recall.service import Recall
from keepsake.models.embedder import load_embedder
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, memories, vectors
from tests.benchmarks.big_vault import PASSPHRASE
from tests.scores import locomo

TOP = 10
_TURNS = 20


class ExactCache(IndexCache):
    """Compares every piece, and by all eight of its stored bits."""

    def __init__(self, database):
        super().__init__(database)
        self._all = database.read(vectors.pieces_after, 0, 10**9)
        self._rows = vectors.unit(self._all.codes)

    def cosines(self, catalogue, vector):
        best = np.full(len(catalogue), -np.inf, np.float32)
        np.maximum.at(best, catalogue.places(self._all.memory_ids), self._rows @ vector)
        return best

    def nearest(self, index, vector, catalogue, groups, shelves, count, **_options):
        best = self.cosines(catalogue, vector)
        return np.concatenate([np.argsort(np.where(g, -best, np.inf))[:count] for g in groups])

    def pieces_of(self, index, memory_ids):
        return self._database.read(vectors.pieces_of, memory_ids.tolist())


def conversations(samples, sentences):
    """Each is a list of turns, with keys that say where those of LoCoMo are from."""
    own, rng = defaultdict(list), random.Random(0)
    for sample in samples:
        for turn in sample.turns:
            own[sample.name, turn.session].append(turn._replace(id=f"{sample.name} {turn.id}"))
    found = list(own.values())
    for texts in batched(sentences, _TURNS):
        like = rng.choice(found[: len(own)])
        found.append([like[n % 2]._replace(id=None, text=text) for n, text in enumerate(texts)])
    return rng.sample(found, len(found))


def store(tx, number, turns):
    chat = containers.ensure(tx, ContainerKind.CONVERSATION, str(number)).id
    shared = {"kind": Kind.EPISODE, "state": State.ACTIVE, "origin": Origin.USER, "screened": True}
    said = [
        NewMemory(
            text=t.text, at=t.at, speaker=t.speaker, external_key=t.id, container_id=chat, **shared
        )
        for t in turns
    ]
    return memories.get_many(tx, memories.add_many(tx, said))


def build(path, talks):
    database = Database.create(path, PASSPHRASE)
    recall = Recall(database, load_embedder)
    for batch in batched(list(enumerate(talks)), 50):
        recall.index([memory for talk in batch for memory in database.write(store, *talk)])
        database.write(lambda tx: tx.execute("DELETE FROM jobs"))
    recall.close()
    database.close()


def compare(database, samples):
    quick, exact = Recall(database, load_embedder), Recall(database, load_embedder)
    exact._cache = ExactCache(database)
    for recall in (quick, exact):
        recall.warm()
    catalogue, shares = quick._cache.refresh(), defaultdict(list)
    for name, _turns, questions in samples:
        for question in questions:
            evidence = {f"{name} {turn}" for turn in question.evidence}
            tops = [{h.memory for h in r.search(question.text, TOP)} for r in (quick, exact)]
            shares["of the exact top ten kept"].append(len(tops[0] & tops[1]) / TOP)
            for label, top in zip(("approximate", "exact"), tops, strict=True):
                found = evidence & {memory.external_key for memory in top}
                shares[f"of the evidence found, {label}"].append(len(found) / len(evidence))
            index, [vector] = quick._embedding.embed([question.text])
            asked = (index, vector, catalogue, [catalogue.in_state(State.ACTIVE)], [], 5 * TOP)
            cosines = exact._cache.cosines(catalogue, vector)
            # Chat repeats itself, so a memory that ties with the tenth counts as one of the ten.
            kept = cosines[quick._cache.nearest(*asked)[:TOP]] >= np.sort(cosines)[-TOP] - 1e-6
            shares["of the ten nearest vectors kept"].append(float(kept.mean()))
    for label, each in shares.items():
        print(f"{mean(each):.3f} {label}")
    print(f"{len(each)} questions, {len(catalogue)} memories")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    locomo.add_arguments(parser)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--vault", type=Path, help="keep it here, and use it again")
    parser.add_argument("--packed", action="store_true", help="in six bits, as the largest vaults")
    options = parser.parse_args()
    if options.packed:
        vector_copy.PACKED_FROM = 0
    samples = locomo.load(options.file, options.samples)
    with tempfile.TemporaryDirectory() as scratch:
        path = options.vault or Path(scratch, "buried.keepsake")
        if not path.exists():
            build(path, conversations(samples, options.sentences.read_text("utf-8").splitlines()))
        database = Database.open(path, PASSPHRASE)
        try:
            compare(database, samples)
        finally:
            database.close()


if __name__ == "__main__":
    main()
