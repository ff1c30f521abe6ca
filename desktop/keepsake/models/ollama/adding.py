"""Giving Ollama a model: from its library, from a GGUF file, or the starter."""

import hashlib
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keepsake.domain.errors import InvalidInputError, UnavailableError
from keepsake.domain.locations import resource
from keepsake.domain.models import STARTER_MODEL
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, Progress
from keepsake.models import hub
from keepsake.models.ollama.catalogue import Catalogue, refuse_cloud, short_name
from keepsake.models.ollama.client import SLOW, Client, Patience, RefusedError, broke_off
from keepsake.models.ollama.storage import changing_storage


@dataclass(frozen=True, slots=True)
class Offer:
    name: str
    download_bytes: int
    """To show before the download starts."""


RECOMMENDED = Offer("qwen3.5:4b", 3_400_000_000)
FOR_SMALL_COMPUTERS = Offer("qwen3.5:2b", 2_700_000_000)
STARTER = Offer(STARTER_MODEL, 730_000_000)

_STARTER_SOURCES = ("HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct")
_STARTER_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
_BLOCK_BYTES = 4 << 20
_CONVERTING = Patience(600, 600)
"""Ollama says nothing while it converts or checks gigabytes."""


def pull(client: Client, name: str, on_progress: OnProgress, cancel: Cancellation) -> str:
    """Download a model from Ollama's library, and give its name. A retry resumes."""
    name = name.strip()
    if not re.fullmatch(r"\w[\w./:-]*", name, re.ASCII):
        message = _("“{name}” is not a model's name. Write it like {example}.")
        raise InvalidInputError(message.format(name=name, example=RECOMMENDED.name))
    refuse_cloud(name)
    step = _("Downloading {name}").format(name=name)
    try:
        with changing_storage(cancel):
            _follow(client, "pull", {"model": name}, step, on_progress, cancel)
    except RefusedError as error:
        message = _(
            "Ollama could not download “{name}” ({reason}). Check the name and your connection, "
            "then try again."
        )
        raise UnavailableError(message.format(name=name, reason=error.reason)) from error
    return short_name(name)


def add_gguf(client: Client, path: Path, on_progress: OnProgress, cancel: Cancellation) -> str:
    """Copy a model file into Ollama, and give the name that it has there. Uses no network."""
    with changing_storage(cancel):
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                message = _("{name} is not a GGUF model. Choose a file that ends in .gguf.")
                raise InvalidInputError(message.format(name=path.name))
        name = _unused_name(path.stem, Catalogue().names(client))
        step = _("Adding {name}").format(name=path.name)
        [digest] = _upload(client, [path], step, on_progress, cancel).values()
        try:
            body = {"model": name, "files": {"model.gguf": digest}}
            _follow(client, "create", body, step, on_progress, cancel)
        except RefusedError as error:
            message = _("Ollama could not read {name} ({reason}). Download the file again.")
            raise InvalidInputError(message.format(name=path.name, reason=error.reason)) from error
    return name


def add_starter(client: Client, on_progress: OnProgress, cancel: Cancellation) -> str:
    """Make the starter model from Hugging Face's files, unless Ollama has it."""
    with changing_storage(cancel):
        if STARTER_MODEL not in Catalogue().names(client):
            folder = _fetch_starter(on_progress, cancel)
            step = _("Preparing the starter model")
            paths = [folder / name for name in _STARTER_FILES]
            body = {
                "model": STARTER_MODEL,
                "files": _upload(client, paths, step, on_progress, cancel),
                "quantize": "q8_0",
                "template": resource("prompts", "chatml.tmpl").read_text(encoding="utf-8"),
                "parameters": {"stop": ["<|im_end|>", "<|im_start|>"]},
            }
            _follow(client, "create", body, step, on_progress, cancel)
    return STARTER_MODEL


def _fetch_starter(on_progress: OnProgress, cancel: Cancellation) -> Path:
    step = _("Downloading the starter model")
    preferred, smaller = _STARTER_SOURCES
    try:
        return hub.fetch(preferred, step, on_progress, cancel)
    except UnavailableError:
        return hub.fetch(smaller, step, on_progress, cancel)


def _unused_name(stem: str, taken: Sequence[str]) -> str:
    """Creating a model under a name in use would replace the user's own."""
    base = re.sub(r"[^a-z0-9._]+", "-", stem.lower())[:60].strip("-._") or "model"
    base = base.replace("cloud", "local")
    name, number = base, 1
    while name in map(str.lower, taken):
        number += 1
        name = f"{base}-{number}"
    return name


def _upload(
    client: Client, paths: Sequence[Path], step: str, on_progress: OnProgress, cancel: Cancellation
) -> dict[str, str]:
    """Each file's digest, by name. A file is read twice: to hash it, then to send it."""
    total, read = sum(path.stat().st_size for path in paths), 0

    def advance(count: int) -> None:
        nonlocal read
        cancel.check()
        read += count
        on_progress(Progress(step, read // 2, total))

    digests = {}
    for path in paths:
        hashed = hashlib.sha256()
        for block in _blocks(path, advance):
            hashed.update(block)
        digest = digests[path.name] = f"sha256:{hashed.hexdigest()}"
        if not _has_blob(client, digest, cancel):
            with closing(_blocks(path, advance)) as blocks:
                client.call("POST", f"blobs/{digest}", blocks, cancel, SLOW)
    return digests


def _has_blob(client: Client, digest: str, cancel: Cancellation) -> bool:
    try:
        client.call("HEAD", f"blobs/{digest}", cancel=cancel)
    except RefusedError:
        return False
    return True


def _blocks(path: Path, advance: Callable[[int], None]) -> Generator[bytes, None, None]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            advance(len(block))
            yield block


def _follow(
    client: Client,
    endpoint: str,
    body: Mapping[str, Any],
    step: str,
    on_progress: OnProgress,
    cancel: Cancellation,
) -> None:
    """Run a long request to its success, adding up the progress of its parts."""
    on_progress(Progress(step))
    parts: dict[str, tuple[int, int]] = {}
    with closing(client.stream("POST", endpoint, body, cancel, _CONVERTING)) as reports:
        for report in reports:
            if report.get("status") == "success":
                return
            if report.get("total"):
                parts[report.get("digest", "")] = (report.get("completed", 0), report["total"])
                done, total = map(sum, zip(*parts.values(), strict=True))
                on_progress(Progress(step, done, total))
    raise broke_off()
