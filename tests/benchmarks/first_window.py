"""The time from launch to the first painted window, against an empty PySide6 window's."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from keepsake.vault.database import Database
from tests.benchmarks.big_vault import PASSPHRASE

_ROUNDS = 9
_END_ONCE_PAINTED = """
import os
from PySide6 import QtCore, QtWidgets

class Timed(QtWidgets.QMainWindow):
    def paintEvent(self, event):
        QtCore.QTimer.singleShot(0, lambda: (print("painted", flush=True), os._exit(0)))

QtWidgets.QMainWindow = Timed
"""
_EMPTY = "app = QtWidgets.QApplication([]); window = Timed(); window.show(); app.exec()"
_KEEPSAKE = "from keepsake.cli import main; main()"


def seconds_to_window(program, arguments, home):
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "KEEPSAKE_HOME": home}
    command = [sys.executable, "-c", _END_ONCE_PAINTED + program, *arguments]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        if process.stdout.readline().strip() != b"painted":
            raise SystemExit("No window appeared.")
        return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as home:
        vault = Path(home) / "mine.keepsake"
        Database.create(vault, PASSPHRASE).close()
        launches = {
            "empty window": (_EMPTY, []),
            "welcome screen": (_KEEPSAKE, []),
            "unlock screen": (_KEEPSAKE, [str(vault)]),
        }
        # In turns, so that all meet the same load. The first round only warms the disk's cache.
        rounds = [
            [seconds_to_window(*launch, home) for launch in launches.values()]
            for _ in range(_ROUNDS + 1)
        ]
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
    for name, median in zip(launches, medians, strict=True):
        print(f"{name} ms: {median * 1000:.0f}")
    print(f"ratio: {max(medians[1:]) / medians[0]:.2f}")


if __name__ == "__main__":
    main()
