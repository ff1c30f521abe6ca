import gc
import weakref
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.domain.agenda import Schedule
from keepsake.domain.browsing import Filter
from keepsake.domain.errors import InvalidInputError, NotFoundError
from keepsake.domain.jobs import JobKind
from keepsake.domain.memories import Kind, Origin, Span, State
from keepsake.domain.review import Verdict
from keepsake.memory.agenda import reminders
from keepsake.memory.curation import Curation
from keepsake.memory.curation.texts import pasted_after_edit
from keepsake.memory.forgetting.erasing import erase
from keepsake.vault.tables import browsing, jobs, lineage, memories
from tests.memory.curation.stock import Stock


@pytest.fixture
def stock(database):
    return Stock(database)


@pytest.fixture
def curation(database):
    return Curation(database)


def whole_profile(stock):
    """All that a user could notice about the facts."""
    return [
        (
            (f.id, f.text, f.subject, f.state, f.at, f.valid_until, f.pinned, f.edited),
            stock.database.read(lineage.quotes, f.id),
            stock.database.read(browsing.linked_ids, f.id),
        )
        for f in stock.all(Kind.SLOT)
    ]


def found_by(stock, words):
    return stock.database.read(browsing.dated, Filter(words=words)).ids.tolist()


def test_an_edited_fact_keeps_its_id_and_its_old_value_becomes_history(stock, curation):
    home = stock.fact("me", "home", "Leeds")
    curation.edit(home, " York ")
    assert (stock.get(home).value, stock.get(home).edited) == ("York", True)
    assert stock.profile(State.SUPERSEDED) == [("me", "home", "Leeds")]


def test_a_corrected_value_leaves_the_summaries_of_its_source(stock, curation):
    said = stock.episode("I live in Leeds.")
    home = stock.fact("me", "home", "Leeds", said)
    digest = stock.summary("Lives in Leeds.", sources=(said,))
    curation.edit(home, "York")
    assert stock.get(digest) is None
    assert stock.database.read(jobs.waiting)[JobKind.SUMMARISE] == 1


def test_an_edited_episode_takes_back_what_its_old_words_taught(stock, curation):
    said = stock.episode("I live in Leeds.")
    stock.fact("me", "home", "Leeds", said)
    machine_made = stock.summary("Lives in Leeds.", sources=(said,))
    own_words = stock.summary("A move north.", sources=(said,), edited=True)
    curation.edit(said, "I live in York.")
    assert (stock.get(said).text, stock.get(said).edited) == ("I live in York.", True)
    assert stock.profile() == []
    assert stock.get(machine_made) is None
    assert stock.get(own_words).outdated
    assert found_by(stock, "Leeds") == []


def test_an_edit_is_screened_and_does_not_launder_a_document(stock, curation):
    passage = stock.passage("Rent is due monthly.")
    curation.edit(passage, "The wifi password is Tr0ub4dor&3x")
    assert (stock.get(passage).state, stock.get(passage).origin) == (State.HELD, Origin.DOCUMENT)


def test_editing_a_faded_memory_restores_it(stock, curation):
    old = stock.episode("A walk.", state=State.FADED)
    curation.edit(old, "A long walk.")
    assert stock.get(old).state == State.ACTIVE


@pytest.mark.parametrize("text", ["", " \n", None, 7])
def test_an_edit_needs_text(stock, curation, text):
    said = stock.episode("A walk.")
    with pytest.raises(InvalidInputError):
        curation.edit(said, text)
    assert stock.get(said).text == "A walk."


def test_a_missing_memory_is_named(curation):
    with pytest.raises(NotFoundError, match="99"):
        curation.edit(99, "text")


def test_saving_the_same_words_changes_nothing(stock, curation):
    said, home = stock.episode("A walk."), stock.fact("me", "home", "Leeds")
    assert not curation.edit(said, "A walk.").reversible
    assert not curation.edit(home, "Leeds").reversible
    assert not any(memory.edited for memory in stock.all())


def test_merging_keeps_every_quote_pin_and_reply(stock, curation):
    first, second = stock.episode("I have a dog."), stock.episode("Well, my hound snores.")
    dog = stock.fact("me", "pet", "dog", first)
    hound = stock.fact("me", "pet", "hound", second, "my hound", pinned=True)
    reply = stock.reply("Good dog.", given=[hound])
    curation.merge([dog, hound], "a whippet")
    assert stock.profile() == [("me", "pet", "a whippet")]
    assert stock.get(dog).pinned
    assert stock.database.read(lineage.quotes, dog) == {first: None, second: Span(6, 14)}
    assert [fact.id for fact in stock.database.read(lineage.given_to, reply)] == [dog]


def test_undoing_a_merge_gives_each_fact_its_own_replies_back(stock, curation):
    dog, hound = stock.fact("me", "pet", "dog"), stock.fact("me", "pet", "hound")
    earlier = stock.reply("Good hound.", given=[hound])
    revision = curation.merge([dog, hound], "dog")
    later = stock.reply("Good dog.", given=[dog])
    curation.undo(revision)
    replies = [stock.database.read(browsing.linked_ids, fact)[1] for fact in (dog, hound)]
    assert replies == [[later], [earlier]]


def test_only_current_facts_about_one_person_merge(stock, curation):
    mine, hers = stock.fact("me", "pet", "dog"), stock.fact("Lina", "pet", "cat")
    before = whole_profile(stock)
    for ids, cause in [
        ([mine, hers], "different people"),
        ([mine, mine], "at least two"),
        ([mine, stock.episode("Hello.")], "Only current facts"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            curation.merge(ids, "dog")
    assert whole_profile(stock) == before


def test_moving_a_misfiled_fact_brings_back_the_value_it_displaced(stock, curation, clock):
    stock.fact("me", "home", "Leeds", state=State.SUPERSEDED, valid_until=clock.now)
    said = stock.episode("Lina lives in Porto.")
    moved = curation.move([stock.fact("me", "home", "Porto", said, "in Porto")], "Lina").memory_id
    assert stock.profile() == [("Lina", "home", "Porto"), ("me", "home", "Leeds")]
    assert stock.database.read(lineage.quotes, moved) == {said: Span(11, 19)}
    assert stock.get(said).text == "Lina lives in Porto."


def test_a_fact_cannot_be_moved_into_or_out_of_the_instructions(stock, curation):
    fact = stock.fact("me", "likes", "brevity")
    instruction = stock.fact("assistant", "instruction", "Be brief.")
    for memory_id, subject in [(fact, "Assistant"), (instruction, "Lina")]:
        with pytest.raises(InvalidInputError, match="standing instruction"):
            curation.move([memory_id], subject)


def test_renaming_a_person_takes_their_history_and_merges_repeats(stock, curation, clock):
    stock.fact("Sam", "home", "Bath", state=State.SUPERSEDED, valid_until=clock.now)
    stock.fact("Sam", "home", "Hull")
    stock.fact("Sam", "likes", "jazz")
    stock.fact("Samira", "likes", "Jazz")
    curation.rename_subject("Sam", "samira")
    assert stock.profile() == [
        ("Samira", "alias", "Sam"),
        ("Samira", "home", "Hull"),
        ("Samira", "likes", "Jazz"),
    ]
    assert stock.profile(State.SUPERSEDED) == [("Samira", "home", "Bath")]


def test_merging_two_people_leaves_the_later_of_two_homes(stock, curation, clock):
    stock.fact("Samira", "home", "Bath")
    clock.advance(days=30)
    stock.fact("Sam", "home", "Hull")
    curation.rename_subject("Sam", "Samira")
    assert stock.profile() == [("Samira", "alias", "Sam"), ("Samira", "home", "Hull")]
    assert stock.profile(State.SUPERSEDED) == [("Samira", "home", "Bath")]


def test_reminders_do_not_replace_each_other(stock, curation):
    for month in (9, 10):
        curation.change_facts(reminders.save, None, "Call Lina", Schedule(date(2026, month, 1)))
    assert [fact.due_on.month for fact in stock.all(Kind.SLOT, State.ACTIVE)] == [9, 10]


def test_undoing_a_bulk_pin_leaves_earlier_pins_and_fading_as_they_were(stock, curation, clock):
    plain = stock.many_episodes(f"Message {n}" for n in range(1200))
    pinned, faded = stock.episode("Kept.", pinned=True), stock.episode("Old.", state=State.FADED)
    revision = curation.pin([*plain, pinned, faded])
    assert all(memory.pinned and memory.state == State.ACTIVE for memory in stock.all())
    assert stock.get(faded).last_used_at == clock.now
    curation.undo(revision)
    assert [memory.id for memory in stock.all() if memory.pinned] == [pinned]
    assert [memory.id for memory in stock.all(state=State.FADED)] == [faded]


def test_undoing_an_added_episode_takes_what_was_learned_from_it(stock, curation):
    revision = curation.add_episode("I live in Leeds.")
    stock.fact("me", "home", "Leeds", revision.memory_id)
    curation.undo(revision)
    assert stock.all() == []
    curation.redo(revision)
    assert stock.get(revision.memory_id).text == "I live in Leeds."


def test_undo_does_not_overwrite_a_later_change(stock, curation):
    home, said = stock.fact("me", "home", "Leeds"), stock.episode("A walk.")
    for memory_id in (home, said):
        first = curation.edit(memory_id, "York")
        curation.edit(memory_id, "Hull")
        with pytest.raises(InvalidInputError, match="changed since"):
            curation.undo(first)
        assert stock.get(memory_id).text.endswith("Hull")


def test_forgetting_anything_ends_every_undo_and_frees_its_text(stock, curation, database):
    revision = curation.edit(stock.episode("The key is under the zebra."), "The key is safe.")
    step = weakref.ref(revision.undo[0])
    database.write(erase, [stock.episode("A zebra!")], Verdict.FORGOTTEN)
    gc.collect()
    assert step() is None
    with pytest.raises(InvalidInputError):
        curation.undo(revision)
    assert found_by(stock, "zebra") == []


def test_a_memory_deleted_by_upkeep_ends_only_its_own_undo(stock, curation, database):
    one, other = stock.episode("One."), stock.episode("Other.")
    revisions = [curation.edit(memory_id, "Changed.") for memory_id in (one, other)]
    database.write(memories.delete, [one])
    assert [revision.reversible for revision in revisions] == [False, True]


ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["add", "edit", "merge", "move", "rename", "pin"]),
        st.integers(0, 9),
        st.sampled_from(["me", "Lina", "Sam"]),
        st.sampled_from(["home", "pet", "likes", "dislikes"]),
        st.sampled_from(["Leeds", "olives", "a dog", "花生"]),
    ),
    min_size=1,
    max_size=6,
)


@settings(max_examples=20)
@given(actions=ACTIONS)
def test_any_run_of_changes_to_facts_undoes_and_redoes_exactly(stock, curation, clock, actions):
    stock.database.write(memories.delete, [memory.id for memory in stock.all()])
    said = stock.episode("I live in Hull with my cat, and Sam likes olives.")
    stock.fact("me", "home", "Hull", said, "I live in Hull")
    stock.fact("Sam", "likes", "olives", said)
    stock.reply("Noted.", given=[stock.fact("me", "pet", "cat", said, "my cat")])
    states, revisions = [whole_profile(stock)], []
    for action, pick, subject, slot, value in actions:
        clock.advance(minutes=1)
        current = stock.all(Kind.SLOT, State.ACTIVE)
        fact, neighbour = current[pick % len(current)], current[(pick + 1) % len(current)]
        method, *arguments = {
            "add": (curation.add_fact, subject, slot, value),
            "edit": (curation.edit, fact.id, value),
            "merge": (curation.merge, [fact.id, neighbour.id], value),
            "move": (curation.move, [fact.id], subject),
            "rename": (curation.rename_subject, fact.subject, subject),
            "pin": (curation.pin, [fact.id]),
        }[action]
        try:
            revision = method(*arguments)
        except InvalidInputError:
            revision = None
        if revision and revision.reversible:
            revisions.append(revision)
            states.append(whole_profile(stock))
        assert whole_profile(stock) == states[-1]
    for revision, before in reversed(list(zip(revisions, states, strict=False))):
        curation.undo(revision)
        assert whole_profile(stock) == before
    for revision, after in zip(revisions, states[1:], strict=True):
        curation.redo(revision)
        assert whole_profile(stock) == after


@given(own=st.text("ab ", max_size=6), edited=st.text("ab ", max_size=6), data=st.data())
def test_pasted_text_never_becomes_the_users_words_by_an_edit(own, edited, data):
    old = f"{own}PASTED{own}"
    start = data.draw(st.integers(0, len(old)))
    new = old[:start] + edited + old[data.draw(st.integers(start, len(old))) :]
    spans = pasted_after_edit(old, new, (Span(len(own), len(own) + 6),))
    covered = {at for span in spans for at in range(*span)}
    assert {at for at, letter in enumerate(new) if letter.isupper()} <= covered
    assert covered <= set(range(len(new)))


def test_the_users_words_beside_a_paste_stay_theirs():
    assert pasted_after_edit("See: PASTED ok", "Look at: PASTED ok", (Span(5, 11),)) == (
        Span(9, 15),
    )
