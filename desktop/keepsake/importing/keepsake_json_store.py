"""Storing Keepsake's JSON export: as an equal vault, or beside what a vault already holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from keepsake.domain.arguments import storable
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import (
    Container,
    ContainerKind,
    Kind,
    Origin,
    State,
    StoredMemory,
    fact_text,
    stands_for_file,
)
from keepsake.domain.meter import Meter
from keepsake.domain.review import Concern, Reason, Verdict
from keepsake.domain.transfer import OWN_LISTS, Skipped, Tally
from keepsake.domain.translation import _
from keepsake.exporting.keepsake_json import MEMORIES
from keepsake.importing import keepsake_json
from keepsake.importing.chats.fields import record
from keepsake.importing.files.findings import UnreadableError
from keepsake.importing.files.json_stream import entries_of
from keepsake.importing.files.sources import Source
from keepsake.importing.keepsake_json import Survey, survey
from keepsake.importing.store import batches, weight_of
from keepsake.memory.forgetting.erasing import (
    forgotten_in_export,
    forgotten_keys,
    without_forgotten,
)
from keepsake.memory.profile import facts, timeline
from keepsake.vault.database import Database
from keepsake.vault.tables import (
    containers,
    decisions,
    erasures,
    media,
    memories,
    reviews,
    transfer,
)
from keepsake.vault.tables.transaction import Transaction
from keepsake.vault.tables.transfer import Links

Exported = tuple[StoredMemory, Links]

_SURVEY_SHARE = 0.1
_LARGEST_KEPT_ID = 2**31  # A larger one was not given by a vault.
_TIED_AT_ONCE = 100


def restore(
    database: Database,
    source: Source,
    meter: Meter,
    count: Callable[[Tally], None],
    trusted: bool,
) -> None:
    """Nothing is stored unless the whole file can be read."""
    with meter.part(0, _SURVEY_SHARE):
        found = survey(source, meter)
    count(Tally(skipped=tuple(found.skipped)))
    restoration = database.write(_Restoration.begin, found, trusted)
    try:
        with meter.part(_SURVEY_SHARE, 1):
            for batch in batches(_evidence_first(source, meter, count), _weight):
                meter.reach()
                count(database.write(restoration.store, batch))
    finally:
        while database.write(restoration.tie_up):
            pass


def _weight(item: Exported) -> int:
    memory, links = item
    return weight_of(memory.text) + (len(links.file.data) if links.file else 0)


def _evidence_first(
    source: Source, meter: Meter, count: Callable[[Tally], None]
) -> Iterator[Exported]:
    """Facts and summaries come last, when it is known which of their sources stayed out."""
    derived = []
    for key, entry in entries_of(source, meter, OWN_LISTS):
        if key != MEMORIES:
            continue
        try:
            item = keepsake_json.read_memory(entry)
        except UnreadableError as error:
            name = _("Memory {id}").format(id=record(entry).get("id", "?"))
            count(Tally(skipped=(Skipped(storable(name), str(error)),)))
            continue
        if item[0].kind in (Kind.SLOT, Kind.SUMMARY):
            derived.append(item)
        else:
            yield item
    yield from derived


@dataclass
class _Restoration:
    """Its methods run one at a time on the vault's thread."""

    found: Survey
    trusted: bool
    last_id_before: int
    keeps_ids: bool
    ids: dict[int, int] = field(default_factory=dict)
    """For each exported id, the memory here that stands for it."""
    matched: set[int] = field(default_factory=set)
    cut: set[int] = field(default_factory=set)
    """Exported ids of which something was forgotten here."""
    cut_places: set[tuple[int | None, str | None]] = field(default_factory=set)
    made: dict[int, Container] = field(default_factory=dict)
    loose_ends: list[tuple[int, Links]] = field(default_factory=list)

    @classmethod
    def begin(cls, tx: Transaction, found: Survey, trusted: bool) -> "_Restoration":
        before = memories.last_id(tx)
        keeps_ids = found.last_id < _LARGEST_KEPT_ID and transfer.reserve_ids(tx, found.last_id)
        return cls(found, trusted, before, keeps_ids)

    def store(self, tx: Transaction, batch: Sequence[Exported]) -> Tally:
        unique = {memory.id: (memory, links) for memory, links in batch}
        missing = [item for item in unique.values() if not self._is_present(tx, item[0])]
        gone = forgotten_in_export(tx, self.found.vault_id, [memory for memory, _links in missing])
        texts = without_forgotten(
            tx, ["" if memory.id in gone else self._unbarred(tx, memory) for memory, _to in missing]
        )
        arriving = [
            self._as_it_arrives(tx, *kept)
            for item, text in zip(missing, texts, strict=True)
            if (kept := self._less_forgotten(*item, text))
        ]
        new = [self._row(tx, memory) for memory, _links in arriving]
        old_ids = [memory.id for memory, _links in arriving]
        ids = dict(zip(old_ids, memories.add_many(tx, new, Priority.IMPORT), strict=True))
        self.ids |= ids
        transfer.note_restored(tx, self.found.vault_id, ids)
        decisions.record(tx, [memory.text for memory in new if memory.approved], Verdict.APPROVED)
        held = [(memory, links) for memory, links in arriving if memory.state == State.HELD]
        for memory, links in held:
            concern = links.concern or Concern(Reason.IMPORTED_MEMORY)
            rival = self._rival(tx, memory)
            reviews.hold(tx, ids[memory.id], replace(concern, conflicts_with=rival))
        for memory, links in arriving:
            if links.file and stands_for_file(memory):
                media.add(tx, ids[memory.id], links.file, Priority.IMPORT)
        linked = [(ids[memory.id], replace(links, file=None)) for memory, links in arriving]
        transfer.put_links(tx, [(id_, self._translated(tx, links)) for id_, links in linked])
        self.loose_ends += [(id_, links) for id_, links in linked if self._points_ahead(links)]
        return Tally(
            added=len(arriving) - len(held),
            held=len(held),
            unchanged=len(batch) - len(missing),
            forgotten=len(missing) - len(arriving),
        )

    def tie_up(self, tx: Transaction) -> bool:
        """Do some of what had to wait for the end. Returns whether there is more."""
        for _each in range(_TIED_AT_ONCE):
            if self.found.empty_containers:
                self._container(tx, self.found.empty_containers.pop())
            elif self.loose_ends:
                memory_id, links = self.loose_ends.pop()
                transfer.put_links(tx, [(memory_id, self._translated(tx, links))])
            elif self.made:
                exported = self.made.popitem()[1]
                if stored := containers.find(tx, exported.kind, exported.key):
                    containers.update(tx, stored.id, updated_at=exported.updated_at)
                    transfer.guess_headings(tx, stored.id)
        return bool(self.loose_ends or self.found.empty_containers or self.made)

    def _is_present(self, tx: Transaction, memory: StoredMemory) -> bool:
        if memory.id in self.ids:
            return True
        if not self.last_id_before:
            return False
        container_id = self._find_container(tx, memory.container_id)
        origin = self.found.vault_id
        for other in transfer.counterparts(tx, origin, memory, container_id, self.last_id_before):
            if other not in self.matched:  # The same words may be said twice in one instant.
                self.matched.add(other)
                self.ids[memory.id] = other
                return True
        if heir := erasures.heir_of(tx, origin, memory):
            self.ids[memory.id] = heir
        return bool(heir)

    def _unbarred(self, tx: Transaction, memory: StoredMemory) -> str:
        """Its text, or nothing if it was forgotten here under other words."""
        container, key = self.found.containers.get(memory.container_id or 0), memory.external_key
        if key and stands_for_file(memory) and erasures.refused(tx, [key]):
            return ""
        return "" if container and key and forgotten_keys(tx, container.key, [key]) else memory.text

    def _less_forgotten(self, memory: StoredMemory, links: Links, text: str) -> Exported | None:
        is_derived = memory.kind in (Kind.SLOT, Kind.SUMMARY)
        cut_sources = self.cut & links.sources.keys()
        # A fact or reply stands while any of its sources does. A summary may repeat any one.
        unfounded = bool(cut_sources) and (
            memory.kind == Kind.SUMMARY
            or (cut_sources == links.sources.keys() and not memory.edited)
        )
        if text == memory.text and not unfounded:
            return memory, links
        self.cut.add(memory.id)
        self.cut_places.add((memory.container_id, memory.place))  # It may have held the heading.
        container = self.found.containers.get(memory.container_id or 0)
        if container and container.kind == ContainerKind.CONVERSATION:
            self.found.containers[container.id] = replace(container, title="")
        if is_derived or unfounded or not text.strip():
            return None
        concern = links.concern and replace(links.concern, span=None)
        origin = Origin.DOCUMENT if memory.pasted else memory.origin  # The spans no longer fit.
        links = replace(links, concern=concern, approval=None)
        return replace(memory, text=text, pasted=(), origin=origin), links

    def _as_it_arrives(self, tx: Transaction, memory: StoredMemory, links: Links) -> Exported:
        if self.trusted:
            if memory.state == State.ACTIVE and self._rival(tx, memory):
                links = replace(links, concern=Concern(Reason.CONTRADICTION))
                memory = replace(memory, state=State.HELD)
            return memory, links
        # Anyone can write such a file, so nothing that it says of its own checks is believed.
        is_fact = memory.kind == Kind.SLOT
        is_saved_memory = memory.kind == Kind.PASSAGE and memory.origin == Origin.ASSISTANT
        if is_fact and memory.state == State.MISTAKEN:  # It is never used, so it need not wait.
            text = fact_text(*timeline.parts(memory))
            return replace(memory, text=text, pinned=False, screened=False, approved=False), links
        waits = is_fact or is_saved_memory or memory.state == State.HELD
        ended = memory.at if is_fact and memory.state == State.SUPERSEDED else None
        is_claimed = memory.kind == Kind.PASSAGE and memory.origin == Origin.USER
        unchecked = replace(
            memory,
            origin=Origin.DOCUMENT if is_claimed else memory.origin,
            state=State.HELD if waits else State.PENDING,
            text=fact_text(*timeline.parts(memory)) if is_fact else memory.text,
            valid_until=memory.valid_until or ended,
            pinned=memory.pinned and waits,
            screened=False,
            approved=False,
        )
        concern = links.concern if memory.state == State.HELD else None
        return unchecked, replace(links, concern=concern, to_learn=False, approval=None)

    def _rival(self, tx: Transaction, memory: StoredMemory) -> int | None:
        """A fact that was here before, and that cannot be true if this one is."""
        if memory.kind != Kind.SLOT or memory.valid_until or not self.last_id_before:
            return None
        rival = facts.contradicted_by(tx, *timeline.parts(memory))
        return rival if rival and rival <= self.last_id_before else None

    def _row(self, tx: Transaction, memory: StoredMemory) -> StoredMemory:
        container_id = self._container(tx, memory.container_id)
        place = None if (memory.container_id, memory.place) in self.cut_places else memory.place
        own_id = memory.id if self.keeps_ids else 0
        return replace(memory, id=own_id, container_id=container_id, place=place)

    def _find_container(self, tx: Transaction, exported_id: int | None) -> int | None:
        exported = self.found.containers.get(exported_id or 0)
        stored = exported and containers.find(tx, exported.kind, exported.key)
        return stored.id if stored else None

    def _container(self, tx: Transaction, exported_id: int | None) -> int | None:
        exported = self.found.containers.get(exported_id or 0)
        stored_id = self._find_container(tx, exported_id)
        if stored_id or exported is None:
            if stored_id and exported and exported.kind == ContainerKind.DOCUMENT:
                self.made.setdefault(exported.id, containers.get(tx, stored_id))
            return stored_id
        stored = containers.ensure(
            tx,
            exported.kind,
            exported.key,
            title=without_forgotten(tx, [exported.title])[0],
            provider=exported.provider,
            location=exported.location,
            at=exported.created_at,
            # Otherwise learning would put back in the profile the facts that wait in Review.
            learnable=exported.learnable
            and (self.trusted or exported.kind == ContainerKind.DOCUMENT),
        )
        marks = {name: getattr(exported, name) for name in ("distrusted", "pinned", "private")}
        if any(marks.values()):
            containers.update(tx, stored.id, **marks)
        self.made[exported.id] = exported
        return stored.id

    def _points_ahead(self, links: Links) -> bool:
        rival = links.concern.conflicts_with if links.concern else None
        named = (*links.sources, *links.given, *links.echoes, links.ended_by, rival)
        return bool(links.attachments) or any(id_ and id_ not in self.ids for id_ in named)

    def _translated(self, tx: Transaction, links: Links) -> Links:
        """With this vault's ids, less whatever is not here."""
        concern = links.concern
        attached = (self._find_container(tx, document) for document in links.attachments)
        return replace(
            links,
            sources={
                self.ids[source]: None if source in self.cut else quote
                for source, quote in links.sources.items()
                if source in self.ids
            },
            given=[self.ids[given] for given in links.given if given in self.ids],
            echoes=[self.ids[reply] for reply in links.echoes if reply in self.ids],
            concern=concern
            and replace(concern, conflicts_with=self.ids.get(concern.conflicts_with or 0)),
            ended_by=self.ids.get(links.ended_by or 0),
            attachments=list(filter(None, attached)),
        )
