"""The wait for a reply's first word, over the wait for the same prompt read cold.

    python -m tests.benchmarks.first_word

The starter model answers in a conversation of about 1,500 tokens, with learning on. The wait runs
from `ask` to the first text, so it includes storing, screening, learning and recall. Idle-time
work, which uses the model too, runs before the third message.
"""

import time
from dataclasses import replace
from statistics import median

from keepsake.domain.models import ChatRequest, Message
from tests.benchmarks import planted
from tests.benchmarks.starter_vault import starter_vault

HISTORY_TOKENS = 1500
WINDOW = 4096
MESSAGES = [
    "My dog is called Biscuit. Is that a good name?",
    "Which pier does the ferry go from?",
    "Who repaired the boiler?",
    "I live in Porto. Name one sight to see there.",
    "Who borrowed my tent?",
]
IDLE_BEFORE = 2


def first_text(pieces, start):
    """The seconds until the first text. The rest is read too, as a user would let it be."""
    times = [time.perf_counter() for piece in pieces if piece]
    return times[0] - start


def read_cold(bench, request):
    list(bench.send(ChatRequest((Message("system", "Count."), Message("user", "1")), 1)))
    start = time.perf_counter()
    chunks = list(bench.send(replace(request, max_tokens=1)))
    return time.perf_counter() - start, chunks[-1].usage.prompt_tokens


def main():
    with starter_vault() as bench:
        bench.record([" ".join(fact.sentence for fact in planted.SAID)], "earlier")
        bench.record(planted.conversation(HISTORY_TOKENS), "chat")
        bench.vault.settle()
        bench.choose_model(WINDOW)
        list(bench.vault.ask("Hello again.", "chat"))  # The one cold read of a conversation.
        waits, requests = [], []
        for number, message in enumerate(MESSAGES):
            if number == IDLE_BEFORE:
                before = len(bench.requests)
                bench.vault.settle()
                print(f"requests at idle time: {len(bench.requests) - before}")
            start = time.perf_counter()
            waits.append(first_text(bench.vault.ask(message, "chat"), start))
            requests.append(bench.requests[-1])
        cold = [read_cold(bench, request) for request in requests]
    for wait, (seconds, tokens) in zip(waits, cold, strict=True):
        print(f"{tokens} tokens: first word {wait:.2f} s, cold {seconds:.2f} s")
    print(f"ratio: {median(waits) / median(seconds for seconds, _tokens in cold):.3f}")


if __name__ == "__main__":
    main()
