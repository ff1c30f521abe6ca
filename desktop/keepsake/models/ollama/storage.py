"""The folder of Keepsake's own Ollama, which several copies of Keepsake may share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from keepsake.domain.errors import UnavailableError
from keepsake.domain.locations import data_folder
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation

_POLL_SECONDS = 0.2


def own_folder(data: Path | None = None) -> Path:
    """Holds the Ollama that Keepsake installs, in `program`, and that one's models."""
    return (data or data_folder()) / "ollama"


@contextmanager
def changing_storage(cancel: Cancellation) -> Iterator[None]:
    """Wait until no other copy of Keepsake is installing Ollama or adding a model."""
    try:
        with ExitStack() as stack:
            while not stack.enter_context(storage_if_free(own_folder())):
                stack.close()
                cancel.wait(_POLL_SECONDS)
                cancel.check()
            yield
    except OSError as error:
        message = _("Keepsake could not use {path}: {reason}. Check it, and your free disk space.")
        path = error.filename or own_folder()
        raise UnavailableError(message.format(path=path, reason=error.strerror)) from error


@contextmanager
def storage_if_free(folder: Path) -> Iterator[bool]:
    """Hold the folder if nobody else does, and say which."""
    # Set-up may be the first to make the data folder, which will hold vaults.
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / "changing.lock")
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()
