"""A change, an ending and a correction are three things, and some states pass by themselves."""

from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from keepsake.domain.review import Reason
from keepsake.memory.profile import facts
from keepsake.vault.tables import memories, reviews
from tests.fakes.ollama import prompt_text


def test_a_new_dose_and_then_stopping_leave_history(say, profile, vault):
    say("My dad takes atorvastatin 20mg.")
    say("Dad's atorvastatin is now 40mg.")
    assert profile("My dad") == [("medication", "atorvastatin 40mg")]
    say("dad doesnt take the atorvastatin any more")
    assert {fact.subject for fact in vault.memories("slot", None)} == {"My dad"}
    assert profile("My dad", "superseded") == [
        ("medication", "atorvastatin 20mg"),
        ("medication", "atorvastatin 40mg"),
    ]


def test_naming_a_drug_again_keeps_its_dose_and_details_add_up(say, profile):
    say("I take metformin 500mg")
    say("I am on metformin")
    assert profile() == [("medication", "metformin 500mg")]
    say("I take metformin twice a day")
    assert profile() == [("medication", "metformin 500mg twice a day")]


def test_each_drug_in_a_list_has_its_own_dose(say, profile):
    say("Mum takes ramipril 5mg, 20mg omeprazole and levothyroxine")
    assert [value for _slot, value in profile("My mum")] == [
        "levothyroxine",
        "omeprazole 20mg",
        "ramipril 5mg",
    ]


def test_a_slip_was_never_true_and_is_no_history(say, profile, vault):
    say("I live in Leeds")
    say("I moved to York")
    correction = say("sorry, I meant Hull, not York")
    assert profile() == [("home", "Hull")]
    assert profile(state="superseded") == [("home", "Leeds")]
    assert profile(state="mistaken") == [("home", "York")]
    vault.edit(correction.id, "Never mind.")
    assert profile() == [("home", "York")]


def test_never_true_by_hand_brings_back_the_value_before_and_can_be_undone(
    say, parts, profile, fact
):
    say("I live in Leeds")
    say("I moved to York")
    revision = parts.curation.deny([fact("York").id])
    assert (profile(), profile(state="superseded")) == ([("home", "Leeds")], [])
    parts.curation.undo(revision)
    assert profile() == [("home", "York")]


def test_the_true_parts_of_a_sentence_outlast_its_false_fact(
    say, vault, parts, fact, scripted_model
):
    say("I live in Leeds, and my spare key is under the blue flowerpot.")
    parts.curation.deny([fact("Leeds").id])
    "".join(vault.ask("Where is my spare key?"))
    prompt = prompt_text(scripted_model.requests[-1])
    assert "under the blue flowerpot" in prompt
    assert "Leeds" not in prompt


def test_a_sprain_of_long_ago_is_history(say, clock, profile):
    say("I have a sprained ankle.", at=clock() - timedelta(days=700))
    assert (profile(), profile(state="superseded")) == ([], [("health", "sprained ankle")])


@pytest.mark.parametrize(("answer", "state"), [("approve", "active"), ("reject", "superseded")])
def test_a_passing_state_asks_whether_it_is_still_true(
    say, clock, vault, parts, fact, answer, state
):
    say("I have a sprained ankle and I have asthma")
    clock.advance(days=50)
    vault.settle()
    assert parts.database.read(reviews.count_by_reason) == {Reason.STILL_TRUE: 1}
    getattr(vault, answer)(fact("sprained ankle").id)
    vault.settle()
    assert (fact("sprained ankle").state, fact("asthma").state) == (state, "active")


def test_a_course_of_tablets_ends_with_its_last_day(say, clock, fact):
    say("I'm on amoxicillin 500mg for seven days")
    assert fact("amoxicillin 500mg").expires_on == clock().date() + timedelta(days=7)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(4)))
def test_the_order_in_which_messages_arrive_does_not_change_the_profile(
    say, clock, parts, profile, order
):
    said = [
        "I live in Leeds",
        "I take sertraline 50mg",
        "I moved to York",
        "I take sertraline 100mg",
    ]
    start = clock() - timedelta(days=30)
    for place in order:
        say(said[place], at=start + timedelta(days=place))
    found = profile()
    parts.database.write(lambda tx: memories.delete(tx, range(memories.last_id(tx) + 1)))
    assert found == [("home", "York"), ("medication", "sertraline 100mg")]


def test_learning_reads_no_more_of_a_large_profile_than_of_a_small_one(say, parts):
    def steps_after(numbers, taste, name):
        def fill(tx):
            new = [facts.draft("me", "likes", f"band{n}", tx.now) for n in numbers]
            new += [facts.draft("me", "friend", f"Pal{n}", tx.now) for n in numbers]
            new += [facts.draft(f"Pal{n}", "home", "Hull", tx.now) for n in numbers]
            memories.add_many(tx, new)
            tx.execute("DELETE FROM jobs")

        parts.database.write(fill)
        steps = []
        parts.database.read(
            lambda tx: tx.connection.set_progress_handler(lambda: steps.append(0), 50)
        )
        say(f"I love {taste}. My friend {name} lives in Ely.")
        parts.database.read(lambda tx: tx.connection.set_progress_handler(None, 0))
        return len(steps)

    small = steps_after(range(100), "jazz", "Ida")
    assert steps_after(range(100, 2000), "opera", "Una") < 1.5 * small


@pytest.mark.parametrize(
    ("before", "after", "now"),
    [
        ("I live in Perth.", "Just relocated to Hobart for work", [("home", "Hobart")]),
        ("Ich wohne in Bonn", "Wir sind nach Kiel umgezogen", [("home", "Kiel")]),
        ("I live in Perth.", "I'm in Hobart until Friday", [("home", "Perth")]),
        ("I'm allergic to eggs", "The tests show I'm not allergic to eggs after all", []),
        ("I work at Oracle.", "I don't work there any more.", []),
        ("I work at Oracle.", "I lost my job at Oracle this month.", []),
        (
            "My email is a@example.com",
            "Use b@example.com from now on, that's my new email",
            [("email", "b@example.com")],
        ),
        (
            "My number is 07700 900111",
            "The plumber's number is 07700 900222",
            [("phone number", "07700 900111")],
        ),
        (
            "My dentist is Dr Patel.",
            "My new dentist is Dr Huang.",
            [("contact", "Dr Huang (dentist)")],
        ),
    ],
)
def test_a_change_is_known_by_its_meaning(say, profile, before, after, now):
    say(before)
    say(after)
    assert profile() == now


def test_an_ending_that_no_word_spells_out_is_asked_about(say, profile):
    say("I have a rabbit")
    say("We had to rehome the rabbit")
    assert profile() == [("pet", "rabbit")]
    assert profile(state="held") == [("pet", "no longer: rabbit")]


@pytest.mark.parametrize("news", ["got laid off", "I was made redundant today", "retired today!"])
def test_losing_work_is_asked_about_though_no_word_names_the_job(say, profile, news):
    say("I work at Halden Mills.")
    say(news)
    assert profile() == [("employer", "Halden Mills")]
    assert profile(state="held") == [("employer", "no longer: Halden Mills")]


@pytest.mark.parametrize("news", ["meeting over", "council done", "I fired up the kiln"])
def test_the_end_of_something_else_raises_no_question(say, profile, news):
    say("I'm a bookkeeper. I live in Swindon.")
    say(news)
    assert not profile(state="held")


def test_the_model_settles_an_ending_that_was_only_suggested(say, profile, noting, vault):
    say("I have a rabbit")
    noting("rehome", '"rehome the rabbit" > me | rabbit | gone last week')
    say("We had to rehome the rabbit")
    vault.settle()
    assert profile() == profile(state="held") == []
