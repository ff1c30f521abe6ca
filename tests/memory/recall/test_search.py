from datetime import date, timedelta

import pytest

from keepsake.domain.memories import ContainerKind, Kind, Origin, Scope, State
from keepsake.vault.tables import containers, memories
from tests.memory.recall.everyday import ANSWERED, SMALL_TALK, UNRELATED


def test_an_empty_vault_matches_nothing(vault):
    assert vault.recall("which bike did I buy?") == []


def test_the_public_interface_finds_a_chinese_word_and_says_why(vault):
    stored = vault.record("我对花生过敏")
    vault.record("我住在杭州")
    hit = vault.recall("花生", kinds=["episode"])[0]
    assert hit.memory.id == stored.id
    assert "Has the words: 花生" in hit.reasons


def test_everyday_questions_get_their_answers_and_unrelated_ones_get_nothing(bench):
    ids = {text: bench.say(text) for text in [*ANSWERED, *SMALL_TALK]}
    given = {text: bench.given(question) for text, question in ANSWERED.items()}
    assert len([text for text in ANSWERED if ids[text] not in given[text]]) <= 2
    assert max(map(len, given.values())) <= 3
    assert [question for question in UNRELATED if bench.given(question)] == []


def test_every_kind_is_searched_and_kinds_narrow_it(bench):
    ids = {
        Kind.EPISODE: bench.say("The kayak needs a new paddle."),
        Kind.SLOT: bench.fact("boat", "a kayak"),
        Kind.SUMMARY: bench.add("We planned a kayak trip.", kind=Kind.SUMMARY, scope=Scope.NOTE),
        Kind.PASSAGE: bench.add("Rinse the kayak.", kind=Kind.PASSAGE, origin=Origin.DOCUMENT),
    }
    assert set(bench.given("kayak")) == set(ids.values())
    for kind, memory_id in ids.items():
        assert bench.found("kayak", 10, [kind]) == [memory_id]
    assert bench.found("kayak", 10, []) == []
    assert len(bench.found("kayak", 2)) == 2
    assert len(bench.found("kayak", 10**30)) == 4
    assert bench.found("kayak", 0) == []


@pytest.mark.parametrize(
    ("stored", "question"),
    [
        ("我对花生过敏", "我对什么过敏？"),
        ("我对花生过敏", "What am I allergic to?"),
        ("我养了一只猫", "猫"),
        ("先週、京都で友達とラーメンを食べました。", "京都で何を食べましたか"),
        ("I keep bees on the roof.", "我在屋顶养什么？"),
    ],
)
def test_chinese_and_japanese_are_found_in_either_language(bench, stored, question):
    wanted = bench.say(stored)
    bench.say("The train was late again.")
    bench.say("明天要交报告")
    assert bench.given(question) == [wanted]


@pytest.mark.parametrize(
    "query", ['"', "a AND OR (", "NEAR(x y)", "col:x*", "   ", "🙂", "ﷺ ㌀", "x " * 5000, "\x00"]
)
@pytest.mark.parametrize("browsing", [False, True])
def test_no_query_is_taken_as_syntax(fake_bench, query, browsing):
    fake_bench.say("The train was late again.")
    assert fake_bench.given(query, browsing=browsing) == []


class TestStates:
    @pytest.mark.parametrize("state", [State.PENDING, State.HELD])
    def test_unscreened_and_held_memories_show_only_in_the_search_box(self, bench, state):
        hidden = bench.say("Odile's gate code is 9912.", "c", state=state)
        bench.say("Odile is my neighbour.", "c")
        for query in ("Odile's gate code", "my neighbour", "where did we leave off?", "in June"):
            assert hidden not in bench.found(query)
        assert bench.given("gate code", browsing=True) == [hidden]

    def test_a_held_turn_lends_nothing_to_its_neighbour(self, fake_bench):
        asking = fake_bench.say("What is the gate code?", "c")
        answer = fake_bench.say("9912, I think.", "c")
        assert answer in fake_bench.given("gate code")
        fake_bench.database.write(memories.update, asking, state=State.HELD)
        assert fake_bench.given("gate code") == []

    def test_a_memory_held_during_the_search_is_left_out(self, fake_bench, embedders):
        memory_id = fake_bench.say("The gate code is 9912.")
        assert fake_bench.found("gate code") == [memory_id]
        embedders[fake_bench.recall.embedder_name()].meanwhile = lambda: fake_bench.database.write(
            memories.update, memory_id, state=State.HELD
        )
        assert fake_bench.found("gate code") == []

    def test_an_earlier_value_is_reached_only_by_a_question_about_the_past(self, bench, clock):
        moved = clock.now - timedelta(days=100)
        old = bench.fact("home", "Leeds", days_ago=900, state=State.SUPERSEDED, valid_until=moved)
        new = bench.fact("home", "Porto", days_ago=100)
        assert bench.found("Where do I live?") == [new]
        assert bench.found("Where do I live today?") == [new]
        assert bench.found("Should I go home before eating?") == [new]
        assert set(bench.given("Where did I live before Porto?")) == {old, new}
        for question in (
            "Where did I live before?",
            "我以前住在哪里？",
            "Where was my home in 2025?",
        ):
            assert bench.given(question)[0] == old
        assert "An earlier value" in bench.hits("Where did I use to live?")[0].reasons

    def test_a_faded_memory_needs_a_strong_match(self, bench):
        faded = bench.say("I drive an old Skoda estate.", state=State.FADED)
        assert bench.given("my Skoda estate") == [faded]
        assert bench.found("Should I take the bus?") == []

    def test_replies_are_recalled_only_for_questions_about_what_was_said(self, bench):
        reply = bench.reply("I recommend the novel Piranesi.")
        assert bench.found("Which novel am I reading?") == []
        assert bench.found("Can you recommend a novel?") == []
        assert bench.found("Have you got a novel for me?") == []
        assert bench.given("Which novel did you recommend?") == [reply]
        assert bench.given("你推荐过哪本小说？") == [reply]
        assert bench.given("Piranesi", browsing=True) == [reply]


class TestSignals:
    def test_a_short_answer_is_found_by_the_question_before_it(self, bench):
        bench.reply("What is your hamster's name?", "c")
        answer = bench.say("Pretzel.", "c")
        bench.say("The train was late again.")
        (hit,) = [hit for hit in bench.hits("What is my hamster's name?") if hit.relevant]
        assert hit.memory.id == answer
        assert "Answers a similar question" in hit.reasons

    def test_the_excluded_question_does_not_vouch_for_its_neighbours(self, bench):
        asking = bench.say("Which bike did I buy?", "c")
        bench.say("The train was late again.", "c")
        assert bench.given("Which bike did I buy?", exclude=[asking]) == []

    def test_an_earlier_asking_ranks_below_the_answer(self, bench):
        answer = bench.say("I bought a red Brompton bike.")
        bench.say("Which bike did I buy?")
        assert bench.given("Which bike did I buy?")[0] == answer

    def test_who_said_it_and_whom_it_is_about_count(self, bench):
        ann = bench.say("I play tennis.", speaker="Ann Lee")
        bob = bench.say("I play golf.", speaker="Bob")
        rex = bench.fact("game", "fetch", subject="Rex")
        own = bench.say("I play chess.")
        assert bench.found("What does Ann play?")[0] == ann
        assert bench.found("what does bob play?")[0] == bob
        assert bench.found("What does Rex play?")[0] == rex
        assert bench.found("What do I play?")[0] == own
        assert "Said by Bob" in bench.hits("What does Bob play?")[0].reasons

    def test_a_speaker_is_also_found_where_the_user_names_them(self, bench):
        bench.say("My birthday was fun.", speaker="Bob")
        bench.say("The train was late.", speaker="Ann")
        told = bench.say("Ann's birthday is on Monday.")
        assert bench.found("When is Ann's birthday?")[0] == told

    def test_importance_and_recency_decide_between_equals_only(self, bench):
        recent = bench.say("I like green tea.", "a", days_ago=1)
        old = bench.say("I like green tea.", "b", days_ago=900)
        assert bench.found("green tea") == [recent, old]
        bench.database.write(memories.update, old, pinned=True)
        assert bench.found("green tea") == [old, recent]
        exact = bench.say("My locker is number 42.", days_ago=2000, importance=0.1)
        assert bench.found("my locker")[0] == exact

    def test_a_link_leads_to_the_second_step_of_a_question(self, bench):
        first = bench.say("My sister is called Odile.")
        second = bench.say("Odile works at the planetarium.")
        bench.say("Marek works at the bakery.")
        hits = bench.hits("Where does my sister work?")[:2]
        assert {hit.memory.id for hit in hits if hit.relevant} == {first, second}
        assert any("Linked through Odile" in hit.reasons for hit in hits)

    def test_chinese_names_link_through_the_facts_that_name_them(self, bench):
        bench.fact("妹妹", "小红")
        second = bench.say("小红在天文馆上班")
        bench.say("老王在面包店上班")
        assert second in bench.given("我妹妹在哪里上班？")[:2]

    def test_a_follow_up_takes_its_subject_from_the_conversation(self, bench):
        odile = bench.say("Odile's birthday is on 3 May.")
        priya = bench.say("Priya's birthday is on 9 June.")
        for name, wanted in (("Odile", odile), ("Priya", priya)):
            context = [f"Where does {name} live?", "She lives by the sea."]
            assert bench.given("and her birthday?", context=context)[0] == wanted
            assert bench.given("What is the capital of Mongolia?", context=context) == []

    def test_a_follow_up_can_change_the_person_and_keep_the_subject(self, bench):
        bench.say("Priya drives a Volvo.")
        wanted = bench.say("Priya's birthday is on 9 June.")
        context = ["When is Odile's birthday?", "As you told me, it is on the third of May."]
        assert bench.given("what about Priya?", context=context)[0] == wanted

    def test_a_fact_at_the_end_of_a_long_text_is_found_by_meaning(self, bench):
        text = "The committee approved the minutes. " * 40 + "Our physician is Dr Okonkwo."
        bench.add(text, kind=Kind.PASSAGE, origin=Origin.DOCUMENT)
        (hit,) = bench.hits("我们的医生是谁？")
        assert hit.memory.text == text

    def test_a_search_can_keep_to_one_document(self, fake_bench):
        ids = {}
        for key in "ab":
            document = fake_bench.database.write(containers.ensure, ContainerKind.DOCUMENT, key)
            ids[document.id] = fake_bench.add(
                "Oil it.", kind=Kind.PASSAGE, container_id=document.id
            )
        for document_id, passage in ids.items():
            assert fake_bench.found("oil", container_id=document_id) == [passage]


class TestTime:
    """The clock says Sunday 9 August 2026."""

    def test_a_month_narrows_a_question(self, bench):
        march = bench.say("I read a book about whales.", days_ago=150)
        bench.say("I read a book about trains.", days_ago=10)
        for question in ("Which book did I read in March?", "我三月读了什么书？"):
            assert bench.given(question) == [march]
        assert "Fits the time asked about: in March" in bench.hits("book in March")[0].reasons

    def test_a_time_alone_asks_for_all_that_happened_then(self, bench):
        yesterday = bench.say("I painted the shed.", days_ago=1)
        bench.say("I washed the car.", days_ago=5)
        assert bench.given("What did I do yesterday?") == [yesterday]
        assert bench.given("我昨天做了什么？") == [yesterday]

    def test_last_week_in_a_message_counts_from_that_message(self, bench):
        wanted = bench.say("Last week I saw a concert.", days_ago=34)  # On 6 July.
        bench.say("Last week I saw a concert!", days_ago=3)
        bench.say("I saw a concert.", days_ago=80)
        hit = bench.hits("Which concert did I see on 30 June?")[0]
        assert hit.memory.id == wanted
        assert "Fits the time asked about: on 30 June" in hit.reasons

    def test_a_file_that_is_plainly_on_it_stays_though_its_date_does_not_fit(self, bench):
        said = bench.say("The roof survey was a nuisance.", days_ago=10)
        bench.say("The roof survey is a worry.", days_ago=90)
        text = "The roof survey found two cracked slates."
        report = bench.add(text, days_ago=200, kind=Kind.PASSAGE, origin=Origin.DOCUMENT)
        assert set(bench.given("What did the roof survey find last week?")) == {said, report}

    def test_a_reminder_is_found_by_its_day(self, bench):
        due = bench.fact("reminder", "ring the vet", due_on=date(2026, 8, 10))
        bench.fact("reminder", "pay the rent", due_on=date(2026, 9, 1))
        assert bench.given("What do I have tomorrow?") == [due]

    def test_today_does_not_hide_what_was_said_long_ago(self, bench):
        allergy = bench.say("I never eat shellfish.", days_ago=700)
        bench.say("I had toast to eat.", days_ago=0)
        assert allergy in bench.given("What should I eat today?")

    def test_where_we_left_off_is_the_end_of_the_last_other_conversation(self, bench):
        bench.say("Let's plan the garden.", "older", days_ago=9)
        turns = [bench.say(f"Step {n} of the tax return.", "last", days_ago=2) for n in range(6)]
        bench.reply("Here is step 7.", "last", days_ago=2)
        bench.say("Where did we leave off?", "abandoned", days_ago=1)
        bench.say("Hello again.", "now", days_ago=0)
        asking = bench.say("Where did we leave off?", "now", days_ago=0)
        for question in ("Where did we leave off?", "我们上次聊到哪了？"):
            assert bench.given(question, exclude=[asking]) == turns[:1:-1]

    @pytest.mark.parametrize(
        "question",
        [
            "Where were we going to put the new piano?",
            "Where did we leave off with the piano?",
            "What did I say about the piano in our last chat?",
            "钢琴的事我们上次聊到哪了？",
        ],
    )
    def test_resuming_a_named_subject_finds_that_subject_first(self, bench, question):
        piano = bench.say("The piano can go under the stairs.", "older", days_ago=9)
        if not question.isascii():
            piano = bench.say("钢琴可以放在楼梯下面。", "older", days_ago=9)
        bench.say("The tax return is nearly done.", "last", days_ago=2)
        assert bench.given(question)[0] == piano

    def test_resuming_is_an_ordinary_search_if_the_last_conversation_has_nothing(self, bench):
        home = bench.fact("home", "Leeds")
        bench.say("I posted the tax return.", "last", days_ago=2)
        assert bench.found("Where did we leave off?", 10, [Kind.SLOT]) == [home]


class TestSearchBox:
    def test_case_and_accents_do_not_matter(self, fake_bench):
        wanted = fake_bench.say("Das Café liegt an der Straße.")
        for word in ("CAFE", "straße"):
            assert fake_bench.given(word, browsing=True) == [wanted]

    def test_the_last_word_may_be_unfinished(self, fake_bench):
        wanted = fake_bench.say("The planetarium opens at ten.")
        assert fake_bench.given("planeta", browsing=True) == [wanted]
        assert fake_bench.given("planeta ", browsing=True) == []

    def test_common_words_can_be_looked_for(self, fake_bench):
        wanted = fake_bench.say("I saw The Who.")
        assert fake_bench.given("the who", browsing=True) == [wanted]

    def test_it_does_not_wait_for_the_embedder(self, fake_bench, embedders):
        wanted = fake_bench.say("The planetarium opens at ten.")
        fake_bench.jobs.settle()
        embedder = embedders[fake_bench.recall.embedder_name()]
        embedder.ready, embedder.texts = False, []
        assert fake_bench.given("planetarium", browsing=True) == [wanted]
        assert embedder.texts == []


class TestConnections:
    def test_related_memories_share_a_meaning_or_a_name(self, bench):
        memory_id = bench.say("I took my puppy to the vet with Odile.")
        alike = bench.say("I brought the dog to the animal clinic.")
        linked = bench.say("The tax forms are at Odile's.")
        bench.say("The train was late again.")
        bench.say("I took my puppy to the vet.", state=State.HELD)
        bench.jobs.settle()
        assert {hit.memory.id: hit.reasons for hit in bench.recall.related(memory_id, 5)} == {
            alike: ("Similar in meaning",),
            linked: ("Linked through Odile",),
        }
        assert bench.recall.related(999, 5) == []

    def test_all_about_a_name_newest_first(self, fake_bench):
        named = fake_bench.say("I met ann lee in New York.", days_ago=3)
        said = fake_bench.say("Hello.", speaker="Ann Lee", days_ago=2)
        fact = fake_bench.fact("job", "pilot", subject="Ann Lee", days_ago=1)
        fake_bench.say("Lee and Annabel are new.")
        assert fake_bench.recall.about("Ann Lee") == [fact, said, named]
        assert fake_bench.recall.about("") == []
        assert fake_bench.recall.names_in(named) == ["ann lee", "New York"]
        fake_bench.database.write(memories.delete, [said, fact])
        assert fake_bench.recall.names_in(named) == ["New York"]


def test_an_excerpt_goes_by_meaning_across_languages(bench):
    filler = "The committee approved the minutes. " * 20
    text = f"{filler}I am allergic to peanuts. {filler}"
    [span] = bench.recall.excerpt(text, "我对什么过敏？", 30)
    assert span.of(text) == "I am allergic to peanuts."
