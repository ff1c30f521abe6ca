"""Whether an answer far outside the context window reaches the model, against plain top-k.

    python -m tests.benchmarks.long_context locomo10.json [--samples conv-26 ...]

Each LoCoMo conversation is stored as one long chat, whose questions are asked in turn at its end,
and as one long document, whose questions each open a new chat. Ollama is scripted, and its
requests are searched for the evidence. Each baseline may fill as many characters as that whole
request has: with the turns nearest the question, or, ignoring the question, with the last turns.
"""

import argparse
import re
from collections import Counter
from itertools import groupby

from keepsake import Keepsake
from tests.fakes.ollama import ScriptedOllama, prompt_text
from tests.scores import locomo
from tests.scores.baselines import by_cosine
from tests.scores.scratch import PASSPHRASE, scratch_vault

WINDOW = 2048
FORMS = ("chat", "document")
DATE_GIVEN = re.compile(r" \[\w+day \d+ \w+ \d+\]")  # As follows an old "yesterday".
WORDS_AROUND = 4


def plain(text):
    return " ".join(text.lower().split())


def answerable(sample):
    """For each question whose answer stands word for word in its one evidence turn: that answer
    with the words around it in its sentence, if they occur nowhere else."""
    texts = {turn.id: plain(turn.text) for turn in sample.turns}
    found = {}
    for question in (each for each in sample.questions if len(each.evidence) == 1):
        [turn_id] = question.evidence
        answer = re.escape(plain(question.answer).rstrip("."))
        around = rf"(\S+ ){{0,{WORDS_AROUND}}}\S*\b{answer}\b\S*( \S+){{0,{WORDS_AROUND}}}"
        for sentence in re.split(r"(?<=[.!?]) ", texts[turn_id]):
            match = re.search(around, sentence)
            if match and sum(match[0] in text for text in texts.values()) == 1:
                found[question.text] = match[0]
    return found


def fill(vault, path, turns, form):
    if form == "chat":
        for turn in turns:
            vault.record(turn.text, "long", turn.at, speaker=turn.speaker)
    else:
        paragraphs = []
        for day, said in groupby(turns, lambda turn: turn.at.date()):
            paragraphs += [f"## {day}", *(turn.line for turn in said)]
        (file := path.with_name("transcript.md")).write_text("\n\n".join(paragraphs), "utf-8")
        vault.import_path(file)
    vault.settle()


def requests_for(turns, questions, form):
    with scratch_vault() as (vault, path), ScriptedOllama() as ollama:
        fill(vault, path, turns, form)  # With no model, which would be asked about every turn.
        vault.close()
        ollama.context_length = WINDOW
        with Keepsake.open(path, PASSPHRASE, ollama.MODEL, ollama.url) as reopened:
            requests = []
            for question in questions:
                "".join(reopened.ask(question, "long" if form == "chat" else None))
                requests.append(prompt_text(ollama.requests[-1]))
    return requests


def packed(turns, room):
    """Each is dated, as Keepsake's quotations are."""
    taken = []
    for turn in turns:
        line = f"{turn.at.date()} {turn.line}\n"
        if (room := room - len(line)) < 0:
            break
        taken.append(line)
    return "".join(taken)


def measure(sample, form):
    wanted, turns = answerable(sample), sample.turns
    requests = requests_for(turns, wanted, form)
    rankings = by_cosine([turn.line for turn in turns], list(wanted))
    total = Counter()
    for (question, evidence), request, best in zip(wanted.items(), requests, rankings, strict=True):
        room = len(request) - len(question)
        given = {
            "Keepsake": DATE_GIVEN.sub("", request),
            "top-k cosine": packed((turns[position] for position in best), room),
            "the last turns": packed(reversed(turns), room),
        }
        total.update({name: int(evidence in plain(text)) for name, text in given.items()})
        total.update(questions=1, room=room)
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    locomo.add_arguments(parser)
    options = parser.parse_args()
    for form in FORMS:
        total = Counter()
        for sample in locomo.load(options.file, options.samples):
            total.update(measure(sample, form))
        count, room = total.pop("questions"), total.pop("room")
        reached = ", ".join(f"{name} {number}" for name, number in total.items())
        print(f"{form}, {count} questions, {room // count} characters each: {reached}", flush=True)


if __name__ == "__main__":
    main()
