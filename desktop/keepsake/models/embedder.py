"""Turning text into vectors with a sentence-transformers model, by its int8 export if it has one.

The model runs in a helper process: loading it holds the interpreter's lock for long enough to
freeze a window.
"""

import atexit
import base64
import hashlib
import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from keepsake.domain.errors import CancelledError, UnavailableError
from keepsake.domain.locations import resource
from keepsake.domain.models import Vectors
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, Progress
from keepsake.models import hub
from keepsake.models.encoding import exports
from keepsake.models.encoding.exports import Obstacle
from keepsake.models.priority_lock import PriorityLock
from keepsake.models.processes.parent import Helper, HelperError, run_with_progress

_CACHED_VECTORS = 8192
"""12 MB with the default embedder, and many batches of intake ahead of learning."""

_INT8_SLICE_BYTES, _PYTORCH_SLICE_BYTES = 9600, 2400
"""At four bytes a token: enough to run at full speed, yet a query waits a fifth of a second."""

_SHORTEST_BYTES, _LONGEST_BYTES = 24, 600
"""What a text costs at least, and at most, since the model reads only its start."""

_READ_CHARACTERS = 32_000
"""More than any embedder reads. Cutting here spares the tokenizer a whole book."""

_REST_SECONDS = 60
"""Failing to load takes as long as loading, which every search would otherwise wait for."""


class LocalEmbedder:
    """Loads on first use, and again if its process dies."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = PriorityLock()
        self._helper: Helper | None = None
        self._loaded = False
        self._obstacle: Obstacle | None = None
        self._exporting: Cancellation | None = None
        self._failure, self._rests_until = "", 0.0
        self._cache: OrderedDict[bytes, Vectors] = OrderedDict()
        self._cache_lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._name

    @property
    def ready(self) -> bool:
        helper = self._helper
        return self._loaded and helper is not None and helper.alive

    @property
    def obstacle(self) -> Obstacle | None:
        """Once it is loaded, why it runs on PyTorch. None if it runs in int8."""
        return self._obstacle

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self.embed([""])[:0]
        return np.stack(self._results(texts, ""))

    def tag(self, network: Path, texts: Sequence[str]) -> list[Vectors]:
        return self._results(texts, str(network)) if texts else []

    def _results(self, texts: Sequence[str], network: str) -> list[Vectors]:
        # The tokenizer refuses half a surrogate pair.
        encoded = [text[:_READ_CHARACTERS].encode(errors="replace") for text in texts]
        found = self._from_cache(encoded, network)
        missing = [text for text in dict.fromkeys(encoded) if text not in found]
        size = _PYTORCH_SLICE_BYTES if self._obstacle else _INT8_SLICE_BYTES
        with self._lock.claim():
            for batch in slices(missing, size):
                with self._lock.turn():
                    computed = dict(zip(batch, self._compute(batch, network), strict=True))
                self._to_cache(computed, network)
                found |= computed
        return [found[text] for text in encoded]

    def clear_cache(self) -> None:
        with self._cache_lock:
            self._cache.clear()

    def stop(self) -> None:
        """Give back the model's memory. The next `embed` loads it again."""
        exporting, self._exporting = self._exporting, None
        if exporting:
            exporting.cancel()
        helper, self._helper, self._loaded = self._helper, None, False
        if helper:
            helper.close()

    def _compute(self, batch: Sequence[bytes], network: str, retry: bool = True) -> list[Vectors]:
        was_ready = self.ready
        try:
            helper = self._helper if was_ready and self._helper else self._start()
            helper.send(texts=[text.decode() for text in batch], network=network)
            answer = helper.receive()
        except HelperError as error:
            stopped_on_purpose = self._helper is None
            self.stop()
            if was_ready and retry and not stopped_on_purpose:
                return self._compute(batch, network, retry=False)
            self._failure = _(
                "The search model “{name}” could not run ({reason}). Check that its files are "
                "complete and that memory is free, or choose another in Settings."
            ).format(name=self._name, reason=error.reason)
            self._rests_until = time.monotonic() + _REST_SECONDS
            raise UnavailableError(self._failure) from error
        except BaseException:
            # After Ctrl+C, the answer left in the pipe would be taken for the next text's.
            self.stop()
            raise
        numbers = np.frombuffer(base64.b64decode(answer["vectors"]), np.float32)
        ends = np.cumsum([math.prod(shape) for shape in answer["shapes"]])
        return list(map(np.reshape, np.split(numbers, ends[:-1]), answer["shapes"]))

    def _start(self) -> Helper:
        self.stop()
        folder = embedder_folder(self._name)
        if folder is None:
            message = _(
                "The search model “{name}” is not on this computer. Download it in Settings, or "
                "run “keepsake setup”."
            )
            raise UnavailableError(message.format(name=self._name))
        if time.monotonic() < self._rests_until:
            raise UnavailableError(self._failure)
        helper = self._helper = Helper("embedding")
        self._obstacle = _load(helper, folder)
        self._loaded = True
        if self._obstacle in (Obstacle.ABSENT, Obstacle.DAMAGED):
            cancel = self._exporting = Cancellation()
            threading.Thread(
                target=self._move_to_export, args=[folder, cancel], name="export", daemon=True
            ).start()
        return helper

    def _move_to_export(self, folder: Path, cancel: Cancellation) -> None:
        """PyTorch goes on answering until the export is made and loaded."""
        with suppress(CancelledError, HelperError, UnavailableError):
            if not make_export(folder, cancel):
                return
            quick = Helper("embedding")
            spare: Helper | None = quick
            try:
                with cancel.waking(quick.kill):
                    obstacle = _load(quick, folder)
                with self._lock.claim(), self._lock.turn():
                    cancel.check()
                    self._helper, spare, self._obstacle = quick, self._helper, obstacle
            finally:
                if spare:
                    spare.close()

    def _from_cache(self, texts: Sequence[bytes], network: str) -> dict[bytes, Vectors]:
        keys = {text: _key(text, network) for text in texts}
        found = {}
        with self._cache_lock:
            for text, key in keys.items():
                if key in self._cache:
                    self._cache.move_to_end(key)
                    found[text] = self._cache[key]
        return found

    def _to_cache(self, vectors: dict[bytes, Vectors], network: str) -> None:
        with self._cache_lock:
            self._cache.update(
                (_key(text, network), vector.copy()) for text, vector in vectors.items()
            )
            while len(self._cache) > _CACHED_VECTORS:
                self._cache.popitem(last=False)


def _load(helper: Helper, folder: Path) -> Obstacle | None:
    export = exports.find(folder)
    helper.send(folder=str(folder), export=export and str(export))
    obstacle = helper.receive()["obstacle"]
    return Obstacle(obstacle) if obstacle else None


def slices(texts: Sequence[bytes], size: int) -> Iterator[list[bytes]]:
    """Small batches of texts of like length, which waste little on padding."""
    batch: list[bytes] = []
    for text in sorted(texts, key=len):
        padded = min(max(len(text), _SHORTEST_BYTES), _LONGEST_BYTES)
        if padded * (len(batch) + 1) > size:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


def _key(text: bytes, network: str) -> bytes:
    """A hash, so that the cache outlives no text."""
    return hashlib.blake2b(os.fsencode(network) + b"\0" + text, digest_size=16).digest()


_embedders: dict[str, LocalEmbedder] = {}


def load_embedder(name: str) -> LocalEmbedder:
    """This process's one embedder for a hub name or a folder. It never downloads."""
    return _embedders.setdefault(name, LocalEmbedder(name))


def embedder_folder(name: str) -> Path | None:
    """Its own folder, the copy that an installer brought, or the download."""
    try:
        for folder in (Path(name).expanduser(), resource("embedders", name)):
            if folder.is_absolute() and hub.has_weights(folder):
                return folder
        return hub.cached_folder(_hub_name(name))
    except (OSError, RuntimeError, ValueError):
        return None


def embedder_is_fetched(name: str) -> bool:
    return embedder_folder(name) is not None


def fetch_embedder(name: str, on_progress: OnProgress, cancel: Cancellation) -> None:
    """Download it and export it, where either is missing."""
    folder = embedder_folder(name) or hub.fetch(
        _hub_name(name), _("Downloading the search model"), on_progress, cancel
    )
    export = exports.find(folder)
    if not (export and exports.is_whole(export)):
        on_progress(Progress(_("Making the search model quicker")))
        make_export(folder, cancel)


def clear_embedding_caches() -> None:
    """Drop the vectors kept in RAM, as after forgetting or locking."""
    for embedder in list(_embedders.values()):
        embedder.clear_cache()


def _hub_name(name: str) -> str:
    return name if "/" in name else f"sentence-transformers/{name}"


@atexit.register
def _stop_all() -> None:
    for embedder in list(_embedders.values()):
        embedder.stop()


def make_export(source: Path, cancel: Cancellation) -> bool:
    """Whether there is an int8 export now. Raises CancelledError only: a failure just leaves the
    slower runtime."""
    with suppress(HelperError, UnavailableError, OSError):
        place = exports.place_for(source)
        request = {"source": str(source), "place": str(place)}
        run_with_progress("embedder_export", "", lambda _progress: None, cancel, **request)
        return exports.is_whole(place)
    return False
