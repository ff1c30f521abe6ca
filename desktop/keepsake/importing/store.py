"""Storing one import's findings in short transactions: only what is new, and not forgotten."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from keepsake.domain.arguments import storable
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.media import Medium
from keepsake.domain.memories import Container, ContainerKind, Kind, NewMemory, Origin
from keepsake.domain.meter import Meter
from keepsake.domain.review import Concern, Reason, Verdict
from keepsake.domain.transfer import Skipped, Tally
from keepsake.domain.translation import _
from keepsake.importing.files import limits
from keepsake.importing.files.findings import (
    Chat,
    Document,
    Finding,
    SavedMemories,
    Section,
    Turn,
    digest,
)
from keepsake.importing.files.sources import NOTE_SUFFIXES
from keepsake.importing.items import Item, has_place, passages_of
from keepsake.memory.forgetting.erasing import (
    erase,
    erase_container,
    forgotten_keys,
    without_forgotten,
)
from keepsake.memory.forgetting.rewording import Heirs
from keepsake.memory.profile import facts
from keepsake.memory.profile.subjects import LONGEST_NAME
from keepsake.text.notes import as_read
from keepsake.text.sentences import split_into_passages
from keepsake.text.words import normalised
from keepsake.vault.database import Database
from keepsake.vault.tables import (
    agenda,
    containers,
    decisions,
    erasures,
    jobs,
    media,
    memories,
    reviews,
    transfer,
)
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.transfer import KnownPassage

T = TypeVar("T")
Home = Chat | Document
"""What items belong to. Its container is made only once it has something to hold."""

BATCH_WEIGHT = 120_000
"""Characters in one transaction, which then takes about 20 ms on a slow machine."""
_ROW_WEIGHT = 500  # A row costs as much as indexing this many characters.
_WIDE_WEIGHT = 3  # Text that is not ASCII is folded, and Chinese is indexed by character and pair.
_ERASE_BATCH = _HOLD_BATCH = 50
_REORDER_BATCH = 2000


def weight_of(text: str) -> int:
    return _ROW_WEIGHT + len(text) * (1 if text.isascii() else _WIDE_WEIGHT)


def batches(things: Iterable[T], weigh: Callable[[T], int]) -> Iterator[list[T]]:
    """As many at a time as one transaction should take."""
    batch: list[T] = []
    weight = 0
    for thing in things:
        batch.append(thing)
        weight += weigh(thing)
        if weight >= BATCH_WEIGHT:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


class Writer:
    """Gathers small chats into one transaction, so call `finish` at the end, even of a failure."""

    def __init__(self, database: Database, meter: Meter, priority: Priority) -> None:
        self._database = database
        self._meter = meter
        self._priority = priority
        self._loads: list[tuple[Home, list[Item]]] = []
        self._weight = 0
        self._notes: dict[str, dict[str, Section]] = {}
        self._arrivals: list[tuple[datetime, int]] = []
        self._counts: Counter[str] = Counter()
        self._skipped: list[Skipped] = []
        self._documents: list[int] = []
        self._new_documents: list[int] = []
        self._speakers: dict[str, list[str]] = {}
        """By the key of each chat in which nobody is known to be the user."""

    def write(self, finding: Finding, *, linked: bool = False) -> None:
        if isinstance(finding, Chat):
            self._add_chat(finding)
        elif isinstance(finding, Document):
            self._add_document(finding, linked)
        elif isinstance(finding, SavedMemories):
            self._add_notes(finding)
        else:
            self._skipped.append(finding)

    def count(self, part: Tally) -> None:
        for name in ("added", "held", "unchanged", "removed", "forgotten", "waiting"):
            self._counts[name] += getattr(part, name)
        self._skipped += part.skipped
        self._documents += part.documents

    def finish(self) -> Tally:
        self._flush()
        for provider, notes in self._notes.items():
            self._hold(provider, notes)
        self._put_newest_first()
        counts: dict[str, Any] = dict(self._counts, documents=tuple(dict.fromkeys(self._documents)))
        speakers = tuple(
            (stored.id, name)
            for key, names in self._speakers.items()
            if (stored := self._database.read(containers.find, Chat.kind, key))
            for name in names
        )
        return Tally(**counts, skipped=tuple(self._skipped), speakers=speakers)

    def remove_document(self, container_id: int, even_if_kept: bool = False) -> None:
        """Its file is gone, or has a new name. No verdict is kept, so that it can come back."""
        heir = self._database.read(transfer.sharing_most, container_id, self._new_documents)
        if not (heir or even_if_kept) and self._database.read(media.in_documents, [container_id]):
            return  # The vault may have the only copy.
        if heir is None and len(self._new_documents) == 1:
            heir = self._new_documents[0]
        self._erase(self._database.read(transfer.passages, container_id), heir, renamed=True)
        self._database.write(erase_container, container_id, None)

    def _add_document(self, document: Document, linked: bool) -> None:
        """Passages that did not change stay put. A copy adds nothing, unless in a linked folder."""
        items = passages_of(document)
        version = digest(*(item.key for item in items))
        same, before = self._database.read(_compare, document, version, linked)
        if same is not None:
            self._database.write(_conclude, document, version, items, [])
            self.count(Tally(unchanged=len(items), documents=(same,)))
            return
        done = 0
        for batch in batches(items, lambda item: weight_of(item.text)):
            self._meter.reach(done / len(items) if document.location else 0)
            self.count(self._database.write(_add_missing, [(document, batch)], self._priority)[0])
            done += len(batch)
        keys = {item.key for item in items}
        # An edit is the user's own statement, so it outlasts the text that it was made to.
        # What was read from a kept file has that file's key before its own.
        changed = (old for old in before if (old.key or "").partition("/")[0] not in keys)
        if gone := [old for old in changed if not old.edited]:
            stored = self._database.read(containers.find, document.kind, document.key)
            self._erase(gone, stored.id if stored else None)
        concluded = self._database.write(_conclude, document, version, items, before)
        self._documents += concluded
        self._new_documents += () if before else concluded

    def _erase(
        self, passages: Sequence[KnownPassage], heir: int | None, renamed: bool = False
    ) -> None:
        """`heir` is the document whose passages take their place."""
        others = set(self._database.read(transfer.passages, heir) if heir else ()) - set(passages)
        staying = self._database.fetch(memories.get_many, sorted(each.id for each in others))
        heirs = Heirs((each.id, each.text) for each in staying) if others else None
        for start in range(0, len(passages), _ERASE_BATCH):
            self._meter.reach()
            batch = [passage.id for passage in passages[start : start + _ERASE_BATCH]]
            self._database.write(_replace, batch, heirs, renamed)
            self._counts["removed"] += len(batch)

    def _add_chat(self, chat: Chat) -> None:
        question = None
        for turn in self._with_user_known(chat):
            if len(turn.text) > limits.MESSAGE_CHARACTERS:
                reason = _("One message in it is over the limit of {limit} characters.")
                limit = f"{limits.MESSAGE_CHARACTERS:,}"
                self._skipped.append(Skipped(chat.title, reason.format(limit=limit)))
                continue
            is_question = turn.origin == Origin.USER
            if not self._loads or self._loads[-1][0] is not chat:
                self._loads.append((chat, []))
            answers = question if turn.origin == Origin.ASSISTANT else None
            self._loads[-1][1].append(Item(*turn[:4], answers=answers, speaker=turn.speaker))
            question = turn.key if is_question else question
            self._weight += weight_of(turn.text)
            if self._weight >= BATCH_WEIGHT:
                self._flush()
                self._meter.reach()

    def _with_user_known(self, chat: Chat) -> Sequence[Turn]:
        """Whoever was said to be the user, at an earlier import of this chat, still is."""
        names = Counter(turn.speaker for turn in chat.turns if turn.speaker)
        if not names or any(turn.origin == Origin.USER for turn in chat.turns):
            return chat.turns
        own_keys = self._database.read(transfer.users_keys, chat.key)
        own = {turn.speaker for turn in chat.turns if turn.key in own_keys}
        if not own_keys:
            self._speakers[chat.key] = [storable(name) for name, _count in names.most_common()]
        return [
            turn._replace(origin=Origin.USER, speaker=None) if turn.speaker in own else turn
            for turn in chat.turns
        ]

    def _flush(self) -> None:
        loads, self._loads, self._weight = self._loads, [], 0
        if loads:
            tally, arrivals = self._database.write(_add_missing, loads, self._priority)
            self._arrivals += arrivals
            self.count(tally)

    def _add_notes(self, saved: SavedMemories) -> None:
        """ChatGPT repeats the user's profile in every chat, so each note is kept once."""
        notes = self._notes.setdefault(saved.provider, {})
        for note in saved.notes:
            for text in split_into_passages(note.text):
                notes.setdefault(digest(normalised(text)), note._replace(text=text))

    def _hold(self, provider: str, notes: dict[str, Section]) -> None:
        titles = {"chatgpt": _("Memories from ChatGPT"), "claude": _("Memories from Claude")}
        title = titles.get(provider, _("Pasted memories"))
        home = Document(provider, f"memories:{provider}", title, None, ())
        items = [Item(key, Origin.ASSISTANT, note.text, note.at) for key, note in notes.items()]
        for start in range(0, len(items), _HOLD_BATCH):
            self.count(self._database.write(_offer, home, items[start : start + _HOLD_BATCH]))

    def _put_newest_first(self) -> None:
        """Intake starts from the end of its queue, and exports list their chats in any order."""
        in_time_order = sorted(self._arrivals)
        if in_time_order != self._arrivals:
            ids = [memory_id for _at, memory_id in in_time_order]
            for start in range(0, len(ids), _REORDER_BATCH):
                self._database.write(transfer.move_to_front, ids[start : start + _REORDER_BATCH])


def _replace(tx: Transaction, ids: Sequence[int], heirs: Heirs | None, renamed: bool) -> None:
    if heirs:
        heirs.inherit(tx, ids, renamed)
    erase(tx, ids, None)


def _add_missing(
    tx: Transaction, loads: Sequence[tuple[Home, Sequence[Item]]], priority: Priority
) -> tuple[Tally, list[tuple[datetime, int]]]:
    """Store as pending each item that is neither in its container nor forgotten.

    Also gives each new id, with the time at which its conversation or document began.
    """
    unchanged = forgotten = 0
    times: list[datetime] = []
    new: list[NewMemory] = []
    arriving: list[Item] = []
    taken: set[tuple[str, str]] = set()  # An export may hold the same chat twice.
    for home, items in loads:
        container = containers.find(tx, home.kind, home.key)
        keys = [storable(item.key) for item in items]
        known = transfer.known_keys(tx, container.id, keys) if container else set()
        missing = [
            item
            for item, key in zip(items, keys, strict=True)
            if key not in known and (home.key, key) not in taken
        ]
        taken.update((home.key, key) for key in keys)
        kept = _less_forgotten(tx, home, missing, container)
        unchanged += len(items) - len(missing)
        forgotten += len(missing) - len(kept)
        if not kept:
            continue
        container_id = container.id if container else _make(tx, home, whole=kept == missing)
        kind = Kind.EPISODE if isinstance(home, Chat) else Kind.PASSAGE
        new += [
            NewMemory(
                kind=kind,
                origin=item.origin,
                text=item.text,
                at=item.at or home.at or tx.now,
                container_id=container_id,
                place=item.place,
                speaker=item.speaker,
                external_key=item.key,
            )
            for item in kept
        ]
        arriving += kept
        times += [home.at or tx.now] * len(kept)
    ids = memories.add_many(tx, new, priority)
    replies, offered = [], 0
    for id_, memory, item in zip(ids, new, arriving, strict=True):
        if item.answers:
            replies.append((id_, memory.container_id or 0, storable(item.answers)))
        if item.file:
            media.add(tx, id_, item.file, priority)
        offered += _offer_facts(tx, id_, item)
    transfer.link_replies(tx, replies)
    for home, items in loads:
        headed = [(item.key, item.heading) for item in items if item.heading]
        if headed and (container := containers.find(tx, home.kind, home.key)):
            transfer.link_headings(tx, container.id, headed)
    heard = sum(bool(item.file and item.file.medium == Medium.RECORDING) for item in arriving)
    tally = Tally(
        added=len(ids), held=offered, unchanged=unchanged, forgotten=forgotten, waiting=heard
    )
    return tally, list(zip(times, ids, strict=True))


def _offer_facts(tx: Transaction, source_id: int, item: Item) -> int:
    """Gives how many now wait in Review."""
    return sum(
        facts.suggest(tx, *fact, Reason.CONTACT, [source_id], Origin.DOCUMENT) is not None
        for fact in item.facts
        if item.place and fact[2] in item.text and len(item.place) <= LONGEST_NAME
    )


def _less_forgotten(
    tx: Transaction, home: Home, items: list[Item], container: Container | None
) -> list[Item]:
    if not items:
        return []
    # One that was edited and then forgotten is known by its key alone.
    barred = forgotten_keys(tx, home.key, [item.key for item in items])
    barred |= erasures.refused(tx, [item.key for item in items if item.file])
    texts = without_forgotten(tx, ["" if item.key in barred else item.text for item in items])
    if isinstance(home, Document) and home.title.lower().endswith(NOTE_SUFFIXES):
        # Only now, since format 1 kept, and so forgot, a note as it is written.
        texts = without_forgotten(tx, list(map(as_read, texts)))
        items = [item._replace(place=item.place and as_read(item.place)) for item in items]
    # A heading is repeated as the place of each passage under it, so it has to go with its text.
    headings = {item.heading for item in items if item.heading}
    standing = transfer.with_places(tx, container.id, headings) if container and headings else set()
    pairs = zip(items, texts, strict=True)
    standing |= {
        item.key for item, text in pairs if item.key in headings and has_place(text, item.place)
    }
    return [
        item._replace(
            text=text, place=None if item.heading and item.heading not in standing else item.place
        )
        for item, text in zip(items, texts, strict=True)
        if text.strip()
    ]


def _make(tx: Transaction, home: Home, whole: bool) -> int:
    """A chat's title was drawn from its words, so it stays out if some of those were forgotten."""
    if isinstance(home, Document):
        make = partial(containers.ensure, title=home.title, location=home.location)
    else:
        [title] = without_forgotten(tx, [home.title if whole else ""])
        make = partial(containers.ensure, title=title, learnable=home.learnable)
    return make(tx, home.kind, home.key, provider=home.provider, at=home.at).id


def _compare(
    tx: Transaction, document: Document, version: str, linked: bool
) -> tuple[int | None, list[KnownPassage]]:
    """The document that already is this version, or else the passages of the earlier one."""
    stored = containers.find(tx, ContainerKind.DOCUMENT, document.key)
    if stored is None:
        return None if linked else transfer.copy_of(tx, document.title, version), []
    if transfer.digest_of(tx, stored.id) == version:
        return stored.id, []
    return None, transfer.passages(tx, stored.id)


def _conclude(
    tx: Transaction,
    document: Document,
    version: str,
    items: Sequence[Item],
    before: Sequence[KnownPassage],
) -> tuple[int, ...]:
    stored = containers.find(tx, ContainerKind.DOCUMENT, document.key)
    if stored is None:
        return ()
    transfer.record_version(tx, stored.id, version, document.stamp)
    # Here, so that a calendar imported before there was an agenda joins it when imported again.
    agenda.set_schedules(
        tx, stored.id, {item.key: item.schedule for item in items if item.schedule}
    )
    if not before:
        return (stored.id,)
    passages = transfer.passages(tx, stored.id)
    if not passages:
        erase_container(tx, stored.id, None)
        return ()
    positions = {item.key: position for position, item in enumerate(items)}
    transfer.set_positions(tx, [(p.id, positions.get(p.key or "", len(items))) for p in passages])
    containers.update(tx, stored.id, updated_at=document.at or tx.now)
    jobs.enqueue(tx, JobKind.SUMMARISE, [stored.id], Priority.IMPORT)
    return (stored.id,)


def _offer(tx: Transaction, home: Home, items: list[Item]) -> Tally:
    """Hold each note, unless the user has already approved the same words."""
    tally, arrivals = _add_missing(tx, [(home, items)], Priority.IMPORT)
    notes = memories.get_many(tx, [memory_id for _at, memory_id in arrivals])
    verdicts = decisions.verdicts(tx, [note.text for note in notes])
    for note, verdict in zip(notes, verdicts, strict=True):
        if verdict == Verdict.APPROVED:
            memories.update(tx, note.id, approved=True)
        else:
            reviews.hold(tx, note.id, Concern(Reason.IMPORTED_MEMORY))
    approved = verdicts.count(Verdict.APPROVED)
    return replace(tally, added=approved, held=len(notes) - approved)
