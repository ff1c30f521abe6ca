from datetime import date

import pytest
from PySide6.QtCore import QDate, QTime

from keepsake import Keepsake
from keepsake.ui.agenda.form import EntryForm
from keepsake.ui.kit.resuming import Resumable
from keepsake.ui.memory_list.forms import EditForm
from keepsake.ui.transfer.dialogs import PasteDialog
from tests.conftest import PASSPHRASE
from tests.decrypted import traces_of

TYPED = "The marmalade is in the zeppelin.\n<b>我的\u00a0果酱</b>"


@pytest.fixture
def editing(unlocked):
    workspace = unlocked.view.workspace
    form = EditForm(workspace, unlocked.view.show_page("episodes"), workspace.api.browse.memory(1))
    form.open()
    form.text.setPlainText(TYPED)
    return form


def open_dialogs(app):
    return [dialog for dialog in app.view.findChildren(Resumable) if dialog.isVisible()]


def relock(app):
    app.window.lock()
    app.rest()
    app.unlock()


def test_an_edit_comes_back_unsaved_after_a_restart_and_only_once(unlocked, editing, path):
    unlocked.launch(path)
    unlocked.unlock()
    [form] = open_dialogs(unlocked)
    assert "flour" in unlocked.view.workspace.api.browse.memory(1).text
    unlocked.click(form.save_button)
    unlocked.rest()
    assert unlocked.view.workspace.api.browse.memory(1).text == TYPED
    relock(unlocked)
    assert open_dialogs(unlocked) == []


def test_every_kind_of_field_survives_locking(unlocked):
    form = EntryForm(unlocked.view.workspace, unlocked.view)
    form.open()
    form.title.setText("Bins out")
    form.day.setDate(QDate(2031, 3, 4))
    form.time.setTime(QTime(19, 45))
    form.has_time.setChecked(False)
    form.repeat.setCurrentIndex(3)
    unlocked.view.transfer.paste_memories()
    unlocked.view.findChild(PasteDialog).text.setPlainText("Keeps bees.")
    relock(unlocked)
    form, paste = open_dialogs(unlocked)
    assert (form.title.text(), form.day.day()) == ("Bins out", date(2031, 3, 4))
    assert (form.time.time(), form.has_time.isChecked()) == (QTime(19, 45), False)
    assert (form.repeat.currentIndex(), paste.text.toPlainText()) == (3, "Keeps bees.")


def test_what_was_being_saved_does_not_come_back(unlocked, editing):
    editing.save_button.click()
    relock(unlocked)
    assert open_dialogs(unlocked) == []
    assert unlocked.view.workspace.api.browse.memory(1).text == TYPED


@pytest.mark.stock_keys
def test_forgetting_meanwhile_takes_it_from_the_vault_and_the_backups(unlocked, editing, path):
    unlocked.quit()
    assert len(traces_of(["zeppelin"], path, PASSPHRASE)) == 2
    with Keepsake.open(path, PASSPHRASE) as vault:
        vault.forget([1])
    assert traces_of(["zeppelin"], path, PASSPHRASE) == []
