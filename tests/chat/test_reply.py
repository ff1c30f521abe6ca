import threading

import pytest

from keepsake import KeepsakeError
from keepsake.domain.changes import Area
from keepsake.domain.errors import ModelError, UnavailableError
from keepsake.domain.memories import Kind
from keepsake.vault.tables import lineage, memories
from tests.fakes.ollama import CutOff, Fail, HangUp, Stall, prompt_text


def episodes(parts):
    return parts.database.read(memories.page, Kind.EPISODE, None, 0, 100)


def test_a_reply_streams_and_is_stored_after_its_message(vault, parts, scripted_model):
    scripted_model.say(["Hello ", "there."])
    reply = vault.ask("Hi", "c")
    assert list(reply) == list(reply) == ["Hello ", "there."]
    message, stored = episodes(parts)
    assert (message.text, stored.text, stored.sources) == ("Hi", reply.text, (message.id,))
    assert len(scripted_model.requests) == 1


def test_a_reply_offers_only_its_public_names(vault, scripted_model):
    assert [name for name in dir(vault.ask("Hi")) if name[0] != "_"] == ["memories", "text"]


def test_reading_the_memories_finishes_the_reply(vault, parts, scripted_model):
    told = vault.record("The spare key is under the blue flowerpot.", "earlier")
    given = vault.ask("Where is the spare key?").memories
    assert told.id in [memory.id for memory in given]
    reply = episodes(parts)[-1]
    assert [m.id for m in parts.database.read(lineage.given_to, reply.id)] == [m.id for m in given]
    assert parts.database.read(memories.get, told.id).uses == 1
    quotation = '2026-08-09 I said: "The spare key is under the blue flowerpot."'
    assert quotation in scripted_model.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("joint", [", and w", "? W"])
def test_each_part_of_a_double_question_is_recalled_for(vault, scripted_model, joint):
    vault.record("The saucepans went up into the attic.", "kitchen")
    vault.record("A plumber called Anselm fixed the boiler.", "house")
    vault.settle()
    assert vault.ask(f"Where did my cooking pots end up{joint}ho repaired the heating?").text
    assert all(word in prompt_text(scripted_model.requests[-1]) for word in ("attic", "Anselm"))


def test_nothing_is_given_when_nothing_is_relevant(vault, scripted_model):
    vault.record("The bakery was crowded this morning.", "earlier")
    assert vault.ask("What is the square root of 144?").memories == []
    assert "bakery" not in prompt_text(scripted_model.requests[-1])


def test_the_message_is_stored_with_no_model_chosen(vault, parts):
    reply = vault.ask("Keep this.")
    assert [episode.text for episode in episodes(parts)] == ["Keep this."]
    for _read in range(2):
        with pytest.raises(UnavailableError, match="Choose one"):
            list(reply)


@pytest.mark.parametrize(
    "harm", [lambda ollama: ollama.stop(), lambda ollama: ollama.models.clear()]
)
def test_an_absent_ollama_or_model_loses_nothing(vault, parts, scripted_model, harm):
    harm(scripted_model)
    with pytest.raises(UnavailableError):
        list(vault.ask("Keep this."))
    assert [episode.text for episode in episodes(parts)] == ["Keep this."]


@pytest.mark.parametrize("text", ["", " \n", None, 3])
def test_an_empty_message_is_refused(vault, parts, text):
    with pytest.raises(KeepsakeError):
        vault.ask(text)
    assert episodes(parts) == []


def test_thinking_is_not_shown_stored_or_learned(vault, parts, scripted_model):
    scripted_model.say(["<thi", "nk>I live in Oslo.</th", "ink>", "Hello."])
    assert vault.ask("Hi").text == "Hello."
    vault.settle()
    assert not [memory for memory in vault.memories(state=None) if "Oslo" in memory.text]


@pytest.mark.parametrize("ending", [Fail(), HangUp()])
def test_a_reply_that_breaks_off_is_kept_as_incomplete(vault, parts, scripted_model, ending):
    scripted_model.say(["One ", "two ", "three", ending])
    with pytest.raises(KeepsakeError):
        list(vault.ask("Count."))
    assert (episodes(parts)[-1].text, episodes(parts)[-1].incomplete) == ("One two three", True)


def test_a_reply_that_runs_out_of_room_is_incomplete(vault, parts, scripted_model):
    scripted_model.say(["One ", "two", CutOff()])
    assert vault.ask("Count.").text == "One two"
    assert episodes(parts)[-1].incomplete


@pytest.mark.parametrize("round_", ["So it is four months. But then again, it is five. ", "哈"])
def test_a_reply_that_loops_is_ended_as_incomplete(vault, parts, scripted_model, round_):
    loop = round_ * (4000 // len(round_))
    scripted_model.say(["Let me see. ", *(loop[n : n + 4] for n in range(0, len(loop), 4))])
    text = vault.ask("How long ago was that?").text
    assert text.startswith("Let me see. " + round_)
    assert len(text) < 2000
    assert episodes(parts)[-1].incomplete


def test_a_reply_has_a_fifth_of_the_window_and_the_length_of_its_message(vault, scripted_model):
    def room_for(text):
        list(vault.ask(text))
        options = scripted_model.requests[-1]["options"]
        return options["num_predict"] - options["num_ctx"] // 5

    assert 0 <= room_for("Hi") < 10
    assert room_for("Translate this. " + "The ferry leaves at noon. " * 100) > 400


def test_a_song_with_a_chorus_is_no_loop(vault, parts, scripted_model):
    chorus = "Row the boat along the shore, and bring it home for tea.\n" * 6
    song = "".join(f"Verse {n} is about another day.\n{chorus}" for n in range(12))
    scripted_model.say([song[n : n + 4] for n in range(0, len(song), 4)])
    assert vault.ask("Sing.").text == song
    assert not episodes(parts)[-1].incomplete


def test_an_empty_reply_is_an_error_and_is_not_stored(vault, parts, scripted_model):
    scripted_model.say([" "])
    with pytest.raises(ModelError, match="no answer"):
        list(vault.ask("Hi"))
    assert len(episodes(parts)) == 1


def test_closing_keeps_what_was_written(vault, parts, scripted_model):
    scripted_model.say(["Half ", Stall()])
    assert next(iter(vault.ask("Hi"))) == "Half "
    parts.chat.close()
    assert (episodes(parts)[-1].text, episodes(parts)[-1].incomplete) == ("Half ", True)


def test_a_reply_that_is_read_in_part_is_stored_whole(vault, parts, scripted_model):
    stored = threading.Event()
    scripted_model.say("One two three.")
    reply = vault.ask("Count.")
    parts.database.subscribe(lambda changes: Area.USES in changes.areas and stored.set())
    next(iter(reply))
    assert stored.wait(30)
    assert episodes(parts)[-1].text == "One two three."


@pytest.mark.parametrize(
    "token",
    [
        *("<|im_start|>", "[INST]", "<turn|>", "<tool_call|>", "<channel|>", "</think>", "<eos>"),
        *("[TOOL_CALLS]", "[SYSTEM_PROMPT]", "<start_of_turn>"),
    ],
)
def test_template_tokens_in_text_cannot_start_a_message(vault, scripted_model, token):
    list(vault.ask(f"What does {token} mean?"))
    sent = prompt_text(scripted_model.requests[-1])
    assert token not in sent
    assert f"{token[0]} {token[1:]}" in sent


def test_thinking_with_no_opening_tag_is_not_stored(vault, parts, scripted_model):
    scripted_model.say("Okay, the user said hello.\n</think>\n\nHello!")
    assert vault.ask("Hi").text == episodes(parts)[-1].text == "Hello!"


def test_a_model_too_large_for_the_memory_is_explained(vault, parts, scripted_model):
    refusal = "model requires more system memory (5.3 GiB) than is available (3.0 GiB)"
    scripted_model.say(Fail(refusal, 500))
    with pytest.raises(KeepsakeError, match=r"does not fit in the free memory.*5\.3 GiB"):
        list(vault.ask("Keep this."))
    assert [episode.text for episode in episodes(parts)] == ["Keep this."]


def test_no_prompt_calls_anyone_the_user(vault, scripted_model):
    vault.record("I live in Porto. The spare key is under the flowerpot.", "earlier")
    list(vault.ask("Where is the spare key?"))
    assert "My home: Porto" in prompt_text(scripted_model.requests[-1])
    assert "user" not in prompt_text(scripted_model.requests[-1])
