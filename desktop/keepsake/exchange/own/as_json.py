"""The whole vault as one JSON file, with a record on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from keepsake.exchange.meter import Meter
from keepsake.exchange.own import layout, pages
from keepsake.vault import exports, memories
from keepsake.vault.database import Database


def write(database: Database, file: TextIO, meter: Meter) -> None:
    file.write("{\n")
    for name, value in layout.header(database.read(exports.vault_id), database.clock()).items():
        file.write(f'"{name}": {json.dumps(value)},\n')
    _write_list(file, layout.MEMORIES, _memory_records(database, meter))
    file.write(",\n")
    # After the memories, so that a conversation begun during the export is not missing.
    containers = map(layout.container_record, pages.all_containers(database))
    _write_list(file, layout.CONTAINERS, containers)
    file.write("\n}\n")


def _memory_records(database: Database, meter: Meter) -> Iterator[object]:
    last_id = database.read(memories.last_id)
    for memory, links in pages.all_linked(database):
        meter.reach(memory.id / max(last_id, 1))
        yield layout.memory_record(memory, links)


def _write_list(file: TextIO, name: str, records: Iterable[object]) -> None:
    file.write(f'"{name}": [')
    for index, record in enumerate(records):
        file.write(("," if index else "") + "\n" + json.dumps(record, ensure_ascii=False))
    file.write("\n]")
