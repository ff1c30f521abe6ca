"""Reading pictures and speech, beside the bare libraries: `python -m tests.benchmarks.perceiving`.

Keepsake's clock runs from kept files to embedded and screened passages. Each model is loaded
before its clock starts, and the two sides take turns.
"""

import argparse
import tempfile
import textwrap
import time
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from rapidocr import RapidOCR
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from keepsake.core import assemble
from keepsake.domain.jobs import JobKind
from keepsake.domain.media import SAMPLES_A_SECOND, Sense
from keepsake.domain.memories import stands_for_file
from keepsake.domain.work import Cancellation
from keepsake.models import hub, sound
from keepsake.vault.database import Database
from tests.benchmarks.big_vault import PASSPHRASE
from tests.importing.samples import stored
from tests.media import samples
from tests.serialising import public

WORDS = [word for word in " ".join(topics.values()).split() if word.rstrip(".,").isalpha()]


def prose(number, words):
    return " ".join(WORDS[number * 500 :][:words])


def photo(number):
    """A label, or every other time a letter."""
    lines = textwrap.wrap(prose(number, (20, 150)[number % 2]), 60)
    return samples.photographed(samples.drawn(lines, (1200, 900)))


def memo(number):
    return samples.wav(samples.voice(prose(number, 200)))


def bare_recognition():
    engine = RapidOCR(params={"Global.log_level": "critical"})
    return lambda data: " ".join(engine(data).txts)


def bare_transcription():
    folder = hub.cached_folder(Sense.SPEECH)
    model = WhisperForConditionalGeneration.from_pretrained(folder).eval()
    processor = WhisperProcessor.from_pretrained(folder)

    def transcribe(data):
        heard = np.frombuffer(sound.decoded(data)[0], np.int16) / np.float32(2**15)
        whole = {"truncation": False, "padding": "longest", "return_attention_mask": True}
        given = processor(heard, sampling_rate=SAMPLES_A_SECOND, return_tensors="pt", **whole)
        tokens = model.generate(**given, return_timestamps=True)
        return processor.batch_decode(tokens, skip_special_tokens=True)[0]

    return transcribe


def compare(name, make, bare, rounds, batch):
    seconds, words = np.zeros(2), np.zeros(2, int)
    with tempfile.TemporaryDirectory() as folder:
        parts = assemble(Database.create(Path(folder, "a.keepsake"), PASSPHRASE), PASSPHRASE)
        with public(parts) as vault:

            def stored_words():
                passages = (
                    m
                    for m in stored(parts.database)
                    if m.kind == "passage" and not stands_for_file(m)
                )
                return sum(len(passage.text.split()) for passage in passages)

            for turn in range(rounds + 1):  # The first only loads the models.
                files = [make(turn * batch + number) for number in range(batch if turn else 1)]
                for number, data in enumerate(files):
                    parts.importer.import_pasted(f"{turn}-{number}", data, Cancellation())
                undescribed = "DELETE FROM jobs WHERE kind = ?", [JobKind.DESCRIBE]
                parts.database.write(lambda tx, call=undescribed: tx.execute(*call))
                before, started = stored_words(), time.perf_counter()
                vault.settle()
                settled = time.perf_counter()
                texts = [bare(data) for data in files]
                if turn:
                    seconds += settled - started, time.perf_counter() - settled
                    words += stored_words() - before, len(" ".join(texts).split())
    print(
        f"{rounds * batch} {name}: {seconds[0]:.1f} s for {words[0]} words; bare, "
        f"{seconds[1]:.1f} s for {words[1]}; share of the bare rate {seconds[1] / seconds[0]:.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    compare("photos", photo, bare_recognition(), rounds, batch=4)
    compare("recordings", memo, bare_transcription(), rounds, batch=1)


if __name__ == "__main__":
    main()
