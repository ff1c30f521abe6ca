import pytest

from keepsake.domain.browsing import Filter
from keepsake.domain.people import Person
from keepsake.domain.work import Cancellation
from keepsake.memory.profile import people
from tests.conftest import PASSPHRASE
from tests.decrypted import traces_of


@pytest.fixture
def everyone(parts):
    def listed():
        cards = parts.database.read(people.cards, Filter(kinds=["slot"], states=["active"]))
        return sorted(cards.people, key=lambda person: person.subject)

    return listed


def test_dad_gerald_and_he_are_one(say, profile, everyone):
    say("My dad has asthma", conversation="a")
    say("My father is called Gerald", conversation="b")
    say("He is allergic to penicillin", conversation="b")
    say("gerald lives in Ripon", conversation="c")
    assert everyone() == [Person("Gerald", "Gerald", "father")]
    assert profile("Gerald") == [("allergy", "penicillin"), ("health", "asthma"), ("home", "Ripon")]


def test_a_relation_as_format_1_kept_it_still_leads_to_the_person(say, parts, profile):
    parts.curation.add_fact("Odile", "relationship", "sister")
    say("My sister has asthma")
    assert ("health", "asthma") in profile("Odile")


def test_a_he_that_cannot_be_traced_is_nobody(say, vault):
    say("My sister lives in Porto", conversation="a")
    say("He is allergic to penicillin", conversation="a")
    assert [fact.value for fact in vault.memories("slot", None)] == ["Porto"]


def test_namesakes_stay_apart_and_a_bare_name_goes_to_review(say, profile, everyone, vault):
    say("My son Theo is 6.")
    say("My boss Theo is 58.")
    say("My boss lives in Bath.")
    say("Theo is allergic to eggs.")
    assert [(p.subject, p.relation) for p in everyone()] == [
        ("Theo", "son"),
        ("Theo (boss)", "boss"),
    ]
    assert profile("Theo") == [("age", "6")]
    assert profile("Theo (boss)") == [("age", "58"), ("home", "Bath")]
    assert [fact.value for fact in vault.memories("slot", "held")] == ["eggs"]


def test_with_two_sisters_my_sister_is_neither(say, profile):
    say("My sister Ana lives in Porto.")
    say("My sister Bea lives in Faro.")
    say("My sister has asthma.")
    assert profile("My sister") == [("health", "asthma")]


def test_a_rename_sticks_and_the_old_name_still_leads_there(say, parts, profile, everyone):
    say("My sister Liz lives in Porto.")
    parts.curation.rename_subject("Liz", "Elizabeth")
    say("Liz moved to Faro.")
    say("My sister has asthma.")
    assert everyone() == [Person("Elizabeth", "Elizabeth", "sister", aliases=("Liz",))]
    assert profile("Elizabeth") == [("alias", "Liz"), ("health", "asthma"), ("home", "Faro")]


def test_a_merge_sticks_and_can_be_undone(say, parts, profile, everyone):
    say("My friend Sam lives in Hull.")
    say("My landlord has asthma.")
    apart = everyone()
    revision = parts.curation.rename_subject("My landlord", "Sam")
    parts.curation.undo(revision)
    assert everyone() == apart
    parts.curation.redo(revision)
    say("My landlord is allergic to eggs.")
    assert [person.subject for person in everyone()] == ["Sam"]
    assert ("allergy", "eggs") in profile("Sam")


def test_a_split_sticks(say, parts, profile, fact):
    say("My son Theo is 6.")
    say("Theo lives in Bath.")
    parts.curation.move([fact("Bath").id], "Theo", "dentist")
    say("My dentist has asthma.")
    assert profile("Theo") == [("age", "6")]
    assert profile("Theo (dentist)") == [("health", "asthma"), ("home", "Bath")]


def test_respelling_a_name_takes_the_facts_along(say, vault, profile, fact):
    say("My sister Ana lives in Porto.")
    vault.edit(fact("Ana (sister)").id, "Anna (sister)")
    assert profile("Anna") == [("home", "Porto")]


def test_a_question_about_dad_finds_what_is_filed_under_his_name(say, vault):
    say("My dad is called Gerald.")
    say("My aunt takes warfarin.")
    say("Gerald takes apixaban.")
    assert vault.recall("What does my father take?", 1, ["slot"])[0].memory.subject != "My aunt"
    assert "apixaban" in [hit.memory.value for hit in vault.recall("dad's medication", 2, ["slot"])]


@pytest.mark.stock_keys
def test_forgetting_the_only_message_with_a_name_takes_it_off_the_other_facts(
    say, vault, parts, profile
):
    naming = say("My dad is called Quixbarnhold.")
    say("My dad has asthma.")
    assert profile("Quixbarnhold") == [("health", "asthma")]
    parts.safekeeping.back_up()
    vault.forget([naming.id])
    parts.forgetting.scrub_if_needed(Cancellation())
    assert profile("My dad") == [("health", "asthma")]
    assert traces_of(["Quixbarnhold"], parts.database.path, PASSPHRASE) == []


def test_an_age_beside_a_name_is_theirs(say, profile):
    say("I have two children: Ana, 9, and Bo, 7")
    assert (profile("Ana"), profile("Bo")) == ([("age", "9")], [("age", "7")])
    assert "age" not in dict(profile())


def test_what_is_said_of_a_thing_describes_nobody(say, profile):
    say("I made it with oat milk so it's lactose-free!")
    assert "diet" not in dict(profile())


def test_a_name_or_a_day_that_is_only_mentioned_is_not_the_users(say, profile):
    say("New apprentice started today, Callum Reid, second year, Mondays only.")
    say("Am I free on 9 September in the morning?")
    assert {"name", "birthday"}.isdisjoint(dict(profile()))
