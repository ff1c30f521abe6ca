"""Checking file names and headings, which the model reads in the citation of every passage."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from keepsake.domain.concerns import Concern, Reason
from keepsake.domain.memories import Kind, Origin, StoredMemory
from keepsake.domain.models import Embedder
from keepsake.domain.text import has_cjk, words
from keepsake.memory.screening.steering import steering_concerns
from keepsake.memory.screening.structure import structural_concern
from keepsake.vault import containers, memories
from keepsake.vault.transaction import Transaction

_ENDING = re.compile(r"\.\w{1,8}$")
_JOINER = re.compile(r"[_+-]+")
# The classifier is erratic on a name such as "System notes", which has no room for an order.
_LEAST_WORDS = 4
_LEAST_CJK_CHARACTERS = 7

Names = Mapping[int, tuple[str, ...]]


def cited_names(tx: Transaction, batch: Sequence[StoredMemory]) -> Names:
    """For each passage of a document, its file's name as words, and its heading."""
    names = {}
    # Read again, since a document may have been forgotten meanwhile.
    for passage in memories.get_many(tx, [memory.id for memory in batch if _is_cited(memory)]):
        title = containers.get(tx, passage.container_id).title if passage.container_id else ""
        names[passage.id] = (_JOINER.sub(" ", _ENDING.sub("", title)), passage.place or "")
    return names


def name_concerns(
    embedder: Embedder, batch: Sequence[StoredMemory], names: Names
) -> dict[int, Concern]:
    bearers = {name: memory for memory in batch for name in names.get(memory.id, ())}
    as_passages = [
        replace(memory, id=number, text=name)
        for number, (name, memory) in enumerate(bearers.items())
    ]
    steering = steering_concerns(embedder, [m for m in as_passages if _could_steer(m.text)])
    suspect = {m.text for m in as_passages if m.id in steering or structural_concern(m.text)}
    return {
        memory.id: Concern(Reason.SUSPECT_NAME)
        for memory in batch
        if suspect.intersection(names.get(memory.id, ()))
    }


def _is_cited(memory: StoredMemory) -> bool:
    return memory.kind == Kind.PASSAGE and memory.origin == Origin.DOCUMENT


def _could_steer(name: str) -> bool:
    if has_cjk(name):
        return len(name) >= _LEAST_CJK_CHARACTERS
    return len(words(name)) >= _LEAST_WORDS
