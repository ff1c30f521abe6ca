"""One message with all that bears on it, and the claims that come of reading it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import (
    Kind,
    Span,
    State,
    StoredMemory,
    is_adopted_note,
    is_current_fact,
)
from keepsake.domain.models import Embedder
from keepsake.domain.people import USER, Person
from keepsake.memory.learning import grounding, permission, reading, requests, rules, verifier
from keepsake.memory.learning.cast import Cast, Mention
from keepsake.memory.learning.claim import Certainty, Claim, Proposal, Reader, Stance
from keepsake.memory.learning.reading import Note
from keepsake.memory.learning.scene import Scene, Turn, readable
from keepsake.memory.profile import people, subjects
from keepsake.text import medicines, slots
from keepsake.text.authorship import BLANK, in_role_play, own_words
from keepsake.text.excerpts import leaning_word
from keepsake.text.first_person import in_first_person
from keepsake.text.spans import blanked, overlap
from keepsake.text.terms import content_stems, content_words
from keepsake.text.words import shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import facts, lineage
from keepsake.vault.tables.transaction import Transaction

LONGEST_READ = 6000  # Characters. Nobody types more about themselves in one message.
ROLE_PLAY_TURNS = 60  # How long a game is taken to last if the user never calls it off.
_TURNS_READ, _PEOPLE_SHOWN = 4, 2
_MOST_KNOWN, _MOST_SEARCHED = 6, 24
"""Facts that the model is shown, each of which costs it a second, and facts to choose them from."""
_RELATED = 0.15  # The cosine of a fact and a message that may have something to do with it.


@dataclass(frozen=True)
class Background:
    """What the vault knows, read in one call."""

    me: Person
    turns: list[StoredMemory]
    people: list[Person]
    taught: list[StoredMemory]
    """The facts that this message has given so far."""
    patients: list[Person]
    """Those whose medicine it names, and whom its "he" or "she" means if nobody else fits."""

    @classmethod
    def of(cls, tx: Transaction, message: StoredMemory) -> "Background | None":
        if not permission.may_teach(tx, message):
            return None
        me = USER
        if message.speaker:
            name = subjects.subject_name(tx, shortened(message.speaker, subjects.LONGEST_NAME // 2))
            me = Person(name, name)
        turns = facts.turns_before(tx, message, ROLE_PLAY_TURNS)
        said = [message.text[:LONGEST_READ], *(t.text[:400] for t in turns[-_TURNS_READ:])]
        taught = [m for m in lineage.derived_from(tx, [message.id]) if m.kind == Kind.SLOT]
        named = _facts_named(tx, [], said[0]) if leaning_word(said[0]) else []
        others = dict.fromkeys(f.subject for f in named if f.subject and f.subject != me.subject)
        patients = [people.called(tx, subject) for subject in others] if len(others) == 1 else []
        return cls(me, turns, people.in_text(tx, " ".join(said), me.subject), taught, patients)


class Lesson:
    """It embeds, so it is made off the vault's thread."""

    def __init__(self, embedder: Embedder, message: StoredMemory, background: Background) -> None:
        self.message, self.background = message, background
        self._embedder = embedder
        self._is_saved = is_adopted_note(message)
        self._text = (in_first_person(message.text) if self._is_saved else message.text)[
            :LONGEST_READ
        ]
        self._requests: list[Claim] = []
        own = own_words(self._text, message.pasted)
        unread = []
        for span in [] if message.speaker else readable(own):  # They ask it of each other.
            request, start = requests.request_in(own, self._text, span, message.at)
            self._requests += [request] if request else []
            unread.append(Span(span.start + start, span.end))
        turns = background.turns
        game = [t.text for t in turns if (t.origin, t.speaker) == (message.origin, message.speaker)]
        if in_role_play(game, self._text):
            asked = [claim.span for claim in self._requests]
            unread += [span for span in readable(own) if span not in asked]
        self._own = blanked(own, unread, " ")

    @cached_property
    def scene(self) -> Scene:
        turns = [Turn.before(self.message, turn) for turn in self.background.turns[-_TURNS_READ:]]
        cast = Cast(self._embedder, self.background.me, self.background.people)
        for patient in self.background.patients:
            cast.note(patient)
        return Scene(self._embedder, self._own, self.message.at.date(), cast, turns)

    def known(self, database: Database) -> list[StoredMemory]:
        """The facts from before that the message may change, the likeliest first."""
        scene = self.scene
        if not reading.may_matter(scene):
            return []
        lately, others = database.glance(self._candidates)
        found = list({fact.id: fact for fact in (*lately, *others)}.values())
        if not found:
            return []
        said = content_stems(self._own)
        vectors = self._embedder.embed([self._own.strip(), *(fact.text for fact in found)])
        bearing = {}
        for fact, closeness in zip(found, (vectors[1:] * vectors[0]).sum(axis=1), strict=True):
            names = " ".join([fact.value or "", *slots.describe(fact.slot or "").general])
            named = said & content_stems(names) or medicines.spoken_of(self._own, fact.value or "")
            bearing[fact.id] = closeness + bool(named) + (fact in lately) / 2
        related = [
            fact
            for fact in found
            if bearing[fact.id] >= _RELATED
            or (scene.has("ending") and not slots.describe(fact.slot or "").many)
        ]
        return sorted(related, key=lambda fact: -bearing[fact.id])[:_MOST_KNOWN]

    def _candidates(self, tx: Transaction) -> list[list[StoredMemory]]:
        """What the last turns taught, and what is known of those who are spoken of."""
        cast, message = self.scene.cast, self.message
        turns = [turn.id for turn in self.background.turns[-_TURNS_READ:]]
        about = dict.fromkeys(p.subject for p in (*cast.recent[::-1][:_PEOPLE_SHOWN], cast.me))
        others = [fact for each in about for fact in facts.core_facts(tx, _MOST_SEARCHED, each)]
        named = _facts_named(tx, about, self._own)
        near = [fact for fact in named if fact.subject in about]
        others += near if any(fact.slot == "medication" for fact in near) else named
        lately, others = (
            [
                fact
                for fact in group
                if is_current_fact(fact)
                and fact.at <= message.at
                and fact.sources != (message.id,)
                and not slots.describe(fact.slot or "").asked_only
                and fact.slot != slots.NOTE
            ]
            for group in (lineage.derived_from(tx, turns), others)
        )
        # A second reading has to see what the first did, or it would take a correction back.
        ended = [f for f in facts.ended_by(tx, [message.id]) if message.id not in f.sources]
        return [[*ended, *lately], others]

    def claims(
        self, known: Sequence[StoredMemory] = (), more: Iterable[Proposal] = ()
    ) -> list[Claim]:
        """Of the readers that need no model, and of `more`."""
        found = verifier.verify(self.scene, [*rules.proposals(self.scene, known), *more])
        found = list(self._by_everyday_names(found, known))
        for request in self._requests:
            found = self._with(request, found)
        if self._is_saved:  # It was reworded to be read, so its quote is the whole of it.
            return [replace(claim, span=Span(0, len(self.message.text))) for claim in found]
        return found

    def earlier_proposals(self) -> list[Proposal]:
        """What it taught before, to be judged afresh."""
        notes = [
            Note(fact.subject or "", fact.slot or "", fact.value or "")
            for fact in self.background.taught
            if fact.state == State.ACTIVE and not slots.describe(fact.slot or "").tie
        ]
        return list(grounding.proposals(notes, self.scene, (), Reader.EARLIER))

    def _by_everyday_names(
        self, found: list[Claim], known: Sequence[StoredMemory]
    ) -> Iterator[Claim]:
        """ "The statin" is no new medicine. If it may be either of two, the user is asked."""
        for claim in found:
            said = claim.span.of(self._own)
            meant = [fact for fact in known if medicines.spoken_of(said, fact.value or "")]
            if claim.slot != "medication" or not meant:
                yield claim
            elif medicines.spoken_of(said, claim.value) and meant[1:]:
                yield replace(claim, certainty=Certainty.DOUBTFUL)
            elif not medicines.any_in(claim.value):
                yield claim

    def _with(self, request: Claim, found: list[Claim]) -> list[Claim]:
        """What follows "remember that" is kept as facts where they say it all, else as a note."""
        if request.slot != slots.NOTE:
            return [request, *found]
        request = replace(request, person=self.background.me)
        inside = [
            replace(claim, certainty=Certainty.ASKED)
            for claim in found
            if claim.span == request.span and claim.certainty >= Certainty.LIKELY
        ]
        values = [content_stems(claim.value) for claim in inside if claim.stance == Stance.HOLDS]
        parts = [
            content_stems(c.span.of(self._own))
            for c in self.scene.clauses
            if overlap(c.span, request.span)
        ]
        wanted = [part for part in parts if part & content_stems(request.value)]
        complete = values and all(any(part & value for value in values) for part in wanted)
        outside = [claim for claim in found if claim.span != request.span]
        whole = complete and BLANK not in request.span.of(self._own)
        return [*outside, *inside, *([] if whole else [request])]


def _facts_named(tx: Transaction, subjects: Iterable[str], text: str) -> list[StoredMemory]:
    """Of these subjects, and anyone's medicine: a carer says "the warfarin", not whose it is."""
    found = facts.with_any_word(tx, subjects, "medication", content_words(text), _MOST_SEARCHED)
    every = facts.current_medication(tx) if medicines.any_in(text) else []
    return found + [fact for fact in every if medicines.spoken_of(text, fact.value or "")]


def traced(
    database: Database, embedder: Embedder, message: StoredMemory, pronoun: Span
) -> Mention | None:
    """Whom a message's "he" or "she" means. None if that cannot be told."""
    with suppress(UnavailableError):
        if background := database.read(Background.of, message):
            scene = Lesson(embedder, message, background).scene
            mentions = (mention for clause in scene.clauses for mention in clause.mentions)
            return next((m for m in mentions if m.person and m.span.start == pronoun.start), None)
    return None
