"""Finding out what this computer lacks, and fetching it: for the wizard and `keepsake setup`."""

from dataclasses import dataclass, replace
from pathlib import Path

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.models import DEFAULT_EMBEDDER, STARTER_MODEL, ModelSettings
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models.embedder import embedder_is_fetched, fetch_embedder
from keepsake.models.ollama import adding, runtime
from keepsake.models.ollama.catalogue import Catalogue, short_name
from keepsake.models.ollama.installing import connect_or_install

ModelSource = str | Path
"""A model's name, or a GGUF file."""


@dataclass(frozen=True, slots=True)
class Survey:
    embedder_missing: bool
    chosen: str | None
    models: tuple[str, ...] = ()
    ollama_missing: bool = False
    problem: str = ""
    """Why Ollama or the chosen model cannot be used."""


def survey(settings: ModelSettings) -> Survey:
    """Starts Ollama if it is installed, and downloads nothing."""
    found = Survey(not embedder_is_fetched(DEFAULT_EMBEDDER), settings.model)
    catalogue = Catalogue()
    try:
        client = runtime.connect(settings)
        found = replace(found, models=tuple(catalogue.names(client)))
        if settings.model:
            catalogue.describe(client, settings.model, settings.context_tokens)
    except KeepsakeError as error:
        missing = isinstance(error, runtime.OllamaMissingError)
        return replace(found, ollama_missing=missing, problem=str(error))
    return found


def obtain(
    source: ModelSource | None,
    settings: ModelSettings,
    on_progress: OnProgress,
    cancel: Cancellation,
) -> str | None:
    """Fetch what is missing of the embedder, Ollama and the model. Gives the model's name."""
    fetch_embedder(DEFAULT_EMBEDDER, on_progress, cancel)
    if source is None:
        return None
    client = connect_or_install(settings, on_progress, cancel)
    if isinstance(source, Path):
        return adding.add_gguf(client, source, on_progress, cancel)
    if source == STARTER_MODEL:
        return adding.add_starter(client, on_progress, cancel)
    if short_name(source) in Catalogue().names(client):
        return short_name(source)
    return adding.pull(client, source, on_progress, cancel)


def set_up(starter: bool, on_progress: OnProgress, cancel: Cancellation) -> None:
    """Fetch the embedder, and with `starter` an Ollama and the starter model, where missing."""
    obtain(STARTER_MODEL if starter else None, ModelSettings(), on_progress, cancel)


def add_model_file(path: Path, on_progress: OnProgress, cancel: Cancellation) -> str:
    """Give this computer's Ollama a GGUF file, with no network, and return the model's name."""
    return adding.add_gguf(runtime.connect(ModelSettings(), cancel), path, on_progress, cancel)
