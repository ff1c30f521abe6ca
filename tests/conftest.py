import gc
import logging
import os
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, settings

from keepsake.domain.clients import Identity
from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.vault.database import Database
from tests.fakes.clock import FakeClock
from tests.fakes.keys import quick_key_derivation

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

PASSPHRASE = "a passphrase for tests"


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """Keeps every test out of the real one. A test's fixture of the same name would turn it off."""
    folder = tmp_path / "home"
    monkeypatch.setenv("KEEPSAKE_HOME", str(folder))
    monkeypatch.delenv("KEEPSAKE_PASSPHRASE", raising=False)
    return folder


@pytest.fixture
def home(own_data_folder):
    return own_data_folder


@pytest.fixture(autouse=True)
def no_logged_errors(caplog):
    """Background threads log a bug and carry on. A test that causes one calls `caplog.clear()`."""
    yield
    errors = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not [record.getMessage() for record in errors if record.name.startswith("keepsake")]


@pytest.fixture(autouse=True)
def garbage_stays_on_this_thread():
    """As in the window, and for the reason that ui/application.py gives."""
    gc.disable()
    yield
    gc.collect(1)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def quick_keys(request):
    """Fewer rounds of key derivation, which would otherwise be a quarter of the suite's time.

    SQLCipher's stock number stays for tests marked `stock_keys`, and those with their own vault.
    """
    with nullcontext() if request.node.get_closest_marker("stock_keys") else quick_key_derivation():
        yield


@pytest.fixture
def database(tmp_path, clock, quick_keys):
    opened = Database.create(tmp_path / "test.keepsake", PASSPHRASE, clock)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def embedder():
    """The real default embedder."""
    from keepsake.models.embedder import load_embedder

    return load_embedder(DEFAULT_EMBEDDER)


@pytest.fixture
def ollama():
    """A scripted Ollama on loopback."""
    from tests.fakes.ollama import ScriptedOllama

    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def parts(tmp_path, clock, ollama, quick_keys):
    """A whole vault with no chat model chosen. Jobs run only when the test says so."""
    from keepsake.core import Parts
    from keepsake.domain.models import ModelSettings
    from keepsake.vault.tables import settings

    database = Database.create(tmp_path / "parts.keepsake", PASSPHRASE, clock)
    database.write(settings.change, ModelSettings, ollama_host=ollama.url)
    made = Parts(database, PASSPHRASE)
    yield made
    made.close()


@pytest.fixture
def scripted_model(parts, ollama, monkeypatch):
    """Chooses the scripted server's model for `parts`, and gives the server.

    The model has passed its trial, which would otherwise use up a test's replies.
    """
    from keepsake.domain.models import ModelSettings, Trial
    from keepsake.vault.tables import settings

    parts.database.write(settings.change, ModelSettings, model=ollama.MODEL)
    monkeypatch.setattr(parts.model.trials, "get", lambda key: ollama.trial)
    ollama.trial = Trial(0.0, True, True, calls_tools=True, searches_unasked=True)
    return ollama


@pytest.fixture
def session(parts):
    from keepsake.api.session import Session

    made = Session(parts)
    yield made
    made.close()


@pytest.fixture
def vault(session):
    """The public interface over `parts`."""
    from keepsake import Keepsake
    from keepsake.api.client import Client

    return Keepsake(Client(session, Identity("Python")))


@pytest.fixture
def workspace(qtbot, session):
    from keepsake.api.client import Client
    from keepsake.ui.kit.workspace import Workspace
    from tests.serialising import SerialisedClient

    made = Workspace(SerialisedClient(Client(session, Identity("window"))))
    yield made
    made.begin_closing()()
    made.api.vault.leave()


@pytest.fixture
def app(qtbot, ollama, monkeypatch):
    """The whole program, not yet launched. The scripted server is its running Ollama."""
    from tests.serialising import serialise_opening
    from tests.ui.window.driver import App

    serialise_opening(monkeypatch)
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    driven = App(qtbot)
    yield driven
    driven.quit()
