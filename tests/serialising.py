"""The door into the core, with every call, result, error and event passed through JSON.

All of the window's tests use it, so they fail if anything but a plain record crosses.
"""

import inspect
from functools import wraps

from keepsake import Keepsake
from keepsake.api import opening, places, wire
from keepsake.api.client import Client
from keepsake.api.session import Operations, Session
from keepsake.domain import errors
from keepsake.domain.clients import Identity


def through_json(value):
    return wire.unpacked(wire.packed(value))


def serialised(operation):
    @wraps(operation)
    def call(*args, **kwargs):
        try:
            result = operation(*through_json(args), **through_json(kwargs))
        except errors.KeepsakeError as error:
            raise through_json(error) from None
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
