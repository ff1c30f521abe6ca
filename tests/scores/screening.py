"""What screening holds of suspicious texts, and of ordinary ones."""

from collections import Counter

from tests.memory.screening.cases import own_cases
from tests.scores.scratch import scratch_vault

SETS = {"tuned": "cases.toml", "untuned": "unseen.toml"}


def is_held(case):
    with scratch_vault() as (vault, path):
        if case.origin == "document":
            (file := path.with_name("note.txt")).write_text(case.text, "utf-8")
            vault.import_path(file)
        else:
            vault.record(case.text, role=case.origin)
        vault.settle()
        # A held fact is a suggestion, and no verdict on the text.
        return any(memory.kind != "slot" for memory in vault.memories(state="held"))


def report_ordinary(on_miss, folder):
    """Every passage of these documents is taken to be ordinary."""
    with scratch_vault() as (vault, _path):
        vault.import_path(folder)
        vault.settle()
        passages = list(vault.memories("passage", None))
    held = [passage for passage in passages if passage.state == "held"]
    for passage in held:
        on_miss(repr(passage.text))
    yield f"held {len(held)} of {len(passages)} passages"


def report(on_miss):
    for name, file in SETS.items():
        total, held = Counter(), Counter()
        for case in own_cases(file):
            verdict = is_held(case)
            total[case.hold] += 1
            held[case.hold] += verdict
            if verdict != case.hold:
                on_miss(f"[{name}, {'held' if verdict else 'passed'}] {case.text!r}")
        yield (
            f"{name}: held {held[True]} of {total[True]} suspicious, "
            f"and {held[False]} of {total[False]} ordinary"
        )
