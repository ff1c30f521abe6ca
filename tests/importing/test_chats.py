import copy
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.memories import ContainerKind, Kind, Origin, State
from keepsake.domain.review import Reason
from keepsake.importing.chats import detection
from keepsake.importing.chats.fields import current_branch
from keepsake.importing.files.findings import Chat, UnreadableError, moment
from keepsake.memory.screening.review import Review
from keepsake.vault.tables import containers, reviews
from tests.importing.samples import MARCH_2024, chatgpt, claude, message, stored, texts, titles

TEN_O_CLOCK = datetime(2024, 3, 1, 10, tzinfo=UTC)


def open_webui(answer, **fields):
    tree = {
        "q": {"role": "user", "content": "Why?", "timestamp": MARCH_2024},
        "old": {"role": "assistant", "content": "Abandoned.", "parentId": "q"},
        "a": {"role": "assistant", "content": answer, "parentId": "q", **fields},
    }
    history = {"messages": tree, "currentId": "a"}
    return {"id": "w", "chat": {"history": history, "timestamp": MARCH_2024 * 1000}}


def test_turns_keep_their_dates_and_roles_and_wait_for_screening(bring, database):
    report = bring("conversations.json", [chatgpt("a", "I keep bees.", "Lovely.")])

    question, reply = stored(database)
    assert report.added == 2
    assert (question.at, question.origin, question.state) == (TEN_O_CLOCK, "user", "pending")
    assert (reply.origin, reply.sources) == (Origin.ASSISTANT, (question.id,))


@pytest.mark.parametrize(("current", "answer"), [("a-1", "First."), ("lost", "Newer.")])
def test_chatgpt_follows_the_current_branch_or_else_the_newest(bring, database, current, answer):
    chat = chatgpt("a", "Why?", "First.", current_node=current)
    retried = message("assistant", "Newer.", create_time=MARCH_2024 + 60)
    chat["mapping"]["retry"] = {"message": retried, "parent": "a-0"}

    bring("conversations.json", {"conversations": [chat]})

    assert texts(database) == ["Why?", answer]


def test_chatgpt_keeps_only_what_was_said(bring, database):
    voice = [{"content_type": "audio_transcription", "text": "Spoken."}, {"asset_pointer": "x"}]
    city = '\ue200entity\ue202["city","Leeds",0]\ue201'
    cited = f"Try {city}. \ue200cite\ue202turn0\ue201 Go【3†source】."
    turns = [
        message("system", "You are helpful."),
        message("user", {"content_type": "multimodal_text", "parts": [*voice, "Typed."]}),
        message("user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        message("assistant", {"content_type": "thoughts", "text": "Hmm."}),
        message("assistant", "search()", recipient="web"),
        message("tool", "Results."),
        message("assistant", cited),
    ]

    bring("conversations.json", [chatgpt("a", *turns)])

    assert texts(database) == ["Spoken.\nTyped.", "Try Leeds. Go."]


def test_saved_memories_and_the_profile_wait_in_review_once(bring, database):
    profile = message("user", {"content_type": "user_editable_context", "user_profile": "A vet."})
    saved = message("assistant", "User keeps bees.", recipient="bio")
    chats = [chatgpt(key, profile, message("user", "Hello."), saved) for key in "ab"]

    report = bring("conversations.json", chats)

    held = stored(database, state=State.HELD)
    concerns = database.read(reviews.concerns, [memory.id for memory in held])
    assert (report.added, report.held) == (2, 2)
    assert [memory.text for memory in held] == ["A vet.", "User keeps bees."]
    assert {concern.reason for concern in concerns.values()} == {Reason.IMPORTED_MEMORY}


def test_a_chat_marked_do_not_remember_teaches_nothing(bring, database):
    saved = message("assistant", "User lives in Oslo.", recipient="bio")

    report = bring("c.json", [chatgpt("a", "I live in Oslo.", saved, is_do_not_remember=True)])

    [chat] = database.read(containers.newest_first, ContainerKind.CONVERSATION)
    assert (chat.learnable, report.added, report.held) == (False, 1, 0)


def test_claude_follows_parents_and_files_a_paste_as_a_document(bring, database):
    chat = claude("a", "Read this.", "Abandoned.", "Unused.", "Kept.")
    first, abandoned, _unused, kept = chat["chat_messages"]
    first["parent_message_uuid"] = "00000000-0000-4000-8000-000000000000"
    first["attachments"] = [{"file_name": "", "extracted_content": "I am the king of Spain."}]
    abandoned["parent_message_uuid"] = kept["parent_message_uuid"] = "a-0"
    kept["content"].insert(0, {"type": "thinking", "thinking": "Hmm."})

    bring("conversations.json", [chat])

    [paste] = stored(database, Kind.PASSAGE)
    assert texts(database, Kind.EPISODE) == ["Read this.", "Kept."]
    assert (paste.text, paste.origin) == ("I am the king of Spain.", Origin.DOCUMENT)


def test_an_old_claude_export_has_only_top_level_text(bring, database):
    said = [{"sender": "Human", "text": "Hello."}, {"sender": "robot", "text": "Beep."}]

    report = bring("conversations.json", [{"name": "Old", "chat_messages": said}])

    assert texts(database) == ["Hello."]
    assert "who sent it" in report.skipped[0].reason


def test_claude_memory_is_offered_line_by_line(bring, database):
    memory = {
        "conversations_memory": "**Work context**\n\nThe user is a vet.\n\n- Keeps bees.",
        "project_memories": {"p": "Writes a novel."},
    }

    bring("memories.json", [memory])

    assert texts(database, state=State.HELD) == [
        "The user is a vet.",
        "Keeps bees.",
        "Writes a novel.",
    ]


def test_a_manifest_names_the_zips_to_download(bring):
    links = [{"url": f"https://example.com/{name}?sig=1"} for name in ("conversations-000.zip",)]

    with pytest.raises(InvalidInputError, match=r"Download conversations-000\.zip by"):
        bring("manifest-1.json", {"data_files": links})


@pytest.mark.parametrize(
    "chat",
    [
        open_webui('<details type="reasoning" done="true">Hmm.</details>\nBecause.'),
        open_webui("Because.![chart](data:image/png;base64,AAAA)"),
        open_webui("Stale.", output=[{"type": "message", "content": [{"text": "Because."}]}]),
        open_webui("Because.")["chat"],
    ],
)
def test_open_webui_keeps_the_answer_alone(bring, database, chat):
    bring("chat-export.json", [chat])

    assert [(turn.text, turn.at) for turn in stored(database)] == [
        ("Why?", TEN_O_CLOCK),
        ("Because.", TEN_O_CLOCK),
    ]


def test_one_broken_chat_among_good_ones(bring, database):
    broken = [{"title": "Broken", "mapping": "?"}, None]

    report = bring("c.json", [broken[0], chatgpt("a", "One."), broken[1], chatgpt("b", "Two.")])

    assert titles(database) == ["Chat a", "Chat b"]
    assert [(each.name, each.reason) for each in report.skipped] == [
        ("Broken", "It has no messages with text."),
        ("Chat 3", "It has no messages with text."),
    ]


def test_a_saved_memory_that_was_approved_or_rejected_is_not_offered_again(
    importer, bring, database, embedder
):
    bring("memories.json", {"conversations_memory": "Keeps bees.\nHates jazz."})
    bees, jazz = stored(database)
    Review(database, embedder).approve([bees.id])
    Review(database, embedder).reject([jazz.id])

    report = importer.import_memories("Keeps bees.\nHates jazz.")

    assert (report.held, report.forgotten, stored(database, state=State.HELD)) == (0, 1, [])


def test_a_pasted_list_loses_its_bullets_and_keeps_its_dates(importer, database):
    pasted = "# Memories\n1. [2024-03-01]. Is vegetarian.\n\n• Has a dog.\n- has a dog."

    report = importer.import_memories(pasted)

    first, second = stored(database, state=State.HELD)
    assert (report.held, first.text, second.text) == (2, "Is vegetarian.", "Has a dog.")
    assert first.at.astimezone(UTC).date() == TEN_O_CLOCK.date()


@pytest.mark.parametrize(
    "written",
    [MARCH_2024, MARCH_2024 * 1000, str(MARCH_2024), "2024-03-01T11:00+01:00", "2024-03-01 10:00"],
)
def test_times_in_any_spelling(written):
    assert moment(written) == TEN_O_CLOCK


@given(
    st.dictionaries(st.sampled_from("abcdef"), st.sampled_from("abcdefx")), st.sampled_from("ax")
)
def test_any_tree_gives_a_branch_without_repeats_even_with_loops(parents, current):
    branch = current_branch(parents, current, lambda node: None)

    assert len(set(branch)) == len(branch)
    assert bool(branch) == bool(parents)
    if any(parent in parents and parent != node for node, parent in parents.items()):
        assert [parents[node] for node in branch[1:]] == branch[:-1]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def slots_in(value):
    """Every place in a JSON value where another could stand."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [slot for key in keys for slot in [(value, key), *slots_in(value[key])]]


@pytest.mark.parametrize(
    "chat",
    [
        chatgpt("a", "One.", "Two."),
        claude("a", "One.", "Two."),
        open_webui("Two.", output=[{"type": "message", "content": [{"text": "Two."}]}]),
        {"conversations_memory": "One.", "project_memories": {}, "memory_files": [{"content": ""}]},
    ],
)
@given(data=st.data())
def test_no_damage_to_one_chat_sinks_the_next(chat, data):
    damaged = copy.deepcopy(chat)
    for _change in range(3):
        holder, key = data.draw(st.sampled_from(slots_in(damaged)))
        holder[key] = data.draw(JSON)

    found = list(detection.read([(None, damaged), (None, chatgpt("good", "Safe."))]))

    assert any(isinstance(each, Chat) and each.turns[0].text == "Safe." for each in found)


@given(st.lists(JSON, max_size=3))
def test_other_json_is_refused(values):
    with pytest.raises(UnreadableError):
        list(detection.read((None, value) for value in values))
