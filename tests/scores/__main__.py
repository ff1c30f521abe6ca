"""How well Keepsake recalls, learns and screens, through its public interface.

python -m tests.scores recall locomo10.json [--samples conv-26 ...] [--misses]
python -m tests.scores learning [FILE] [--model NAME --ollama-host URL] [--misses]
python -m tests.scores life [NAME ...] [--model NAME --ollama-host URL] [--misses]
python -m tests.scores screening [FOLDER OF ORDINARY DOCUMENTS] [--misses]
"""

import argparse
from functools import partial

from tests.scores import learning, life, locomo, recall, screening


def main():
    parser = argparse.ArgumentParser("python -m tests.scores", description=__doc__.splitlines()[0])
    scorers = parser.add_subparsers(dest="scorer", required=True)
    for name in ("recall", "learning", "life", "screening"):
        scorers.add_parser(name).add_argument("--misses", action="store_true", help="list them")
    locomo.add_arguments(scorers.choices["recall"])
    scorers.choices["learning"].add_argument("file", nargs="?", default=learning.STORIES)
    for flag in ("--model", "--ollama-host"):
        scorers.choices["learning"].add_argument(flag)
        scorers.choices["life"].add_argument(flag)
    scorers.choices["life"].add_argument("names", nargs="*", default=life.TUNED_ON)
    scorers.choices["screening"].add_argument("folder", nargs="?")
    options = parser.parse_args()
    on_miss = print if options.misses else lambda _line: None
    if options.scorer == "recall":
        lines = recall.report(locomo.load(options.file, options.samples), on_miss)
    elif options.scorer == "learning":
        cases = list(learning.cases(learning.FOLDER / options.file))
        lines = learning.report(
            on_miss, cases, model=options.model, ollama_host=options.ollama_host
        )
    elif options.scorer == "life":
        report = life.report
        if options.model:
            report = partial(
                life.report_answers, model=options.model, ollama_host=options.ollama_host
            )
        paths = [life.FOLDER / f"{name}.json" for name in options.names]
        lines = [line for path in paths for line in report(on_miss, path)]
    elif options.folder:
        lines = screening.report_ordinary(on_miss, options.folder)
    else:
        lines = screening.report(on_miss)
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
