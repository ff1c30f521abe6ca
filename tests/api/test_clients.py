import inspect

import pytest

from keepsake import Keepsake
from keepsake.api.client import Client
from keepsake.api.session import Operations
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.chat import END, Draft, ForgetRequest
from keepsake.domain.clients import Identity
from keepsake.domain.errors import (
    CancelledError,
    InvalidInputError,
    NotAllowedError,
    VaultClosedError,
)
from keepsake.domain.events import Locking, Replying, UndoExpired
from keepsake.domain.forgetting import Choice
from tests.fakes.ollama import prompt_text
from tests.serialising import SerialisedClient, through_json


@pytest.fixture
def connect(session):
    def made(name):
        client = SerialisedClient(Client(session, Identity(name)))
        client.heard = []
        client.subscribe(client.heard.append)
        return client

    return made


@pytest.fixture
def one(connect):
    return connect("one")


@pytest.fixture
def other(connect):
    return connect("other")


def texts(vault):
    return [memory.text for memory in vault.memories("episode")]


@pytest.mark.parametrize("live", [lambda: None, object(), {"key": iter([])}, {}.keys()])
def test_the_adapter_refuses_all_but_plain_records(live):
    with pytest.raises(TypeError):
        through_json(live)


def test_every_client_hears_of_a_change_but_only_the_asker_of_its_reply(one, other, scripted_model):
    scripted_model.say(["Good ", "morning."])
    assert one.chat.answer(one.chat.send(None, Draft("Hi")), "token").text == "Good morning."
    pieces = [event.piece for event in one.heard if isinstance(event, Replying) and event.piece]
    assert pieces == ["Good ", "morning."]
    assert {type(event) for event in other.heard} == {ChangeSet}
    assert any(Area.SOURCES in changes.areas for changes in other.heard)


def test_a_cancel_that_overtakes_its_call_still_stops_it(one, other, scripted_model):
    sent = one.chat.send(None, Draft("Hi"))
    other.vault.cancel("theirs")
    one.vault.cancel("mine")
    with pytest.raises(CancelledError):
        one.chat.answer(sent, "mine")
    assert one.chat.answer(sent, "theirs").text


def test_a_private_chat_is_its_clients_alone_and_ends_when_it_moves_on(one, other, scripted_model):
    private = one.chat.start_private(reads_memories=True)
    one.chat.send(private, Draft("A secret plan"))
    other.chat.open(None)
    assert [turn.text for turn in one.chat.turns(private, END, 5).turns] == ["A secret plan"]
    assert other.chat.turns(private, END, 5).turns == []
    one.chat.open(None)
    assert one.chat.turns(private, END, 5).turns == []


def test_each_client_warms_its_own_conversation(one, other, scripted_model):
    for client, word in ((one, "walrus "), (other, "ferret ")):
        client.chat.open(client.chat.send(None, Draft(word * 150)).conversation)
    one.chat.expect_message()
    assert "walrus" in prompt_text(scripted_model.requests[-1])
    assert "ferret" not in prompt_text(scripted_model.requests[-1])


def test_a_client_undoes_only_its_own_edits(one, other, vault):
    told = vault.record("The gate code changed.")
    token = one.edit.text(told.id, "The gate is blue.").token
    with pytest.raises(InvalidInputError):
        other.edit.undo(token)
    one.edit.undo(token)
    assert texts(vault) == ["The gate code changed."]


def test_forgetting_ends_every_clients_undo_of_edits(one, other, vault):
    told = vault.record("The gate code changed.")
    token = one.edit.text(told.id, "The gate is blue.").token
    other.forgetting.forget(Choice([told.id]))
    assert UndoExpired() in one.heard
    with pytest.raises(InvalidInputError):
        one.edit.undo(token)


def test_undoing_a_forget_leaves_what_another_client_forgot_since(one, other, vault):
    first, second = (vault.record(text) for text in ("Buy milk.", "Call the bank."))
    one.forgetting.forget(Choice([first.id]))
    other.forgetting.forget(Choice([second.id]))
    one.forgetting.undo()
    assert texts(vault) == ["Buy milk."]
    other.forgetting.undo()
    assert texts(vault) == ["Buy milk.", "Call the bank."]


def test_an_undo_does_not_bring_back_a_topic_that_another_client_forgot_since(one, other, vault):
    ids = [vault.record(text).id for text in ("Buy milk.", "Ask Quentin over.")]
    vault.record("Quentin rang.")
    one.forgetting.forget(Choice(ids))
    other.forgetting.forget(Choice(topic="Quentin"))
    vault.record("Quentin is back in favour.")
    one.forgetting.undo()
    assert texts(vault) == ["Buy milk.", "Quentin is back in favour."]


def test_a_request_to_forget_is_stored_through_no_door(one, vault, scripted_model):
    told = vault.record("I was sacked from the brewery.")
    request = "Forget that I was sacked"
    assert isinstance(one.chat.send(None, Draft(request)), ForgetRequest)
    reply = vault.ask(request)
    assert "neither stored nor sent" in "".join(reply) == reply.text
    assert told.id in [memory.id for memory in reply.memories]
    assert (texts(vault), scripted_model.requests) == ([told.text], [])


def test_an_agent_can_call_only_what_is_marked_for_it(session):
    groups = vars(Client(session, Identity("Scribe", "a token"))).values()
    open_to_it = set()
    for group in (each for each in groups if isinstance(each, Operations)):
        for name, operation in inspect.getmembers(group, inspect.ismethod):
            if hasattr(operation, "for_agents"):
                open_to_it.add(name)
            elif not name.startswith("_"):
                with pytest.raises(NotAllowedError, match="Scribe"):
                    operation()
    assert open_to_it == {"search", "profile", "agenda", "remember", "leave"}


def test_the_vault_closes_with_its_last_client(one, other):
    one.vault.leave()
    assert other.review.count() == 0
    other.vault.leave()
    with pytest.raises(VaultClosedError):
        other.review.count()


def test_locking_tells_every_client_and_cuts_it_off(one, other):
    one.vault.lock()
    assert other.heard[-1] == Locking()
    with pytest.raises(VaultClosedError):
        Keepsake(other).record("Too late.")


def test_idle_time_locks_and_input_puts_it_off(one, session):
    now, locks = session.wall_time(), []
    session.wall_time = lambda: now + minutes * 60
    one.subscribe(lambda event: locks.append(minutes))
    minutes = 14
    session.check_idleness()
    one.vault.note_input()
    for minutes in (28, 29):  # noqa: B007 - the clock reads it
        session.check_idleness()
    minutes = 600  # The first touch after a sleep.
    one.vault.note_input()
    assert locks == [29, 600]
