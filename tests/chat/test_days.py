"""Today is Sunday 9 August 2026."""

import random
import re
from datetime import date, timedelta

import pytest

from keepsake.chat.days import with_dates
from tests.fakes.ollama import prompt_text

MONDAY = date(2026, 8, 3)


def without_dates(text):
    return re.sub(r" \[\w+day \d+ \w+ \d+\]", "", text)


@pytest.mark.parametrize(
    ("dated", "arranged"),
    [
        ("skip comes tomorrow [Tuesday 4 Aug 2026] at 8", []),
        ("Yesterday's [Sunday 2 Aug 2026] scan, and last Friday [Friday 31 Jul 2026]", []),
        ("fell 3 days ago [Friday 31 Jul 2026]", []),
        ("vet next wednesday [Wednesday 5 Aug 2026]", []),
        ("vet friday [Friday 7 Aug 2026]", [7]),
        ("stitches out in two weeks [Monday 17 Aug 2026]", [17]),
        ("moved from Tuesday to Thursday [Thursday 20 Aug 2026]", [20]),
        ("keys on the 14th [Friday 14 Aug 2026]", [14]),
        ("明天 [Tuesday 4 Aug 2026]去医院", []),
        ("saw the vet on friday", []),
        ("read it in two days", []),
        ("my last day, and the last Friday of each month", []),
        ("a few days ago, or the other day, or next week", []),
        ("ran today", []),
        ("vet on 7 August", [7]),
        ("Guten Morgen, ich bin nicht in der Stadt und das ist gut", []),
    ],
)
def test_a_day_that_is_counted_gets_its_date_unless_in_doubt(dated, arranged):
    days = [MONDAY.replace(day=day) for day in arranged]
    assert with_dates(without_dates(dated), MONDAY, days, MONDAY) == dated


def test_no_word_is_ever_lost_or_changed():
    dice = random.Random(0)
    parts = ["tomorrow", "on", "Friday", "'s", "next", "the 3rd", "in 2 days", "后天", "\n", "ago"]
    for _ in range(300):
        text = " ".join(dice.choices(parts, k=dice.randrange(8)))
        said_on = MONDAY + timedelta(dice.randrange(400))
        arranged = [said_on + timedelta(dice.randrange(9))]
        assert without_dates(with_dates(text, said_on, arranged, said_on)) == text


def test_a_recalled_move_is_dated_as_on_the_agenda(vault, clock, scripted_model):
    vault.record("The piano tuner is coming on 19 August at 10.", at=clock.now - timedelta(6))
    vault.record("The piano tuner has moved it to Thursday.", at=clock.now - timedelta(5))
    vault.settle()
    "".join(vault.ask("Piano tuner: what did we settle on?"))
    assert "to Thursday [Thursday 20 Aug 2026]" in prompt_text(scripted_model.requests[-1])


def test_a_turn_is_dated_once_its_day_is_over(vault, clock, scripted_model):
    "".join(vault.ask("The skip comes tomorrow.", "house"))
    assert "tomorrow." in prompt_text(scripted_model.requests[-1])
    clock.advance(days=2)
    "".join(vault.ask("Hello!", "house"))
    assert "tomorrow [Monday 10 Aug 2026]." in prompt_text(scripted_model.requests[-1])
