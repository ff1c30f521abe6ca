"""All that `keepsake setup` fetches."""

from keepsake.domain.models import DEFAULT_EMBEDDER, ModelSettings
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models.embedder import fetch_embedder
from keepsake.models.ollama.adding import add_starter
from keepsake.models.ollama.installing import connect_or_install


def set_up(starter: bool, on_progress: OnProgress, cancel: Cancellation) -> None:
    """Fetch the embedder, and with `starter` an Ollama and the starter model, where missing."""
    fetch_embedder(DEFAULT_EMBEDDER, on_progress, cancel)
    if starter:
        add_starter(connect_or_install(ModelSettings(), on_progress, cancel), on_progress, cancel)
