from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.memory.profile import facts
from keepsake.memory.upkeep.fading import retention
from keepsake.memory.upkeep.merging import duplicates
from keepsake.vault.tables import memories
from tests.memory.upkeep.test_journal import BREAD


def texts(vault, **filters):
    return [memory.text for memory in vault.memories(**filters)]


@given(st.floats(0, 5000), st.integers(0, 50), st.floats(0, 0.9))
def test_time_weakens_and_use_and_importance_strengthen(days, uses, importance):
    kept = retention(days, uses, importance)
    assert retention(days + 1, uses, importance) < kept <= 1
    assert retention(days, uses + 1, importance) >= kept
    assert retention(days, uses, importance + 0.1) >= kept


def test_only_unused_unpinned_messages_fade(vault, parts, clock):
    idle, used, pinned = (vault.record(f"The {n} shelf is loose.") for n in ("top", "low", "end"))
    parts.database.write(memories.mark_used, [used.id] * 2)
    parts.database.write(memories.update, pinned.id, pinned=True)
    parts.database.write(facts.set_by_hand, "me", "home", "Oslo")
    clock.advance(days=500)
    vault.settle()
    assert texts(vault, state="faded") == [idle.text]
    parts.upkeep.change_settings(fading=False)
    vault.settle()
    assert texts(vault, state="faded") == []


def test_an_old_message_fades_from_when_it_entered_the_vault(vault, clock):
    vault.record("The shelf is loose.", at=clock.now - timedelta(days=3000))
    vault.settle()
    assert texts(vault, kind="episode") == ["The shelf is loose."]


def test_nothing_is_deleted_until_a_retention_period_is_set(vault, parts, clock):
    vault.record("The shelf is loose.")
    vault.record("I live in Oslo.")
    vault.settle()
    clock.advance(days=4000)
    vault.settle()
    assert len(texts(vault, kind="episode", state=None)) == 2
    parts.upkeep.change_settings(retention_days=90)
    vault.settle()
    assert texts(vault, kind="episode", state=None) == ["I live in Oslo."]
    assert [fact.value for fact in vault.memories(kind="slot")] == ["Oslo"]
    assert not any("shelf" in text for text in texts(vault, state=None))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("likes", "the olives"), ("likes", "Olive"), True),
        (("favourite colour", "café brown"), ("favorite color", "cafe brown"), True),
        (("likes", "tea"), ("dislikes", "tea"), False),
        (("pet", "Mia"), ("pet", "Mila"), False),
        (("friend", "Jame"), ("friend", "James"), False),
        (("friend", "Ann"), ("friend", "Anne"), False),
        (("skill", "C"), ("skill", "C++"), False),
        (("address line 1", "Elm"), ("address line 2", "Elm"), False),
        (("grandmother", "Sam"), ("grandfather", "Sam"), False),
    ],
)
def test_what_counts_as_a_duplicate(clock, one, other, same):
    pair = [facts.draft("me", slot, value, clock.now) for slot, value in (one, other)]
    assert bool(duplicates(pair)) == same


def test_merged_facts_keep_all_their_sources(vault, parts, clock):
    said = [vault.record(text) for text in ("Those were tasty.", "That one was tasty too.")]
    for value, source in zip(("the olives", "olives"), said, strict=True):
        new = replace(facts.draft("me", "likes", value, clock.now), sources=(source.id,))
        parts.database.write(memories.add, new)
    vault.settle()
    [merged] = vault.memories(kind="slot")
    assert merged.sources == tuple(source.id for source in said)


def correct_twice(vault):
    for name, correction in (("a", "That's much too long."), ("b", "Way too wordy, cut it down.")):
        vault.record("How does a heat pump work?", name)
        vault.record("It moves heat by compressing a gas.", name, role="assistant")
        vault.record(correction, name)
    vault.settle()


def test_repeated_corrections_propose_an_instruction_with_its_evidence(vault):
    correct_twice(vault)
    [proposal] = vault.memories(kind="slot", state="held")
    assert (proposal.subject, proposal.value) == ("assistant", "Keep answers short.")
    assert len(proposal.sources) == 2
    assert texts(vault, kind="slot") == []
    vault.reject(proposal.id)
    correct_twice(vault)
    assert texts(vault, kind="slot", state="held") == []


def test_a_recurring_topic_is_proposed_once(vault, clock):
    for days, text in enumerate(BREAD):
        vault.record(text, at=clock.now - timedelta(days=days))
    vault.settle()
    [pattern] = vault.memories(kind="summary", state="held")
    assert "sourdough" in pattern.text
    assert len(pattern.sources) == len(BREAD)
    vault.reject(pattern.id)
    vault.record("The sourdough bread stuck to the tin.")
    vault.settle()
    assert texts(vault, state="held") == []
