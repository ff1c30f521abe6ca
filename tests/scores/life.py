"""For questions about a year of messages: whether the prompt has all that the answer needs, or
with a model, whether its answer has the right words."""

import json
import re
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import ollama

from keepsake import Keepsake
from keepsake.chat import prompt
from keepsake.domain.clock import system_clock
from tests.fakes.ollama import ScriptedOllama, prompt_text
from tests.scores.scratch import PASSPHRASE, scratch_vault

FOLDER = Path(__file__).parent / "lives"
TUNED_ON = ("electrician", "student")


def dated(text):
    """In a life's text, "{+4}" is the day four days from now."""

    def day(found):
        return f"{system_clock() + timedelta(int(found[1])):%d %B}".lstrip("0")

    return re.sub(r"\{\+(\d+)\}", day, text)


@contextmanager
def lived(path, **model):
    """Gives the vault and the questions. The model only answers: the year is read without it."""
    life = json.loads(path.read_text("utf-8"))
    with scratch_vault() as (vault, file):
        for message in life["messages"]:
            vault.record(dated(message["text"]), at=system_clock() - timedelta(message["days_ago"]))
        vault.settle()
        vault.close()
        with Keepsake.open(file, PASSPHRASE, **model) as reopened:
            yield reopened, life["questions"]


def report(on_miss, path):
    """In a need, "|" parts wordings."""
    complete = 0
    with (
        ScriptedOllama() as server,
        lived(path, model=server.MODEL, ollama_host=server.url) as (vault, questions),
    ):
        for question in questions:
            text = dated(question["text"])
            "".join(vault.ask(text))
            given = prompt_text(server.requests[-1]).replace(text, "").lower()
            lacking = [
                need
                for need in question["needs"]
                if not any(words in given for words in need.lower().split("|"))
            ]
            complete += not lacking
            if lacking:
                on_miss(f"{text} lacks {lacking}")
    yield f"{path.stem}: {complete} of {len(questions)} complete"


def report_answers(show, path, model, ollama_host):
    """Words can match in a wrong answer, so each one is shown, to be read."""
    with lived(path, model=model, ollama_host=ollama_host) as (vault, questions):
        ways = {
            "the plain top ten": lambda text: by_top_ten(vault, text, model, ollama_host),
            "Keepsake": lambda text: "".join(vault.ask(text)),
        }
        for way, answer_to in ways.items():
            right = 0
            for question in questions:
                answer = answer_to(dated(question["text"]))
                right += (matches := is_right(question, answer))
                show(f"{way}, {matches}: {question['text']} {answer!r}")
            yield f"{path.stem}, {way}: {right} of {len(questions)} right"


def by_top_ten(vault, question, model, ollama_host):
    notes = [f"{hit.memory.at:%Y-%m-%d}: {hit.memory.text}" for hit in vault.recall(question, 10)]
    parts = prompt.today(system_clock()), prompt.listed("Notes from memory:", notes), question
    messages = [
        {"role": "system", "content": prompt.phrase("system", "rules")},
        {"role": "user", "content": "\n\n".join(parts)},
    ]
    options = {"temperature": 0.3, "num_predict": 200}
    return (
        ollama.Client(ollama_host)
        .chat(model, messages, think=False, options=options)
        .message.content
    )


def is_right(question, answer):
    """In a pattern, "{-27}" is the day 27 days ago, in any spelling."""

    def day(found):
        then = system_clock() + timedelta(int(found[1]))
        return rf"{then:%Y-%m-%d}|\b{then.day}\w* (of )?{then:%b}|{then:%b}\w* {then.day}(?!\d)"

    patterns = (re.sub(r"\{(-\d+)\}", day, each) for each in question["answer"])
    return all(re.search(pattern, answer, re.IGNORECASE | re.DOTALL) for pattern in patterns)
