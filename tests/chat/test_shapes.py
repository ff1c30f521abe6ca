"""What the model is given for a question with a shape. Today is Sunday 9 August 2026."""

from datetime import timedelta

import pytest

from keepsake.api.client import Client
from keepsake.domain.chat import END
from keepsake.domain.clients import Identity
from tests.fakes.ollama import Weighed, prompt_text, sifter


@pytest.fixture
def tell(vault, clock):
    def record(*dated):
        said = [vault.record(text, at=clock.now - timedelta(days)) for days, text in dated]
        vault.settle()
        return said

    return record


@pytest.fixture
def ask(vault, scripted_model):
    """Gives the last message of the request. The model picks the rows that have a `picked`."""

    def send(question, *picked, conversation=None):
        scripted_model.responder = sifter(*picked)
        "".join(vault.ask(question, conversation))
        return scripted_model.requests[-1]["messages"][-1]["content"]

    return send


@pytest.fixture
def client(session):
    return Client(session, Identity("window"))


def last_turn(client):
    [newest] = client.chat.conversations("", 1)
    return client.chat.turns(newest.id, END, 1).turns[0]


def import_note(vault, path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    vault.import_path(path)
    vault.settle()


VET = (
    (200, "Vet bill for Otto's teeth came to £310."),
    (90, "Otto needed stitches, another 125 at the vet."),
    (89, "So that's 125 gone on Otto's stitches at the vet."),
    (60, "New kettle, £40."),
)


def test_code_adds_what_the_model_picked_and_each_payment_once(tell, ask, client):
    tell(*VET)
    given = ask("How much have I spent at the vet altogether?", "Otto")
    assert "the total is 310 + 125 = £435." in given
    table = last_turn(client).table
    assert (table.results, len(table.rows), table.partial) == (("310 + 125 = £435",), 3, False)


def test_a_total_leaves_out_what_is_forgotten_afterwards(tell, ask, client, vault):
    first, *_rest = tell(*VET)
    ask("How much have I spent at the vet altogether?", "£310", "125")
    vault.forget([first.id])
    assert last_turn(client).table.results == ("125",)


def test_one_clients_total_leaves_out_anothers_hours(tell, ask, client):
    for name in ("Harlow Joinery", "Marsh Lane Dental"):
        client.edit.add_fact("me", "client", name)
    tell(
        (5, "did 3 hours for harlow today"),
        (4, "another 4.5 hours on their VAT return"),
        (2, "2 hours for the dental place this morning"),
    )
    assert "3 + 4.5 = 7.5 hours" in ask("How many hours have I done for Harlow in all?", "hours")
    assert "3 + 4.5 + 2 = 9.5 hours" in ask("How many hours have I worked in all?", "hours")


def test_two_currencies_are_not_added(tell, ask):
    tell((20, "The vet in Lyon charged €80."), (10, "Paid the vet £30."))
    assert "totals apart. €80; £30." in ask("What have my vet bills come to in total?", "80", "30")


def test_sifting_goes_on_from_the_conversation_for_the_caches_sake(tell, ask, scripted_model):
    tell(*VET)
    ask("Hello!", conversation="vet")
    ask("How much have I spent at the vet altogether?", "£310", conversation="vet")
    sifting, answer = (request["messages"] for request in scripted_model.requests[-2:])
    assert (len(sifting), sifting[:-1]) == (4, answer[:-1])


def test_a_faint_yes_counts_beside_fainter_ones(tell, ask, scripted_model, vault):
    def respond(request):
        entry = request["messages"][-1]["content"].partition("Entry: ")[2]
        yes = next((c for word, c in (("teeth", 0.4), ("needed", 0.12)) if word in entry), 0.01)
        return [Weighed({"No": 1 - yes, " yes": yes})] if entry else "Noted."

    tell(*VET)
    scripted_model.responder = respond
    "".join(vault.ask("How much have I spent at the vet altogether?"))
    assert "the total is 310 + 125 = £435." in prompt_text(scripted_model.requests[-1])


def test_members_are_counted_once_and_an_invented_one_is_not(tell, ask):
    tell(
        (50, "Ines Duarte has taken the top flat."),
        (30, "Ines paid her rent."),
        (9, "Kofi is my new tenant downstairs."),
    )
    given = ask("How many tenants do I have?", "Ines Duarte", "Ines", "Kofi", "Zed")
    assert "there are 2. Ines Duarte; Kofi." in given


def test_with_nothing_sifted_the_reply_is_told_that_there_may_be_more(tell, ask, client):
    tell((50, "Ines has taken the top flat."), (9, "Kofi is my new tenant downstairs."))
    given = ask("Which tenants have I taken on?")
    assert "Kofi" in given
    assert "there may be more" in given
    assert last_turn(client).table.partial


def test_an_interval_is_worked_out_from_the_day_that_is_told_of(tell, ask):
    tell((200, "Had my hair cut."), (40, "Got a haircut yesterday, much better."))
    given = ask("How long since my last haircut?", "hair cut", "haircut yesterday")
    assert "the last time was on 29 Jun 2026, 41 days ago." in given


def test_a_timeline_has_earlier_values_in_order_but_no_slip(tell, ask, vault):
    tell((300, "My dad takes atorvastatin 20mg."))
    for text in ("Dad's atorvastatin is now 50mg.", "sorry, I meant 40mg, not 50mg"):
        vault.record(text, "chemist")
        vault.settle()
    given = ask("How has dad's atorvastatin dose changed?")
    assert given.index("20mg") < given.index("40mg")
    assert "is now 50mg" not in given


def test_a_limit_reaches_a_request_with_no_word_in_common(tell, ask):
    tell((200, "Anything with sesame sends me to A&E"), (100, "I can't drive after dark any more."))
    given = ask("Give me a recipe for hummus.")
    assert "sesame" in given
    assert "after dark" not in given
    assert "sesame" not in ask("Explain how a rainbow forms.")


def test_a_limit_follows_the_request_and_one_on_an_answer_is_none(tell, ask):
    tell((90, "What goes with rice? No dairy or eggs."), (80, "Prawns bring me out in hives."))
    after = ask("Give me a recipe for paella.").partition("recipe for paella")[2]
    assert "Prawns" in after
    assert "No dairy or eggs" not in after


@pytest.mark.parametrize("second", ["house", "another"])
def test_a_statement_travels_with_its_correction(vault, ask, clock, second):
    vault.record("we're moving on 6 February", "house")
    clock.advance(minutes=5)
    vault.record("completion has slipped, its now the 13th of Feb", second)
    vault.settle()
    given = ask("when are we moving?")
    assert "13th of Feb" in given.partition("6 February")[2]
    assert ("changed" in given) == (second == "house")  # In another chat, it may be anything.


def test_next_week_has_whole_entries_with_their_dates(tell, ask, vault, tmp_path):
    tell(
        (0, "dad has cardiology next Tuesday at 10.30 and Rory's got the orthodontist on the 14th")
    )
    event = (
        "BEGIN:VEVENT\nSUMMARY:Choir\nDTSTART;VALUE=DATE:20260305\nRRULE:FREQ=WEEKLY\nEND:VEVENT"
    )
    import_note(vault, tmp_path / "diary.ics", f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR")
    assert ask("what's on next week?").partition("My agenda")[2].splitlines()[1:4] == [
        '- Tuesday 11 Aug 2026 10:30: "dad has cardiology next Tuesday at 10.30"',
        '- Thursday 13 Aug 2026, no set time: "Choir" (diary.ics)',
        '- Friday 14 Aug 2026, no set time: "and Rory\'s got the orthodontist on the 14th"',
    ]


def test_what_is_done_is_no_longer_to_do(tell, ask):
    tell(
        (9, "I need to renew the parking permit"),
        (8, "Must post the meter reading"),
        (2, "Renewed the parking permit at last"),
    )
    given = ask("What's left on my to-do list?")
    assert "meter reading" in given
    assert "permit" not in given


def test_earlier_askings_never_displace_the_answer(tell, ask):
    tell((5, "My sister Odile works at the planetarium."))
    for _again in range(3):
        assert "planetarium" in ask("Where does my sister work? One line.")


def test_a_file_saved_today_is_not_the_users_week(vault, ask, tmp_path, clock):
    clock.now = clock.now.now(clock.now.tzinfo)
    import_note(
        vault, tmp_path / "Play.txt", "Gina: I went to Rome yesterday, and danced all week."
    )
    assert "Rome" not in ask("What did I do this week?")


@pytest.mark.parametrize(
    ("name", "text", "question", "wanted"),
    [
        (
            "Ingrid Solheim.md",
            "Birthday: 4 April",
            "What do I know about Ingrid Solheim?",
            "4 April",
        ),
        ("Daily/2025-03-12.md", "Repotted the fig.", "What did I do on 12 March 2025?", "fig"),
        (
            "Fig.md",
            "---\ndate: 2025-03-12\n---\nRepotted it.",
            "What did I do on 12 March 2025?",
            "Repotted",
        ),
        ("Car.md", "The spare key is in the tea tin.", "Where is the spare car key?", "Car.md"),
    ],
)
def test_a_notes_name_and_own_date_count(vault, ask, tmp_path, name, text, question, wanted):
    import_note(vault, tmp_path / name, text)
    assert wanted in ask(question)
    assert list(vault.memories("summary")) == []


def test_a_row_far_down_a_table_comes_with_its_header(vault, ask, tmp_path):
    rows = [
        f"| Plot {n} | {'Quince' if n == 52 else 'Leeks'} | {n * 3} | {n + 100} |"
        for n in range(60)
    ]
    header = "| Bed | Crop | Seedlings | Yield |"
    import_note(vault, tmp_path / "Garden.md", "\n".join([header, "|---|---|---|---|", *rows]))
    given = ask("What was the figure for the quince in my garden?")
    assert f"{header} … | Plot 52 | Quince | 156 | 152 |" in given


def test_a_korean_particle_does_not_decide_a_search(vault):
    wanted = vault.record("혈당 수치가 조금 높게 나왔어요.")
    vault.record("주말에는 도서관에서")
    vault.settle()
    assert vault.recall("혈당에서", kinds=["episode"])[0].memory == wanted


def test_a_correction_is_given_when_the_question_comes_again(tell, ask, client):
    tell(*VET)
    ask("How much have I spent at the vet altogether?", "£310")
    client.edit.correct_answer(last_turn(client).id, "The insurer paid for the teeth.")
    assert "The insurer paid for the teeth." in ask("How much have I spent at the vet in all?")


def test_a_kept_answer_is_given_again_and_goes_with_its_source(tell, ask, client, vault):
    [said] = tell((5, "The stopcock is behind the washing machine."))
    ask("Where is my stopcock?")
    kept = client.edit.keep_answer(last_turn(client).id).memory_id
    assert said.id in client.browse.memory(kept).sources
    assert "I kept this answer" in ask("Where is my stopcock again?")
    vault.forget([said.id])
    assert client.browse.memories([kept]) == []


@pytest.mark.parametrize(
    ("said", "confirmed"),
    [
        (
            "remind me every friday at 8am to put the bins out",
            "agenda for Friday 14 Aug 2026 08:00",
        ),
        ("Can you remind me tomorrow to buy a cake?", "agenda for Monday 10 Aug 2026."),
        ("ive got the optician next wednesday at 3pm", "agenda for Wednesday 12 Aug 2026 15:00"),
        ("I need to descale the kettle.", "on my to-do list"),
    ],
)
def test_the_model_is_told_what_a_message_put_on_the_agenda(tell, ask, client, said, confirmed):
    tell((30, "I'm allergic to walnuts."))
    given = ask(said)
    assert confirmed in given
    assert "Keep me safe" not in given
    assert last_turn(client).table is None


def test_news_comes_without_the_notes_that_a_small_model_would_recite(tell, ask):
    tell(*VET, (10, "I went to a pottery class."), (5, "My boiler is making a noise."))
    given = ask("my brother finally sold his narrowboat")
    assert given.endswith("in a sentence or two.)")
    assert "Notes from memory" not in given


@pytest.mark.parametrize(
    "said",
    [
        "I adopted a lurcher. What should I feed her?",
        "Remind me at 6pm to call Tom. And write me a limerick about him.",
        "Remind me what a gerund is",
    ],
)
def test_a_message_that_asks_for_something_is_not_cut_short(ask, said):
    assert "a sentence or two" not in ask(said)


def test_a_pronoun_in_a_question_leads_to_its_person(tell, ask):
    tell((40, "My dad Anton takes apixaban 5mg."), (39, "My brother Piet takes sertraline."), *VET)
    ask("drove dad to the Lidl", conversation="today")
    given = ask("tell me all about him", conversation="today")
    assert "Anton's medication: apixaban 5mg" in given
    assert "\ntell me all about him\n" in given


def test_a_repeating_entry_is_listed_once_unless_days_are_named(tell, ask):
    tell((1, "Remind me every Tuesday to water the ferns."))
    assert ask("What have I got coming up?").count("water the ferns") == 1
    assert ask("What is on in the next three weeks?").count("water the ferns") == 3


def test_a_document_that_is_asked_for_by_name_is_not_cut_down_to_its_name(vault, ask, tmp_path):
    filler = "We thank you for your custom, and hope to serve you again before long. " * 4
    letter = f"Roofing estimate\n\nDear Sir,\n\n{filler}\nThe work comes to £2,140 with tax."
    import_note(vault, tmp_path / "Roofing estimate.txt", letter)
    assert "£2,140" in ask("how much was the roofing estimate?")


def test_a_second_question_about_the_same_things_keeps_the_table(tell, ask):
    tell((50, "Took on Kestrel Books as a client, at £30 an hour."), *VET)
    given = ask("Which clients have I taken on, and what do they pay?", "Kestrel")
    assert "What I have said about it" in given
    assert given.endswith("from the notes that bear on it.)")


def test_an_entry_is_given_with_its_end_or_as_having_no_time(vault, tell, ask, tmp_path):
    event = "UID:1\nSUMMARY:Audit\nDTSTART:20260810T140000\nDTEND:20260810T160000"
    calendar = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR"
    import_note(vault, tmp_path / "work.ics", calendar)
    tell((0, "The sofa is being delivered on Tuesday."))
    given = ask("What is on next week?")
    assert "Monday 10 Aug 2026 14:00–16:00" in given
    assert "Tuesday 11 Aug 2026, no set time" in given


DAD = (
    (60, "My dad Anton takes simvastatin 20mg, furosemide 40mg and apixaban 5mg."),
    (20, "they've put dad's furosemide up to 80mg"),
    (5, "the GP has stopped dad's statin"),
)


@pytest.mark.parametrize(
    "question",
    ["list dad's meds", "which tablets is he on?", "what goes in Anton's pill organiser?"],
)
def test_someones_medicines_are_given_as_they_stand(tell, ask, client, question):
    tell(*DAD, (3, "I take sertraline 50mg."))
    listed = ask(question).partition("noted as current:")[2].partition(question)[0]
    assert sorted(listed.strip().splitlines()) == [
        "- Anton's medication: apixaban 5mg",
        "- Anton's medication: furosemide 80mg",
    ]
    assert len(last_turn(client).table.rows) == 2


@pytest.mark.parametrize(
    "question", ["How has dad's medication changed?", "what meds is my aunt on?"]
)
def test_the_past_or_another_person_gets_no_list_of_current_medicines(tell, ask, question):
    tell(*DAD, (3, "I take sertraline 50mg."))
    assert "noted as current" not in ask(question)


def test_a_parents_tablets_are_no_limit_of_the_users(tell, ask):
    tell(*DAD, (30, "I'm allergic to penicillin."))
    limits = ask("What can I take for a sore throat?").partition("Bear in mind")[2]
    assert "penicillin" in limits
    assert "apixaban" not in limits


def test_finishing_one_of_two_errands_leaves_the_other(tell, ask):
    tell((5, "I need to renew the permit and return the ladder."), (2, "Renewed the permit."))
    listed = ask("What is left on my to-do list?").partition("still open")[2]
    assert "return the ladder" in listed
    assert "permit" not in listed


def test_an_old_dose_is_left_out_without_the_words_that_say_whose_the_others_are(tell, ask):
    tell(
        (60, "my dad's on ramipril 5mg and apixaban 2.5mg twice a day"),
        (5, "Dad's ramipril is now 10mg."),
    )
    given = ask("Who did I say is on apixaban?")
    assert "my dad's on apixaban 2.5mg" in given


def test_my_own_medicines_are_listed_too(tell, ask):
    tell(*DAD, (3, "I take sertraline 50mg."))
    assert "noted as current:\n- My medication: sertraline 50mg\n\n" in ask("what meds am I on")


def test_the_model_is_told_not_to_make_up_someone_who_is_in_no_memory(tell, ask):
    tell((9, "Odile is my accountant."))
    assert "say only that you do not know" in ask("who's Marek again?")
    assert "do not know" not in ask("Who is Odile?")


def test_a_question_about_an_allergy_is_no_request_for_advice(tell, ask):
    tell((30, "Dad is allergic to penicillin."))
    given = ask("does dad have any allergies")
    assert "penicillin" in given
    assert "Keep me safe" not in given
