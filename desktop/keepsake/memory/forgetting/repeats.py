"""Finding the replies, summaries and titles that repeat what is being forgotten."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache

from keepsake.domain.forgetting import Part, Removal
from keepsake.domain.memories import Container, ContainerKind, Kind, Origin, Span, StoredMemory
from keepsake.domain.transfer import SELF_TITLED
from keepsake.text.names import particulars
from keepsake.text.sentences import split_sentences
from keepsake.text.slots import Sentence, Value, stemmed_sentences
from keepsake.text.spans import without
from keepsake.text.terms import content_stems, content_words, stem
from keepsake.text.words import has_words, normalised, words
from keepsake.vault.tables import containers, memories, mentions
from keepsake.vault.tables.mentions import Wording
from keepsake.vault.tables.transaction import Transaction

_FEWEST_SHARED = 2  # One shared word is a topic, not a repeat.
# Shares of a forgotten sentence's words. Half is what a reply on the same topic often has anyway.
_PARAPHRASE = 0.5
_QUOTATION = 0.8
# How many memories one act of forgetting may read. One memory gets a thorough search; a thousand
# share the same effort, so that the dialog still opens within a second or two.
_EFFORT = 5_000
_FEWEST, _MOST = 5, 2_000
_RARE = 20  # However much is being forgotten, a word with fewer uses than this is followed up.
_MOST_READ_FOR_A_TITLE = 50


class Echo(IntEnum):
    NONE = 0
    HINT = 1  # It shares a word that the user has used nowhere else.
    REPEAT = 2
    CERTAIN = 3  # So close that it counts in a reply that never saw the memory.


class Trace:
    """The words by which something forgotten can be recognised."""

    def __init__(self, removal: Removal) -> None:
        self.memory = memory = removal.memory
        self.value = Value(memory.value) if memory.value else None
        pieces = [self.value.text] if self.value else removal.pieces
        said = [sentence for piece in pieces for sentence in split_sentences(piece)]
        spelled = [content_words(text) for text in said]
        staying = words(without(memory.text, removal.cuts)) if removal.cuts else []
        self.words = set().union(*spelled).difference(staying)
        self.names = frozenset().union(*map(_names, said))
        self._sentences = [frozenset(map(stem, each)) for each in spelled]
        self.stems = frozenset().union(*self._sentences)
        self._slot = content_stems(memory.slot or "")

    def echo_in(self, sentence: Sentence, telling: frozenset[str]) -> Echo:
        """`telling` are those of its stems that nothing else of the user's has."""
        shared = telling & sentence.stems
        if self.value and self.value.is_in(sentence):
            return Echo.CERTAIN if shared or self._slot & sentence.stems else Echo.REPEAT
        if not shared and len(self.stems & sentence.stems) < _FEWEST_SHARED:
            return Echo.NONE
        overlap = max(_overlap(said, sentence.stems) for said in self._sentences)
        if overlap >= (_PARAPHRASE if shared else _QUOTATION):
            return Echo.CERTAIN
        if shared and shared & (self.names | _names(sentence.text)):
            return Echo.REPEAT if self.memory.origin == Origin.ASSISTANT else Echo.CERTAIN
        if overlap > _PARAPHRASE:
            return Echo.REPEAT
        return Echo.HINT if shared and self.memory.origin == Origin.USER else Echo.NONE


def _names(sentence: str) -> frozenset[str]:
    return content_stems(" ".join(particulars(sentence)))


def _overlap(said: frozenset[str], other: frozenset[str]) -> float:
    shared = len(said & other)
    return shared / len(said) if shared >= _FEWEST_SHARED else 0.0


def _share_of_effort(searches: int) -> int:
    return max(_FEWEST, min(_MOST, _EFFORT // max(1, searches)))


class Repeats:
    def __init__(
        self, tx: Transaction, removals: Sequence[Removal], leaving: Collection[int]
    ) -> None:
        """Look for what repeats `removals`. Memories in `leaving` are already in the plan."""
        self._tx = tx
        self._leaving = leaving
        self._traces = {removal.memory.id: Trace(removal) for removal in removals}
        self._split = cache(stemmed_sentences)
        wanted = {word for trace in self._traces.values() for word in trace.words}
        self._limit = max(_RARE, _share_of_effort(len(wanted)))
        self._holders = {word: mentions.with_words(tx, [word], self._limit) for word in wanted}
        self._seen_by = self._replies_that_saw()
        rare = [ids for ids in self._holders.values() if len(ids) < self._limit]
        wanted_ids = set().union(*rare, *self._seen_by.values())
        self._others = mentions.wordings(tx, wanted_ids.difference(leaving))
        self._telling = {key: self._telling_stems(trace) for key, trace in self._traces.items()}

    def removals(self) -> list[Removal]:
        """A reply made from the memory goes whole. Any other loses the sentences that repeat it."""
        whole: set[int] = set()
        cuts: dict[int, list[Span]] = {}
        for key, trace in self._traces.items():
            for other in self._suspects(trace):
                saw = other.id in self._seen_by[key]
                for sentence in self._split(other.text):
                    echo = trace.echo_in(sentence, self._telling[key])
                    if echo >= (Echo.HINT if saw else Echo.CERTAIN):
                        cuts.setdefault(other.id, []).append(sentence.span)
                    if saw and echo >= Echo.REPEAT:
                        whole.add(other.id)
        return [
            _removal(memory, cuts[memory.id], memory.id in whole)
            for memory in memories.get_many(self._tx, sorted(cuts))
        ]

    def within(self, text: str, least: Echo = Echo.HINT) -> list[Span]:
        """The sentences of `text` that echo anything being forgotten."""
        return [
            sentence.span
            for sentence in self._split(text)
            if any(
                trace.echo_in(sentence, self._telling[key]) >= least
                for key, trace in self._traces.items()
            )
        ]

    def titles(self) -> list[Container]:
        """The conversations whose title, or name, was made from what goes or gives it away."""
        own: dict[int | None, list[Trace]] = {}
        private: set[str] = set()
        for key, trace in self._traces.items():
            own.setdefault(trace.memory.container_id, []).append(trace)
            if trace.memory.origin == Origin.USER:
                private |= self._telling[key] & (trace.stems if trace.value else trace.names)
        return [
            conversation
            for conversation in containers.newest_first(self._tx, ContainerKind.CONVERSATION)
            if private & content_stems(_names_of(conversation))
            or self._made_from(conversation, own.get(conversation.id, []))
        ]

    def _made_from(self, conversation: Container, own: Sequence[Trace]) -> bool:
        if not own:
            return False
        named = content_stems(_names_of(conversation))
        if any(named & self._telling[trace.memory.id] for trace in own):
            return True
        if conversation.title in ("", conversation.key):
            return False
        said = mentions.said_in(self._tx, conversation.id, _MOST_READ_FOR_A_TITLE)
        staying = normalised(" ".join(text for key, text in said if key not in self._leaving))
        unexplained = {w for w in content_words(conversation.title) if w not in staying}
        # Another assistant's title paraphrases the opening message, and may share no word with it.
        if said and said[0][0] in self._leaving:
            return bool(unexplained) or not named
        return any(stem(word) in trace.stems for word in unexplained for trace in own)

    def _replies_that_saw(self) -> dict[int, set[int]]:
        """For each memory, the replies that were given it or that follow it in its conversation."""
        given = mentions.replies_given(self._tx, self._traces)
        limit = _share_of_effort(len(self._traces))
        seen = {key: set(given.get(key, ())) for key in self._traces}
        for key, trace in self._traces.items():
            if trace.memory.kind == Kind.EPISODE and trace.memory.container_id is not None:
                seen[key].update(
                    mentions.replies_after(self._tx, trace.memory.container_id, key, limit)
                )
        for key, trace in self._traces.items():
            if trace.memory.kind == Kind.SLOT:
                seen[key].update(*(seen.get(source, ()) for source in trace.memory.sources))
        return seen

    def _rare_holders(self, word: str) -> list[Wording] | None:
        """The other memories that have this word, or None if it is a common one."""
        ids = self._holders[word]
        if len(ids) >= self._limit:
            return None
        return [self._others[key] for key in ids if key in self._others]

    def _telling_stems(self, trace: Trace) -> frozenset[str]:
        """Its stems that nothing else has, but for summaries and later replies."""
        return frozenset(
            stem(word)
            for word in trace.words
            if (holders := self._rare_holders(word)) is not None
            and all(self._may_repeat(other, trace.memory) for other in holders)
        )

    def _suspects(self, trace: Trace) -> Iterator[Wording]:
        found = {key for key in self._seen_by[trace.memory.id] if key in self._others}
        for word in trace.words:
            found.update(other.id for other in self._rare_holders(word) or ())
        others = (self._others[key] for key in found)
        return (other for other in others if self._may_repeat(other, trace.memory))

    def _may_repeat(self, other: Wording, memory: StoredMemory) -> bool:
        """A reply can be older than a passage that it saw, if the file has since been renamed."""
        if other.kind == Kind.SUMMARY or other.id in self._seen_by[memory.id]:
            return True
        is_later = other.id > memory.id or other.at >= memory.at or memory.kind == Kind.SLOT
        return is_later and (other.kind, other.origin) == (Kind.EPISODE, Origin.ASSISTANT)


def _removal(memory: StoredMemory, cuts: Sequence[Span], made_from_it: bool) -> Removal:
    if memory.kind == Kind.EPISODE:
        return Removal(memory, Part.REPLY) if made_from_it else removal_of(memory, Part.REPLY, cuts)
    if is_users_own(memory):
        return removal_of(memory, Part.DERIVED, cuts)
    return Removal(memory, Part.DERIVED)


def titles_with(tx: Transaction, wanted: Sequence[str]) -> list[Container]:
    """The conversations whose title or name has all these words."""
    return [
        conversation
        for conversation in containers.newest_first(tx, ContainerKind.CONVERSATION)
        if set(wanted) <= set(words(_names_of(conversation)))
    ]


def subjects_in(tx: Transaction, removals: Iterable[Removal]) -> list[Container]:
    """The messages and notes whose title stands, even in part, in what goes of them."""
    going: dict[int, list[str]] = {}
    for removal in removals:
        if removal.memory.kind == Kind.PASSAGE:
            going.setdefault(removal.memory.container_id or 0, []).extend(removal.pieces)
    return [
        document
        for key, document in containers.by_id(tx, going).items()
        if document.provider in SELF_TITLED
        for text in [normalised(" ".join(going[key]))]
        if any(normalised(part) in text for part in split_sentences(document.title))
    ]


def is_users_own(summary: StoredMemory) -> bool:
    """Whether the user wrote or approved it, so that it cannot simply be made again."""
    return summary.edited or summary.approved or not summary.sources


def _names_of(conversation: Container) -> str:
    key = "" if conversation.provider else conversation.key
    return f"{conversation.title}\n{key}"


def removal_of(memory: StoredMemory, part: Part, cuts: Iterable[Span]) -> Removal:
    """These sentences of the memory, or all of it if they leave no word, or an event no title."""
    ordered = tuple(sorted(set(cuts)))
    needed = memory.text.partition("\n")[0] if memory.schedule else memory.text
    return Removal(memory, part, ordered if has_words(without(needed, ordered)) else ())
