import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.models.embedder import embedder_folder, load_embedder
from keepsake.ui.settings.embedder import EmbedderSettings

LOADING_MS = 180_000


@pytest.fixture
def page(qtbot, workspace, vault):
    vault.record("I keep bees on the roof.")
    vault.settle()
    made = EmbedderSettings(workspace)
    qtbot.addWidget(made)
    made.show()
    qtbot.waitUntil(lambda: made.status.text() == "Every memory is indexed.")
    return made


def choose(qtbot, page, name):
    page.name.setText(name)
    qtbot.keyClick(page.name, Qt.Key.Key_Return)
    buttons = page.findChild(QMessageBox).buttons()
    next(button for button in buttons if button.text() == "Change search model").click()


def test_a_folder_becomes_the_embedder_and_the_vault_is_indexed_again(qtbot, page, parts, vault):
    assert page.name.text() == DEFAULT_EMBEDDER
    assert not page.use_button.isEnabled()
    folder = str(embedder_folder(DEFAULT_EMBEDDER))
    try:
        choose(qtbot, page, folder)
        qtbot.waitUntil(lambda: page.status.text().startswith("Indexed 0 of"), timeout=LOADING_MS)
        assert parts.recall.embedder_name() == folder
        assert "bees" in vault.recall("bees")[0].memory.text
        vault.settle()
        qtbot.waitUntil(lambda: page.status.text() == "Every memory is indexed.")
        assert "Similar in meaning" in vault.recall("我养蜜蜂")[0].reasons
        assert page.default_button.isEnabled()
    finally:
        load_embedder(folder).stop()


def test_a_folder_with_no_model_is_refused_and_nothing_changes(qtbot, page, parts, tmp_path):
    before = parts.recall.coverage()
    choose(qtbot, page, str(tmp_path))
    qtbot.waitUntil(page.download.problem.isVisible)
    assert str(tmp_path) in page.download.problem.text()
    assert (parts.recall.embedder_name(), parts.recall.coverage()) == (DEFAULT_EMBEDDER, before)
    qtbot.waitUntil(page.name.isEnabled)
