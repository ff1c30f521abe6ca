"""The helper that downloads a model's files from Hugging Face into its shared cache."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock
from huggingface_hub import HfApi, RepoFile, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils.tqdm import tqdm

from keepsake.models.processes.child import Channel

_SETTINGS_SUFFIXES = {".json", ".txt", ".model"}
_SHA256 = re.compile("[0-9a-f]{64}")
_OTHER_RUNTIMES = {"onnx", "openvino", "runs"}


def serve(channel: Channel) -> None:
    request = channel.only_request()
    name = request["name"]
    entries = HfApi().list_repo_tree(name, recursive=True)
    sizes = {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}
    files = needed_files(list(sizes), request["weights"])
    total, finished = sum(sizes[file] for file in files), 0

    class Report(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.received = options.get("initial", 0)

        def update(self, count: float | None = 1) -> None:
            self.received += int(count or 0)
            channel.send(done=min(finished + self.received, total), total=total)

    for file in files:
        channel.send(done=finished, total=total)
        if PurePosixPath(file).suffix in request["weights"]:
            _fetch_resuming(name, file, Report)
        hf_hub_download(name, file)
        finished += sizes[file]
    channel.send(done=total, total=total, finished=True)


def _fetch_resuming(name: str, file: str, report: type[tqdm]) -> None:
    """Put the file where the hub's library looks first. Its own downloads never resume."""
    url = hf_hub_url(name, file)
    about = get_hf_file_metadata(url)
    if not _SHA256.fullmatch(about.etag or ""):
        return  # Only small files have another kind of name.
    blob = Path(
        HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"), "blobs", about.etag or ""
    )
    if blob.exists():
        return
    blob.parent.mkdir(parents=True, exist_ok=True)
    part = blob.with_suffix(".part")
    with FileLock(blob.with_suffix(".lock")):
        with part.open("a+b") as begun:
            http_get(
                url, begun, resume_size=begun.tell(), expected_size=about.size, tqdm_class=report
            )
            begun.seek(0)
            is_whole = hashlib.file_digest(begun, "sha256").hexdigest() == blob.name
        if not is_whole:
            part.unlink()
            raise ValueError(f"{file} arrived damaged")
        part.replace(blob)


def needed_files(files: list[str], weight_suffixes: list[str]) -> list[str]:
    """Settings, then one kind of weights. The main ones come last, and so mark it complete."""
    paths = [p for p in map(PurePosixPath, files) if p.parts[0] not in _OTHER_RUNTIMES]
    for suffix in weight_suffixes:
        weights = [p for p in paths if p.suffix == suffix and "model" in p.stem]
        if weights:
            weights = [p for p in weights if "openvino" not in p.stem]
            settings = [p for p in paths if p.suffix in _SETTINGS_SUFFIXES]
            return [str(p) for p in settings + sorted(weights, key=lambda p: -len(p.parts))]
    raise ValueError("it has no weights that PyTorch can load")
