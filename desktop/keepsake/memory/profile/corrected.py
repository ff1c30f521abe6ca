"""The words that a prompt or summary leaves out, because what they said is not true now."""

import re
from collections import defaultdict
from collections.abc import Sequence

from keepsake.domain.memories import Kind, Span, StoredMemory, is_reply
from keepsake.text import measures
from keepsake.text.clauses import clauses
from keepsake.text.languages import cue
from keepsake.text.sentences import sentences
from keepsake.text.slots import Value, stems
from keepsake.text.spans import overlap
from keepsake.text.words import normalised
from keepsake.vault.tables import facts
from keepsake.vault.tables.transaction import Transaction


def outdated_spans(
    tx: Transaction, memories: Sequence[StoredMemory], history: bool = False
) -> dict[int, list[Span]]:
    """For each memory, the clauses behind values that have since been corrected or replaced.

    For `history`, a value that was true in its time stays.
    A reply that repeated such a value goes whole, and a summary loses the sentences that do.
    """
    outdated: dict[int, list[Span]] = defaultdict(list)
    texts = {memory.id: memory.text for memory in memories}
    for source, quote, written in facts.outdated_quotes(tx, texts, history):
        text = texts[source]
        if quote:
            stating = [span for span in sentences(text) if overlap(span, quote)]
        else:
            stating = [each.span for each in Value(written).sentences_in(text)]
        for sentence in stating:
            outdated[source] += _clauses_with(written, text, sentence)
    derived = [m for m in memories if is_reply(m) or (m.kind == Kind.SUMMARY and not m.edited)]
    past = (
        [(Value(value), until) for value, until in facts.past_values(tx)]
        if derived and not history
        else []
    )
    for memory in derived:
        folded, whole = normalised(memory.text), is_reply(memory)
        for value, until in past:
            if normalised(value.text) not in folded or (whole and memory.at > until):
                continue
            if spans := [each.span for each in value.sentences_in(memory.text)]:
                outdated[memory.id] += [Span(0, len(memory.text))] if whole else spans
    return {key: outdated[key] for key in texts}


def _clauses_with(value: str, text: str, sentence: Span) -> list[Span]:
    """Each reaches to the next, so that no stray comma is left. With none, it is the sentence."""
    if item := _listed_dose(value, text, sentence):
        return [item]
    parts = clauses(text, sentence)
    ends = [*(part.start for part in parts[1:]), sentence.end]
    found = [
        Span(part.start, part.start + len(text[part.start : end].rstrip()))
        for part, end in zip(parts, ends, strict=True)
        if stems(value) & stems(part.of(text))
    ]
    return found or [sentence]


def _listed_dose(value: str, text: str, sentence: Span) -> Span | None:
    """Of "Dad takes A 5mg and B 2mg", "Dad takes" stays, or B would seem to be the user's."""
    name, dose = measures.parted(value)
    joins, amount = cue("joins", "clauses").pattern, measures.amount().pattern
    item = rf"{re.escape(name)} [^,;]*?(?:,? (?:{joins})|,) (?=\w+ (?:{amount}))"
    found = re.compile(item, re.IGNORECASE).search(text, *sentence) if dose else None
    return Span(*found.span()) if found else None
