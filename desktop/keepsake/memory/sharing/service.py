"""The four things that another assistant can do. What it is told is always in English."""

from collections.abc import Sequence
from datetime import date

from keepsake.domain.agenda import Entry
from keepsake.domain.browsing import Filter
from keepsake.domain.clients import AGENT, Agent, Allowance, Served, Tool
from keepsake.domain.errors import InvalidInputError, NotAllowedError
from keepsake.domain.jobs import Priority
from keepsake.domain.memories import (
    PASSAGE_CHARACTERS,
    Container,
    ContainerKind,
    Kind,
    NewMemory,
    Origin,
    State,
    StoredMemory,
)
from keepsake.domain.review import Concern, Reason
from keepsake.domain.translation import _
from keepsake.memory.agenda import listing
from keepsake.memory.checks import structural_concern
from keepsake.memory.forgetting.erasing import without_forgotten
from keepsake.memory.recall.service import Recall
from keepsake.memory.sharing.allowance import Gate
from keepsake.text.secrets import masked
from keepsake.vault.database import Database
from keepsake.vault.tables import agents, browsing, containers, facts, memories, reviews
from keepsake.vault.tables.transaction import Transaction

MOST_WAITING = 1000
_SEARCHED, _MOST_FOUND, _WEAK_FOUND = 20, 10, 5
_MOST_FACTS = 500
_MOST_DAYS = 366
_KINDS = {
    Allowance.PROFILE: (Kind.SLOT, Kind.PASSAGE),
    Allowance.AGENDA: (Kind.SLOT,),
    Allowance.DOCUMENTS: (Kind.PASSAGE, Kind.SUMMARY),
    Allowance.ALL: tuple(Kind),
}


class Sharing:
    def __init__(self, database: Database, recall: Recall, gate: Gate) -> None:
        self._database = database
        self._recall = recall
        self._gate = gate

    def search(self, agent: Agent, query: str) -> list[Served]:
        kinds = {kind for part in agent.allowed for kind in _KINDS.get(part, ())}
        hits = self._recall.search(query, _SEARCHED, kinds) if kinds else []
        relevant = {hit.memory.id for hit in hits if hit.relevant}
        passing = self._gate.passing(agent, [hit.memory for hit in hits])
        best = [each for n, each in enumerate(passing) if n < _WEAK_FOUND or each[0].id in relevant]
        changed = self._database.read(_changed_among, [memory for memory, _home in best])
        served = [
            _served(self._shortened(memory, query), memory, home, memory.id in changed)
            for memory, home in best[:_MOST_FOUND]
        ]
        return self._noted(agent, Tool.SEARCH, served)

    def profile(self, agent: Agent) -> list[Served]:
        _require(agent, Allowance.PROFILE)
        ids = self._database.read(
            browsing.dated, Filter(kinds=[Kind.SLOT], states=[State.ACTIVE])
        ).ids
        known = sorted(self._database.fetch(memories.get_many, ids), key=lambda f: -f.importance)
        passing = self._gate.passing(agent, [f for f in known if not f.schedule][:_MOST_FACTS])
        return self._noted(agent, Tool.PROFILE, [_served(m.text, m, None) for m, _home in passing])

    def agenda(self, agent: Agent, first: date, last: date) -> list[Served]:
        _require(agent, Allowance.AGENDA)
        if not 0 <= (last - first).days <= _MOST_DAYS or not date.min.year < first.year < 9000:
            raise InvalidInputError(f"The end must be from 0 to {_MOST_DAYS} days after the start.")
        found = listing.between(self._database, first, last)
        entries = [*found.overdue, *found.dated, *found.undated]
        sources = self._database.read(memories.get_many, {k for e in entries for k in _ids(e)})
        passing = {m.id for m, _home in self._gate.passing(agent, sources, Allowance.AGENDA)}
        served = [_entry(each) for each in entries if passing.issuperset(_ids(each))]
        return self._noted(agent, Tool.AGENDA, served)

    def remember(self, agent: Agent, text: str) -> None:
        if len(text) > PASSAGE_CHARACTERS:
            raise InvalidInputError(
                f"It is over the limit of {PASSAGE_CHARACTERS} characters. Send one fact at a time."
            )
        self._database.write(_hold, agent, text.strip())

    def _shortened(self, memory: StoredMemory, query: str) -> str:
        if len(memory.text) <= 2 * PASSAGE_CHARACTERS:
            return memory.text
        spans = self._recall.excerpt(text := masked(memory.text), query, PASSAGE_CHARACTERS)
        return " … ".join(span.of(text) for span in spans)

    def _noted(self, agent: Agent, tool: Tool, served: Sequence[Served]) -> list[Served]:
        """Less whatever was forgotten, reworded or held while it was being gathered."""

        def note(tx: Transaction) -> list[Served]:
            present = memories.get_many(tx, (each.memory_id for each in served))
            ids = {
                memory.id for memory in present if memory.screened and memory.state != State.HELD
            }
            agents.note_visit(tx, agent, tool, ids)
            return [each for each in served if each.memory_id in ids]

        return self._database.write(note)


def _require(agent: Agent, part: Allowance) -> None:
    if not agent.may_read(part):
        raise NotAllowedError(f"The user has not allowed {agent.name} to read their {part}.")


def _changed_among(tx: Transaction, found: Sequence[StoredMemory]) -> set[int]:
    """Those that state a value which has since ended, or sum up a message that does."""
    behind = {m.id: m.sources if m.kind == Kind.SUMMARY else (m.id,) for m in found}
    ended = facts.outdated_quotes(tx, set().union(*behind.values()), only_slips=False)
    stating = {source for source, _quote, _value in ended}
    return {key for key, sources in behind.items() if not stating.isdisjoint(sources)}


def _served(
    text: str, memory: StoredMemory, home: Container | None, changed: bool = False
) -> Served:
    if memory.kind == Kind.PASSAGE and home:
        source = ", ".join(filter(None, [f"document: {masked(home.title)}", memory.place]))
    elif memory.kind == Kind.EPISODE:
        is_own = memory.origin == Origin.USER and not memory.pasted
        source = f"said by {memory.speaker or ('the user' if is_own else 'someone else')}"
    else:
        source = "profile" if memory.kind == Kind.SLOT else "summary"
    if changed or memory.state == State.SUPERSEDED:
        source += "; since changed"
    return Served(memory.id, masked(text), memory.at.date().isoformat(), source)


def _ids(entry: Entry) -> list[int]:
    return [each.memory_id for each in (entry.source, *entry.changes)]


def _entry(entry: Entry) -> Served:
    when = " ".join(filter(None, [str(entry.day or ""), f"{entry.at:%H:%M}" if entry.at else ""]))
    kind = "to-do" if entry.is_task else "appointment"
    return Served(entry.source.memory_id, masked(entry.title), when, kind)


def _hold(tx: Transaction, agent: Agent, text: str) -> None:
    """It is told nothing of what became of it, which would show what the user has forgotten."""
    title = _("From {name}").format(name=agent.name)
    home = containers.ensure(
        tx, ContainerKind.DOCUMENT, f"memories:{AGENT}:{agent.id}", title=title, provider=AGENT
    )
    if reviews.count_in(tx, home.id) >= MOST_WAITING:
        raise NotAllowedError(f"{MOST_WAITING} notes already wait for the user. Try again later.")
    ids = []
    for kept in filter(None, without_forgotten(tx, [text])):
        note = NewMemory(
            kind=Kind.PASSAGE, origin=Origin.ASSISTANT, text=kept, at=tx.now, container_id=home.id
        )
        ids.append(memories.add(tx, note, Priority.IMPORT).id)
        reviews.hold(tx, ids[0], structural_concern(kept) or Concern(Reason.FROM_AGENT))
    agents.note_visit(tx, agent, Tool.REMEMBER, ids)
