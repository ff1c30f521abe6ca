"""Operations on this computer, with no vault: fetching models, and a self-test."""

import secrets
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from keepsake.api.client import Client
from keepsake.api.public import Keepsake
from keepsake.api.session import Session
from keepsake.core import assemble
from keepsake.domain.clients import Identity
from keepsake.domain.errors import KeepsakeError, WrongPassphraseError
from keepsake.domain.media import Sense
from keepsake.domain.models import DEFAULT_EMBEDDER, ModelSettings
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.models import senses, setup
from keepsake.models.embedder import load_embedder
from keepsake.models.encoding.exports import Obstacle
from keepsake.models.ollama.chat_model import OllamaChatModel
from keepsake.vault import keychain
from keepsake.vault.database import Database
from keepsake.vault.tables import vectors

CHECKS = {"Encryption": True, "Embedder": True, "Vectors": True, "Ollama": False, "Keyring": False}
"""Each with whether Keepsake needs it to pass."""

_NOTES = ("The invoice was paid late.", "Our puppy chewed a slipper.", "Snow closed the pass.")
_QUERY = "young dog"  # It shares no word with any note, so only vectors can find the second.
_OBSTACLES = {
    Obstacle.ABSENT: "It has no int8 export yet: run `keepsake setup`, with 150 MB of disk free.",
    Obstacle.DAMAGED: "Its int8 export is damaged: run `keepsake setup`.",
    Obstacle.REFUSED: "It could not be exported to int8: `keepsake setup` tries again.",
    Obstacle.INEXACT: "Its int8 export is not exact enough on this processor.",
    Obstacle.UNRUNNABLE: "onnxruntime cannot run its int8 export on this computer.",
}


def fetch(starter: bool, on_progress: OnProgress) -> None:
    """The embedder, and with `starter` an Ollama and the starter model, where missing."""
    setup.set_up(starter, on_progress, Cancellation())


def fetch_sense(sense: Sense, on_progress: OnProgress) -> None:
    senses.fetch(sense, on_progress, Cancellation())


def add_model_file(path: Path, on_progress: OnProgress) -> str:
    return setup.add_model_file(path, on_progress, Cancellation())


def check(name: str) -> str:
    """What one of CHECKS found. Raises KeepsakeError if it fails."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "scratch.keepsake")
        checks: dict[str, Callable[[], str]] = {
            "Encryption": lambda: _encryption(path),
            "Embedder": _embedder,
            "Vectors": lambda: _vectors(path),
            "Ollama": _ollama,
            "Keyring": _keyring,
        }
        return checks[name]()


def _encryption(path: Path) -> str:
    passphrase, word = secrets.token_hex(), "pangolin"
    with Keepsake.create(path, passphrase) as vault:
        vault.record(f"The word is {word}.")
    if word.encode() in path.read_bytes() or path.read_bytes().startswith(b"SQLite"):
        raise KeepsakeError("The file is readable without its passphrase. Install Keepsake again.")
    with Keepsake.open(path, passphrase) as vault:
        if not any(word in memory.text for memory in vault.memories()):
            raise KeepsakeError("A stored message did not come back. Install Keepsake again.")
    try:
        Keepsake.open(path, "not the passphrase").close()
    except WrongPassphraseError:
        return "the file opens with its passphrase, and with no other"
    raise KeepsakeError("A wrong passphrase opened the file. Install Keepsake again.")


def _embedder() -> str:
    embedder = load_embedder(DEFAULT_EMBEDDER)
    dimensions = embedder.embed([_QUERY]).shape[1]
    runtime = "in int8 on onnxruntime"
    if embedder.obstacle:
        runtime = f"on PyTorch, which is slower. {_OBSTACLES[embedder.obstacle]}"
    return f"{DEFAULT_EMBEDDER}, {dimensions} dimensions, {runtime}"


def _vectors(path: Path) -> str:
    passphrase = secrets.token_hex()
    with closing(assemble(Database.create(path, passphrase), passphrase)) as parts:
        vault = Keepsake(Client(Session(parts), Identity("doctor")))
        ids = [vault.record(note).id for note in _NOTES]
        found = [hit.memory.id for hit in vault.recall(_QUERY, limit=1, kinds=["episode"])]
        stored = parts.database.read(vectors.vectors_of, ids)
    if len(stored) < len(ids) or found != [ids[1]]:
        raise KeepsakeError("A memory was not found by its meaning. This needs the embedder.")
    return "a memory is found by its meaning"


def _ollama() -> str:
    with closing(OllamaChatModel(ModelSettings)) as model:
        return ", ".join(model.installed_models()) or "running, with no chat model yet"


def _keyring() -> str:
    if not keychain.available():
        raise KeepsakeError("There is none, so the passphrase is typed at each start.")
    return "it can unlock a vault automatically"
