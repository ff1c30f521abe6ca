"""Reading Keepsake's own JSON export, and checking it. docs/export-format.md describes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar

from keepsake.domain.agenda import Schedule
from keepsake.domain.arguments import storable
from keepsake.domain.media import Media
from keepsake.domain.memories import (
    Container,
    ContainerKind,
    Kind,
    Origin,
    Scope,
    Span,
    State,
    StoredMemory,
)
from keepsake.domain.meter import Meter
from keepsake.domain.review import Concern, Reason
from keepsake.domain.transfer import OWN_FORMAT, OWN_LISTS, Skipped
from keepsake.domain.translation import _
from keepsake.exporting.keepsake_json import CONTAINERS, MEMORIES, VERSION
from keepsake.importing.chats.fields import Record, record, string
from keepsake.importing.files.findings import UnreadableError, digest
from keepsake.importing.files.json_stream import entries_of
from keepsake.importing.files.sources import Source
from keepsake.vault.tables.transfer import Links

T = TypeVar("T")
Readers = dict[str, Callable[[Any], object]]


_LARGEST_NUMBER = 2**53  # Beyond this, JSON tools round.
_YEARS = range(2, 9999)  # Any zone's offset can be added to these.


def read_container(record: object) -> Container:
    values = _read(record, _CONTAINER_FIELDS, ("id", "kind", "key", "created_at"))
    defaults = {"title": "", "provider": "", "location": None, "learnable": True}
    return Container(
        **{**defaults, "distrusted": False, "updated_at": values["created_at"], **values}
    )


def read_memory(record: object) -> tuple[StoredMemory, Links]:
    values = _read(record, _MEMORY_FIELDS, ("id", "kind", "state", "text", "at", "origin"))
    if values["kind"] == Kind.SLOT:
        _read(record, {}, ("subject", "slot", "value"))
        values.pop("container_id", None)
    links = _read(record, _LINK_FIELDS, ())
    return StoredMemory(**values), Links(concern=links.pop("review", None), **links)


def _read(record: object, readers: Readers, required: tuple[str, ...]) -> dict[str, Any]:
    given = record if isinstance(record, dict) else {}
    values = {}
    for name in (*required, *readers):
        try:
            if name in required and given.get(name) is None:
                raise ValueError
            if name in readers and given.get(name) is not None:
                values[name] = readers[name](given[name])
        except (ValueError, TypeError, KeyError, UnreadableError):
            raise UnreadableError(
                _("Its field “{name}” is missing or has a wrong value.").format(name=name)
            ) from None
    return values


def _typed(value: object, expected: type[T]) -> T:
    if type(value) is not expected:
        raise TypeError
    return value


def _text(value: object) -> str:
    return storable(_typed(value, str))


def _flag(value: object) -> bool:
    return _typed(value, bool)


def _number(value: float) -> int:
    """Some tools write 3 back as 3.0."""
    if isinstance(value, bool) or not 0 <= value < _LARGEST_NUMBER or value != int(value):
        raise ValueError
    return int(value)


def _id(value: float) -> int:
    return _number(_number(value) - 1) + 1


def _ids(values: object) -> list[int]:
    return [_id(value) for value in _typed(values, list)]


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError
    return float(value)


def _time(value: str) -> datetime:
    at = datetime.fromisoformat(value)
    if at.tzinfo is None or at.year not in _YEARS:
        raise ValueError
    return at


def _span(pair: list[float]) -> Span:
    return Span(*map(_number, pair))


def _sources(listed: object) -> dict[int, Span | None]:
    found = [_read(item, {"id": _id, "quote": _span}, ("id",)) for item in _typed(listed, list)]
    return {source["id"]: source.get("quote") for source in found}


def _concern(record: object) -> Concern:
    readers: Readers = {"reason": Reason, "span": _span, "conflicts_with": _id}
    return Concern(**_read(record, readers, ("reason",)))


_CONTAINER_FIELDS: Readers = {
    "id": _id,
    "kind": ContainerKind,
    **dict.fromkeys(("key", "title", "provider", "location"), _text),
    **dict.fromkeys(("created_at", "updated_at"), _time),
    **dict.fromkeys(("learnable", "distrusted", "pinned", "private"), _flag),
}
_MEMORY_FIELDS: Readers = {
    "kind": Kind,
    "state": State,
    "origin": Origin,
    "scope": Scope,
    "importance": _share,
    **dict.fromkeys(("due_on", "expires_on"), date.fromisoformat),
    "schedule": lambda text: Schedule.from_json(_text(text)).to_json(),
    "pasted": lambda spans: tuple(map(_span, spans)),
    **dict.fromkeys(("id", "container_id"), _id),
    **dict.fromkeys(("revision", "uses"), _number),
    **dict.fromkeys(("text", "subject", "slot", "value", "label"), _text),
    **dict.fromkeys(("speaker", "place", "external_key"), _text),
    **dict.fromkeys(("at", "valid_until", "stored_at", "last_used_at"), _time),
    **dict.fromkeys(("pinned", "private", "edited", "screened", "approved"), _flag),
    **dict.fromkeys(("incomplete", "outdated"), _flag),
}
_LINK_FIELDS: Readers = {
    "sources": _sources,
    "given": _ids,
    "approval": _span,
    "echoes": _ids,
    "review": _concern,
    "ended_by": _id,
    "attachments": _ids,
    "position": _number,
    "to_learn": _flag,
    "file": Media.from_json,
}


@dataclass
class Survey:
    vault_id: str = ""
    last_id: int = 0
    containers: dict[int, Container] = field(default_factory=dict)
    empty_containers: list[int] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def survey(source: Source, meter: Meter) -> Survey:
    """A first reading, which checks the file through before anything is stored."""
    found = Survey()
    header: Record = {}
    in_use = set()
    for key, entry in entries_of(source, meter, OWN_LISTS):
        fields = record(entry)
        if key is None:
            header = fields
        elif key == CONTAINERS:
            try:
                container = read_container(entry)
                found.containers[container.id] = container
            except UnreadableError as error:
                name = string(fields.get("title")) or source.name
                found.skipped.append(Skipped(storable(name), str(error)))
        elif key == MEMORIES:
            memory_id, container_id = fields.get("id"), fields.get("container_id")
            if isinstance(memory_id, int | float) and 0 < memory_id < float("inf"):
                found.last_id = max(found.last_id, int(memory_id))
            if isinstance(container_id, int | float):
                in_use.add(container_id)
    _check_version(header)
    found.vault_id = storable(string(header.get("vault_id"))) or digest(source.location)
    found.empty_containers = sorted(found.containers.keys() - in_use, reverse=True)
    return found


def _check_version(header: Record) -> None:
    version = header.get("version")
    if header.get("format") != OWN_FORMAT or not isinstance(version, int | float):
        raise UnreadableError(_("It has no format and version, as a Keepsake export must."))
    if version > VERSION:
        raise UnreadableError(_("It was exported by a newer Keepsake. Update Keepsake to read it."))
