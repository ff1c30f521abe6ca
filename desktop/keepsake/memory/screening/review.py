"""Holding memories with all that rests on them, and the user's decisions on what is held."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from keepsake.domain.errors import InvalidInputError, UnavailableError
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import Kind, Span, State, StoredMemory, is_users_message
from keepsake.domain.models import Embedder
from keepsake.domain.review import Concern, HeldItem, Queue, Reason, Verdict
from keepsake.domain.translation import _
from keepsake.domain.work import batched
from keepsake.memory import checks, follow_up
from keepsake.memory.forgetting.erasing import erase
from keepsake.memory.profile import facts, passing, people, timeline
from keepsake.memory.screening.injection import judged_span, meaning
from keepsake.memory.screening.personal import sketch
from keepsake.text.secrets import masked
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, decisions, lineage, memories, reviews, rulings
from keepsake.vault.tables.facts import ended_by
from keepsake.vault.tables.transaction import Transaction

_BATCH = 100  # Decisions in one call, so that other calls on the vault get their turn.


class Review:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder

    def approve(self, ids: Sequence[int]) -> None:
        """Let these into use, with all that waited only because of them."""
        self._decide(ids, _approve)

    def reject(self, ids: Sequence[int]) -> None:
        """Erase these with all that was made from them, and keep them out of later imports."""
        sketches: dict[int, bytes] = {}
        judged = self._database.read(_judged_sentences, ids[:_BATCH])
        with suppress(UnavailableError):  # The rejection stands, and teaches nothing.
            vectors = meaning(self._embedder, list(judged.values())) if judged else ()
            sketches.update(zip(judged, map(sketch, vectors), strict=True))
        self._decide(ids, partial(_reject, sketches=sketches))

    def distrust(self, container_id: int) -> list[StoredMemory]:
        """Hold all that came from a conversation or document.

        Returns the replies elsewhere that were given any of it.
        """
        return self._database.write(_distrust, container_id)

    def trust_again(self, container_id: int) -> None:
        """Undo `distrust`. What the check itself held stays held."""
        self._database.write(_trust_again, container_id)

    def _decide(
        self, ids: Sequence[int], decide: Callable[[Transaction, list[StoredMemory]], None]
    ) -> None:
        def decide_on_held(tx: Transaction, batch: Sequence[int]) -> int:
            held = [m for m in memories.get_many(tx, batch) if m.state == State.HELD]
            if held:
                decide(tx, held)
            return len(held)

        if ids and not sum(
            self._database.write(decide_on_held, batch) for batch in batched(ids, _BATCH)
        ):
            self._database.read(memories.get, ids[0])  # Says so if it is gone altogether.
            raise InvalidInputError(
                _("Memory {id} is not waiting in Review, so there is nothing to decide.").format(
                    id=ids[0]
                )
            )


def _judged_spans(tx: Transaction, held: Sequence[StoredMemory]) -> dict[int, Span]:
    concerns = reviews.concerns(tx, [memory.id for memory in held])
    return {m.id: span for m in held if (span := judged_span(m, concerns.get(m.id)))}


def _judged_sentences(tx: Transaction, ids: Sequence[int]) -> dict[int, str]:
    held = memories.get_many(tx, ids)
    spans = _judged_spans(tx, held)
    return {memory.id: spans[memory.id].of(memory.text) for memory in held if memory.id in spans}


def _approve(tx: Transaction, held: list[StoredMemory]) -> None:
    held = _less_those_asked_about(tx, held, passing.renew)
    rulings.approve(tx, _judged_spans(tx, held))
    decisions.record(tx, [memory.text for memory in held], Verdict.APPROVED)
    release(tx, [memories.update(tx, m.id, approved=True, screened=True) for m in held])


def _reject(tx: Transaction, held: list[StoredMemory], sketches: Mapping[int, bytes]) -> None:
    held = _less_those_asked_about(tx, held, passing.let_go)
    rulings.reject(tx, (sketches[memory.id] for memory in held if memory.id in sketches))
    erase(tx, [memory.id for memory in held], Verdict.REJECTED)


def _less_those_asked_about(
    tx: Transaction, held: list[StoredMemory], answer: Callable[[Transaction, StoredMemory], None]
) -> list[StoredMemory]:
    """ "Still true?" is no question of trust, so neither answer erases anything."""
    asked = [memory for memory in held if passing.is_asked_about(tx, memory)]
    for fact in asked:
        answer(tx, fact)
    return [memory for memory in held if memory not in asked]


def _distrust(tx: Transaction, container_id: int) -> list[StoredMemory]:
    containers.update(tx, container_id, distrusted=True)
    ids = reviews.ids_in_container(tx, container_id)
    # Asked first, since holding deletes the summaries, and with them the record of their use.
    derived = follow_up.descendants(tx, ids, lambda memory: memory.kind != Kind.EPISODE)
    replies = lineage.replies_given(tx, [*ids, *(memory.id for memory in derived)])
    usable = [memory for memory in memories.get_many(tx, ids) if memory.state != State.HELD]
    hold(tx, {memory.id: Concern(Reason.DISTRUSTED) for memory in usable})
    return [reply for reply in replies if reply.container_id != container_id]


def _trust_again(tx: Transaction, container_id: int) -> None:
    containers.update(tx, container_id, distrusted=False)
    held = memories.get_many(tx, reviews.held_for(tx, container_id, Reason.DISTRUSTED))
    release(tx, held)
    # A reply to a message that the check held has to go on waiting for that message.
    tied = [checks.tie_to_held_question(tx, m) for m in memories.get_many(tx, [m.id for m in held])]
    hold(tx, {m.id: concern for m in tied if (concern := checks.trust_concern(tx, m))})


def listing(tx: Transaction) -> Queue:
    """Repeats of one text are listed once, under the newest."""
    repeats = {newest: tuple(others) for newest, *others in reviews.repeats(tx)}
    hidden = {memory_id for others in repeats.values() for memory_id in others}
    entries = [
        entry._replace(repeats=repeats.get(entry.memory_id, ()))
        for entry in reviews.entries(tx)
        if entry.memory_id not in hidden
    ]
    source_ids = {entry.source_id for entry in entries if entry.source_id is not None}
    return Queue(entries, containers.by_id(tx, source_ids))


def items(tx: Transaction, ids: Sequence[int]) -> list[HeldItem]:
    """Those of `ids` that are still held."""
    concerns = reviews.concerns(tx, ids)
    source_of = {entry.memory_id: entry.source_id or 0 for entry in reviews.entries(tx, ids)}
    sources = containers.by_id(tx, source_of.values())
    found = []
    for memory in memories.get_many(tx, concerns):
        concern = concerns[memory.id]
        conflict = memories.get(tx, concern.conflicts_with) if concern.conflicts_with else None
        waiting = sum(m.state == State.HELD for m in lineage.derived_from(tx, [memory.id]))
        source = sources.get(source_of[memory.id])
        found.append(HeldItem(memory, concern, source, conflict, waiting, _quote(tx, memory)))
    return found


def _quote(tx: Transaction, fact: StoredMemory) -> str:
    if fact.kind != Kind.SLOT or not fact.sources:
        return ""
    source = memories.get(tx, fact.sources[-1])
    text, span = masked(source.text), lineage.quotes(tx, fact.id).get(source.id)
    return span.of(text) if span else text


def hold(tx: Transaction, concerns: Mapping[int, Concern]) -> None:
    """Hold these, and the replies, facts and edited summaries made from them.

    Other summaries are deleted, and written again without them.
    """
    while concerns:
        usable = [m for m in memories.get_many(tx, concerns) if m.state == State.ACTIVE]
        held = [reviews.hold(tx, memory_id, concern) for memory_id, concern in concerns.items()]
        for fact in (memory for memory in usable if memory.kind == Kind.SLOT):
            facts.withdrawn(tx, fact)
        for ended in ended_by(tx, list(concerns)):  # A held "not any more" is taken back.
            if ended.state in timeline.ENDED:
                timeline.reopen(tx, ended)
        for message in filter(is_users_message, held):
            for reply_id in reviews.replies_following(tx, message):
                lineage.link(tx, reply_id, message.id)
        follow_up.retire_summaries(tx, held)
        concerns = {
            dependant.id: Concern(Reason.HELD_SOURCE)
            for dependant in lineage.derived_from(tx, concerns)
            if dependant.state != State.HELD and not _stands_alone(tx, dependant)
        }


def release(tx: Transaction, held: Sequence[StoredMemory]) -> None:
    """Let these into use, and with them whatever waited only because of them."""
    while held:
        for memory in held:
            if memory.kind == Kind.SLOT:
                facts.accept(tx, memory.id)
                for fact in memories.get_many(tx, [memory.id]):
                    people.take_name(tx, fact)
            else:  # One that the classifier has yet to see goes back to waiting for it.
                state = State.ACTIVE if memory.screened else State.PENDING
                memories.update(tx, memory.id, state=state)
        follow_up.admit(tx, [memory for memory in held if memory.screened], Priority.LIVE)
        held = _freed_by(tx, [memory.id for memory in held])


def _freed_by(tx: Transaction, source_ids: Sequence[int]) -> list[StoredMemory]:
    dependants = lineage.derived_from(tx, source_ids)
    concerns = reviews.concerns(tx, [memory.id for memory in dependants])
    return [
        memory
        for memory in dependants
        if concerns.get(memory.id) == Concern(Reason.HELD_SOURCE)
        and checks.trust_concern(tx, memory) is None
    ]


def _stands_alone(tx: Transaction, memory: StoredMemory) -> bool:
    """Whether it is a fact that the user set by hand, or also stated somewhere else."""
    if memory.kind != Kind.SLOT:
        return False
    sources = memories.get_many(tx, memory.sources)
    return memory.edited or any(
        source.state != State.HELD and is_users_message(source) for source in sources
    )
