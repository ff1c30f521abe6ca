"""Two years of use on an injected clock."""

import random
from collections import Counter

from tests.fakes.ollama import prompt_text

WEEKS = 104
LIFE = {
    0: "My name is Ingrid. I live in Bergen.",
    1: "I work as a nurse.",
    3: "I'm allergic to shellfish.",
    6: "I have a dog, Bamse.",
    12: "I love liquorice.",
    20: "My brother Nils lives in Tromsø.",
    31: "I moved to Stavanger last week.",
    40: "I have a cat, Pusur.",
    55: "I can't stand liquorice these days.",
    70: "I work as a midwife now.",
    88: "I moved to Trondheim.",
}
REPEATS = {
    "I'm allergic to shellfish, remember.": 4,
    "I have a dog, Bamse.": 7,
    "my name is Ingrid": 1,
}
SMALL_TALK = [
    "How long should I roast {0}?",
    "What goes well with {0}?",
    "If I lived in Naples I would eat {0} every day.",
    "Ugh, the shop was out of {0} again.",
    "Could you write a short poem about {0}?",
    "thanks, the {0} turned out fine",
]
FOODS = ["beetroot", "cod", "leeks", "aubergine", "parsnips", "plums"]


def test_the_profile_is_right_with_no_duplicates_and_the_prompt_fits(vault, parts, clock, request):
    chance = random.Random(7)
    for week in range(WEEKS):
        said = [chance.choice(SMALL_TALK).format(chance.choice(FOODS)) for _ in range(2)]
        said += [
            text for text, first in REPEATS.items() if week >= first and chance.random() < 0.15
        ]
        for text in [*said, *([LIFE[week]] if week in LIFE else [])]:
            vault.record(text, f"week {week}")
            clock.advance(minutes=3)
        if week % 2:
            vault.settle()
        clock.advance(days=7)

    current = [(fact.subject, fact.slot, fact.value) for fact in vault.memories("slot")]
    mine = " | ".join(f"{slot}: {value}" for subject, slot, value in current if subject == "me")
    for value in ("Ingrid", "Trondheim", "midwife", "shellfish", "Bamse", "Pusur"):
        assert mine.count(value) == 1, mine
    for stale in ("Bergen", "Stavanger", "nurse", "Tromsø", "Naples", *FOODS):
        assert stale not in mine
    assert [slot for _, slot, value in current if value == "liquorice"] == ["dislikes"]
    assert ("Nils", "home", "Tromsø") in current
    assert [value for _, slot, value in current if slot == "allergy"] == ["shellfish"]
    assert max(Counter(current).values()) == 1
    history = {fact.value for fact in vault.memories("slot", "superseded")}
    assert history == {"Bergen", "Stavanger", "nurse", "liquorice"}
    assert {memory.kind for memory in vault.memories(state="faded")} == {"episode"}
    assert len(list(vault.memories(state="held"))) <= 5

    ollama = request.getfixturevalue("scripted_model")
    assert vault.ask("Where do I live?").text
    prompt = prompt_text(ollama.requests[-1])
    assert "Trondheim" in prompt
    assert "Stavanger" not in prompt
    # The scripted server refuses a request that is over the window; the core takes a small part.
    core = ollama.requests[-1]["messages"][0]["content"]
    assert len(core) / 3 < ollama.requests[-1]["options"]["num_ctx"] / 4
