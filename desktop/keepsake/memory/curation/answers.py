"""Keeping a good answer, and taking the correction of a wrong one, for when it is asked again."""

from dataclasses import replace

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.memories import Kind, NewMemory, Origin, Scope, State, StoredMemory, is_reply
from keepsake.domain.translation import _
from keepsake.memory.checks import store_checked
from keepsake.memory.curation import texts
from keepsake.memory.curation.revisions import Revision
from keepsake.text.words import shortened
from keepsake.vault.tables import facts, lineage, memories
from keepsake.vault.tables.transaction import Transaction

_LONGEST_QUESTION = 200


def keep(tx: Transaction, reply_id: int) -> Revision:
    """It rests on all that the reply was given, and leaves the prompts once any of that changes."""
    question, reply = _exchange(tx, reply_id)
    given = [memory.id for memory in lineage.given_to(tx, reply_id)]
    return texts.add(tx, _note(tx, Scope.ANSWER, question, reply, given))


def correct(tx: Transaction, reply_id: int, correction: str) -> Revision:
    """The correction is the user's next message, so it is learned from like any other."""
    question, reply = _exchange(tx, reply_id)
    message = NewMemory(
        kind=Kind.EPISODE,
        state=State.ACTIVE,
        origin=Origin.USER,
        text=correction,
        at=tx.now,
        container_id=reply.container_id,
    )
    kept = [each for each in lineage.derived_from(tx, [reply_id]) if each.scope == Scope.ANSWER]
    memories.delete(tx, [each.id for each in kept])
    if reply.state != State.HELD:
        memories.update(tx, reply_id, state=State.MISTAKEN)
    stored = store_checked(
        tx, _note(tx, Scope.CORRECTION, question, store_checked(tx, message), [])
    )
    return Revision(stored.id)


def _exchange(tx: Transaction, reply_id: int) -> tuple[StoredMemory, StoredMemory]:
    reply = memories.get(tx, reply_id)
    asked = facts.turns_before(tx, reply, 1)
    if not (is_reply(reply) and asked):
        raise InvalidInputError(_("That message is no longer in the conversation."))
    return asked[0], reply


def _note(
    tx: Transaction, scope: Scope, question: StoredMemory, answer: StoredMemory, more: list[int]
) -> NewMemory:
    note = NewMemory(
        kind=Kind.SUMMARY,
        state=State.ACTIVE,
        origin=answer.origin,
        text=f"{shortened(question.text, _LONGEST_QUESTION)}\n{answer.text}",
        at=tx.now,
        scope=scope,
        edited=True,
    )
    return replace(note, sources=tuple(sorted({question.id, answer.id, *more})))
