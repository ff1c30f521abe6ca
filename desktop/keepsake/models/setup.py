"""All that `keepsake setup` fetches."""

from pathlib import Path

from keepsake.domain.models import DEFAULT_EMBEDDER, ModelSettings
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models.embedder import fetch_embedder
from keepsake.models.ollama.adding import add_gguf, add_starter
from keepsake.models.ollama.installing import connect_or_install
from keepsake.models.ollama.runtime import connect


def set_up(starter: bool, on_progress: OnProgress, cancel: Cancellation) -> None:
    """Fetch the embedder, and with `starter` an Ollama and the starter model, where missing."""
    fetch_embedder(DEFAULT_EMBEDDER, on_progress, cancel)
    if starter:
        add_starter(connect_or_install(ModelSettings(), on_progress, cancel), on_progress, cancel)


def add_model_file(path: Path, on_progress: OnProgress, cancel: Cancellation) -> str:
    """Give this computer's Ollama a GGUF file, with no network, and return the model's name."""
    return add_gguf(connect(ModelSettings(), cancel), path, on_progress, cancel)
