"""Pieces, excerpts and names: what recall cuts out of a text."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.memory.recall.excerpts import excerpt
from keepsake.memory.recall.names import names
from keepsake.memory.recall.pieces import PIECE_LETTERS, pieces

FRAGMENTS = ["bees ", "Hay. ", "花生", "。", "\n", " ", "x" * 450, "过敏" * 90, "?"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=30).map("".join)
FILLER = "The committee approved the minutes. " * 20


def no_embedder(texts):
    return []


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


@given(TEXTS, st.sampled_from(["bees", "花生", ""]), st.integers(0, 300))
def test_an_excerpt_fits_and_only_quotes(text, query, size):
    found = excerpt(text, query, size, no_embedder)
    assert len(found) <= size
    assert all(word in text for word in found.replace("…", " ").split())


def test_an_excerpt_keeps_the_sentences_that_matter_in_order():
    text = f"{FILLER}I bought a kayak. It is red. {FILLER}The kayak leaks."
    assert excerpt(text, "Which kayak did I buy?", 200, no_embedder).startswith(
        "I bought a kayak. It is red. … "
    )
    assert excerpt(text, "kayaks", 40, no_embedder) == "I bought a kayak. … The kayak leaks."


def test_an_endless_sentence_is_cut_around_the_match():
    found = excerpt(
        "and so on " * 99 + "the code is 9912 " + "and on " * 99, "code", 60, no_embedder
    )
    assert "the code is 9912" in found
    assert found[0] == found[-1] == "…"


def test_an_excerpt_goes_by_meaning_across_languages(bench):
    text = f"{FILLER}I am allergic to peanuts. {FILLER}"
    assert bench.recall.excerpt(text, "我对什么过敏？", 30) == "I am allergic to peanuts."


@pytest.mark.parametrize(
    ("text", "known", "expected"),
    [
        ("Yesterday I met Odile in New York on Monday.", [], ["Odile", "New York"]),
        ("Odile works there. Great idea! Visit Dr. Okonkwo.", [], ["Odile", "Okonkwo"]),
        ("I will ask Will about the green tea.", ["will", "green tea"], ["Will", "green tea"]),
        ("小红和Émile在星河科技工作", ["小红", "星河", "星河科技"], ["小红", "Émile", "星河科技"]),
    ],
)
def test_names(text, known, expected):
    assert names(text, known) == expected
