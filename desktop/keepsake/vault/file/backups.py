"""A vault's backups: where they are, which needs no passphrase, and writing a checked one."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sqlcipher3 import dbapi2 as sqlite

from keepsake.domain.backups import Backup, Occasion
from keepsake.domain.errors import VaultError
from keepsake.domain.translation import _
from keepsake.vault.file import disk

_RECORD = "backups.json"
_TIME = "%Y-%m-%d_%H%M%S"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d_\d{6})Z_([0-9a-f]{8})_([a-z]+)\.keepsake")
MARK_LENGTH = 8
"""How much of the vault's id goes into a backup's name."""

_SAME_MOMENT = timedelta(hours=1)  # A backup dated further ahead than this had a wrong clock.
_NEWEST_KEPT = 3
# Besides those, the last backup of each recent hour, day, week and month. Forgetting has to
# rewrite every backup, which is why there are not more.
_PERIODS_KEPT = (("%Y%j%H", 2), ("%Y%j", 4), ("%G%V", 3), ("%Y%m", 4))


@dataclass(frozen=True, slots=True)
class Record:
    """What is kept about a vault's backups, in plain JSON beside them. None of it is private."""

    chosen: str | None = None
    former: tuple[str, ...] = ()
    """Folders chosen earlier, which may still hold backups."""
    backed_up: int = 0
    """The vault's modification time, in nanoseconds, at its last backup."""
    unreached: tuple[str, ...] = ()
    """Backups and folders that the last scrub could not open."""
    made: tuple[str, ...] = ()
    """The names of backups in the order of their making, which a wrong clock cannot upset."""


def default_folder(vault: Path) -> Path:
    return disk.side_file(vault, ".backups")


def folder(vault: Path) -> Path:
    """Where the next backup goes."""
    chosen = read_record(vault).chosen
    return Path(chosen) if chosen else default_folder(vault)


def folders(vault: Path) -> list[Path]:
    """Every folder that may hold a backup."""
    former = map(Path, read_record(vault).former)
    return list(dict.fromkeys([folder(vault), default_folder(vault), *former]))


def folder_within(parent: Path, vault: Path) -> Path:
    """A folder for this vault alone, so that two vaults of one name never thin each other."""
    place = hashlib.sha256(bytes(vault)).hexdigest()[:MARK_LENGTH]
    return parent / f"{vault.stem}-{place}.backups"


def read_record(vault: Path) -> Record:
    """The defaults stand in for a record that is missing or spoilt."""
    try:
        saved = json.loads(record_file(vault).read_bytes())
        return Record(
            chosen=str(saved["chosen"]) if saved["chosen"] else None,
            former=tuple(map(str, saved["former"])),
            backed_up=int(saved["backed_up"]),
            unreached=tuple(map(str, saved["unreached"])),
            made=tuple(map(str, saved.get("made", ()))),
        )
    except (OSError, ValueError, TypeError, KeyError):
        return Record()


def change_record(vault: Path, **changes: Any) -> None:
    before = read_record(vault)
    if (after := replace(before, **changes)) != before:
        default_folder(vault).mkdir(exist_ok=True, mode=0o700)
        with disk.replacing(record_file(vault)) as draft:
            draft.write_text(json.dumps(asdict(after), indent=2), "utf-8")


def record_file(vault: Path) -> Path:
    return default_folder(vault) / _RECORD


def newest_first(vault: Path, vault_id: str | None = None) -> list[Backup]:
    """The backups that can be seen now: all, or those of the vault with this id."""
    found = [backup for place in folders(vault) for backup in _in_folder(place)]
    wanted = [backup for backup in found if vault_id is None or vault_id.startswith(backup.mark)]
    order = {name: place for place, name in enumerate(read_record(vault).made)}
    return sorted(wanted, key=lambda each: (order.get(each.path.name, -1), each.at), reverse=True)


def note_made(vault: Path, backup: Path) -> None:
    earlier = [each.path.name for each in newest_first(vault)[::-1] if each.path != backup]
    change_record(vault, made=(*earlier, backup.name))


def leftovers(vault: Path) -> list[Path]:
    """Unfinished copies that a crash left. They could hold what is forgotten later."""
    endings = tuple(
        kind + side for kind in (disk.DRAFT, disk.WORKING) for side in ("", *disk.SQLITE_SIDES)
    )
    beside = [disk.side_file(vault, ending) for ending in endings]
    within = [path for place in folders(vault) for path in _listed(place)]
    return [path for path in beside + within if path.name.endswith(endings) and path.is_file()]


def new_path(place: Path, at: datetime, vault_id: str, occasion: Occasion) -> Path:
    """A free name in `place` that sorts after the others, even within one second."""
    at = at.astimezone(UTC).replace(microsecond=0)
    taken = [backup.at for backup in _in_folder(place)]
    at = max([at, *(time + timedelta(seconds=1) for time in taken if time - at < _SAME_MOMENT)])
    return place / f"{at.strftime(_TIME)}Z_{vault_id[:MARK_LENGTH]}_{occasion}.keepsake"


def set_aside(vault: Path, at: datetime, vault_id: str) -> Path | None:
    """Copy a closed vault among its backups just as it is, damaged or not, and drop its log."""
    kept = None
    if vault.is_file():
        default_folder(vault).mkdir(exist_ok=True, mode=0o700)
        kept = new_path(default_folder(vault), at, vault_id, Occasion.REPLACED)
        for suffix in ("-wal", ""):
            if disk.side_file(vault, suffix).exists():
                with disk.replacing(disk.side_file(kept, suffix)) as draft:
                    shutil.copyfile(disk.side_file(vault, suffix), draft)
        note_made(vault, kept)
    disk.remove_sides(vault)  # SQLite would replay that log into the file that comes next.
    return kept


def surplus(found: Sequence[Backup]) -> list[Backup]:
    """The routine backups, of a list with the newest first, that need no longer be kept."""
    routine = [backup for backup in found if backup.occasion == Occasion.ROUTINE]
    kept = set(routine[:_NEWEST_KEPT])
    for pattern, count in _PERIODS_KEPT:
        last_of_period: dict[str, Backup] = {}
        for backup in routine:
            last_of_period.setdefault(backup.at.strftime(pattern), backup)
        kept.update(list(last_of_period.values())[:count])
    return [backup for backup in routine if backup not in kept]


def _listed(place: Path) -> list[Path]:
    try:
        return list(place.iterdir())
    except OSError:
        return []


def _in_folder(place: Path) -> list[Backup]:
    return [backup for path in _listed(place) if (backup := _described(path))]


def _described(path: Path) -> Backup | None:
    if not (name := _NAME.fullmatch(path.name)):
        return None
    try:
        at = datetime.strptime(name[1], _TIME).replace(tzinfo=UTC)
        return Backup(path, at, name[2], Occasion(name[3]), path.stat().st_size)
    except (ValueError, OSError):
        return None


def vault_id(connection: sqlite.Connection) -> str:
    return str(connection.execute("SELECT vault_id FROM identity").fetchone()[0])


def save_copy(connection: sqlite.Connection, target: Path) -> None:
    """Write a copy that has been read back whole. Until then `target` is left as it was."""
    with disk.replacing(target) as draft:
        write_checked(connection, draft)


def write_checked(connection: sqlite.Connection, empty_file: Path) -> None:
    """Fill the file with a compact copy, which holds nothing but the rows of today."""
    connection.execute("VACUUM INTO ?", [str(empty_file)])
    # Attached, the copy shares the key that is already derived, which saves 140 ms.
    connection.execute("ATTACH ? AS copy", [str(empty_file)])
    try:
        sound = is_sound(connection, "copy")
    finally:
        connection.execute("DETACH copy")
    if not sound:
        raise unreadable(empty_file)


def unreadable(copy: Path) -> VaultError:
    return VaultError(
        _(
            "A copy written to {folder} did not read back, so it was not kept. Check that drive."
        ).format(folder=copy.parent)
    )


def is_intact(connection: sqlite.Connection) -> bool:
    """Whether the pages on disk are as they were written. Far quicker than `is_sound`."""
    if not connection.execute("PRAGMA cipher_integrity_check").fetchall():
        return True
    # It reads past the log and the cache, so it also objects to pages that are not in use.
    connection.execute("PRAGMA shrink_memory")
    return is_sound(connection)


def is_sound(connection: sqlite.Connection, schema: str = "main") -> bool:
    """Whether every page in use decrypts, and every table and index is well formed."""
    try:
        return bool(connection.execute(f"PRAGMA {schema}.quick_check(1)").fetchall() == [("ok",)])
    except sqlite.DatabaseError as error:
        if "interrupted" in str(error):
            raise
        return False
