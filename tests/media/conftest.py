import pytest

from keepsake.domain.media import Sense
from keepsake.models import hub


@pytest.fixture
def without(monkeypatch):
    """Has a model seem not to be fetched, or with no arguments fetched again."""
    real, absent = hub.cached_folder, {Sense.DESCRIPTIONS}
    monkeypatch.setattr(hub, "cached_folder", lambda name: None if name in absent else real(name))

    def hide(*senses):
        absent.clear()
        absent.update(senses)

    return hide


@pytest.fixture
def bring(parts, tmp_path, without):
    """No picture is described, unless the test asks for it."""

    def bring_in(name, data):
        (tmp_path / name).write_bytes(data)
        return parts.importer.import_path(tmp_path / name)

    return bring_in
