import pytest

from keepsake import Keepsake
from tests.conftest import PASSPHRASE


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "mine.keepsake"
    with Keepsake.create(path, PASSPHRASE) as vault:
        vault.record("The marmalade is behind the flour.", "marmalade talk")
    return path


@pytest.fixture
def unlocked(app, path):
    app.launch(path)
    app.unlock()
    return app
