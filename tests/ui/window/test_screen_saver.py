import shutil
import subprocess
import sys

import pytest

PROGRAM = """
import subprocess, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from tests.serialising import client_of
from keepsake.core import Parts
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.window.auto_lock import AutoLock
from keepsake.vault.database import Database

application = QApplication([])
workspace = Workspace(client_of(Parts(Database.create(Path(sys.argv[1]), "a phrase"), "a phrase")))
watcher = AutoLock(workspace)
watcher.due.connect(lambda: (print("locked"), application.exit()))
report = "dbus-send --session --type=signal / org.gnome.ScreenSaver.ActiveChanged boolean:true"
timer = QTimer(interval=100)
timer.timeout.connect(lambda: subprocess.run(report.split(), check=True))
timer.start()
application.exec()
workspace.begin_closing()()
workspace.api.vault.leave()
"""


@pytest.mark.skipif(not shutil.which("dbus-run-session"), reason="needs D-Bus")
def test_a_screen_lock_reported_on_a_real_session_bus_is_heard(tmp_path):
    command = ["dbus-run-session", sys.executable, "-c", PROGRAM, str(tmp_path / "a.keepsake")]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.stdout.split()[:1] == ["locked"], run.stderr
