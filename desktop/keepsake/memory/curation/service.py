"""The changes that the user makes by hand. Each gives a Revision, by which it can be undone."""

import weakref
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from keepsake.domain.arguments import required_text
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.memories import ContainerKind, Kind, NewMemory, Origin, Scope, State
from keepsake.domain.translation import _
from keepsake.memory.curation import answers, people, profile, texts
from keepsake.memory.curation.revisions import Revision, Step, overtaken, recorded
from keepsake.memory.profile import facts
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, memories
from keepsake.vault.tables.transaction import Transaction

_NOTES_KEY = "keepsake:notes"
_BULK_BATCH = 1000  # About 30 ms on the vault's thread, so that other calls get their turn.


class Curation:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Both are used on the vault's thread only, so no undo can slip in after a forgetting.
        self._revisions: weakref.WeakSet[Revision] = weakref.WeakSet()
        self._own_changes = ChangeSet()
        database.subscribe(self._drop_forgotten)

    def edit(self, memory_id: int, text: str) -> Revision:
        """For a slot, `text` is its new value."""
        text = required_text(text)

        def change(tx: Transaction) -> Revision:
            memory = memories.get(tx, memory_id)
            if memory.kind != Kind.SLOT:
                return texts.edit(tx, memory, text)
            return recorded(tx, lambda tx: people.correct(tx, memory_id, text.strip()))

        return self._write(change)

    def add_fact(self, subject: str, slot: str, value: str) -> Revision:
        parts = [required_text(part).strip() for part in (subject, slot, value)]
        return self.change_facts(lambda tx: facts.set_by_hand(tx, *parts).id)

    def keep_answer(self, reply_id: int) -> Revision:
        return self._write(lambda tx: answers.keep(tx, reply_id))

    def correct_answer(self, reply_id: int, correction: str) -> Revision:
        correction = required_text(correction).strip()
        return self._write(lambda tx: answers.correct(tx, reply_id, correction))

    def add_episode(self, text: str, at: datetime | None = None) -> Revision:
        """Something that happened, kept in one conversation with the user's other notes."""
        text = required_text(text)

        def change(tx: Transaction) -> Revision:
            notes = containers.ensure(tx, ContainerKind.CONVERSATION, _NOTES_KEY, title=_("Notes"))
            new = NewMemory(
                kind=Kind.EPISODE,
                state=State.ACTIVE,
                origin=Origin.USER,
                text=text,
                at=at or tx.now,
                container_id=notes.id,
            )
            return texts.add(tx, new)

        return self._write(change)

    def add_summary(self, title: str, text: str) -> Revision:
        new = NewMemory(
            kind=Kind.SUMMARY,
            state=State.ACTIVE,
            origin=Origin.USER,
            text=required_text(text),
            at=self._database.clock(),
            scope=Scope.NOTE,
            label=title.strip() or None,
            edited=True,
        )
        return self._write(lambda tx: texts.add(tx, new))

    def keep_summary(self, summary_id: int) -> Revision:
        """Keep the user's wording of a summary whose sources have changed."""
        return self._write(lambda tx: texts.keep_summary(tx, summary_id))

    def rebuild_summary(self, summary_id: int) -> None:
        self._database.write(texts.rebuild_summary, summary_id)

    def merge(self, ids: Sequence[int], value: str) -> Revision:
        """The first of these facts stays, with `value` and the evidence of them all."""
        value = required_text(value).strip()
        return self.change_facts(lambda tx: profile.merge(tx, ids, value))

    def move(self, ids: Sequence[int], subject: str, relation: str = "") -> Revision:
        subject = required_text(subject).strip()
        return self.change_facts(lambda tx: people.move(tx, ids, subject, relation.strip()))

    def rename_subject(self, old: str, new: str, relation: str = "") -> Revision:
        new = required_text(new).strip()
        return self.change_facts(lambda tx: people.rename(tx, old, new, relation.strip()))

    def deny(self, ids: Sequence[int]) -> Revision:
        """Mark facts as never true."""
        return self.change_facts(lambda tx: profile.deny(tx, ids))

    def pin(self, ids: Sequence[int], pinned: bool = True) -> Revision:
        """A pinned memory never fades, so pinning restores one that has."""
        revision = self._switch(memories.set_pinned, ids, pinned)
        if pinned:
            restored = self.restore(ids)
            revision.undo += restored.undo
            revision.redo += restored.redo
        return revision

    def mark_private(self, ids: Sequence[int], private: bool) -> Revision:
        return self._switch(memories.set_private, ids, private)

    def restore(self, ids: Sequence[int]) -> Revision:
        """Bring faded memories back into use."""
        return self._switch(memories.set_faded, ids, False)

    def undo(self, revision: Revision) -> None:
        self._replay(lambda: revision.undo)

    def redo(self, revision: Revision) -> None:
        self._replay(lambda: revision.redo)

    def change_facts(self, change: Callable[..., int | None], *arguments: object) -> Revision:
        return self._write(lambda tx: recorded(tx, lambda tx: change(tx, *arguments)))

    def _write(self, change: Callable[[Transaction], Revision]) -> Revision:
        def write(tx: Transaction) -> Revision:
            revision = change(tx)
            results = memories.get_many(tx, filter(None, [revision.memory_id]))
            revision.held = any(memory.state == State.HELD for memory in results)
            self._revisions.add(revision)
            self._own_changes = tx.changes()
            return revision

        return self._database.write(write)

    def _switch(
        self,
        setter: Callable[[Transaction, Sequence[int], bool], list[int]],
        ids: Sequence[int],
        on: bool,
    ) -> Revision:
        def step(batch: list[int], value: bool) -> Step:
            return lambda tx: setter(tx, batch, value)

        revision = Revision()
        for start in range(0, len(ids), _BULK_BATCH):
            if changed := self._database.write(setter, ids[start : start + _BULK_BATCH], on):
                revision.undo += (step(changed, not on),)
                revision.redo += (step(changed, on),)
        return revision

    def _replay(self, steps: Callable[[], tuple[Step, ...]]) -> None:
        def take(position: int, tx: Transaction) -> None:
            if position >= len(steps()):
                raise overtaken()
            steps()[position](tx)
            self._own_changes = tx.changes()

        for position in range(max(1, len(steps()))):
            self._database.write(partial(take, position))

    def _drop_forgotten(self, changes: ChangeSet) -> None:
        own, self._own_changes = changes == self._own_changes, ChangeSet()
        if own:
            return
        forgetting = Area.FORGOTTEN in changes.areas
        for revision in list(self._revisions):
            if forgetting or not revision.touched.isdisjoint(changes.removed):
                revision.expire()
