"""Today is Sunday 9 August 2026."""

import json
from datetime import timedelta

import pytest

from keepsake.domain.memories import Kind, Scope
from keepsake.memory.upkeep.journal_lines import is_faithful
from keepsake.vault.tables import lineage, memories

BREAD = [
    "My sourdough bread needed a longer rise.",
    "Baked sourdough bread with a crisp crust.",
    "Rye flour made my sourdough bread dense.",
]


@pytest.fixture
def journal(parts, vault):
    def read(scope):
        vault.settle()
        found = parts.database.read(memories.page, Kind.SUMMARY, None, 0, 100)
        return [summary for summary in found if summary.scope == scope]

    return read


@pytest.fixture
def tell(vault, clock):
    return lambda days, text, name=None: vault.record(text, name, clock.now - timedelta(days))


def test_a_month_is_a_dated_list_in_which_each_line_has_its_source(tell, journal, parts):
    first = tell(7, "Painted the shed green. What goes well with that?")
    second = tell(2, "Sold the old canoe for 150.")
    tell(1, "Write me a limerick about a goat")
    [month] = journal(Scope.MONTH)
    assert month.text.splitlines() == [
        "2 August 2026: Painted the shed green.",
        "7 August 2026: Sold the old canoe for 150.",
    ]
    assert parts.database.read(lineage.quotes, month.id) == {first.id: (0, 23), second.id: (0, 27)}
    assert journal(Scope.WEEK) == journal(Scope.DAY) == journal(Scope.CONVERSATION) == []


def test_no_sentence_changes_its_subject_by_where_it_is_put(tell, journal):
    tell(8, "My dad Gerald is staying with us.", "dad")
    tell(6, "Rory's just turned 14.")
    tell(5, "he takes donepezil every evening", "dad")
    tell(4, "she broke her wrist skating")
    [month] = journal(Scope.MONTH)
    assert "4 August 2026: Gerald takes donepezil every evening." in month.text
    assert "wrist" not in month.text


def test_days_weeks_people_and_topics_have_their_own(tell, journal, vault):
    tell(8, "My sister Odile came to stay.")
    for text in (*BREAD, "Odile got the job at the planetarium."):
        tell(4, text)
    tell(2, "Drove Odile to the station.")
    [day], [week], [person], [topic] = map(
        journal, (Scope.DAY, Scope.WEEK, Scope.PERSON, Scope.TOPIC)
    )
    assert (day.label, len(day.sources), week.label, len(week.sources)) == (
        "2026-08-05",
        4,
        "2026-08-03",
        5,
    )
    assert (person.label, person.text.count("Odile"), topic.label) == (
        "Odile",
        3,
        "sourdough, bread",
    )

    vault.forget([m.id for m in vault.memories("episode") if "Rye" in m.text])
    assert journal(Scope.TOPIC) == []
    assert "Rye" not in journal(Scope.MONTH)[0].text


def test_a_summary_never_displaces_its_source(tell, journal, vault):
    said = [tell(days, text) for days, text in enumerate(BREAD)]
    assert journal(Scope.MONTH)
    assert {hit.memory for hit in vault.recall("sourdough bread", 3)} == set(said)


def test_the_model_words_a_month_that_is_over_and_each_line_is_checked(
    tell, journal, scripted_model
):
    entries = ["I painted the shed green.", "I sold the old canoe to Pedro for 150."]
    scripted_model.responder = lambda request: json.dumps({"entries": entries})
    tell(20, "painted the shed green")
    tell(12, "sold the old canoe for 150")
    assert journal(Scope.MONTH)[0].text.splitlines() == [
        "20 July 2026: I painted the shed green.",
        "28 July 2026: sold the old canoe for 150.",
    ]


@pytest.mark.parametrize(
    "draft",
    [
        "The plumber did fix the tap, and charged 60 of the 80.",
        "The plumber didn't fix the tap, and charged 80 of the 60.",
        "He didn't fix the tap, and charged 60 of the 80.",
        "The plumber didn't come.",
    ],
)
def test_a_rewording_that_changes_the_sense_is_refused(draft):
    note = "plumber didn't fix the tap, charged 60 of the 80"
    assert is_faithful("The plumber didn't fix the tap, and charged 60 of the 80.", note)
    assert not is_faithful(draft, note)
