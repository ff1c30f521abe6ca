import json
from dataclasses import replace

import pytest

from keepsake.chat import clues
from keepsake.chat.answer import MOST_TOOL_ROUNDS
from keepsake.chat.conversation import PrivateConversation
from keepsake.domain.chat import Draft
from keepsake.domain.models import ModelSettings
from keepsake.memory.pipeline import store_document
from keepsake.vault.tables import containers, settings
from tests.chat.talk import record_talk, small_talk
from tests.fakes.ollama import Fail, prompt_text, tool_call

LOOK = "Look in your memory, please."


@pytest.fixture
def model(small_window):
    small_window.capabilities.append("tools")
    return small_window


def answered(parts, text, conversation=None, think=False):
    answer = parts.chat.answer(*parts.chat.send(conversation, Draft(text)), think=think)
    parts.chat.run(answer)
    return answer


def results(model):
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool"]


def offered(model, request=-1):
    return [tool["function"]["name"] for tool in model.requests[request].get("tools", [])]


def test_a_model_without_tools_is_offered_none(parts, scripted_model):
    answered(parts, LOOK)
    assert offered(scripted_model) == []


def test_a_greeting_is_a_small_request(vault, parts, model):
    vault.record("My name is Noor. I live in Ghent. I work as a nurse. I'm allergic to kiwi.")
    answered(parts, "Hello!")
    assert "kiwi" in prompt_text(model.requests[-1])
    assert len(json.dumps(model.requests[-1])) < 1200


@pytest.mark.parametrize(
    ("text", "unasked", "when_asked"),
    [
        ("Why is the sky blue?", [], []),
        ("I read a good book.", [], []),
        ("Where is my spare key?", [], []),
        ("Remember that the bins go out on Monday.", [], []),
        ("What is my dentist called?", ["search_memory"], []),
        ("Check our old chats for the dentist.", ["search_memory"], ["search_memory"]),
        ("Read me the lease.", ["read_document"], ["read_document"]),
        ("Could you delete the thing about Tom?", ["forget"], ["forget"]),
    ],
)
@pytest.mark.parametrize("initiative", [True, False])
def test_a_turn_gets_only_the_tools_that_it_needs(
    vault, parts, model, text, unasked, when_asked, initiative
):
    model.trial = replace(model.trial, searches_unasked=initiative)
    vault.record("The spare key is under the flowerpot.", "earlier")
    parts.database.write(store_document, "Lease.pdf", "Rent is due monthly.", "lease")
    answered(parts, text)
    assert offered(model) == (unasked if initiative else when_asked)


@pytest.mark.parametrize("earned", [None, False, True])
@pytest.mark.parametrize("switch", [None, False, True])
def test_tools_are_earned_unless_the_user_has_decided(parts, model, earned, switch):
    model.trial = None if earned is None else replace(model.trial, calls_tools=earned)
    if switch is not None:
        parts.database.write(settings.change, ModelSettings, tools={model.MODEL: switch})
    answered(parts, LOOK)
    assert bool(offered(model)) == bool(earned if switch is None else switch)


@pytest.mark.parametrize(("turns", "kept"), [(0, []), (60, ["search_memory"])])
def test_cached_tools_stay_only_where_they_save_a_long_read(vault, parts, model, turns, kept):
    parts.database.write(settings.change, ModelSettings, context_tokens=8192)
    record_talk(vault, "c", turns)
    for text in (LOOK, "Thanks."):
        list(vault.ask(text, "c"))
    assert offered(model) == kept


def test_a_search_goes_back_in_the_wire_format(vault, parts, model):
    told = vault.record("The spare key is under the flowerpot.", "earlier")
    model.say(tool_call("search_memory", query="spare key"), "Under the flowerpot.")
    answer = answered(parts, LOOK)
    *_start, call, result = model.requests[-1]["messages"]
    assert call["tool_calls"][0]["function"]["arguments"] == {"query": "spare key"}
    assert (result["role"], result["tool_name"]) == ("tool", "search_memory")
    assert "flowerpot" in result["content"]
    assert LOOK in result["content"]
    assert answer.steps == ["Searched memory for “spare key”"]
    assert told.id in [memory.id for memory in answer.given]


def test_search_results_come_in_pages(vault, parts, model):
    for number in range(8):
        vault.record(f"The ferry to island {number} was late.", f"trip {number}")
    model.say(
        tool_call("search_memory", query="late ferry"),
        tool_call("search_memory", query="late ferry", page="2"),
    )
    answered(parts, LOOK)
    first, second = results(model)
    assert "more on page 2" in first
    assert all((first + second).count(f"island {number}") == 1 for number in range(8))


def test_a_document_is_read_in_pages_within_the_window(parts, model):
    text = "\n\n".join(f"Chapter {n}. {small_talk(n, 22)}" for n in range(1, 9))
    parts.database.write(store_document, "diary.txt", text, "diary")
    model.say(*(tool_call("read_document", name="Diary", page=page) for page in (1, 2, 3, 4)))
    answered(parts, f"{small_talk(0, 50)} Read the diary.")
    assert len(model.requests) == 5
    assert "Chapter 4" in results(model)[-1]
    assert results(model)[0] == "(Removed to make room.)"


def test_the_chain_is_bounded_and_keeps_its_tools_until_they_are_abused(parts, model):
    model.responder = lambda request: (
        tool_call("search_memory", query=len(model.requests)) if request.get("tools") else "Enough."
    )
    assert answered(parts, LOOK).text == "Enough."
    assert len(model.requests) == MOST_TOOL_ROUNDS + 2
    assert offered(model, -2) == ["search_memory"]
    assert "Look nothing more up" in model.requests[-2]["messages"][-1]["content"]


def test_a_proposal_needs_the_users_own_words(vault, parts, model):
    model.say(tool_call("remember", subject="me", slot="bank", value="Example Trust"))
    answered(parts, "What a nice day. Save that, please.")
    assert results(model)[0].startswith("Not saved")
    assert not list(vault.memories(kind="slot"))


def test_forgetting_waits_for_the_user(vault, parts, model):
    vault.record("I live in Porto.", "earlier")
    model.say(tool_call("forget", about="Porto"))
    assert answered(parts, "Delete what is stale.").forget_proposal == "Porto"
    assert [fact.value for fact in vault.memories(kind="slot")] == ["Porto"]


@pytest.mark.parametrize(
    "call",
    [
        tool_call("shell", command="ls"),
        tool_call("search_memory"),
        tool_call("search_memory", query=["a"]),
        Fail("XML syntax error on line 8: element <function> closed by </parameter>", 500),
        ["Let me ", "look.", Fail("XML syntax error")],
        '<tool_call>\n{"name": "search_memory", "arguments": {"query": "key"}}',
        '```json\n{"name": "search_memory", "arguments": {"query": "key"}}\n```',
        'One moment. search_memory(query="key")',
        "I am sorry, I cannot help. None of the available functions can do that.",
        [""],
    ],
)
@pytest.mark.parametrize("rounds_before", [0, 1])
def test_after_a_broken_call_it_is_asked_again_without_tools(vault, model, call, rounds_before):
    vault.record("The spare key is under the flowerpot.", "earlier")
    model.say(*[tool_call("search_memory", query="spare key")] * rounds_before, call, "There.")
    assert list(vault.ask(LOOK)) == ["There."]
    assert offered(model) == []
    assert {m["role"] for m in model.requests[-1]["messages"]} == {"system", "user"}
    assert ("flowerpot" in prompt_text(model.requests[-1])) == bool(rounds_before)


def test_the_same_call_is_not_made_twice(parts, model):
    model.say(*[tool_call("search_memory", query="key")] * 2, "I have not been told.")
    answer = answered(parts, LOOK)
    assert (answer.text, len(answer.steps)) == ("I have not been told.", 1)


def test_a_missing_document_is_reported_to_the_model(parts, model):
    parts.database.write(store_document, "notes", "The gate is green.", "notes")
    model.say(tool_call("read_document", name="none", page=-3), "Sorry.")
    assert answered(parts, "Read the notes.").text == "Sorry."
    assert results(model)[0].startswith("No document")


def test_a_result_that_fails_screening_is_withheld(vault, parts, model):
    document = parts.database.write(store_document, "notes", "The gate is green.", "notes")
    vault.settle()
    parts.database.write(containers.update, document.id, title="notes on card 4111 1111 1111 1111")
    model.say(tool_call("read_document", name="notes"))
    answered(parts, "Read the notes on card 4111 1111 1111 1111.", PrivateConversation())
    assert "withheld" in results(model)[0]


def test_a_private_chat_cannot_propose(vault, parts, model):
    model.say(tool_call("remember", subject="me", slot="home", value="Porto"))
    answered(parts, f"I live in Porto. Save that. {LOOK}", PrivateConversation())
    assert offered(model, 0) == ["search_memory"]
    assert not list(vault.memories(state=None))


def test_thinking_harder_lists_the_tools_that_the_answer_will(parts, model):
    answered(parts, LOOK, think=True)
    assert offered(model, 0) == offered(model, 1) == ["search_memory"]


def test_thinking_harder_recalls_with_each_clue(vault, parts, scripted_model):
    vault.record("The ferry leaves from pier nine.", "a")
    vault.record("The passports are in the blue drawer.", "b")
    scripted_model.say(json.dumps({"clues": ["ferry pier", "passports drawer"]}))
    answer = answered(parts, "Anything to bear in mind?", think=True)
    drafting, answering = scripted_model.requests
    assert drafting["messages"][:-1] == answering["messages"][:-1]
    assert "pier nine" in prompt_text(answering)
    assert "blue drawer" in prompt_text(answering)
    assert len(answer.steps) == 2


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("", []),
        ("I would look for the ferry.", []),
        ('```json\n{"clues": ["a", "a", " ", "b\\u00e9"]}\n```', ["a", "bé"]),
        ('{"clues": ["whole", "cut o', ["whole"]),
    ],
)
def test_clues_are_read_from_imperfect_output(output, expected):
    assert clues.read_clues(output) == expected
