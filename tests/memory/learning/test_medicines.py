"""Medicines that are spoken of by their everyday names."""

import pytest

BEFORE = ["apixaban 5mg", "furosemide 40mg", "simvastatin 20mg"]


@pytest.fixture
def taking(say, profile):
    say("My dad Anton takes simvastatin 20mg, furosemide 40mg and apixaban 5mg.")

    def current():
        return [value for slot, value in profile("Anton") if slot == "medication"]

    assert current() == BEFORE
    return current


@pytest.mark.parametrize(
    ("said", "stopped"),
    [
        ("the GP has taken dad off his water tablets", "furosemide 40mg"),
        ("Dad's not on the blood thinner any more.", "apixaban 5mg"),
        ("he's had muscle pain so the nurse said to stop the statin for now", "simvastatin 20mg"),
        ("they stopped his cholesterol pills today", "simvastatin 20mg"),
    ],
)
def test_it_is_stopped_by_that_name(say, taking, said, stopped):
    say(said)
    assert taking() == [each for each in BEFORE if each != stopped]


def test_its_dose_changes_by_that_name(say, taking):
    say("they've put dad's statin up to 40mg")
    assert taking() == ["apixaban 5mg", "furosemide 40mg", "simvastatin 40mg"]


@pytest.mark.parametrize(
    "said",
    [
        "dad takes his statin at night",
        "should dad stop the statin",
        "Dad left his water tablets at my house.",
        "If the cramps go on, they might stop his statin.",
        "Dad has not stopped the blood thinner.",
        "I've stopped my statin.",
        "she's stopped the statin",
    ],
)
def test_other_talk_of_it_changes_nothing(say, taking, said):
    say(said)
    assert taking() == BEFORE


def test_a_name_that_fits_two_is_asked_about(say, profile, vault):
    say("I take ramipril 5mg and amlodipine 10mg.")
    say("I've stopped my blood pressure tablets.")
    assert [value for _slot, value in profile()] == ["amlodipine 10mg", "ramipril 5mg"]
    assert list(vault.memories("slot", "held"))
