from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.domain.memories import PASSAGE_CHARACTERS
from keepsake.text.sentences import (
    PIECE_LETTERS,
    asks,
    pieces,
    questions_in,
    sentences,
    split_into_passages,
)

FRAGMENTS = ["bees ", "Hay. ", "花生", "。", "\n", " ", "x" * 450, "过敏" * 90, "?"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=30).map("".join)
PIECES = ["word ", "End. ", "\n", "\n\n", "花生。", "\u200b", "x", " "]
FILLER = "The committee approved the minutes. " * 20


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two! Three?", ["One.", "Two!", "Three?"]),
        ("Dr. Okafor paid 3.50 today. Good.", ["Dr. Okafor paid 3.50 today.", "Good."]),
        ("So do I. She left.", ["So do I.", "She left."]),
        ('He said "go." We went.', ['He said "go."', "We went."]),
        ("我叫小明。你呢？", ["我叫小明。", "你呢？"]),
        ("milk\n\n eggs", ["milk", "eggs"]),
    ],
)
def test_sentences(text, expected):
    assert [span.of(text) for span in sentences(text)] == expected


@given(st.text(alphabet=st.sampled_from('ab D.!?"\n。花 ')))
def test_sentences_lose_nothing_but_space(text):
    joined = "".join(span.of(text) for span in sentences(text))
    assert "".join(joined.split()) == "".join(text.split())


@pytest.mark.parametrize("sentence", ["Is it?", "Is it?!", 'He asked, "is it?"', "是吗？"])
def test_a_question_may_end_in_other_marks(sentence):
    assert asks(sentence)
    assert not asks(f"{sentence} Yes.")


def test_a_question_that_is_typed_with_no_mark_is_known_by_its_opening():
    assert all(map(asks, ["when is the MOT due", "whats on friday", "how much did it cost"]))
    told = ["What did it was the rain.", "when I was ten we moved", "did the shopping", "how odd"]
    assert not any(map(asks, told))


def test_each_thing_asked_is_found():
    text = "I lost it. Where is the key, and who has the spare? Is it safe?"
    assert questions_in(text) == ["Where is the key", "who has the spare?", "Is it safe?"]


@given(TEXTS.filter(str.strip))
def test_pieces_are_short_and_in_order_and_lose_only_space(text):
    spans = pieces(text)
    assert all(0 < span.end - span.start <= PIECE_LETTERS for span in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())


def test_a_message_is_cut_by_sentence_and_a_long_text_in_runs():
    text = "I keep bees on the roof. They swarmed in May."
    assert [span.of(text) for span in pieces(text)] == [text[:24], text[25:]]
    assert len(pieces(FILLER * 2)) <= 10


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 600)), max_size=8))
def test_passages_are_short_and_lose_nothing_but_space(runs):
    text = "".join(piece * count for piece, count in runs)

    passages = list(split_into_passages(text))

    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(each) <= PASSAGE_CHARACTERS and each in text for each in passages)


def test_a_paragraph_is_kept_whole_and_a_long_one_is_cut_between_sentences():
    short, long = ("A short one. " * 40).strip(), "This one goes on and on. " * 60

    first, second, third = split_into_passages(f"{short}\n\n{long}")

    assert first == short
    assert second.endswith("on.") and third.startswith("This")


def test_a_passage_does_not_end_at_a_title():
    first, _second = split_into_passages("It rained. " * 89 + "We saw Dr. Okafor there, at last.")
    assert first.endswith("rained.")
