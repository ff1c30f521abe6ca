import hashlib
import threading
import time

import pytest
from huggingface_hub import constants

from keepsake.domain.errors import CancelledError, InvalidInputError, UnavailableError
from keepsake.domain.work import Cancellation
from keepsake.models import hub
from keepsake.models.processes.hub_download import needed_files
from tests.fakes.hub import NAME, serve_hub

FILES = {"model.safetensors": bytes(24 << 20), "config.json": b"{}", "onnx/model.onnx": b"unused"}
SIZE = (24 << 20) + 2


@pytest.fixture
def starts():
    return []


@pytest.fixture
def weights_may_finish(tmp_path, monkeypatch, starts):
    event = threading.Event()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    with serve_hub(FILES, event, starts) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield event


@pytest.fixture
def begun(weights_may_finish, tmp_path):
    """The part of the weights that a cancelled download has left."""
    cancel = Cancellation()
    # Named, not searched for: the download makes and removes folders that a search would trip on.
    digest = hashlib.sha256(FILES["model.safetensors"]).hexdigest()
    part = tmp_path / "hub" / "models--someone--tiny" / "blobs" / f"{digest}.part"

    def cancel_once_written(progress):
        if progress.done > len(FILES["config.json"]):
            deadline = time.monotonic() + 60  # A piece is reported before it is written.
            while not part.stat().st_size and time.monotonic() < deadline:
                time.sleep(0.01)
            cancel.cancel()

    with pytest.raises(CancelledError):
        hub.fetch(NAME, "Step", cancel_once_written, cancel)
    assert hub.cached_folder(NAME) is None
    weights_may_finish.set()
    return part


def test_a_damaged_part_is_refused_and_then_fetched_afresh(begun):
    begun.write_bytes(b"spoilt")
    with pytest.raises(UnavailableError, match="arrived damaged"):
        hub.fetch(NAME, "Step", print, Cancellation())
    folder = hub.fetch(NAME, "Step", print, Cancellation())
    assert (folder / "model.safetensors").read_bytes() == FILES["model.safetensors"]


def test_a_cancelled_download_goes_on_from_where_it_stopped(begun, starts):
    seen, kept = [], begun.stat().st_size
    folder = hub.fetch(NAME, "Step", seen.append, Cancellation())
    assert sorted(path.name for path in folder.iterdir()) == ["config.json", "model.safetensors"]
    assert (folder / "model.safetensors").read_bytes() == FILES["model.safetensors"]
    assert (seen[-1].done, seen[-1].total) == (SIZE, SIZE)
    assert [progress.done for progress in seen] == sorted(progress.done for progress in seen)
    assert starts == [0, kept]
    assert not begun.exists()


def test_an_unknown_name_is_explained(weights_may_finish):
    with pytest.raises(UnavailableError, match="Check the name"):
        hub.fetch("someone/else", "Step", print, Cancellation())
    with pytest.raises(InvalidInputError, match="neither"):
        hub.fetch("/no/such/folder", "Step", print, Cancellation())


def test_one_kind_of_weights_is_fetched_and_the_main_ones_last():
    files = [
        "model.safetensors",
        "pytorch_model.bin",
        "2_Dense/model.safetensors",
        "openvino/openvino_model.bin",
        "modeling_custom.py",
        "vocab.txt",
    ]
    needed = needed_files(files, hub.WEIGHT_SUFFIXES)
    assert needed == ["vocab.txt", "2_Dense/model.safetensors", "model.safetensors"]
    with pytest.raises(ValueError, match="no weights"):
        needed_files(["README.md"], hub.WEIGHT_SUFFIXES)
