import subprocess
import sys

PROGRAM = """
import logging, os, threading
from keepsake.domain.diagnostics import keep_text_out_of_logs

def crash():
    raise ValueError(os.environ["PRIVATE"])

keep_text_out_of_logs()
logging.getLogger("library").warning("could not parse %s", os.environ["PRIVATE"])
thread = threading.Thread(target=crash)
thread.start()
thread.join()
crash()
"""


def test_crash_output_names_the_place_and_not_the_text(monkeypatch):
    monkeypatch.setenv("PRIVATE", "marzipan")
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.count("in crash") == 2
    assert "library" in run.stderr
    assert "marzipan" not in run.stderr
