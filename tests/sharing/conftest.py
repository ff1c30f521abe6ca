import pytest

from keepsake.api.client import Client
from keepsake.domain.clients import Allowance, Identity


@pytest.fixture
def owner(session):
    return Client(session, Identity("window"))


@pytest.fixture
def agent(session, owner):
    """Connects an assistant in this process, and gives what it can call."""

    def connect(*allowed, name="Scribe"):
        token = owner.connections.connect(name, list(map(Allowance, allowed)))
        return Client(session, Identity(name, token)).serving

    return connect
