"""Tries the Linux installers in dist/ as a newcomer would, on a bare Debian with no network.

    sudo .venv/bin/python -m tests.installers.acceptance [--base FOLDER]

Run it after `bootstrap.py package` and `bootstrap.py setup --starter --speech`. It needs
debootstrap, iproute2, xvfb, xdotool and imagemagick. The Debian is a chroot, so it has no Python
and cannot see the checkout. `--base` keeps a bare one for the next run. Screenshots go to
build/acceptance/.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
import docx
import psutil
from mcp import Client, StdioServerParameters

from keepsake.domain.media import Sense
from keepsake.models.hub import cached_folder
from tests.models.processes import all_ended
from tests.real_ollama import real_program, starter_file

CHECKOUT = Path(__file__).resolve().parents[2]
SCREENSHOTS = CHECKOUT / "build" / "acceptance"
USER, HOME = "1000:1000", "/home/newcomer"
PASSPHRASE = "seven herons wade at dusk"
FACT, QUESTION, ANSWER = "My cat is called Biscuit.", "What is my cat called?", "Biscuit"
PATH = "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
UNLOCKING = ("env", f"KEEPSAKE_PASSPHRASE={PASSPHRASE}", "keepsake")
QUIET_SECONDS = 4
PDF = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 52>> stream
BT /F 12 Tf 9 50 Td (The boiler was serviced.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
"""
CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
DTSTART;TZID=Europe/Lisbon:20250301T090000
SUMMARY:Dentist
END:VEVENT
END:VCALENDAR
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def built(pattern):
    return max((CHECKOUT / "dist").glob(pattern), key=lambda path: path.stat().st_mtime)


class Computer:
    def __init__(self, root):
        self.root = root
        self.home = root / HOME.lstrip("/")

    def as_root(self, *command):
        environment = ("env", "-i", PATH, "DEBIAN_FRONTEND=noninteractive")
        run("chroot", self.root, *environment, *command, stdout=subprocess.DEVNULL)

    def users_command(self, *command):
        environment = ("env", "-i", f"--chdir={HOME}", PATH, f"HOME={HOME}", "LANG=C.UTF-8")
        return ["chroot", f"--userspec={USER}", str(self.root), *environment, *command]

    def as_user(self, *command, **options):
        return run(*self.users_command(*command), **options)

    def keepsake(self, *arguments, **options):
        return self.as_user(*UNLOCKING, *arguments, **options)

    def memories(self, kind):
        self.keepsake("export", f"{kind}.json")
        exported = json.loads((self.home / f"{kind}.json").read_text("utf-8"))
        return [memory for memory in exported["memories"] if memory["kind"] == kind]

    def install(self, *packages):
        self.as_root("apt-get", "install", "--yes", "--no-install-recommends", *packages)

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if Path(f"/proc/{process.pid}/root").readlink() == self.root:
                    found.append(process)
        return found

    def wait_until_idle(self):
        """A step is over once none of the computer's processes has worked for a while."""
        deadline, since, before = time.monotonic() + 600, time.monotonic(), self._seconds_worked()
        while time.monotonic() - since < QUIET_SECONDS:
            assert time.monotonic() < deadline, "Keepsake never came to rest."
            time.sleep(0.5)
            if abs((now := self._seconds_worked()) - before) > 0.25:
                since, before = time.monotonic(), now

    def _seconds_worked(self):
        total = 0.0
        for process in self.processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:2])
        return total


def prepare(computer, base):
    """All that needs a network: Debian, and the packages that the .deb depends on."""
    if not base.exists():
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        run("debootstrap", "--variant=minbase", release, base, stdout=subprocess.DEVNULL)
    run("cp", "--archive", base, computer.root)
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copyfile(Path("/", name), computer.root / name)
    computer.as_root("useradd", "--create-home", "--uid", "1000", Path(HOME).name)
    shutil.copyfile(built("*.deb"), computer.root / "tmp/keepsake.deb")
    computer.as_root("apt-get", "update")
    computer.install("/tmp/keepsake.deb")
    print("ok  apt installed the .deb")
    computer.install("libglib2.0-bin", "shared-mime-info", "desktop-file-utils")  # As any desktop.

    # What someone would carry across an air gap, besides the installer.
    shutil.copytree(real_program()[0].resolve().parents[1], computer.root / "opt/ollama", True)
    (computer.root / "usr/local/bin/ollama").symlink_to("/opt/ollama/bin/ollama")
    shutil.copyfile(starter_file(), computer.home / "starter.gguf")
    speech = cached_folder(Sense.SPEECH).parents[1]
    shutil.copytree(speech, computer.home / ".cache/huggingface/hub" / speech.name)
    computer.as_root("chown", "--recursive", USER, f"{HOME}/.cache")
    shutil.copyfile(built("*.tar.gz"), computer.home / "portable.tar.gz")


def try_offline(computer):
    """Runs in namespaces of its own, where only loopback exists."""
    assert not any(interface.isup for interface in psutil.net_if_stats().values())
    run("ip", "link", "set", "lo", "up")
    for folder in ("proc", "sys", "dev"):
        run("mount", "--rbind", f"/{folder}", computer.root / folder)
    try:
        try_window(computer)
        try_documents(computer)
        try_media(computer)
        try_assistant(computer)
        try_removal(computer)
        try_portable(computer)
    finally:
        for process in computer.processes():
            process.kill()


def try_window(computer):
    computer.keepsake("setup", "--model-file", "starter.gguf")
    with screen() as display:
        launch = ("env", f"DISPLAY={display}", "gio")
        with window(computer, *launch, "launch", "/usr/share/applications/keepsake.desktop") as do:
            do("welcome")
            do("passphrase", key="space")
            do("typed-once", PASSPHRASE, "Return")
            do("model", PASSPHRASE, "Return")
            do("chat", key="space")
            do("told", FACT, "Return")
        [vault] = computer.home.rglob("memory.keepsake")
        vault = Path("/", vault.relative_to(computer.root))
        with window(computer, *launch, "open", vault) as do:  # By its file type.
            do("locked")
            do("unlocked", PASSPHRASE, "Return")
            do("new-conversation", key="ctrl+n")
            do("answered", QUESTION, "Return")

    told, _, asked, answer = computer.memories("episode")
    assert (told["text"], asked["text"]) == (FACT, QUESTION)
    assert told["container_id"] != asked["container_id"]
    assert ANSWER in answer["text"], answer["text"]
    print(f"ok  after a restart, in a new conversation: {answer['text']}")


def try_documents(computer):
    """Each of these readers needs libraries or data that freezing could leave behind."""
    letter = docx.Document()
    letter.add_paragraph("The lease ends in spring.")
    letter.save(computer.home / "a.docx")
    (computer.home / "b.pdf").write_text(PDF, encoding="ascii")
    (computer.home / "c.ics").write_text(CALENDAR, encoding="ascii")
    (computer.home / "d.html").write_text("<p>The tram stops nearby.</p>", encoding="ascii")
    computer.keepsake("import", "a.docx", "b.pdf", "c.ics", "d.html")
    passages = " ".join(memory["text"] for memory in computer.memories("passage"))
    assert all(word in passages for word in ("lease", "boiler", "Dentist", "tram")), passages
    print("ok  documents were imported")


def try_media(computer):
    for name in ("label.heic", "thursday.m4a"):
        shutil.copyfile(CHECKOUT / "tests/media" / name, computer.home / name)
    computer.keepsake("import", "label.heic", "thursday.m4a")
    passages = " ".join(memory["text"] for memory in computer.memories("passage")).lower()
    assert all(word in passages for word in ("bisoprolol", "thursday")), passages
    print("ok  a photo was read, and a recording heard")


def try_assistant(computer):
    async def profile(server):
        variables = [f"{name}={value}" for name, value in server["env"].items()]
        program, *words = computer.users_command("env", *variables, server["command"])
        started = StdioServerParameters(command=program, args=words + server["args"])
        async with Client(started) as client:
            return str((await client.call_tool("get_profile", {})).content)

    settings = computer.keepsake("connect", "Helper", stdout=subprocess.PIPE).stdout
    serve = computer.users_command(*UNLOCKING, "serve")
    with subprocess.Popen(serve) as host:
        try:
            computer.wait_until_idle()
            given = anyio.run(profile, json.loads(settings)["mcpServers"]["keepsake"])
        finally:
            host.terminate()
    assert ANSWER in given, given
    print("ok  another assistant read the profile")


def try_removal(computer):
    [vault] = computer.home.rglob("memory.keepsake")
    before = vault.read_bytes()
    computer.as_root("apt-get", "purge", "--yes", "keepsake")
    assert not (computer.root / "opt/keepsake").exists()
    assert vault.read_bytes() == before
    print("ok  removal left the vault")


def try_portable(computer):
    computer.as_user("tar", "--extract", "--file", "portable.tar.gz", "--one-top-level=任意 folder")
    computer.as_user("任意 folder/keepsake/keepsake", "doctor")
    print("ok  the portable archive passed doctor with no network")


@contextmanager
def screen():
    """Reached through the network namespace, since the chroot has its own /tmp."""
    command = ["Xvfb", "-displayfd", "1", "-ac", "-nolisten", "unix", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
            yield os.environ["DISPLAY"]
        finally:
            server.terminate()


@contextmanager
def window(computer, *launch):
    """Gives a function that sends keys, waits, and takes a screenshot. Quits afterwards."""

    def do(name, text="", key=""):
        if text:
            run("xdotool", "type", text)
        if key:
            run("xdotool", "key", key)
        computer.wait_until_idle()
        number = len(list(SCREENSHOTS.iterdir())) + 1
        run("import", "-window", "root", SCREENSHOTS / f"{number:02}-{name}.png")

    computer.as_user(*launch)
    find = ("search", "--sync", "--onlyvisible", "--class", "keepsake")
    run("xdotool", *find, "windowfocus", "--sync", timeout=120)
    yield do
    run("xdotool", "key", "ctrl+q")
    assert all_ended(computer.processes()), "Something outlived the window."


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--base", type=Path)
    parser.add_argument("--offline-in", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.offline_in:
        try_offline(Computer(options.offline_in))
        return
    shutil.rmtree(SCREENSHOTS, ignore_errors=True)
    SCREENSHOTS.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "computer"
        prepare(Computer(root), options.base or Path(scratch, "base"))
        again = (sys.executable, "-m", __spec__.name, "--offline-in", root)
        run("unshare", "--net", "--mount", *again, cwd=CHECKOUT)


if __name__ == "__main__":
    main()
