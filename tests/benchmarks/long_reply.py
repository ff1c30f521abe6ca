"""The event loop's longest stall while a 20,000-token reply streams into a 2,000-turn chat.

    python -m tests.benchmarks.long_reply [--trace]

The reply comes from the scripted server, at about 2,000 tokens a second, while the user types.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from keepsake.core import Parts
from keepsake.domain.models import ModelSettings
from keepsake.ui.application import prepare
from keepsake.ui.chat.page import ChatPage
from keepsake.ui.kit.workspace import Workspace
from keepsake.vault.database import Database
from keepsake.vault.tables import settings
from tests.benchmarks.stalls import Heartbeat
from tests.chat.talk import small_talk, store_talk
from tests.fakes.ollama import Pause, ScriptedOllama, Stall
from tests.serialising import client_of, session_behind

TURNS = 2000
TOKENS = 20_000
_PASSPHRASE = "a passphrase for a benchmark"
_LAST_WORD = "Finis"


def reply_steps():
    """Prose, lists, code and tables, in chunks of four characters."""
    text = ""
    while len(text) < 4 * TOKENS:
        text += f"## Part\n\n{small_talk(len(text), 12)} **Bold.**\n\n" + "- An item\n" * 6
        text += (
            "\n```\n" + "total = total + 1\n" * 8 + "```\n\n|a|b|\n|-|-|\n" + "|1|2|\n" * 5 + "\n"
        )
    for start in range(0, len(text), 4):
        yield text[start : start + 4]
        if start % 80 == 0:
            yield Pause(0.01)
    yield from (_LAST_WORD, Stall())


def wait_until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def drive(page, conversation, heartbeat):
    transcript, editor = page.transcript, page.composer.editor

    def streamed():
        QTest.keyClicks(editor, "x")
        return transcript.live and transcript.live.body.text().endswith(_LAST_WORD)

    heartbeat.phase = "open"
    page.open_conversation(conversation)
    wait_until(lambda: not transcript.loading)
    heartbeat.phase = "stream and type"
    QTest.keyClicks(editor, "Go on.")
    page.composer.send_button.click()
    wait_until(streamed)
    heartbeat.phase = "stop"
    start = time.perf_counter()
    page.composer.stop_button.click()
    wait_until(lambda: not page.session.busy)
    print(f"Stop took {(time.perf_counter() - start) * 1000:.0f} ms, with storing the reply")
    wait_until(lambda: not transcript.loading)
    heartbeat.phase = "open again"
    page.new_conversation()
    page.open_conversation(conversation)
    wait_until(lambda: not transcript.loading)
    heartbeat.phase = "resize"
    page.resize(760, 660)
    wait_until(lambda: not transcript.loading)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(QApplication([]))
    with ScriptedOllama() as ollama, tempfile.TemporaryDirectory() as folder:
        database = Database.create(Path(folder, "chat.keepsake"), _PASSPHRASE)
        database.write(settings.change, ModelSettings, model=ollama.MODEL, ollama_host=ollama.url)
        conversation = database.write(store_talk, TURNS)
        workspace = Workspace(client_of(Parts(database, _PASSPHRASE)))
        session_behind(workspace.api).parts.recall.warm()
        ollama.say(list(reply_steps()))
        page = ChatPage(workspace)
        page.resize(1080, 660)
        page.show()
        wait_until(lambda: not workspace.busy)
        heartbeat = Heartbeat(trace="--trace" in sys.argv)
        heartbeat.start()
        drive(page, conversation, heartbeat)
        heartbeat.stop()
        workspace.begin_closing()()
        workspace.api.vault.leave()
    for phase, stall in heartbeat.longest.items():
        print(f"{phase}: {stall:.0f} ms")
    print(f"longest stall ms: {max(heartbeat.longest.values()):.0f}")


if __name__ == "__main__":
    main()
