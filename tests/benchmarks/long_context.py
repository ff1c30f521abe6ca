"""Facts planted far outside a 2,048-token window: how many reach the model, and are answered.

    python -m tests.benchmarks.long_context [--misses]

Twenty are in a conversation of 50,000 tokens, and are asked for at its end. Twenty are in a PDF of
100 pages, and each is asked for in a new conversation. Plain truncation gives the same model as
much of the end of the same text as fits.
"""

import re
import sys
from collections import Counter
from textwrap import wrap

from keepsake.domain.models import ChatRequest, Message
from tests.benchmarks import planted
from tests.benchmarks.starter_vault import REPLY_TOKENS, starter_vault
from tests.exchange.samples import pdf

WINDOW = 2048
CONVERSATION_TOKENS = 50_000
PAGES = 100
TRUNCATED_CHARACTERS = 7000  # About 1,600 tokens, which is what Keepsake allows its own prompts.


def says(text, fact):
    return bool(re.search(rf"(?<![\w-]){fact.answer}\b(?!-)", text.replace(",", ""), re.IGNORECASE))


def scored(fact, request, answer):
    prompt = "\n".join(message.content for message in request.messages)
    return Counter(reached=fact.sentence in prompt, right=says(answer, fact))


def by_keepsake(bench, facts, conversation):
    total = Counter()
    for fact in facts:
        answer = bench.vault.ask(fact.question, conversation).text
        score = scored(fact, bench.requests[-1], answer)
        total.update(score)
        if "--misses" in sys.argv and not all(score.values()):
            print(f"{bench.requests[-1].messages[-1].content}\n=> {answer}\n", flush=True)
    return total


def by_truncation(bench, facts, messages):
    while sum(len(message.content) for message in messages) > TRUNCATED_CHARACTERS:
        messages = messages[1:]
    total = Counter()
    for fact in facts:
        request = ChatRequest((*messages, Message("user", fact.question)), REPLY_TOKENS)
        total.update(scored(fact, request, "".join(chunk.text for chunk in bench.send(request))))
    return total


def main():
    turns = planted.conversation(CONVERSATION_TOKENS, planted.SAID)
    pages = planted.pages(PAGES, planted.WRITTEN)
    history = [Message("assistant" if n % 2 else "user", text) for n, text in enumerate(turns)]
    with starter_vault() as bench:
        bench.record(turns, "long")
        (handbook := bench.folder / "handbook.pdf").write_bytes(
            pdf(*(wrap(page, 95) for page in pages))
        )
        bench.vault.import_path(handbook)
        bench.vault.settle()
        bench.choose_model(WINDOW)
        results = {
            "conversation": (
                by_keepsake(bench, planted.SAID, "long"),
                by_truncation(bench, planted.SAID, history),
            ),
            "document": (
                by_keepsake(bench, planted.WRITTEN, None),
                by_truncation(bench, planted.WRITTEN, [Message("user", page) for page in pages]),
            ),
        }
    results["both"] = [sum(column, Counter()) for column in zip(*results.values(), strict=True)]
    for source, (ours, plain) in results.items():
        print(
            f"{source}: {ours['reached']} reached the request, {ours['right']} right; "
            f"by truncation {plain['reached']} and {plain['right']}"
        )


if __name__ == "__main__":
    main()
