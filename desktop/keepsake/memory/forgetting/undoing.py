"""Undo for forgetting. It lives in memory alone, and ends at the scrub."""

from dataclasses import dataclass, replace

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.forgetting import Choice, Plan
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import Kind, State
from keepsake.domain.review import Verdict
from keepsake.domain.translation import _
from keepsake.memory import follow_up
from keepsake.memory.forgetting import erasing, planning
from keepsake.memory.profile import people, timeline
from keepsake.vault.tables import containers, decisions, erasures, memories, row_copies
from keepsake.vault.tables.transaction import Transaction

_MOST_LIVE = 64  # More than a batch of intake would hold up the next reply.


@dataclass(frozen=True, slots=True)
class Undo:
    choice: Choice
    plan: Plan
    barred: list[str]
    emptied: row_copies.Rows
    attached: row_copies.Rows
    ledger_before: int
    ledger_after: int
    last_memory: int


def forget_undoably(tx: Transaction, choice: Choice) -> Undo:
    plan = planning.plan_for(tx, choice, Verdict.FORGOTTEN).as_ticked(choice)
    emptied = erasing.emptied_by(tx, plan, Verdict.FORGOTTEN)
    emptied_ids = [container.id for container in emptied]
    barred = erasing.barred_texts(tx, plan, emptied)
    containers_before = row_copies.of_containers(tx, emptied_ids)
    attached = row_copies.attached(tx, [each.memory.id for each in plan.removals], emptied_ids)
    attached += row_copies.of_decisions(tx, barred)
    before, folders = erasures.last_entry(tx), row_copies.of_folders(tx)
    erasing.carry_out(tx, plan, Verdict.FORGOTTEN)
    attached += set(folders).difference(row_copies.of_folders(tx))
    return Undo(
        choice,
        plan,
        barred,
        containers_before,
        attached,
        before,
        erasures.last_entry(tx),
        memories.last_id(tx),
    )


def take_back_one(tx: Transaction, undos: dict[object, Undo], by: object) -> dict[object, Undo]:
    """Undo one client's forgetting, and give the Undos that are left.

    What others forgot since is undone first and forgotten again after, so that it also takes
    whatever has come back.
    """
    clients = list(undos)
    later = clients[clients.index(by) + 1 :] if by in undos else []
    for client in (*reversed(later), by):
        _take_back(tx, undos.get(client))
    left = {client: undo for client, undo in undos.items() if client is not by}
    for client in later:
        choice = undos[client].choice
        said_since = range(undos[client].last_memory + 1, memories.last_id(tx) + 1)
        left[client] = forget_undoably(tx, replace(choice, spared={*choice.spared, *said_since}))
    return left


def _take_back(tx: Transaction, undo: Undo | None) -> None:
    if undo is None or not _still_fits(tx, undo):
        raise InvalidInputError(_("It is too late to undo that. It has been erased for good."))
    plan = undo.plan
    row_copies.put_rows_back(tx, undo.emptied)
    for _table, row in undo.emptied:
        tx.note_container(row[0])
    for conversation in plan.titles:
        containers.update(tx, conversation.id, title=conversation.title, key=conversation.key)
    gone = [replace(each.memory, sources=()) for each in plan.removals if each.whole]
    memories.add_many(tx, gone, Priority.LIVE if len(gone) <= _MOST_LIVE else Priority.IMPORT)
    for memory in (each.memory for each in plan.removals if not each.whole):
        cut = {name: getattr(memory, name) for name in ("text", "pasted", "outdated", "place")}
        memories.update(tx, memory.id, **cut)
    decisions.withdraw(tx, undo.barred)
    row_copies.put_rows_back(tx, undo.attached)
    erasures.withdraw_after(tx, undo.ledger_before)
    since = memories.page(tx, Kind.SLOT, State.ACTIVE, undo.last_memory, -1)
    subjects = {fact.subject for fact in since}
    for fact in gone:
        if fact.state == State.ACTIVE and fact.subject in subjects:
            timeline.reopen(tx, fact)  # It becomes history if a newer value has taken its place.
    for fact in memories.get_many(tx, [each.id for each in gone if each.kind == Kind.SLOT]):
        people.take_name(tx, fact)
    follow_up.summarise_again(tx, gone)


def _still_fits(tx: Transaction, undo: Undo) -> bool:
    """Putting it back must not revive what was erased later, nor overwrite a later edit."""
    cut = {e.memory.id: e.memory.revision + 1 for e in undo.plan.removals if not e.whole}
    needed = {each.memory.container_id for each in undo.plan.removals if each.memory.container_id}
    needed |= {conversation.id for conversation in undo.plan.titles}
    needed -= {row[0] for _table, row in undo.emptied}
    return (
        erasures.last_entry(tx) == undo.ledger_after
        and {memory.id: memory.revision for memory in memories.get_many(tx, cut)} == cut
        and len(row_copies.of_containers(tx, needed)) == len(needed)
        and not any(containers.find(tx, row[1], row[2]) for _table, row in undo.emptied)
    )
