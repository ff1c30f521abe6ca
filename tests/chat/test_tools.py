import json

import pytest

from keepsake.chat import clues
from keepsake.chat.answer import MOST_TOOL_ROUNDS
from keepsake.chat.conversation import PrivateConversation
from keepsake.memory.documents import store_document
from keepsake.vault import containers
from keepsake.vault.drafts import Draft
from tests.chat.talk import small_talk
from tests.fakes.ollama import prompt_text, tool_call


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


def test_a_model_without_tools_is_offered_none(parts, scripted_model):
    answered(parts, "Hi")
    assert not scripted_model.requests[-1].get("tools")


def test_a_search_goes_back_in_the_wire_format(vault, parts, model):
    told = vault.record("The spare key is under the flowerpot.", "earlier")
    model.say(tool_call("search_memory", query="spare key"), "Under the flowerpot.")
    answer = answered(parts, "Hello!")
    *_start, call, result = model.requests[-1]["messages"]
    assert call["tool_calls"][0]["function"]["arguments"] == {"query": "spare key"}
    assert (result["role"], result["tool_name"]) == ("tool", "search_memory")
    assert "flowerpot" in result["content"]
    assert answer.steps == ["Searched memory for “spare key”"]
    assert told.id in [memory.id for memory in answer.given]


def test_search_results_come_in_pages(vault, parts, model):
    for number in range(8):
        vault.record(f"The ferry to island {number} was late.", f"trip {number}")
    model.say(
        tool_call("search_memory", query="late ferry"),
        tool_call("search_memory", query="late ferry", page="2"),
    )
    answered(parts, "Hello!")
    first, second = results(model)
    assert "more on page 2" in first
    assert all((first + second).count(f"island {number}") == 1 for number in range(8))


def test_a_document_is_read_in_pages_within_the_window(parts, model):
    text = "\n\n".join(f"Chapter {n}. {small_talk(n, 22)}" for n in range(1, 9))
    parts.database.write(store_document, "diary.txt", text, "diary")
    model.say(*(tool_call("read_document", name="Diary", page=page) for page in (1, 2, 3, 4)))
    answered(parts, small_talk(0, 50))
    assert len(model.requests) == 5
    assert "Chapter 4" in results(model)[-1]
    assert results(model)[0] == "(Removed to make room.)"


def test_the_chain_is_bounded(parts, model):
    model.responder = lambda request: (
        tool_call("search_memory", query="more") if request.get("tools") else "Enough."
    )
    assert answered(parts, "Hi").text == "Enough."
    assert len(model.requests) == MOST_TOOL_ROUNDS + 1


def test_a_proposal_needs_the_users_own_words(vault, parts, model):
    model.say(tool_call("remember", subject="me", slot="bank", value="Example Trust"))
    answered(parts, "What a nice day.")
    assert results(model)[0].startswith("Not saved")
    assert not list(vault.memories(kind="slot"))


def test_forgetting_waits_for_the_user(vault, parts, model):
    vault.record("I live in Porto.", "earlier")
    model.say(tool_call("forget", about="Porto"))
    assert answered(parts, "Tidy up, please.").forget_proposal == "Porto"
    assert [fact.value for fact in vault.memories(kind="slot")] == ["Porto"]


@pytest.mark.parametrize(
    "call",
    [
        tool_call("shell", command="ls"),
        tool_call("search_memory"),
        tool_call("search_memory", query=["a"]),
        tool_call("read_document", name="none", page=-3),
    ],
)
def test_a_bad_call_is_answered_and_the_reply_goes_on(parts, model, call):
    model.say(call, "Sorry.")
    assert answered(parts, "Hi").text == "Sorry."
    assert len(results(model)) == 1


def test_a_result_that_fails_screening_is_withheld(vault, parts, model):
    document = parts.database.write(store_document, "notes", "The gate is green.", "notes")
    vault.settle()
    parts.database.write(containers.update, document.id, title="notes on card 4111 1111 1111 1111")
    model.say(tool_call("read_document", name="notes"))
    answered(parts, "Hello!")
    assert "withheld" in results(model)[0]


def test_a_private_chat_cannot_propose(vault, parts, model):
    model.say(tool_call("remember", subject="me", slot="home", value="Porto"))
    answered(parts, "I live in Porto.", PrivateConversation())
    offered = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert offered == ["search_memory", "read_document"]
    assert not list(vault.memories(state=None))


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
    assert clues.read(output) == expected
