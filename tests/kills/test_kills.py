"""One kill for each kind of work. `python -m tests.kills` runs a hundred."""

import pytest

from tests.kills.trial import Trials
from tests.kills.victim import WORK


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return Trials(tmp_path_factory.mktemp("kills"))


@pytest.mark.parametrize(("seed", "work"), list(enumerate(WORK)))
def test_a_hard_kill_loses_nothing_acknowledged(trials, work, seed):
    trials.kill_and_check(work, seed)
