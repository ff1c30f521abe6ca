"""Operations by which the user overrules memory: editing, forgetting and deciding in Review."""

import itertools
from collections.abc import Sequence
from datetime import datetime

from keepsake.api import wire
from keepsake.api.session import Caller, Operations
from keepsake.domain.agenda import Entry, Schedule
from keepsake.domain.changes import MOST_UNDONE, Change, ChangeSet, Unfinished
from keepsake.domain.events import Event, UndoExpired
from keepsake.domain.forgetting import Choice, Part, Plan
from keepsake.domain.memories import State, StoredMemory
from keepsake.domain.review import HeldItem, Queue
from keepsake.memory.agenda import reminders
from keepsake.memory.curation.profile import amend_held
from keepsake.memory.curation.revisions import Revision
from keepsake.memory.profile import facts
from keepsake.memory.screening import review
from keepsake.text.sentences import PIECE_LETTERS
from keepsake.vault.tables import containers, erasures, memories, reviews, rulings

_MOST_COMPARED, _MOST_SIMILAR = 5, 10


class Editing(Operations):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self._curation = self._parts.curation
        self._revisions: dict[int, Revision] = {}
        self._tokens = itertools.count(1)
        caller.listeners.append(self._drop_if_expired)

    def text(self, memory_id: int, text: str) -> Change:
        """For a fact, `text` is its new value."""
        return self._kept(self._curation.edit(memory_id, text))

    def keep_unfinished(self, dialogs: Sequence[Unfinished]) -> None:
        self._database.write(erasures.keep_unfinished, [wire.packed(each) for each in dialogs])

    def take_unfinished(self) -> list[Unfinished]:
        return [wire.unpacked(each) for each in self._database.write(erasures.take_unfinished)]

    def add_fact(self, subject: str, slot: str, value: str) -> Change:
        return self._kept(self._curation.add_fact(subject, slot, value))

    def save_entry(self, entry: Entry | None, title: str, when: Schedule | None) -> Change:
        """Change an entry of the agenda, or for None add a reminder."""
        return self._kept(self._curation.change_facts(reminders.save, entry, title, when))

    def finish_entry(self, entry: Entry) -> Change:
        return self._kept(self._curation.change_facts(reminders.finish, entry))

    def dismiss_entry(self, entry: Entry) -> Change:
        return self._kept(self._curation.change_facts(reminders.dismiss, entry))

    def snooze_entry(self, entry: Entry, until: datetime) -> Change:
        return self._kept(self._curation.change_facts(reminders.snooze, entry, until))

    def unnote(self, message_id: int, entry: Entry) -> None:
        """Take back what a message just did to the agenda, and keep the message."""
        self._database.write(reminders.unnote, message_id, entry)

    def keep_answer(self, reply_id: int) -> Change:
        return self._kept(self._curation.keep_answer(reply_id))

    def correct_answer(self, reply_id: int, correction: str) -> Change:
        return self._kept(self._curation.correct_answer(reply_id, correction))

    def add_episode(self, text: str, at: datetime) -> Change:
        return self._kept(self._curation.add_episode(text, at))

    def add_summary(self, title: str, text: str) -> Change:
        return self._kept(self._curation.add_summary(title, text))

    def keep_summary(self, summary_id: int) -> Change:
        return self._kept(self._curation.keep_summary(summary_id))

    def merge(self, ids: Sequence[int], value: str) -> Change:
        return self._kept(self._curation.merge(ids, value))

    def move(self, ids: Sequence[int], subject: str, relation: str = "") -> Change:
        return self._kept(self._curation.move(ids, subject, relation))

    def rename_subject(self, old: str, new: str, relation: str = "") -> Change:
        return self._kept(self._curation.rename_subject(old, new, relation))

    def deny(self, ids: Sequence[int]) -> Change:
        """These facts were never true."""
        return self._kept(self._curation.deny(ids))

    def pin(self, ids: Sequence[int], pinned: bool) -> Change:
        return self._kept(self._curation.pin(ids, pinned))

    def mark_private(self, ids: Sequence[int], private: bool) -> Change:
        return self._kept(self._curation.mark_private(ids, private))

    def mark_source_private(self, container_id: int, private: bool) -> None:
        """All of a conversation or document, now and later."""
        self._database.write(lambda tx: containers.update(tx, container_id, private=private))

    def restore(self, ids: Sequence[int]) -> Change:
        return self._kept(self._curation.restore(ids))

    def undo(self, token: int) -> None:
        self._curation.undo(self._revisions.get(token) or Revision())

    def redo(self, token: int) -> None:
        self._curation.redo(self._revisions.get(token) or Revision())

    def rebuild_summary(self, summary_id: int) -> None:
        self._curation.rebuild_summary(summary_id)

    def unlearn(self, fact_id: int) -> None:
        """Take back a fact that was just learned, and keep its message."""
        self._database.write(facts.unlearn, fact_id)

    def _kept(self, revision: Revision) -> Change:
        if not revision.reversible:
            return Change(None, revision.memory_id, revision.held)
        token = next(self._tokens)
        self._revisions[token] = revision
        self._revisions.pop(token - MOST_UNDONE, None)
        return Change(token, revision.memory_id, revision.held)

    def _drop_if_expired(self, event: Event) -> None:
        kept = list(self._revisions.values()) if isinstance(event, ChangeSet) else []
        if not all(revision.reversible for revision in kept):
            self._revisions.clear()
            self._caller.emit(UndoExpired())


class Forgetting(Operations):
    def preview(self, choice: Choice) -> Plan:
        return self._parts.forgetting.preview(choice)

    def similar(self, choice: Choice) -> list[StoredMemory]:
        """What may say the same in other words. It goes only if it is named in `choice.similar`."""
        removals = self.preview(choice).removals
        chosen = [each for each in removals if each.part == Part.CHOSEN]
        if len(chosen) > _MOST_COMPARED and not choice.topic:
            return []
        said = [" ".join(each.pieces)[:PIECE_LETTERS] for each in chosen[:_MOST_COMPARED]]
        going = [each.memory.id for each in removals]
        found = (
            memory
            for text in filter(None, [choice.topic, *said])
            for memory in self._parts.recall.paraphrases(text, _MOST_SIMILAR, going)
        )
        return list(dict.fromkeys(found))[:_MOST_SIMILAR]

    def forget(self, choice: Choice) -> int:
        """Forget what `preview` shows, less what is spared. Gives how many memories that took."""
        return len(self._parts.forgetting.forget_undoably(choice, by=self).removals)

    def undo(self) -> None:
        """Take back this client's last `forget`, for about a minute after it."""
        self._parts.forgetting.undo(by=self)

    def erase(self, ids: Sequence[int]) -> None:
        """Forget these with all that rests on them, and with no undo."""
        self._parts.forgetting.forget(ids)


class Reviewing(Operations):
    def count(self) -> int:
        return self._database.read(reviews.count_items)

    def queue(self) -> Queue:
        return self._database.read(review.listing)

    def items(self, ids: Sequence[int]) -> list[HeldItem]:
        return self._database.read(review.items, ids)

    def approve(self, ids: Sequence[int]) -> None:
        self._parts.review.approve(ids)

    def approve_as(self, memory_id: int, text: str) -> None:
        self._parts.curation.edit(memory_id, text)
        # A fact that is corrected by hand may have left the queue by that alone.
        if self._database.read(memories.get, memory_id).state == State.HELD:
            self.approve([memory_id])

    def approve_fact_as(self, memory_id: int, subject: str, slot: str, value: str) -> None:
        self._database.write(amend_held, memory_id, subject, slot, value)
        self.approve([memory_id])

    def reject(self, ids: Sequence[int]) -> None:
        self._parts.review.reject(ids)

    def distrust(self, source_id: int) -> list[StoredMemory]:
        """Gives the replies elsewhere that were given any of that conversation or document."""
        return self._parts.review.distrust(source_id)

    def trust_again(self, source_id: int) -> None:
        self._parts.review.trust_again(source_id)

    def decisions_learned(self) -> int:
        return sum(map(len, self._database.read(rulings.latest)))

    def unlearn_decisions(self) -> None:
        """The check goes back to how it began. What was approved or rejected stays so."""
        self._database.write(rulings.clear)

    def check_everything_again(self) -> int:
        return self._parts.screening.check_everything_again()
