"""Writing an export: readable by its owner alone, whole or not at all, and never over a vault."""

import codecs
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.meter import Meter
from keepsake.domain.transfer import FORMATS
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, OnProgress, in_background
from keepsake.exporting import agenda_ics, keepsake_json, markdown, profile_csv
from keepsake.vault.database import Database
from keepsake.vault.file.disk import flush_to_disk

_SAMPLE_BYTES = 4096


def export(
    database: Database,
    path: Path,
    format: str,
    on_progress: OnProgress | None = None,
    cancel: Cancellation | None = None,
) -> None:
    """Markdown needs a new or empty folder. The others replace a text file that is at `path`."""
    if format not in FORMATS:
        raise InvalidInputError(
            _("{value} is not one of {options}.").format(
                value=repr(format), options=", ".join(FORMATS)
            )
        )
    meter = Meter(_("Exporting to {name}").format(name=path.name), on_progress, cancel)
    target = Path(os.path.realpath(path))
    try:
        _check_target(target, database.path, is_folder=format == "markdown")
        with in_background(), _draft_of(target) as draft:
            if format == "markdown":
                _write_folder(database, draft, meter)
            else:
                write = {"json": keepsake_json, "csv": profile_csv, "ics": agenda_ics}[format].write
                with _new_file(draft) as file:
                    write(database, file, meter)
                    file.flush()
                    flush_to_disk(file.fileno())
    except OSError as error:
        raise InvalidInputError(
            _(
                "Keepsake could not write {path} ({cause}). "
                "Choose a folder that exists, that you may write to, and that has free space."
            ).format(path=path, cause=error.strerror or type(error).__name__)
        ) from None
    meter.finish()


def _check_target(target: Path, vault: Path, is_folder: bool) -> None:
    beside_vault = [vault.with_name(vault.name + end) for end in ("", "-wal", "-shm", ".lock")]
    if target in beside_vault or target.suffix.lower() == ".keepsake":
        problem = _("{path} is a vault's name. Choose another for the export.")
    elif not target.exists():
        return
    elif is_folder:
        if target.is_dir() and not any(target.iterdir()):
            return
        problem = _("{path} already exists. Choose a new or empty folder.")
    elif target.is_dir():
        problem = _("{path} is a folder. Give the name of a file.")
    # Closing a second handle on the open vault would drop SQLite's locks, so it is never read.
    elif target.is_file() and not target.samefile(vault) and _holds_text(target):
        return
    else:
        problem = _("{path} is not an earlier export, and may be a vault. Choose another name.")
    raise InvalidInputError(problem.format(path=target))


def _holds_text(path: Path) -> bool:
    """A vault or a backup looks like random bytes, under whatever name."""
    with path.open("rb") as file:
        try:
            codecs.getincrementaldecoder("utf-8")().decode(file.read(_SAMPLE_BYTES))
        except UnicodeDecodeError:
            return False
    return True


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A name beside `target`, which takes its place on success and is removed on failure."""
    draft = target.with_name(f"unfinished-export-{uuid.uuid4().hex[:8]}")
    try:
        yield draft
        if target.is_dir():
            target.rmdir()
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _write_folder(database: Database, folder: Path, meter: Meter) -> None:
    folder.mkdir(mode=0o700)
    for name, content in markdown.notes(database, meter):
        (folder / name).parent.mkdir(mode=0o700, exist_ok=True)
        with _new_file(folder / name) as file:
            if isinstance(content, bytes):
                file.buffer.write(content)
            else:
                file.writelines(f"{paragraph}\n\n" for paragraph in content)


def _new_file(path: Path) -> TextIO:
    return open(
        path, "x", encoding="utf-8", newline="", opener=lambda p, flags: os.open(p, flags, 0o600)
    )
