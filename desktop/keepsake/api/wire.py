"""The door's records as JSON. Unlike a pickle, it can make nothing but those of `domain`."""

import json
from array import array
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any

from keepsake.domain import errors

_DOMAIN = "keepsake.domain."
_COLLECTIONS: dict[str, type] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "path": Path,
    "bytes": b64decode,
    "numbers": lambda text: array("q", b64decode(text)),
}


def packed(value: object) -> bytes:
    """Raises TypeError for all but plain records."""
    return json.dumps(_encoded(value)).encode()


def unpacked(data: bytes) -> Any:
    """Raises ValueError if it is malformed."""
    try:
        return _decoded(json.loads(data))
    except (TypeError, LookupError, AttributeError, ImportError, RecursionError) as error:
        raise ValueError from error


def _encoded(value: Any) -> object:
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in (datetime, date, time):
        return [kind.__name__, value.isoformat()]
    if kind is bytes:
        return ["bytes", b64encode(value).decode()]
    if kind is array:
        return ["numbers", b64encode(array("q", value)).decode()]
    if isinstance(value, Path):
        return ["path", str(value)]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, [_encoded(each) for each in value]]
    if kind is dict:
        return ["dict", [[_encoded(key), _encoded(each)] for key, each in value.items()]]
    if isinstance(value, errors.KeepsakeError):
        common = next(each for each in kind.__mro__ if each.__module__ == errors.__name__)
        return ["error", [common.__name__, str(value)]]
    if not (kind.__module__.startswith(_DOMAIN) and _is_record(kind)):
        raise TypeError(f"{kind} is not a plain record")
    name = f"{kind.__module__.removeprefix(_DOMAIN)}:{kind.__name__}"
    if isinstance(value, Enum):
        return [name, {"value": value.value}]
    names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
    return [name, {field: _encoded(getattr(value, field)) for field in names}]


def _decoded(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    name, content = data
    if name in _FROM_TEXT:
        return _FROM_TEXT[name](content)
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](map(_decoded, content))
    if name == "dict":
        return {_decoded(key): _decoded(each) for key, each in content}
    if name == "error":
        return _class_in("errors", content[0], errors.KeepsakeError.__subclasscheck__)(content[1])
    module, own_name = name.split(":")
    kind = _class_in(module, own_name, _is_record)
    return kind(**{field: _decoded(each) for field, each in content.items()})


def _class_in(module: str, name: str, is_wanted: Callable[[type], bool]) -> Any:
    found = getattr(import_module(_DOMAIN + module), name)
    if not (isinstance(found, type) and found.__module__ == _DOMAIN + module and is_wanted(found)):
        raise TypeError
    return found


def _is_record(kind: type) -> bool:
    return is_dataclass(kind) or issubclass(kind, Enum | tuple)
