"""What a question asks for, by its words and the turns before it, and what may answer it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from keepsake.domain.memories import Kind, State
from keepsake.memory.recall.catalogue import Catalogue, Flags, Floats
from keepsake.memory.recall.indexing import Trait
from keepsake.text.dates import Period, Tense, periods
from keepsake.text.first_person import from_own_name, is_first_person
from keepsake.text.languages import cue, has_cue
from keepsake.text.names import known_spans, names
from keepsake.text.spans import replaced
from keepsake.text.terms import Term, all_terms_of, terms_of
from keepsake.text.words import has_cjk, normalised
from keepsake.vault.tables.ranking_rows import Shelf

_LONGEST = 2000  # Characters. The embedder reads less, and each word is a look-up.
_MOST_TERMS = 32
_FOLLOW_UP_WEIGHT = 3  # A question with more words of its own than this stands alone.
_TURNS_FOLLOWED = 4
_CARRIED_NAMES = 2
_CARRIED_TERMS = 4
_CARRIED_WEIGHT = 0.5
_SHORTEST_PREFIX = 2


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    gist: str
    """What is embedded: the question as its answer would put it, less the dates."""
    terms: tuple[Term, ...]
    periods: tuple[Period, ...]
    people: tuple[str, ...]
    """The speakers and subjects that it names, in order and normalised."""
    wanted: Trait
    """What its answer is likely to have, such as a date."""
    personal: bool
    familiar: bool
    """It speaks of "the" something, which may well be the user's own."""
    follows_up: bool
    about_past: bool
    about_replies: bool
    resuming: bool
    """It may ask where the last conversation stopped. Its terms are whatever else it says."""
    open_ended: bool
    """It names a time or a person, and asks for anything about them."""


def understood(
    text: str,
    today: date,
    *,
    context: Sequence[str] = (),
    speakers: Collection[str] = (),
    people: Collection[str] = (),
    known: Collection[str] = (),
    typing: bool = False,
) -> Question:
    """`people` are the `speakers` and the subjects of facts; `known` has things as well."""
    text = text[:_LONGEST].replace("’", "'")
    named_periods = periods(text, today, Tense.PAST)
    rest = replaced(text, [period.span for period in named_periods], lambda _time: " ")
    carried_names, carried_terms = ([], []) if typing else _carried(rest, context, known)
    rest = " ".join([rest, *carried_names])
    named = [normalised(span.of(rest)) for span in known_spans(rest, people)]
    speaker_spans = [] if typing else list(known_spans(rest, speakers))
    resuming = has_cue("resuming", text) and not named_periods
    subject = replaced(rest, speaker_spans, lambda _name: " ")
    terms = terms_of(cue("resuming").sub(" ", subject) if resuming and not typing else subject)
    personal = has_cue("personal", text)
    about_replies = has_cue("replies", text)
    # "How are you today?" names a day, and asks for no memory.
    small_talk = has_cue("you", text, "person") and not (personal or about_replies or named)
    open_ended = not terms and bool(named_periods or named) and not small_talk
    if typing:
        terms = _as_typed(text, terms, bool(named_periods))
    gist = " ".join([from_own_name(rest, speaker_spans), *(t.word for t in carried_terms)])
    return Question(
        text=text,
        gist=" ".join(gist.split()),
        terms=tuple([*terms, *carried_terms][:_MOST_TERMS]),
        periods=tuple(named_periods),
        people=tuple(dict.fromkeys(named)),
        wanted=Trait(
            Trait.DATED * has_cue("when", text) | Trait.COUNTS * has_cue("how_many", text)
        ),
        personal=personal,
        familiar=has_cue("familiar", text),
        follows_up=bool(carried_names or carried_terms),
        about_past=has_cue("past", text),
        about_replies=about_replies,
        resuming=resuming,
        open_ended=open_ended,
    )


def _carried(
    text: str, context: Sequence[str], known: Collection[str]
) -> tuple[list[str], list[Term]]:
    """The names and words that a follow-up such as "and her birthday?" leaves unsaid."""
    own = terms_of(text)
    continuing = has_cue("continuing", text)
    if not context or sum(term.weight for term in own) > _FOLLOW_UP_WEIGHT:
        return [], []
    has_names = bool(names(text, known))
    if not continuing and (has_names or not has_cue("pointing", text)):
        return [], []
    turns = [turn[:_LONGEST] for turn in context[-_TURNS_FOLLOWED:]]
    # "And my dentist?" changes the subject; "and her dentist?" keeps it.
    if not has_names and not is_first_person(text):
        for turn in reversed(turns):
            if found := names(turn, known):
                return found[:_CARRIED_NAMES], []
    # Of a question and its answer, the shorter states the subject with the least else.
    topic = min(turns[-2:], key=len)
    for name in names(topic, known):
        topic = topic.replace(name, " ")
    said = {term.word for term in own}
    fresh = [term for term in terms_of(topic) if term.word not in said][:_CARRIED_TERMS]
    return [], [Term(term.word, term.weight * _CARRIED_WEIGHT) for term in fresh]


def _as_typed(text: str, terms: list[Term], dated: bool) -> list[Term]:
    if not terms and not dated:
        terms = all_terms_of(text)
    ending = normalised(text[-_LONGEST // 10 :]) if text[-1:].isalnum() else ""
    return [
        term._replace(
            unfinished=len(term.word) >= _SHORTEST_PREFIX
            and not has_cjk(term.word)
            and ending.endswith(term.word)
        )
        for term in terms
    ]


@dataclass(frozen=True, slots=True)
class Request:
    limit: int
    kinds: Collection[Kind] | None = None
    exclude: Collection[int] = ()
    container_id: int | None = None
    browsing: bool = False
    among: Sequence[int] | None = None


@dataclass(frozen=True, slots=True)
class Access:
    shelves: tuple[Shelf, ...]
    states: tuple[State, ...]
    returnable: Flags
    consulted: Flags
    """Those that may add to a neighbour's score: the returnable, and the assistant's replies."""


def access_for(catalogue: Catalogue, request: Request, question: Question, fit: Floats) -> Access:
    """`fit` is each memory's fit to the time that the question names."""
    shelves = [Shelf[kind.name] for kind in (Kind if request.kinds is None else request.kinds)]
    replies = [Shelf.REPLY] if Shelf.EPISODE in shelves else []
    states = tuple(State) if request.browsing else (State.ACTIVE, State.FADED)
    consulted = catalogue.in_state(*states)
    if not request.browsing and (question.about_past or question.periods):
        states += (State.SUPERSEDED,)
        then = np.True_ if question.about_past else (fit > 0) & _ended_after(catalogue, question)
        consulted |= catalogue.in_state(State.SUPERSEDED) & then
    consulted &= catalogue.on_shelf(*shelves, *replies)
    consulted[catalogue.places(list(request.exclude))] = False
    if request.container_id is not None:
        consulted &= catalogue.container == request.container_id
    if request.among is not None:
        consulted &= np.isin(catalogue.ids, request.among)
    if request.browsing or question.about_replies:
        shelves += replies
    return Access(tuple(shelves), states, consulted & catalogue.on_shelf(*shelves), consulted)


def _ended_after(catalogue: Catalogue, question: Question) -> Flags:
    """So that "today" does not reach a value that was replaced this morning."""
    return catalogue.last_valid_day > min(period.first for period in question.periods).toordinal()
