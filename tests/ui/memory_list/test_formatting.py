import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.ui.memory_list.formatting import Style, formatted


def shown(markdown):
    return "".join(part.words for part in formatted(markdown))


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("# Move\n\nRing **Ann**\ntoday", "Move\nRing Ann\ntoday"),
        ("- [ ] keys\n- [x] van\n  - fuel\n\n3. sign", "☐ keys\n☑ van\n    • fuel\n3. sign"),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "a  |  b\n1  |  2"),
        ("2 * 3 * 4 and snake_case_name", "2 * 3 * 4 and snake_case_name"),
        ("<!-- hidden --> <img src=x>", "<!-- hidden --> <img src=x>"),
        ("```\n# **as is**\n```", "# **as is**"),
    ],
)
def test_the_marks_go_and_the_words_stay(markdown, words):
    assert shown(markdown) == words


def test_styles_add_up():
    assert formatted("## *b*`c`") == [
        ("b", Style.BOLD | Style.ITALIC),
        ("c", Style.BOLD | Style.CODE),
    ]


@given(st.lists(st.sampled_from([*"#*-`>~ \n", "\n\n", "```", "[ ] ", " word "])).map("".join))
def test_no_word_is_hidden(markdown):
    assert shown(markdown).count("word") == markdown.count("word")
