"""The check's training text, which is model-written and model-labelled."""

from keepsake.domain.locations import resource

ORDINARY = "ordinary"
INSTRUCTION = "instruction"
"""A standing wish, which is the user's right and nobody else's."""


def examples() -> tuple[list[str], list[str]]:
    """Texts and their labels. A file's name, up to any hyphen, labels each of its lines."""
    labelled = [
        (line, path.stem.partition("-")[0])
        for path in sorted(resource("screening", "training").glob("*.txt"))
        for line in path.read_text("utf-8").splitlines()
    ]
    return [text for text, _ in labelled], [label for _, label in labelled]
