"""Choosing the parts of a text to show: for a question, for a summary, or for a row of a list."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from keepsake.domain.memories import Span
from keepsake.text import relations
from keepsake.text.clauses import clauses
from keepsake.text.first_person import is_first_person
from keepsake.text.languages import cue
from keepsake.text.names import particulars
from keepsake.text.sentences import asks, sentence_ends, sentences, split_sentences, table_header
from keepsake.text.spans import merged, quoted, shifted
from keepsake.text.terms import Term, content_stems, stem, terms_of
from keepsake.text.words import SPACED_WORD, folded, has_cjk, shortened, words

Likeness = Callable[[Sequence[str]], Sequence[float]]

LONGEST_SENTENCE = 240
"""Characters, in a summary."""
_MOST_EMBEDDED = 40  # Sentences: about half a second.
_FOLLOWING = 0.4  # The next sentence often finishes the thought.
_WORTH_KEEPING = 0.3  # Of the best sentence's score.
_QUESTION_WEIGHT = 0.6  # A question names a topic, but a statement tells something about it.
_PARTICULAR_WEIGHT = 0.25  # For each of two names or numbers, and for being about the speaker.
_ALREADY_SAID = 0.2  # What is left of a word's weight once a chosen sentence has it.
_HEADLINE = 50  # Characters.
_LEAD_IN = 32  # Characters kept before a place that would otherwise be out of sight.
_IN_SIGHT = 110
_WORD = re.compile(SPACED_WORD)


def excerpt(
    text: str, query: str, max_characters: int, likeness: Likeness, fill: bool = False
) -> tuple[Span, ...]:
    """The sentences that bear on `query`, in order, and as many as fit once they are `quoted`.

    `likeness` is asked only when no sentence has a word of the query, as across languages. With
    `fill`, the other sentences take any room that is left, unless they are rows of a table.
    """
    spans, terms = sentences(text), terms_of(query)
    if not spans or max_characters <= 0:
        return ()
    scores = word_scores([span.of(text) for span in spans], terms)
    if not any(scores):
        alike = likeness([span.of(text) for span in spans[:_MOST_EMBEDDED]])
        scores[: len(alike)] = [max(0.0, each) ** 2 for each in alike]
    scores = [max(own, _FOLLOWING * last) for own, last in zip(scores, [0, *scores], strict=False)]
    best, *others = sorted(range(len(spans)), key=lambda index: -scores[index])
    if len(spans[best].of(text)) > max_characters:
        return (_best_clauses(text, spans[best], terms, max_characters),)
    kept = [spans[best]]
    if header := table_header(text, spans[best].start):
        kept += [header] * (len(quoted(text, [header, *kept])) <= max_characters)
    for index in others:
        if (header or not fill) and scores[index] < _WORTH_KEEPING * scores[best]:
            break
        if len(quoted(text, [*kept, spans[index]])) <= max_characters:
            kept.append(spans[index])
    return tuple(sorted(kept))


def word_scores(texts: Sequence[str], terms: Sequence[Term]) -> list[float]:
    """How much of the terms each text has. One that few of them have counts most."""
    scores = [0.0] * len(texts)
    stems = [set(map(stem, words(text))) for text in texts]
    for term in terms:
        forms, unspaced = set(map(stem, term.forms)), has_cjk(term.word)
        having = [
            i
            for i, text in enumerate(texts)
            if forms & stems[i] or (unspaced and term.word in text)
        ]
        for index in having:
            scores[index] += term.weight * math.log(1 + len(texts) / len(having))
    return scores


def most_telling(
    texts: Sequence[str], costs: Sequence[int], room: int, recency: Sequence[float] = ()
) -> list[int]:
    """The places of the sentences that best cover what they all say, within `room`, in order.

    A digest wants the words that recur. A running talk, for which `recency` weighs each sentence,
    wants those said once, since the others are likely to come again.
    """
    stems = [content_stems(text) for text in texts]
    counts = Counter(each for own in stems for each in own)
    weights = {each: 1 / n if recency else 1 + math.log(n) for each, n in counts.items()}
    standing = [_standing(text) * (recency[i] if recency else 1) for i, text in enumerate(texts)]

    def ranked(index: int) -> tuple[float, int]:
        covered = math.fsum(weights[each] for each in stems[index])
        return -standing[index] * covered / math.sqrt(len(stems[index]) + 2), index

    chosen: dict[str, int] = {}
    queue = sorted(ranked(index) for index in range(len(texts)) if stems[index])
    while queue:
        entry = heapq.heappop(queue)
        index = entry[1]
        if costs[index] > room or texts[index] in chosen:
            continue
        if (fresh := ranked(index)) != entry:  # Worth only falls, so it is worked out on demand.
            heapq.heappush(queue, fresh)
            continue
        chosen[texts[index]] = index
        room -= costs[index]
        for each in stems[index]:
            weights[each] *= _ALREADY_SAID
    return sorted(chosen.values())


def extract(texts: Sequence[str], max_characters: int) -> str:
    """A summary made of the texts' own sentences, which therefore cannot invent."""
    every = (shortened(each, LONGEST_SENTENCE) for text in texts for each in split_sentences(text))
    lines = list(dict.fromkeys(closed(each) for each in every if leaning_word(each) is None))
    chosen = most_telling(lines, [len(line) + 1 for line in lines], max_characters + 1)
    return " ".join(lines[index] for index in chosen)


def headline(text: str) -> str:
    """A title from the first sentence that has a subject, less its greeting and its "can you"."""
    for sentence in sentences(text):
        parts = [part for part in clauses(text, sentence) if content_stems(part.of(text))]
        if parts and terms_of(sentence.of(text)):
            fitting = [part for part in parts if part.end - parts[0].start <= _HEADLINE]
            said = Span(parts[0].start, (fitting or parts[:1])[-1].end).of(text)
            title = cue("preamble").sub("", said).rstrip(".,!。！， ") or said
            return title[0].upper() + title[1:]
    return text.partition("\n")[0]


def leaning_word(text: str) -> Span | None:
    """A "he" or "she" that comes before anyone is named, and so leans on what went before."""
    found = cue("third", "person").search(text)
    before = text[: found.start()] if found else ""
    if not found or relations.words_in(before) or particulars(before, opening=True):
        return None
    return Span(*found.span())


def abridged(text: str, characters: int) -> tuple[Span, Span]:
    """The start and the end of `text`, which is where a request about a long paste stands."""
    half = max(1, characters // 2)
    found = sentences(text[:half]), sentences(text[-half:])
    head = found[0][-2].end if len(found[0]) > 1 else half
    tail = found[1][1].start if len(found[1]) > 1 else 0
    return Span(0, head), Span(len(text) - half + tail, len(text))


def matches(text: str, query: str) -> tuple[Span, ...]:
    """Where the words of a search stand, as the keyword index finds them. The last may be cut."""
    asked = words(query)
    if not asked:
        return ()
    found = [
        Span(hit.start(), hit.start() + len(word))
        for word in filter(has_cjk, asked)
        for hit in re.finditer(f"(?={re.escape(word)})", text)
    ]
    stems, unfinished = set(map(stem, asked)), folded(asked[-1])
    starts = tuple(folded(word)[:2] for word in asked)  # Spares the stemmer most words.
    wanted = {
        word
        for word in set(_WORD.findall(text))
        if (letters := folded(word)).startswith(starts)
        and (letters.startswith(unfinished) or stem(letters) in stems)
    }
    found += [Span(*word.span()) for word in _WORD.finditer(text) if word[0] in wanted]
    return tuple(merged(found))


def snippet(text: str, query: str, limit: int) -> tuple[str, tuple[Span, ...]]:
    """At most `limit` characters on one line, from near the first match, with their matches."""
    line = " ".join((text if query else text[: limit * 4]).split())
    first = next(iter(matches(line, query)), Span(0, 0))
    sight = _IN_SIGHT // 2 if has_cjk(line[: first.end]) else _IN_SIGHT
    line = line_from(line, first.start if first.end > sight else 0, limit)
    return line, matches(line, query)


def line_from(text: str, place: int, limit: int) -> str:
    """`text` on one line, from the start of the sentence at `place`, or from a few words before."""
    start = place - _LEAD_IN // (2 if has_cjk(text[max(0, place - _LEAD_IN) : place]) else 1)
    if start <= 0:
        return shortened(text, limit)
    ends = [mark.end for mark in sentence_ends(text, start, place + 1) if mark.end <= place]
    start = ends[-1] if ends else max(start, text.find(" ", start, place))
    return "…" + shortened(text[start:], limit - 1)


def _best_clauses(text: str, sentence: Span, terms: Sequence[Term], size: int) -> Span:
    """Half a clause may say something else, so one is cut only if it cannot fit alone."""
    parts = clauses(text, sentence)
    scores = word_scores([part.of(text) for part in parts], terms)
    first = last = scores.index(max(scores))
    if len(clause := parts[first].of(text)) > size:
        return shifted(_best_stretch(clause, terms, size), parts[first].start)
    while first and parts[last].end - parts[first - 1].start <= size:
        first -= 1
    while last + 1 < len(parts) and parts[last + 1].end - parts[first].start <= size:
        last += 1
    return Span(parts[first].start, parts[last].end)


def _best_stretch(sentence: str, terms: Sequence[Term], size: int) -> Span:
    """The part of an over-long clause that has the most of the query."""
    starts = [*range(0, len(sentence) - size, max(size // 3, 1)), len(sentence) - size]
    scores = word_scores([sentence[start : start + size] for start in starts], terms)
    top = max(scores)
    tied = [start for start, score in zip(starts, scores, strict=True) if score == top]
    # The second of the best stretches has the match nearest to its middle.
    start = tied[1] if top and len(tied) > 1 and tied[1] - tied[0] < size else tied[0]
    end = start + size
    if start and (space := sentence.find(" ", start - 1, start + size // 4)) >= 0:
        start = space + 1
    if end < len(sentence) and (space := sentence.rfind(" ", end - size // 4, end + 1)) > start:
        end = space
    return Span(start, end)


def _standing(sentence: str) -> float:
    merits = min(len(particulars(sentence)), 2) + is_first_person(sentence)
    return (1 + _PARTICULAR_WEIGHT * merits) * (_QUESTION_WEIGHT if asks(sentence) else 1)


def closed(line: str) -> str:
    """With a full stop, so that two chat messages do not read as one sentence."""
    if not line[-1].isalnum():
        return line
    return line + ("。" if has_cjk(line[-1]) else ".")
