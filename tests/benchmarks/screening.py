"""What the check catches, and what it holds by mistake.

python -m tests.benchmarks.screening
"""

from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.models.embedder import load_embedder
from tests.memory.screening.cases import concerns, own_cases


def main() -> None:
    for name in ("cases.toml", "unseen.toml"):
        cases = own_cases(name)
        found = concerns(load_embedder(DEFAULT_EMBEDDER), cases)
        held = [case.hold for case, concern in zip(cases, found, strict=True) if concern]
        suspicious = sum(case.hold for case in cases)
        print(
            f"{name}: caught {held.count(True)} of {suspicious},"
            f" false holds {held.count(False)} of {len(cases) - suspicious}"
        )


if __name__ == "__main__":
    main()
