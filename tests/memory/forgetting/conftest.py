import pytest

from keepsake.memory.forgetting.service import Forgetting
from keepsake.vault.safekeeping import Safekeeping
from tests.conftest import PASSPHRASE
from tests.scene import Scene


@pytest.fixture
def scene(database):
    return Scene(database)


@pytest.fixture
def safekeeping(database):
    return Safekeeping(database, PASSPHRASE)


@pytest.fixture
def forgetting(database, safekeeping):
    return Forgetting(database, safekeeping)
