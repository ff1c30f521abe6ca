"""The whole vault as JSON, with a record on each line. docs/export-format.md describes it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, fields
from datetime import date
from typing import TextIO

from keepsake.domain.memories import Container, StoredMemory, stands_for_file
from keepsake.domain.meter import Meter
from keepsake.domain.review import Concern
from keepsake.domain.transfer import OWN_FORMAT, OWN_LISTS
from keepsake.vault.database import Database
from keepsake.vault.file import backups
from keepsake.vault.tables import media, memories, transfer
from keepsake.vault.tables.transfer import Links

VERSION = 2
CONTAINERS, MEMORIES = OWN_LISTS
_MEMORY_DEFAULTS = {
    field.name: None if field.default is MISSING else field.default
    for field in fields(StoredMemory)
    if field.name != "sources"
}


def write(database: Database, file: TextIO, meter: Meter) -> None:
    file.write("{\n")
    vault_id = database.read(lambda tx: backups.vault_id(tx.connection))
    now = _plain(database.clock())
    header = {"format": OWN_FORMAT, "version": VERSION, "vault_id": vault_id, "exported_at": now}
    file.writelines(f'"{name}": {json.dumps(value)},\n' for name, value in header.items())
    _write_list(file, MEMORIES, _memory_records(database, meter))
    file.write(",\n")
    # After the memories, so that a conversation begun during the export is not missing.
    containers = map(_container_record, database.in_pages(transfer.containers_after))
    _write_list(file, CONTAINERS, containers)
    file.write("\n}\n")


def _memory_records(database: Database, meter: Meter) -> Iterator[object]:
    last_id = database.read(memories.last_id)
    for memory, links in database.in_pages(transfer.page, lambda linked: linked[0].id):
        meter.reach(memory.id / max(last_id, 1))
        file = database.read(media.get, memory.id) if stands_for_file(memory) else None
        yield _memory_record(memory, links) | ({"file": file.as_json()} if file else {})


def _write_list(file: TextIO, name: str, records: Iterable[object]) -> None:
    file.write(f'"{name}": [')
    for index, record in enumerate(records):
        file.write(("," if index else "") + "\n" + json.dumps(record, ensure_ascii=False))
    file.write("\n]")


def _container_record(container: Container) -> dict[str, object]:
    return {field.name: _plain(getattr(container, field.name)) for field in fields(Container)}


def _memory_record(memory: StoredMemory, links: Links) -> dict[str, object]:
    """A field at its default is left out."""
    written = {
        name: _plain(value)
        for name, default in _MEMORY_DEFAULTS.items()
        if (value := getattr(memory, name)) != default
    }
    concern = links.concern
    linked = {
        "sources": [{"id": source, "quote": quote} for source, quote in links.sources.items()],
        "given": links.given,
        "approval": links.approval,
        "echoes": links.echoes,
        "review": concern and {f.name: getattr(concern, f.name) for f in fields(Concern)},
        "ended_by": links.ended_by,
        "attachments": links.attachments,
        "to_learn": links.to_learn,
    }
    written |= {name: value for name, value in linked.items() if value}
    return written if links.position is None else written | {"position": links.position}


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value
