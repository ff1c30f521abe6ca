"""For questions about a year of messages: whether the prompt has all that the answer needs."""

import json
import re
from datetime import timedelta
from pathlib import Path

from keepsake.domain.clock import system_clock
from tests.fakes.ollama import ScriptedOllama, prompt_text
from tests.scores.scratch import scratch_vault

FOLDER = Path(__file__).parent / "lives"
TUNED_ON = ("electrician", "student")


def report(on_miss, path):
    """In a life's text, "{+4}" is the day four days from now. In a need, "|" parts wordings."""
    life, now, complete = json.loads(path.read_text("utf-8")), system_clock(), 0

    def day(found):
        return f"{now + timedelta(int(found[1])):%d %B}".lstrip("0")

    def dated(text):
        return re.sub(r"\{\+(\d+)\}", day, text)

    with (
        ScriptedOllama() as ollama,
        scratch_vault(model=ollama.MODEL, ollama_host=ollama.url) as (vault, _path),
    ):
        for message in life["messages"]:
            vault.record(dated(message["text"]), at=now - timedelta(message["days_ago"]))
        vault.settle()
        for question in life["questions"]:
            text = dated(question["text"])
            "".join(vault.ask(text))
            given = prompt_text(ollama.requests[-1]).replace(text, "").lower()
            lacking = [
                need
                for need in question["needs"]
                if not any(words in given for words in need.lower().split("|"))
            ]
            complete += not lacking
            if lacking:
                on_miss(f"{text} lacks {lacking}")
    yield f"{path.stem}: {complete} of {len(life['questions'])} complete"
