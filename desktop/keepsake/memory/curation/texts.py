"""Writing and rewriting episodes, summaries and passages."""

from dataclasses import replace

from keepsake.domain.memories import Kind, NewMemory, Span, State, StoredMemory
from keepsake.memory import follow_up
from keepsake.memory.checks import rewrite_checked, store_checked
from keepsake.memory.curation.revisions import Revision, Step, overtaken
from keepsake.memory.forgetting.erasing import erase
from keepsake.memory.forgetting.rewording import note_echoes
from keepsake.memory.profile import facts
from keepsake.vault.tables import memories
from keepsake.vault.tables.transaction import Transaction


def add(tx: Transaction, new: NewMemory) -> Revision:
    stored = store_checked(tx, new)
    again = replace(new, id=stored.id)
    return Revision(
        stored.id,
        undo=(lambda tx: _take_back(tx, stored),),
        redo=(lambda tx: store_checked(tx, again),),
        touched=frozenset([stored.id]),
    )


def edit(tx: Transaction, before: StoredMemory, text: str) -> Revision:
    if text == before.text:
        return Revision(before.id)
    after = replace(
        before,
        text=text,
        pasted=pasted_after_edit(before.text, text, before.pasted),
        edited=True,
        outdated=False,
        incomplete=False,
    )
    _rewrite(tx, before, after)
    return Revision(
        before.id,
        undo=(lambda tx: _rewrite(tx, after, before),),
        redo=(lambda tx: _rewrite(tx, before, after),),
        touched=frozenset([before.id]),
    )


def rebuild_summary(tx: Transaction, summary_id: int) -> None:
    """Give up the user's wording of a summary, and have it written afresh."""
    summary = memories.update(tx, summary_id, edited=False, outdated=False)
    follow_up.summarise_again(tx, [summary])


def keep_summary(tx: Transaction, summary_id: int) -> Revision:
    def flag(outdated: bool) -> Step:
        return lambda tx: memories.update(tx, summary_id, outdated=outdated)

    flag(False)(tx)
    return Revision(summary_id, (flag(True),), (flag(False),), frozenset([summary_id]))


def pasted_after_edit(old: str, new: str, pasted: tuple[Span, ...]) -> tuple[Span, ...]:
    """Where the pasted text is now. An edit that touches it never makes it the user's words."""
    if not pasted:
        return ()
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old_end, growth = len(old) - tail, len(new) - len(old)
    moved = []
    for start, end in pasted:
        if end <= head:
            moved.append(Span(start, end))
        elif start >= old_end:
            moved.append(Span(start + growth, end + growth))
        else:
            moved.append(Span(min(start, head), max(end, old_end) + growth))
    return tuple(sorted({span for span in moved if span.start < span.end}))


def _common_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _rewrite(tx: Transaction, expected: StoredMemory, wanted: StoredMemory) -> None:
    present = memories.get(tx, expected.id)
    if present.text != expected.text:
        raise overtaken()
    if present.state == State.FADED:
        memories.update(tx, present.id, state=State.ACTIVE, last_used_at=tx.now)
    note_echoes(tx, present, [present.id], wanted.text)
    rewritten = rewrite_checked(
        tx,
        present.id,
        text=wanted.text,
        pasted=wanted.pasted,
        edited=wanted.edited,
        outdated=wanted.outdated,
        incomplete=wanted.incomplete,
    )
    if rewritten.kind != Kind.SUMMARY:
        facts.source_edited(tx, rewritten.id)
        follow_up.retire_summaries(tx, [rewritten])


def _take_back(tx: Transaction, added: StoredMemory) -> None:
    if memories.get(tx, added.id).text != added.text:
        raise overtaken()
    erase(tx, [added.id], None)
