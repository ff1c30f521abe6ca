"""The door into the core, with every call, result, error and event passed through JSON.

All of the window's tests use it, so they fail if anything but a plain record crosses.
"""

import inspect
import json
from dataclasses import fields, is_dataclass
from datetime import date, datetime, time
from enum import Enum
from functools import wraps
from importlib import import_module
from pathlib import Path

from keepsake import Keepsake
from keepsake.api import opening, places
from keepsake.api.client import Client
from keepsake.api.session import Operations, Session
from keepsake.domain import errors
from keepsake.domain.clients import Identity

_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_FROM_TEXT = {
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "path": Path,
}


def encoded(value):
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in (datetime, date, time):
        return [kind.__name__, value.isoformat()]
    if isinstance(value, Path):
        return ["path", str(value)]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, [encoded(each) for each in value]]
    if kind is dict:
        return ["dict", [[encoded(key), encoded(each)] for key, each in value.items()]]
    if kind.__module__.startswith("keepsake.domain."):
        name = f"{kind.__module__}:{kind.__name__}"
        if isinstance(value, Enum):
            return [name, {"value": value.value}]
        names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
        return [name, {field: encoded(getattr(value, field)) for field in names}]
    raise TypeError(f"{kind} is not a plain record")


def decoded(data):
    if not isinstance(data, list):
        return data
    name, content = data
    if name in _FROM_TEXT:
        return _FROM_TEXT[name](content)
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](map(decoded, content))
    if name == "dict":
        return {decoded(key): decoded(each) for key, each in content}
    module, kind = name.split(":")
    return getattr(import_module(module), kind)(**{k: decoded(v) for k, v in content.items()})


def through_json(value):
    return decoded(json.loads(json.dumps(encoded(value))))


def serialised(operation):
    @wraps(operation)
    def call(*args, **kwargs):
        try:
            result = operation(*through_json(args), **through_json(kwargs))
        except errors.KeepsakeError as error:
            kind = next(k for k in type(error).__mro__ if k.__module__ == errors.__name__)
            raise kind(str(error)) from None
        return SerialisedClient(result) if isinstance(result, Client) else through_json(result)

    return call


class _Group:
    def __init__(self, operations):
        self._operations = operations

    def __getattr__(self, name):
        assert not name.startswith("_")
        return serialised(getattr(self._operations, name))


class SerialisedClient:
    def __init__(self, client):
        self._client = client
        for name, group in vars(client).items():
            if isinstance(group, Operations):
                setattr(self, name, _Group(group))

    def subscribe(self, listener):
        return self._client.subscribe(lambda event: listener(through_json(event)))


def serialise_opening(monkeypatch):
    for module in (opening, places):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not hasattr(function, "__wrapped__"):
                monkeypatch.setattr(module, name, serialised(function))


def session_behind(client):
    """For a test to reach past the door, and set the scene or look at it."""
    return getattr(client, "_client", client)._caller.session


def client_of(parts, name="test"):
    return Client(Session(parts), Identity(name))


def public(parts):
    """The public interface over parts that a test has made."""
    return Keepsake(client_of(parts))
