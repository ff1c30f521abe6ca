from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.models.ollama.thinking import ThinkingFilter


def filtered(chunks):
    thinking = ThinkingFilter()
    return "".join(map(thinking.feed, chunks)) + thinking.finish()


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>a < b</think>\n\nParis", "Paris"),
        (" <think>a</think><think>b</think>Paris ", "Paris "),
        ("<think>never closed", ""),
        ("<thi", "<thi"),
        ("<b>Paris</b>", "<b>Paris</b>"),
        ("Write <think> and </think>.", "Write <think> and </think>."),
    ],
)
@given(cuts=st.sets(st.integers(0, 45)))
def test_the_answer_is_the_same_however_it_is_split(reply, answer, cuts):
    edges = sorted({0, *cuts, len(reply)})
    assert filtered(reply[start:end] for start, end in pairwise(edges)) == answer


def test_an_answer_is_not_held_back():
    assert ThinkingFilter().feed("P") == "P"
