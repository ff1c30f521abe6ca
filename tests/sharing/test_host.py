"""The socket, and the command line through it."""

import errno
import json
import os
import socket
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from keepsake import Keepsake, cli
from keepsake.api import host, remote, sockets, wire
from keepsake.domain import diagnostics
from keepsake.domain.clients import Allowance
from keepsake.domain.errors import (
    InvalidInputError,
    NotAllowedError,
    UnavailableError,
    VaultClosedError,
    VaultInUseError,
    WrongPassphraseError,
)
from tests.conftest import PASSPHRASE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use Unix sockets directly")


@pytest.fixture
def path(owner):
    owner.connections.host()
    return owner.vault.path()


@pytest.fixture
def token(owner):
    return owner.connections.connect("Scribe", [Allowance.ALL])


@pytest.fixture
def keepsake(path, capsys, monkeypatch):
    monkeypatch.setenv("KEEPSAKE_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr(diagnostics, "keep_text_out_of_logs", lambda: None)  # It is process-wide.
    return lambda *words: (cli.main(["--vault", str(path), *words]), *capsys.readouterr())


def join(path, **greeting):
    return remote.connect(path, lambda: greeting)


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert condition()


def test_the_command_line_goes_through_the_host(
    keepsake, vault, scripted_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("The stopcock is under the stairs.")
    scripted_model.say("In Porto.")

    assert keepsake("note", "I live in Porto.")[:2] == (0, "")
    assert scripted_model.requests == []
    assert keepsake("ask", "Where do I live?")[:2] == (0, "In Porto.\n")
    assert keepsake("import", "a.txt")[0] == keepsake("export", "all.json")[0] == 0
    [hit] = json.loads(keepsake("search", "stopcock", "--json", "--limit", "1")[1])

    assert (hit["kind"], hit["text"]) == ("passage", "The stopcock is under the stairs.")
    assert "Porto" in Path("all.json").read_text()
    assert "another model" in keepsake("ask", "Hi", "--model", "other")[2]
    assert "is open in another copy" in keepsake("serve")[2]


def test_connect_prints_a_token_and_never_the_passphrase(keepsake, path, owner):
    _code, out, err = keepsake("connect", "Scribe", "--allow", "agenda", "--allow", "profile")

    token = json.loads(out)["mcpServers"]["keepsake"]["env"]["KEEPSAKE_TOKEN"]
    assert PASSPHRASE not in out and "leaves this computer" in err
    assert [each.allowed for each in owner.connections.agents()] == [{"agenda", "profile"}]
    scribe = join(path, token=token)
    assert keepsake("disconnect", "scribe")[0] == 0
    soon(lambda: not scribe.is_connected)
    with pytest.raises(NotAllowedError, match="revoked"):
        join(path, token=token)
    assert keepsake("disconnect", "Nobody")[0] == 1


def test_only_the_passphrase_makes_a_guest_the_user(path, token):
    for greeting in ({}, {"passphrase": "wrong"}, {"passphrase": token}):
        with pytest.raises(WrongPassphraseError):
            join(path, **greeting)
    with pytest.raises(NotAllowedError):
        join(path, token="")
    with pytest.raises(VaultInUseError):
        Keepsake.open(path, PASSPHRASE)


@pytest.mark.parametrize("call", ["review.approve", "forgetting.erase", "browse.memories"])
def test_an_assistant_cannot_approve_forget_or_browse(path, token, vault, call):
    scribe = join(path, token=token)
    scribe.serving.remember("The user owns a yacht.")
    [note] = vault.memories(state=None)
    group, name = call.split(".")

    with pytest.raises(InvalidInputError):
        getattr(getattr(scribe, group), name)([note.id])

    assert list(vault.memories(state="held")) == [note]


@pytest.mark.parametrize("ending", ["lock", "leave"])
def test_locking_or_quitting_cuts_every_client_off(path, token, owner, ending):
    guests = [join(path, token=token), join(path, passphrase=PASSPHRASE)]

    getattr(owner.vault, ending)()

    for guest in guests:
        with pytest.raises(VaultClosedError):
            guest.serving.profile()
    assert join(path, token=token) is None
    assert not Path(sockets.address_of(path)).exists()


def framed(data):
    return struct.pack("!i", len(data)) + data


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        framed(b"[" * 60_000),
        framed(b"\xff\xfe"),
        struct.pack("!i", host.AGENT_BYTES + 1),
        framed(b'["clients:os", {}]'),
        framed(wire.packed((1, "serving", "_admitted", (), {}))),
        framed(wire.packed((1, "serving", "search", (), {}))),
        b"\0\0",
    ],
    ids=range(8),
)
@pytest.mark.parametrize("greets", [False, True])
def test_a_malformed_or_oversized_request_is_dropped(path, token, owner, monkeypatch, sent, greets):
    monkeypatch.setattr(host, "GREETING_SECONDS", 0.3)
    with socket.socket(socket.AF_UNIX) as raw:
        raw.settimeout(30)
        raw.connect(sockets.address_of(path))
        raw.sendall(framed(json.dumps({"token": token}).encode()) * greets + sent)
        if greets and len(sent) == 2:  # It dies in the middle of a request.
            raw.shutdown(socket.SHUT_WR)
        with suppress(ConnectionResetError):
            while raw.recv(4096):
                pass

    soon(lambda: owner.connections.connected() == [])
    assert join(path, token=token).serving.profile() == []


def test_a_guest_that_never_reads_holds_nobody_up(path, vault, owner, monkeypatch):
    monkeypatch.setattr(host, "_MOST_UNREAD", 20)
    with socket.socket(socket.AF_UNIX) as raw:
        raw.connect(sockets.address_of(path))
        raw.sendall(framed(json.dumps({"passphrase": PASSPHRASE}).encode()))
        soon(owner.connections.connected)
        written = 0
        while owner.connections.connected() and written < 3000:
            written = vault.record("Still writing.").id

        assert owner.connections.connected() == []


def test_too_many_guests_are_turned_away(path, token, monkeypatch):
    first = join(path, token=token)
    monkeypatch.setattr(host, "MOST_GUESTS", 1)

    with pytest.raises(UnavailableError, match="no more connections"):
        join(path, token=token)
    assert first.serving.profile() == []


def test_eight_clients_at_once_lose_no_write(path, owner, vault):
    def write(number):
        guest = join(path, token=owner.connections.connect(f"Scribe {number}", []))
        for count in range(25):
            guest.serving.remember(f"Note {number}.{count}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))

    assert len({note.text for note in vault.memories(state="held")}) == 200


def test_there_is_no_port_and_another_user_cannot_open_the_socket(path, ollama):
    ports = {each.laddr.port for each in psutil.Process().net_connections() if not each.raddr}
    assert ports == {int(ollama.url.rpartition(":")[2])}
    address = sockets.address_of(path)
    assert Path(address).parent.stat().st_mode & 0o777 == 0o700
    if os.getuid():
        pytest.skip("only root can act as another user")
    attempt = (
        "import os, socket, sys; client = socket.socket(socket.AF_UNIX); "
        "os.setuid(int(sys.argv[2])); print(client.connect_ex(sys.argv[1]))"
    )

    codes = [
        subprocess.check_output([sys.executable, "-c", attempt, address, u]) for u in ("0", "65534")
    ]

    assert list(map(int, codes)) == [0, errno.EACCES]
