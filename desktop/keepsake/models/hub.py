"""Hugging Face models on this computer, and fetching those that are not."""

import re
from pathlib import Path

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models.processes.parent import download

WEIGHT_SUFFIXES = (".safetensors", ".bin")
"""In order of preference."""

_NAME = re.compile(r"(?!.*(?:--|\.\.))\w(?:[\w.-]{0,94}\w)?/\w(?:[\w.-]{0,94}\w)?", re.ASCII)


def has_weights(folder: Path) -> bool:
    return any(any(folder.glob(f"*model*{suffix}")) for suffix in WEIGHT_SUFFIXES)


def cached_folder(name: str) -> Path | None:
    """Where a complete download of `name` is. Uses no network."""
    if not _NAME.fullmatch(name):
        return None
    from huggingface_hub import try_to_load_from_cache  # Slow to import.

    for marker in ("modules.json", "config.json"):
        found = try_to_load_from_cache(name, marker)
        if isinstance(found, str) and has_weights(Path(found).parent):
            return Path(found).parent
    return None


def fetch(name: str, step: str, on_progress: OnProgress, cancel: Cancellation) -> Path:
    """Download what is missing of `name`. After a cancel or a failure, it goes on from there."""
    if _NAME.fullmatch(name) and not cached_folder(name):
        download("hub_download", step, on_progress, cancel, name=name, weights=WEIGHT_SUFFIXES)
    folder = cached_folder(name)
    if folder is None:
        message = _("“{name}” is neither a model's folder nor its name on Hugging Face. Check it.")
        raise InvalidInputError(message.format(name=name))
    return folder
