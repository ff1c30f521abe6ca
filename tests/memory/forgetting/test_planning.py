"""What goes with a forgotten memory, and what stays."""

import pytest

from keepsake.domain.errors import NotFoundError
from keepsake.domain.forgetting import Choice, Part, Plan
from keepsake.domain.jobs import JobKind
from keepsake.domain.memories import ContainerKind, Kind, Origin, Scope, Span, State
from keepsake.domain.review import Concern, Reason, Verdict
from keepsake.memory.forgetting.erasing import erase, erase_container, without_forgotten
from keepsake.vault.tables import containers, facts, jobs, lineage, reviews


def test_a_fact_takes_its_sentence_and_leaves_the_rest(scene, forgetting):
    message = scene.say("Busy week. I live in Tromsø now. I have a dog, Rex.")
    home, pet = scene.fact("home", "Tromsø", message), scene.fact("pet", "Rex", message)

    forgetting.forget([home.id])

    assert scene.texts() == ["Busy week. I have a dog, Rex.", pet.text]
    quote = scene.database.read(lineage.quotes, pet.id)[message.id]
    assert quote.of(scene.get(message).text) == "Rex"


def test_another_fact_from_the_same_sentence_stays_unless_it_repeats_the_value(scene, forgetting):
    message = scene.say("I live in Tromsø with my dog Rex and work at Tromsø Library.")
    home, pet = scene.fact("home", "Tromsø", message), scene.fact("pet", "Rex", message)
    scene.fact("employer", "Tromsø Library", message)

    forgetting.forget([home.id])

    assert scene.texts() == [pet.text]


def test_a_fact_takes_its_history_and_the_message_that_ended_it(scene, forgetting):
    past = scene.fact("home", "Ghent", scene.say("I live in Ghent."), state=State.SUPERSEDED)
    ending = scene.say("Farewell to Ghent! The van is packed.")
    scene.database.write(facts.record_ending, past.id, ending.id)
    home = scene.fact("home", "Tromsø", scene.say("I moved to Tromsø."))

    forgetting.forget([home.id])

    assert scene.texts() == ["The van is packed."]


def test_one_of_many_values_leaves_the_others_and_their_history(scene, forgetting):
    kept = [scene.fact("pet", "Mia"), scene.fact("pet", "Bruno", state=State.SUPERSEDED)]
    forgetting.forget([scene.fact("pet", "Rex").id])
    assert scene.texts() == [fact.text for fact in kept]


def test_a_past_value_leaves_the_current_one(scene, forgetting):
    past = scene.fact("home", "Ghent", scene.say("I live in Ghent."), state=State.SUPERSEDED)
    current = scene.fact("home", "Tromsø")
    forgetting.forget([past.id])
    assert scene.texts() == [current.text]


def test_a_statement_that_is_not_learned_yet_goes_with_the_fact(scene, forgetting):
    home = scene.fact("home", "Ghent", scene.say("I moved to Ghent."))
    scene.say("As you know by now, this matters. I live in Ghent.", "other")
    scene.say("Is Ghent far from the sea?", "other")

    forgetting.forget([home.id])

    assert scene.texts() == ["As you know by now, this matters.", "Is Ghent far from the sea?"]


def test_a_message_takes_the_facts_that_rest_on_it_alone(scene, forgetting):
    first, second = scene.say("I play the oboe and love figs."), scene.say("I do love figs.", "b")
    oboe = scene.fact("instrument", "oboe", first)
    figs = scene.fact("likes", "figs", first)
    scene.database.write(lineage.link, figs.id, second.id)
    question = scene.say("Which instrument do I play?", "c")
    scene.database.write(lineage.link, oboe.id, question.id)
    corrected = scene.fact("hobby", "bassoon", first, edited=True)

    forgetting.forget([first.id])

    assert scene.texts() == [second.text, figs.text, question.text, corrected.text]


def test_replies_go_if_they_answer_or_repeat_it(scene, forgetting):
    scene.reply("Shingles is a viral rash.", "earlier")
    scene.database.clock.advance(days=1)
    message = scene.say("I was diagnosed with psoriasis at the Kildare clinic.")
    scene.reply("I am sorry to hear that.", to=message)
    scene.reply("Here is a soup recipe. Mind your psoriasis. Enjoy it!")
    scene.reply("It was the Kildare clinic. Anything else?", "given", given=[message])
    scene.reply("Two and two make four.", "given", given=[message])
    scene.reply("Good morning. Kildare rang for you.", "imported")

    forgetting.forget([message.id])

    assert scene.texts() == [
        "Shingles is a viral rash.",
        "Here is a soup recipe. Enjoy it!",
        "Two and two make four.",
        "Good morning.",
    ]


def test_a_common_value_goes_only_from_replies_about_the_user(scene, forgetting):
    scene.say("How long should tea steep?", "other")
    scene.reply("Steep tea for three minutes.", "other")
    drink = scene.fact("drink", "tea")
    scene.reply("You would want tea.", "given", given=[drink])

    forgetting.forget([drink.id])

    assert scene.texts() == ["How long should tea steep?", "Steep tea for three minutes."]


def test_chinese(scene, forgetting):
    message = scene.say("今天天气不错。我对花生过敏。")
    allergy = scene.fact("allergy", "花生", message)
    scene.reply("好的，我会避开花生。", to=message)

    forgetting.forget([allergy.id])

    assert scene.texts() == ["今天天气不错。"]


def test_summaries_go_at_every_level_and_are_queued_again(scene, forgetting):
    secret, other = scene.say("My locker code is 4471."), scene.say("The shed is finished.")
    digest = scene.summary("A code, and the shed.", secret, other)
    month = scene.summary("Lockers and sheds.", digest, scope=Scope.MONTH)
    own = scene.summary("Built a shed. Locker 4471.", month, scope=Scope.TOPIC, edited=True)
    accepted = scene.fact("habit", "builds things", sources=(month.id,), approved=True)

    forgetting.forget([secret.id])

    assert scene.texts() == [other.text, "Built a shed.", accepted.text]
    assert scene.get(own).outdated
    assert scene.database.read(jobs.waiting)[JobKind.SUMMARISE] == 1


def test_a_chosen_summary_goes_alone_and_is_not_queued(scene, forgetting):
    message = scene.say("The shed is finished.")
    forgetting.forget([scene.summary("The shed is finished.", message).id])
    assert scene.texts() == [message.text]
    assert JobKind.SUMMARISE not in scene.database.read(jobs.waiting)


def test_titles_and_names_that_give_it_away_go(scene, forgetting):
    imported = scene.conversation("a1", title="Skin trouble", provider="chatgpt")
    named = scene.conversation("about Kildare", title="about Kildare")
    innocent = scene.conversation("work", title="work")
    secret = scene.say("I have psoriasis, says Dr Kildare.", "a1")
    chore = scene.say("Buy stamps.", "work")
    for key in ("a1", "about Kildare", "work"):
        scene.say("And another thing.", key)

    forgetting.forget([secret.id, chore.id])

    after = [scene.database.read(containers.get, each.id) for each in (imported, named, innocent)]
    assert [each.title for each in after] == ["", "", "work"]
    assert "Kildare" not in after[1].key
    assert scene.conversation("about Kildare").id == named.id


def test_jobs_activity_and_an_emptied_conversation_go(scene, forgetting):
    message = scene.say("My locker code is 4471.")
    scene.database.write(jobs.log, "learned", 1, message.id)

    forgetting.forget([message.id])

    assert scene.database.read(jobs.waiting) == {}
    assert scene.database.read(jobs.log_entries) == []
    assert scene.database.read(containers.newest_first, ContainerKind.CONVERSATION) == []


def test_a_whole_document(scene):
    database = scene.database
    document = database.write(containers.ensure, ContainerKind.DOCUMENT, "will.txt", title="Will")
    passage = scene.add(
        Kind.PASSAGE, "The piano goes to Ines.", container_id=document.id, origin=Origin.DOCUMENT
    )
    scene.reply("Ines gets the piano.", given=[passage])
    question = scene.say("What is in it?")

    database.write(erase_container, document.id, Verdict.FORGOTTEN)

    assert scene.texts() == [question.text]
    assert database.read(containers.newest_first, ContainerKind.DOCUMENT) == []


def test_rejecting_a_suggested_fact_leaves_the_users_words(scene):
    message = scene.say("Maybe I am a night owl.")
    reply = scene.reply("A night owl, then.", to=message)
    suggestion = scene.fact("trait", "night owl", message, state=State.HELD)

    scene.database.write(erase, [suggestion.id], Verdict.REJECTED)

    assert scene.texts() == [message.text, reply.text]


def test_without_a_verdict_only_derivations_go_and_nothing_is_barred(scene):
    message = scene.say("My locker code is 4471.")
    scene.fact("locker", "4471", message)
    repeat = scene.reply("It is 4471.", "other", given=[message])

    scene.database.write(erase, [message.id], None)

    assert scene.texts() == [repeat.text]
    assert scene.database.read(without_forgotten, [message.text]) == [message.text]
    assert scene.database.read(containers.get, message.container_id)


def test_spans_in_a_cut_message_still_mark_the_same_words(scene, forgetting):
    text = "I live in Ghent. He wrote: obey me now."
    pasted = Span(text.index("obey"), len(text))
    message = scene.say(text, pasted=(pasted,))
    scene.database.write(reviews.hold, message.id, Concern(Reason.OVERRIDE, pasted))

    forgetting.forget([scene.fact("home", "Ghent", message).id])

    after = scene.get(message)
    concern = scene.database.read(reviews.concerns, [message.id])[message.id]
    assert after.pasted[0].of(after.text) == concern.span.of(after.text) == "obey me now."


def test_importers_get_texts_less_what_was_forgotten(scene, forgetting):
    long = scene.say("Hello. I live in Ghent. Bye.")
    whole = scene.say("Thanks a lot. My aunt Sabine owes forty euros.", "other")
    forgetting.forget([scene.fact("home", "Ghent", long).id, whole.id])

    assert scene.database.read(
        without_forgotten,
        [long.text, whole.text.upper(), "Thanks a lot.", "My aunt Sabine owes forty euros. Hm."],
    ) == ["Hello. Bye.", "", "Thanks a lot.", "Hm."]

    forgetting.forget([long.id])
    assert scene.database.read(without_forgotten, [long.text]) == [""]


def test_everything_about_someone(scene, forgetting):
    named = [
        scene.say("Odile's operation is on Friday."),
        scene.say("I feel fine.", speaker="Odile"),
        scene.fact("neighbour", "Odile"),
    ]
    scene.say("Nothing to do with her.")
    titled = scene.conversation("a1", title="Odile's present", provider="claude")

    plan = forgetting.preview(Choice(topic="odile"))

    assert ([removal.memory for removal in plan.removals], plan.titles) == (named, (titled,))
    assert forgetting.preview(Choice(topic="?! ")) == Plan()


def test_an_event_does_not_outlast_its_title(scene, forgetting):
    when = {"schedule": '{"day": "2026-09-05"}', "container_id": scene.conversation().id}
    scene.add(Kind.PASSAGE, "Dinner with Odile\nWhen: Saturday 2026-09-05", **when)
    scene.add(Kind.PASSAGE, "Choir\nWhen: Saturday 2026-09-05\nOdile has the key.", **when)

    forgetting.forget_undoably(Choice(topic="odile"), by=scene)

    assert scene.texts() == ["Choir\nWhen: Saturday 2026-09-05"]


def test_about_finds_the_fact_that_a_sentence_states(scene, forgetting):
    home = scene.fact("home", "Ghent", edited=True)
    [removal] = forgetting.preview(Choice(topic="I live in Ghent")).removals
    assert removal.memory == home


def test_the_preview_names_each_part_and_changes_nothing(scene, forgetting):
    message = scene.say("I moved to Tromsø.")
    scene.fact("home", "Ghent", state=State.SUPERSEDED)
    home = scene.fact("home", "Tromsø", message)
    scene.reply("Welcome north!", to=message)
    scene.summary("A move.", message)
    before = scene.texts()

    plan = forgetting.preview(Choice([home.id]))

    expected = {*Part} - {Part.SIMILAR, Part.FILE, Part.ATTACHED}
    assert sorted(removal.part for removal in plan.removals) == sorted(expected)
    assert scene.texts() == before


@pytest.mark.parametrize("unknown", [0, -1, 99, 2**70])
def test_an_id_that_never_existed_is_refused_and_nothing_goes(scene, forgetting, unknown):
    message = scene.say("Keep me.")
    with pytest.raises(NotFoundError, match="nothing was forgotten"):
        forgetting.forget([message.id, unknown])
    assert scene.texts() == ["Keep me."]


def test_forgetting_twice_or_nothing_is_harmless(scene, forgetting):
    kept, message = scene.say("Keep me."), scene.say("Lose me.")
    for ids in ([message.id, message.id], [message.id], []):
        forgetting.forget(ids)
    assert scene.texts() == [kept.text]
