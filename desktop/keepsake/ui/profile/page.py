"""The Profile panel."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from keepsake.domain.browsing import Cards, FactKey, Listed
from keepsake.domain.memories import ASSISTANT, ME, Kind, State, StoredMemory
from keepsake.domain.people import Person
from keepsake.domain.translation import _, plural
from keepsake.text.slots import REMINDER
from keepsake.text.words import normalised
from keepsake.ui.kit.when import date_text
from keepsake.ui.kit.widgets import Tabs, button, day_text, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.memory_list.drawing import FactLook
from keepsake.ui.memory_list.page import Listing, MemoryPage, Shelf
from keepsake.ui.memory_list.rows import Heading, Outline, Row
from keepsake.ui.memory_list.wording import body, memory_row, number, slot_name
from keepsake.ui.profile.forms import AddFactForm, ValueEditor

_LONGEST_IN_PLACE = 160  # A longer value is easier to edit in a dialog.


@dataclass(frozen=True, slots=True)
class ProfileListing(Listing):
    continuing: frozenset[int]
    """Facts in the same slot as the one above."""


def arrange(cards: Cards) -> ProfileListing:
    facts, people = cards.facts, {person.subject: person for person in cards.people}
    reminders = [fact for fact in facts if fact.slot == REMINDER]
    reminders.sort(key=lambda fact: fact.due_on or "")
    about: dict[str, list[FactKey]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: fact.id not in cards.ties):
        if fact.slot != REMINDER:
            about[cards.ties.get(fact.id, fact.subject)].append(fact)
    sections = [
        (Heading(_("About me"), icon="profile", link=ME), about.pop(ME, [])),
        (
            Heading(_("Standing instructions"), _("followed in every reply"), icon="chat"),
            about.pop(ASSISTANT, []),
        ),
        (Heading(_("Reminders"), _("also on the Agenda"), icon="agenda"), reminders),
        *((_card(people[name]), about[name]) for name in sorted(about, key=normalised)),
    ]
    return ProfileListing(
        Outline((heading, [fact.id for fact in members]) for heading, members in sections),
        frozenset(
            fact.id
            for _heading, members in sections
            for above, fact in pairwise(members)
            if fact.slot == above.slot and not fact.due_on
        ),
    )


def _card(person: Person) -> Heading:
    notes = []
    if person.name and person.relation:
        related = _("your {relation}") if person.owner == ME else _("{owner}'s {relation}")
        notes.append(related.format(owner=person.owner, relation=person.relation))
    if person.aliases:
        notes.append(_("also called {names}").format(names=", ".join(person.aliases)))
    initial = (person.name or person.relation)[:1].upper()
    return Heading(
        person.name or person.subject, " · ".join(notes), initial=initial, link=person.subject
    )


class ProfilePage(MemoryPage[ProfileListing]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace, _("Profile"), _("Search the profile"), {Kind.SLOT}, FactLook(3, padding=7)
        )
        self._continuing: frozenset[int] = frozenset()
        self.add_button = button(_("Add a fact"), self._add, "primary")
        self.shelf = Tabs(
            _("Show"),
            {Shelf.CURRENT: _("Current"), Shelf.PINNED: _("Pinned"), Shelf.HISTORY: _("History")},
        )
        self.editor = ValueEditor(self.list)
        self.editor.committed.connect(self.commands.save)
        self.list.link_clicked.connect(workspace.show_about)
        workspace.closing.connect(self.editor.commit)
        self.arrange_panel(self.add_button, self.shelf, row(self.shelf, None))

    def query(self) -> Callable[[], ProfileListing]:
        wanted = self.shelf.chosen().filter(Kind.SLOT, self.search.text())

        def work() -> ProfileListing:
            listing = arrange(self.browse.cards(wanted))
            self._continuing = listing.continuing
            return listing

        return work

    def show_listing(self, listing: ProfileListing) -> None:
        count = listing.outline.count
        self.bar.show_total(
            plural("{count} fact", "{count} facts", count).format(count=number(count))
        )
        if self.shelf.chosen() is Shelf.HISTORY:
            self.say_empty(
                _("No earlier values"), _("When a fact changes, its old value is kept here.")
            )
        else:
            self.say_empty(
                _("Nothing about you yet"),
                _("Tell the assistant about yourself and your people, or add a fact by hand."),
                self.shelf.chosen(),
            )

    def describe(self, item: Listed, words: str) -> Row:
        fact = item.memory
        shown = replace(
            memory_row(item, words),
            title="" if fact.subject == ASSISTANT else slot_name(fact.slot or ""),
            note="",
            continues=fact.id in self._continuing,
        )
        if fact.due_on:
            return replace(shown, title=date_text(fact.due_on, _("d MMM yyyy")), when="")
        if fact.state == State.ACTIVE and fact.expires_on and not (fact.edited or fact.pinned):
            day = date_text(fact.expires_on, _("d MMM yyyy"))
            return replace(shown, when=_("until about {day}").format(day=day))
        if fact.state == State.SUPERSEDED and fact.valid_until:
            until = _("until {day}").format(day=day_text(fact.valid_until))
            return replace(shown, tags=(), dimmed=False, when=until)
        return shown

    def edit(self, memory_id: int) -> None:
        self.commands.with_memories([memory_id], lambda found: self._edit_in_place(found[0]))

    def _edit_in_place(self, fact: StoredMemory) -> None:
        value = body(fact)
        if len(value) > _LONGEST_IN_PLACE or "\n" in value:
            self.commands.edit(fact)
        elif self.list.go_to(fact.id):
            self.editor.begin(fact.id, value)

    def _add(self) -> None:
        heading = self.list.outline.heading_above(self.list.current_id())
        subject = (heading and heading.link) or ME
        self.commands.open(AddFactForm(self.workspace, self, subject))
