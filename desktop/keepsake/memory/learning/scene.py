"""A message as its readers and the verifier see it: its own words, clauses, people and tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.models import Embedder
from keepsake.domain.people import USER, Person
from keepsake.memory.learning import judges, tagger
from keepsake.memory.learning.cast import Cast, Mention
from keepsake.memory.learning.grammar import Language, grammar_of
from keepsake.text import medicines
from keepsake.text.authorship import own_words
from keepsake.text.clauses import clauses
from keepsake.text.sentences import questions_in, sentences
from keepsake.text.spans import overlap
from keepsake.text.terms import content_stems
from keepsake.text.words import has_words, words

_LONGEST_SENTENCE = 1000  # A longer one is a log or minified code.
_LONGEST_ANSWER = 6  # Words.
_END_OF_A_TURN = 400  # Characters, which hold whatever a reply can refer to.


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    mine: bool
    """Whether it is by the writer of the message that it comes before."""

    @classmethod
    def before(cls, message: StoredMemory, turn: StoredMemory) -> "Turn":
        mine = (turn.origin, turn.speaker) == (message.origin, message.speaker)
        text = own_words(turn.text, turn.pasted) if mine else turn.text
        return cls(text[-_END_OF_A_TURN:], mine)


@dataclass(frozen=True, slots=True)
class Clause:
    span: Span
    sentence: Span
    language: Language
    mentions: tuple[Mention, ...]
    inherited: tuple[Person | None, ...]
    """Whom it may be about if it has no subject of its own, the likeliest first."""


class Scene:
    def __init__(
        self,
        embedder: Embedder,
        own: str,
        today: date,
        cast: Cast | None = None,
        turns: Sequence[Turn] = (),
    ) -> None:
        """`own` is the message with whatever must not be read blanked."""
        self.embedder, self.text, self.today, self.turns = embedder, own, today, turns
        self.cast = cast or Cast(embedder, USER)
        self.tagged = tagger.tag(embedder, own, readable(own))
        answers = questions_in(turns[-1].text) if turns and not turns[-1].mine else []
        self.question = answers[-1] if answers else ""
        """What the message may be an answer to."""
        self.is_answer = bool(self.question) and len(words(own)) <= _LONGEST_ANSWER
        """It is so short that it leans on the question for its meaning."""
        self._endings: dict[tuple[str, Span], float] = {}
        self.clauses = self._read(own, self.tagged, self._topic(), mine=True)

    def clause_at(self, span: Span) -> Clause | None:
        return next((clause for clause in self.clauses if overlap(clause.span, span)), None)

    def naming(self, value: str) -> Span | None:
        """The first word that `value` has too, or else its medicine's everyday name."""
        wanted = content_stems(value)
        same = (word for word in self.tagged.spans if wanted & content_stems(word.of(self.text)))
        return next(same, None) or medicines.spoken_of(self.text, value)

    def lasting(self, clause: Clause) -> float:
        return self._kinds[clause.span][judges.LASTING]

    def unreal(self, clause: Clause) -> float:
        return self._kinds[clause.span]["unreal"]

    def ends(self, fact: str, sentence: Span) -> float:
        """The tagger's chance that the sentence shows the fact to be over."""
        if (fact, sentence) not in self._endings:
            said = sentence.of(self.text)
            called = medicines.spoken_of(said, fact)
            shown = f"{fact.partition(': ')[0]}: {called.of(said)}" if called else fact
            self._endings[fact, sentence] = tagger.chance_of_ending(self.embedder, shown, said)
        return self._endings[fact, sentence]

    def has(self, cue: str) -> bool:
        """Whether any clause has a word of this kind."""
        return any(c.language.word(cue).search(c.sentence.of(self.text)) for c in self.clauses)

    @cached_property
    def _kinds(self) -> dict[Span, judges.Chances]:
        spans = [clause.span for clause in self.clauses]
        kinds = judges.clause_kinds(self.embedder, [span.of(self.text) for span in spans])
        return dict(zip(spans, kinds, strict=True))

    def _topic(self) -> tuple[Person | None, ...]:
        """Whom the turns before leave in mind."""
        me, cast = self.cast.me, self.cast
        last: list[Clause] = []
        for turn in self.turns:
            # Whom a reply merely suggests, such as "your vet", is nobody's "she".
            text = turn.text if turn.mine else " ".join(questions_in(turn.text))
            tagged = tagger.tag(self.embedder, text, readable(text) if turn.mine else [])
            last = self._read(text, tagged, (me,), turn.mine)
        cast.introductions.clear()
        mentions = [mention for clause in last[-1:] for mention in clause.mentions]
        if self.question:
            return tuple(m.person for m in mentions[::-1] if m.person or m.acts) or (me,)
        named = [mention.person for mention in mentions if mention.person]
        return (me, *named) if self.turns and self.turns[-1].mine else (me,)

    def _read(
        self, text: str, tagged: tagger.Tagged, topic: tuple[Person | None, ...], mine: bool
    ) -> list[Clause]:
        found = []
        for sentence in readable(text):
            language = grammar_of(sentence.of(text))
            mentions = self.cast.mentions(text, sentence, language, tagged, mine)
            for span in clauses(text, sentence):
                own = tuple(mention for mention in mentions if overlap(mention.span, span))
                found.append(Clause(span, sentence, language, own, topic))
                acting = [m.person for m in own if m.acts]
                if named := [m.person for m in own[::-1] if m.person]:
                    topic = tuple(dict.fromkeys([*acting[-1:], *named]))
            topic = tuple(filter(None, topic)) or (self.cast.me,)
        return found


def readable(text: str) -> list[Span]:
    return [
        span
        for span in sentences(text)
        if span.end - span.start <= _LONGEST_SENTENCE and has_words(span.of(text))
    ]
