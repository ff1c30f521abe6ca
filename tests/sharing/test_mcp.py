"""The SDK's own client, with the printed configuration, against the window and against `serve`."""

import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from keepsake.domain import launching
from keepsake.domain.clients import Allowance
from keepsake.domain.clock import system_clock
from keepsake.ui.activity import ActivityPage
from keepsake.ui.assistants.dialogs import AllowanceDialog, TokenDialog
from tests.conftest import PASSPHRASE

SAID = ("I live in Porto.", "The plumber is coming tomorrow at 10.")


@contextmanager
def assistant(configuration):
    """Gives a way to call a tool, which returns whether it failed, and its text."""
    server = StdioServerParameters(**json.loads(configuration)["mcpServers"]["keepsake"])
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(server)) as client:

        def call(tool, **arguments):
            result = loop.call(client.call_tool, tool, arguments)
            return result.is_error, result.content[0].text

        names = {tool.name for tool in loop.call(client.list_tools).tools}
        assert names == {"search_memory", "get_profile", "get_agenda", "remember"}
        yield call


def use_every_tool(call):
    today = system_clock().date()
    answers = [
        (call("search_memory", query="Where do I live?"), "Porto"),
        (call("get_profile"), "My home: Porto"),
        (call("get_agenda", start=str(today), end=str(today + timedelta(7))), "plumber"),
        (call("remember", text="The user keeps bees."), "review"),
    ]
    assert [(failed, words in text) for (failed, text), words in answers] == [(False, True)] * 4
    assert call("search_memory")[0] and call("remember", text="a" * 10**6)[0]


def is_refused(call, cause):
    failed, text = call("get_profile")
    return failed and cause in text


def test_against_serve(tmp_path):
    environment = os.environ | {"KEEPSAKE_PASSPHRASE": PASSPHRASE}
    command = [sys.executable, "-m", "keepsake", "--vault", tmp_path / "a.keepsake"]

    def keepsake(*words):
        return subprocess.check_output([*command, *words], env=environment, text=True)

    with subprocess.Popen([*command, "serve"], env=environment, stderr=subprocess.PIPE) as server:
        try:
            assert any(line.startswith(b"Serving") for line in server.stderr)
            for text in SAID:
                keepsake("note", text)
            with assistant(keepsake("connect", "One", "--allow", "all")) as call:
                use_every_tool(call)
                keepsake("disconnect", "One")
                assert is_refused(call, "revoked")
            with assistant(keepsake("connect", "Two")) as call:
                assert not call("get_profile")[0]
                server.terminate()
                assert server.wait() == 0
                assert is_refused(call, "locked")
        finally:
            server.kill()


def test_against_the_window(app, qtbot):
    def beside_the_window(work, *arguments):
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(work, *arguments)
            app.wait(outcome.done)
            return outcome.result()

    app.launch()
    app.window.begin_creating()
    app.create_vault()
    for text in SAID:
        app.view.workspace.api.chat.record(text)
    page = app.view.open_settings().show_page("assistants")
    app.click(page.connect_button)
    dialog = page.findChild(AllowanceDialog)
    dialog.boxes[Allowance.ALL].click()
    app.click(dialog.save_button)
    app.wait(lambda: page.findChild(TokenDialog))

    with assistant(page.findChild(TokenDialog).text.toPlainText()) as call:
        beside_the_window(use_every_tool, call)
        app.wait(lambda: app.view.status.guests.text() == "Connected: Claude Desktop")
        assert not app.view.status.locality.isVisible()
        activity = app.view.page(ActivityPage)
        activity.tabs.setCurrentIndex(1)
        app.wait(lambda: activity.visits.topLevelItemCount() == 4)
        (note := activity.visits.topLevelItem(0)).setExpanded(True)
        app.wait(note.childCount)
        assert note.child(0).text(1) == "The user keeps bees."

        app.window.lock()
        app.rest()
        assert is_refused(call, "locked")
        app.unlock()
        assert not call("get_profile")[0]

        page = app.view.open_settings().show_page("assistants")
        app.wait(page.revoke_button.isEnabled)
        app.click(page.revoke_button)
        app.rest()
        assert is_refused(call, "revoked")


@pytest.mark.parametrize("host", launching.HOSTS)
def test_each_hosts_text_is_valid_whatever_the_path(host, tmp_path):
    path = tmp_path / 'my "vault" \\ 记忆.keepsake'

    text = launching.configuration(path, "ks_1", host)

    [servers] = (tomllib.loads(text) if host == "Codex" else json.loads(text)).values()
    assert servers["keepsake"]["args"][-1] == str(path)
    assert servers["keepsake"]["env"] == {"KEEPSAKE_TOKEN": "ks_1"}
