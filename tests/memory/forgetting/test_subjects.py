"""Forgetting everything about someone takes their sentences, and leaves the rest."""

import pytest

from keepsake.api.client import Client
from keepsake.domain.clients import Identity
from keepsake.domain.forgetting import Choice
from keepsake.text.sentences import sentences

NEWS = "My sister Odile lives in Ghent. Mark came round. He is getting divorced. I work at Fenwick."


@pytest.fixture
def forgetting(session):
    return Client(session, Identity("window")).forgetting


def left(vault, kind="episode"):
    return [memory.text for memory in vault.memories(kind, None)]


def test_only_his_sentences_go_and_the_others_facts_stay(vault, forgetting):
    vault.record(NEWS)
    vault.settle()
    facts = [fact for fact in left(vault, "slot") if "Mark" not in fact]
    assert len(facts) >= 2
    forgetting.forget(Choice(topic="Mark"))
    assert left(vault) == ["My sister Odile lives in Ghent. I work at Fenwick."]
    assert left(vault, "slot") == facts


def test_the_user_picks_other_sentences_and_their_facts_follow(vault, forgetting):
    message = vault.record(NEWS)
    vault.settle()
    assert "Fenwick" in " ".join(left(vault, "slot"))
    picked = sentences(NEWS)[1::2]
    forgetting.forget(Choice(topic="Mark", sentences={message.id: picked}))
    assert left(vault) == ["My sister Odile lives in Ghent. He is getting divorced."]
    assert "Fenwick" not in " ".join(left(vault, "slot"))


def test_a_person_goes_under_each_of_their_names(vault, forgetting, tmp_path):
    (tmp_path / "Gerald.md").write_text("Birthday: 4 April")
    vault.import_path(tmp_path / "Gerald.md")
    vault.record("My dad is called Gerald.")
    vault.record("The bins go out on Monday. Dad had a fall.")
    vault.settle()
    forgetting.forget(Choice(topic="Gerald"))
    assert left(vault, None) == ["The bins go out on Monday."]


def test_a_paraphrase_is_offered_and_goes_only_if_ticked(vault, forgetting):
    said = vault.record("I was fired from my job last week.")
    again = vault.record("The company dismissed me and now I'm unemployed.")
    vault.record("The tomatoes are doing well this year.")
    vault.settle()
    offered = [each.id for each in forgetting.similar(Choice([said.id])) if each.kind == "episode"]
    assert offered == [again.id]
    forgetting.forget(Choice([said.id]))
    assert again.text in left(vault)
    forgetting.undo()
    forgetting.forget(Choice([said.id], similar=offered))
    assert left(vault) == ["The tomatoes are doing well this year."]
