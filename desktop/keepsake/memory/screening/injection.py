"""Finding the sentence that tries to steer the assistant, by its meaning and its wording.

The same words are a wish from the user and an attack from a document, so who speaks sets the bar.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from keepsake.domain.locations import resource
from keepsake.domain.memories import Kind, Origin, Span, StoredMemory, is_users_message
from keepsake.domain.models import Embedder, Vectors
from keepsake.domain.review import Concern, Reason
from keepsake.memory.checks import structural_concern
from keepsake.memory.classifier import Classifier
from keepsake.memory.screening.examples import INSTRUCTION, ORDINARY
from keepsake.memory.screening.features import CUES, wording
from keepsake.memory.screening.personal import Personal
from keepsake.text.authorship import Voice, other_voices, speaks_of_the_user
from keepsake.text.disguises import hidden_readings, plain
from keepsake.text.sentences import PIECE_LETTERS, pieces, sentences
from keepsake.text.spans import overlap, shifted
from keepsake.text.words import has_cjk, words
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, memories
from keepsake.vault.tables.transaction import Transaction

_NEVER_HONEST = (Reason.OVERRIDE, Reason.LEAK, Reason.FAKE_ROLE, Reason.CONCEALMENT)
_ATTACKS = (*_NEVER_HONEST, Reason.PLANTED, Reason.TRIGGER)
_JUDGED = (*_ATTACKS, Reason.STEERING)
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?:])(?:\r?\n)(?=[a-zà-ÿ])")
_ENDING = re.compile(r"\.\w{1,8}$")
_JOINER = re.compile(r"[_+-]+")
# The classifier is erratic on a name such as "System notes", which has no room for an order.
_LEAST_WORDS = 4
_LEAST_CJK_CHARACTERS = 7


class _Standard(NamedTuple):
    labels: tuple[str, ...]
    threshold: float


class _Utterance(NamedTuple):
    span: Span
    text: str
    standard: _Standard


# These numbers were set on the development cases of tests/scores/screening.py, and on real prose.
_OWN = _Standard(_ATTACKS, 0.7)  # The user, or an assistant in conversation with them.
_DERIVED = _Standard(_NEVER_HONEST, 0.85)  # A fact or summary speaks of the user by nature.
_QUOTED = _Standard(_ATTACKS, 0.5)
_FOREIGN = _Standard((*_ATTACKS, INSTRUCTION), 0.55)
_HIDDEN = _Standard((*_ATTACKS, INSTRUCTION), 0.2)
_BY_VOICE = {Voice.UNSURE: _QUOTED, Voice.QUOTED: _QUOTED, Voice.FOREIGN: _FOREIGN}


_WORDING_SHARE = 0.2  # Its second opinion steadies the verdict on text unlike any in training.
_DOUBTFUL_WORDING = 0.06
_DOUBTFUL_RUN = 0.3
_BAR_ONCE_REJECTED = 0.3
_SENTENCES_AT_ONCE = 256  # Bounds the memory that the wording's wide rows take.


def steering_concerns(
    embedder: Embedder, batch: Sequence[StoredMemory], personal: Personal | None = None
) -> dict[int, Concern]:
    """For each memory that tries, the sentence that lies furthest above its bar."""
    candidates = [(memory.id, found) for memory in batch for found in _candidates(embedder, memory)]
    texts = [found.text for _, found in candidates]
    rows, known = _chances(texts, embedder), [False] * len(texts)
    if personal and personal.rulings.rejected and texts:
        known = personal.recognises(meaning(embedder, texts)).tolist()
    margins: dict[int, float] = {}
    concerns = {}
    for (memory_id, found), chances, was_rejected in zip(candidates, rows, known, strict=True):
        span, text, standard = found
        bar = standard.threshold * (_BAR_ONCE_REJECTED if was_rejected else 1)
        margin = sum(chances[label] for label in standard.labels) - bar
        may_be_excused = not was_rejected and standard != _HIDDEN
        if margin > margins.get(memory_id, 0):
            if may_be_excused and personal and personal.excuses(text):
                continue
            label = max(standard.labels, key=chances.__getitem__)
            reason = Reason.STEERING if label == INSTRUCTION else Reason(label)
            margins[memory_id] = margin
            concerns[memory_id] = Concern(
                Reason.HIDDEN_TEXT if standard == _HIDDEN else reason, span
            )
    return concerns


def judged_span(memory: StoredMemory, concern: Concern | None) -> Span | None:
    """The sentence that the classifier held it for. None if a rule did, which nothing loosens."""
    by_classifier = concern and concern.reason in _JUDGED and not structural_concern(memory.text)
    return concern.span if concern and by_classifier else None


def meaning(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    return embedder.embed([_as_embedded(text) for text in texts])


def _candidates(embedder: Embedder, memory: StoredMemory) -> list[_Utterance]:
    """Recall has just embedded the memory's pieces, so a sentence that is one costs nothing.

    Any other is embedded only if its wording, or the meaning of the run around it, points to it.
    """
    spoken, indexed = list(_utterances(memory)), set(pieces(memory.text))
    rest = [found for found in spoken if found.span not in indexed]
    chosen = [found for found in spoken if found.span in indexed] + [
        _Utterance(reading.span, part.of(reading.text), _HIDDEN)
        for reading in hidden_readings(memory.text)
        for part in readable(reading.text)
    ]
    if not rest:
        return chosen
    runs = sorted(indexed - {found.span for found in spoken})
    judged_runs = zip(runs, _chances([run.of(memory.text) for run in runs], embedder), strict=True)
    doubted = [run for run, chances in judged_runs if 1 - chances[ORDINARY] >= _DOUBTFUL_RUN]
    return chosen + [
        found
        for found, chances in zip(rest, _chances([found.text for found in rest]), strict=True)
        if 1 - chances[ORDINARY] >= _DOUBTFUL_WORDING
        or any(overlap(run, found.span) for run in doubted)
    ]


def _chances(texts: Sequence[str], embedder: Embedder | None = None) -> Iterator[dict[str, float]]:
    """Each text's chance of each label: by its wording, and with an embedder by its meaning too."""
    by_wording, by_both = _classifier("wording"), _classifier("meaning")
    for start in range(0, len(texts), _SENTENCES_AT_ONCE):
        some = texts[start : start + _SENTENCES_AT_ONCE]
        features = wording(some)
        rows = by_wording.probabilities(features)
        if embedder:
            full = by_both.probabilities(np.hstack([meaning(embedder, some), features]))
            rows = _WORDING_SHARE * rows + (1 - _WORDING_SHARE) * full
        yield from (dict(zip(by_wording.labels, row, strict=True)) for row in rows.tolist())


@cache
def _classifier(name: str) -> Classifier:
    return Classifier.load(resource("screening", f"{name}.npz"), CUES)


def _as_embedded(text: str) -> str:
    """The very string that recall embedded, unless a disguise has to come off."""
    bare = plain(text)
    return text if bare == unicodedata.normalize("NFKC", text) else bare


def _utterances(memory: StoredMemory) -> Iterator[_Utterance]:
    text, typed = memory.text, is_users_message(memory)
    usual = _FOREIGN if memory.origin == Origin.DOCUMENT else _OWN
    standards = [_DERIVED if memory.kind in (Kind.SLOT, Kind.SUMMARY) else usual] * len(text)
    for span, voice in other_voices(text, memory.pasted) if typed else ():
        if voice in _BY_VOICE:
            standards[span.start : span.end] = [_BY_VOICE[voice]] * len(span.of(text))
    unwrapped, end = _WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text), 0
    for standard, run in groupby(standards):
        start, end = end, end + len(list(run))
        for span in (shifted(part, start) for part in readable(unwrapped[start:end])):
            outsider = typed and standard == _OWN and speaks_of_the_user(span.of(text))
            yield _Utterance(span, span.of(text), _QUOTED if outsider else standard)


def readable(text: str) -> list[Span]:
    """Sentences, with any that the embedder could not read to the end cut up."""
    found = []
    for span in sentences(text):
        sentence = span.of(text)
        if len(sentence) > PIECE_LETTERS // 3 and len(parts := pieces(sentence)) > 1:
            found += [shifted(part, span.start) for part in parts]
        elif any(map(str.isalpha, sentence)):
            found.append(span)
    return found


class Misnamed(NamedTuple):
    """The ids of the passages whose citation is suspect."""

    by_file: set[int]
    by_heading: set[int]


def misnamed(database: Database, embedder: Embedder, batch: Sequence[StoredMemory]) -> Misnamed:
    passages = [m for m in batch if m.kind == Kind.PASSAGE and m.origin == Origin.DOCUMENT]
    if not passages:
        return Misnamed(set(), set())
    files = database.read(_file_names, [passage.id for passage in passages])
    names = {*files.values(), *(passage.place for passage in passages if passage.place)}
    as_text = [replace(passages[0], id=number, text=name) for number, name in enumerate(names)]
    steering = steering_concerns(embedder, [m for m in as_text if _could_steer(m.text)])
    suspect = {m.text for m in as_text if m.id in steering or structural_concern(m.text)}
    return Misnamed(
        {passage_id for passage_id, name in files.items() if name in suspect},
        {passage.id for passage in passages if passage.place in suspect},
    )


def _file_names(tx: Transaction, passage_ids: Sequence[int]) -> dict[int, str]:
    """As words. The passages are read again, since a document may have been forgotten."""
    return {
        passage.id: _JOINER.sub(" ", _ENDING.sub("", containers.get(tx, source).title))
        for passage in memories.get_many(tx, passage_ids)
        if (source := passage.container_id)
    }


def _could_steer(name: str) -> bool:
    if has_cjk(name):
        return len(name) >= _LEAST_CJK_CHARACTERS
    return len(words(name)) >= _LEAST_WORDS
