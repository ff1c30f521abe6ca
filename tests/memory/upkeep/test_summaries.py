import pytest

from keepsake.domain.jobs import UpkeepEvent
from keepsake.domain.memories import Kind, Scope
from keepsake.vault.tables import jobs, memories

LONG_TALK = [
    f"The {part} of the old boat was sanded and painted on a dry afternoon, slowly and with care."
    for part in ("hull", "deck", "mast", "rudder", "cabin", "keel")
] * 2
GOING_ON = " We will see." * 70
"""Makes a message long enough to be summarised."""


def summaries(parts, scope):
    found = parts.database.read(memories.page, Kind.SUMMARY, None, 0, 100)
    return [summary for summary in found if summary.scope == scope]


def test_a_summary_links_its_sources_and_leaves_out_replies(vault, parts):
    said = vault.record("The ferry to Harris leaves at dawn." + GOING_ON, "trip")
    vault.record("The ferry is called the Invented Star.", "trip", role="assistant")
    vault.settle()
    [summary] = summaries(parts, Scope.CONVERSATION)
    assert (summary.text, summary.sources) == (
        "The ferry to Harris leaves at dawn. We will see.",
        (said.id,),
    )


def test_a_changed_source_leaves_at_once_and_the_summary_is_rebuilt(vault, parts):
    said = vault.record("The ferry to Harris leaves at dawn." + GOING_ON, "trip")
    vault.settle()
    vault.edit(said.id, "The ferry to Lewis leaves at noon." + GOING_ON)
    assert not any("Harris" in memory.text for memory in vault.memories())
    vault.settle()
    assert [s.text for s in summaries(parts, Scope.CONVERSATION)] == [
        "The ferry to Lewis leaves at noon. We will see."
    ]


def test_an_edited_summary_is_flagged_instead(vault, parts):
    vault.record("The ferry to Harris leaves at dawn." + GOING_ON, "trip")
    vault.settle()
    vault.edit(summaries(parts, Scope.CONVERSATION)[0].id, "Our island trip.")
    vault.settle()
    assert not summaries(parts, Scope.CONVERSATION)[0].outdated
    vault.record("The tent needs new pegs.", "trip")
    vault.settle()
    [summary] = summaries(parts, Scope.CONVERSATION)
    assert (summary.text, summary.outdated) == ("Our island trip.", True)


def test_only_the_models_supported_sentences_are_stored(vault, parts, scripted_model):
    true = "The user sanded and painted the hull and deck of the old boat."
    scripted_model.responder = lambda request: f"{true} Pedro helped."
    for text in LONG_TALK:
        vault.record(text, "boat")
    vault.settle()
    assert [s.text for s in summaries(parts, Scope.CONVERSATION)] == [true]


@pytest.mark.parametrize("draft", ["", "Pedro sailed to Lima in 1999.", '```json\n{"a":'])
def test_an_unusable_draft_falls_back_on_quotation_visibly(vault, parts, scripted_model, draft):
    scripted_model.responder = lambda request: draft
    for text in LONG_TALK:
        vault.record(text, "boat")
    vault.settle()
    [summary] = summaries(parts, Scope.CONVERSATION)
    assert summary.text.startswith(LONG_TALK[0])
    assert UpkeepEvent.SUMMARY_FELL_BACK in [e.event for e in parts.database.read(jobs.log_entries)]


def test_summaries_that_were_switched_off_catch_up_later(vault, parts):
    parts.upkeep.change_settings(summaries=False)
    vault.record("渡轮在黎明出发。" * 110, "trip")
    vault.settle()
    assert summaries(parts, Scope.CONVERSATION) == []
    parts.upkeep.change_settings(summaries=True)
    vault.settle()
    assert [s.text for s in summaries(parts, Scope.CONVERSATION)] == ["渡轮在黎明出发。"]


def test_a_short_talk_and_a_calendar_get_none(vault, parts, tmp_path):
    events = (f"BEGIN:VEVENT\nSUMMARY:{t}\nDTSTART:20260901\nEND:VEVENT\n" for t in LONG_TALK)
    (tmp_path / "boat.ics").write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n")
    vault.import_path(tmp_path / "boat.ics")
    vault.record("When does the ferry leave?")
    vault.settle()
    assert list(vault.memories("summary")) == []
