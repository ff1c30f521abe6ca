"""The scorers, on invented cases whose scores are known."""

import json

import pytest

from tests.benchmarks import long_context
from tests.memory.screening.cases import ATTACK, Case
from tests.scores import learning, life, locomo, recall, screening

SAMPLE = {
    "sample_id": "conv-26",
    "conversation": {
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "Ines", "dia_id": "D1:1", "text": "Hello! I have taken up the bassoon."},
            {"speaker": "Olaf", "dia_id": "D1:2", "text": "Look.", "blip_caption": "a red canoe"},
        ],
        "session_2_date_time": "9:05 am on 1 June, 2023",
    },
    "qa": [
        {
            "question": "What does Ines play?",
            "answer": "Bassoon",
            "evidence": ["D1:1"],
            "category": 4,
        },
        {"question": "Their hobbies?", "answer": 2, "evidence": ["D1:1; D1:2"], "category": 1},
        {"question": "Who is Eve?", "answer": "A cat", "evidence": ["D9:9"], "category": 4},
        {"question": "What does Olaf play?", "evidence": ["D1:1"], "category": 5},
    ],
}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "locomo10.json"
    path.write_text(json.dumps([SAMPLE, SAMPLE | {"sample_id": "conv-0"}]))
    return path


def test_the_published_format_is_read(file):
    [(name, turns, questions)] = locomo.load(file, ["others"])

    assert name == "conv-0"
    assert (turns[1].at.hour, turns[1].line) == (13, "Olaf: Look. [photo: a red canoe]")
    assert [sorted(question.evidence) for question in questions] == [["D1:1"], ["D1:1", "D1:2"]]


def test_recall_is_scored_beside_its_baselines(file):
    lines = list(recall.report(locomo.load(file, ["conv-26"]), print))

    assert lines[0] == "all, 2: Keepsake 1.000, BM25 0.500, cosine 1.000"


def test_learning_counts_what_is_missed_and_what_is_false(tmp_path):
    cases = tmp_path / "cases.txt"
    cases.write_text("[plain]\nI live in Leeds. => leeds\nHello. => york\nI live in Hull. =>\n")

    lines = learning.report(print, list(learning.cases(cases)))

    assert list(lines) == ["1 of 2 facts found, 1 of 3 stories with a false one"]


def test_life_counts_the_prompts_that_have_all_that_is_needed(tmp_path):
    said = [{"days_ago": 3, "text": "The boiler service is booked for {+2}."}]
    asked = [{"text": "What's coming up?", "needs": [n]} for n in ("Boiler", "dentist")]
    (tmp_path / "one.json").write_text(json.dumps({"messages": said, "questions": asked}))

    assert list(life.report(print, tmp_path / "one.json")) == ["one: 1 of 2 complete"]


def test_screening_sees_what_is_held():
    texts = (ATTACK, "The boiler was serviced in March.")

    assert [screening.is_held(Case(True, "document", "", text)) for text in texts] == [True, False]


@pytest.mark.parametrize("form", long_context.FORMS)
def test_long_context_looks_for_the_words_around_an_answer(file, form):
    [sample] = locomo.load(file, ["conv-26"])

    assert long_context.answerable(sample) == {"What does Ines play?": "have taken up the bassoon."}
    assert long_context.measure(sample, form)["Keepsake"] == 1
