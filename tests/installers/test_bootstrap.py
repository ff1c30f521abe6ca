"""Decisions only. CI itself is what runs a whole set-up."""

import configparser
import shlex
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from checkout import commands, environment, launcher, system
from checkout.shell import INSTALLERS, ROOT, SetupError
from keepsake.domain import distribution

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's packages")


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The commands of a set-up in a scratch folder, none of which is run."""
    ran = []

    def succeeds(*command, **options):
        ran.append(" ".join(map(str, command)))
        return "+cpu" not in ran[-1] or "--index-url" in command

    folder = tmp_path / ".venv"
    pins = tmp_path / "pins.txt"
    pins.write_bytes(environment.PINS.read_bytes())
    for name, value in {"FOLDER": folder, "_STAMPS": folder / "stamps", "PINS": pins}.items():
        monkeypatch.setattr(environment, name, value)
    monkeypatch.setattr(environment, "succeeds", succeeds)
    monkeypatch.setattr(environment, "require", succeeds)
    environment.program("python").parent.mkdir(parents=True)
    environment.program("python").touch()
    (folder / "pyvenv.cfg").touch()
    return ran


def test_everything_that_is_installed_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = environment.pinned_versions()
    for need in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["test"]
    ):
        assert pins[canonicalize_name(need.name)] in need.specifier
    assert {canonicalize_name(library.name) for library in distribution.libraries()} <= set(pins)


def test_it_starts_on_the_standard_library_alone():
    check = "import bootstrap, checkout.commands"
    subprocess.run([sys.executable, "-S", "-E", "-c", check], cwd=INSTALLERS, check=True)


def test_a_second_run_installs_nothing_until_the_pins_change(installs):
    assert environment.install_app()
    installs.clear()
    assert not environment.install_app()
    assert installs == []
    environment.PINS.write_text("torch==9", encoding="utf-8")
    assert environment.install_app()


@linux_only
def test_pytorchs_own_index_is_the_second_choice(installs):
    environment.install_app()
    first, second = (command for command in installs if "+cpu" in command)
    assert "--index-url" not in first
    assert second.endswith("/whl/cpu")


def test_a_moved_environment_is_made_again_but_a_strange_folder_is_kept(installs):
    environment.stamp("place", "somewhere else")
    environment.install_app()
    assert any("venv --clear" in command for command in installs)

    environment.stamp("place", "somewhere else")
    environment.stamp("app", "old")
    (environment.FOLDER / "pyvenv.cfg").unlink()
    with pytest.raises(SetupError, match="not a Python environment"):
        environment.install_app()


@linux_only
@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get install --yes --no-install-recommends libxcb-cursor0"),
        ("dnf", "sudo dnf install --assumeyes 'libxcb-cursor.so.0()(64bit)'"),
        ("pacman", "sudo pacman --sync --needed --noconfirm xcb-util-cursor"),
        (None, "libxcb-cursor.so.0"),
    ],
)
def test_without_root_the_exact_command_is_given(monkeypatch, manager, command):
    monkeypatch.setattr(system, "_loads", lambda name: "xcb-cursor" not in name)
    monkeypatch.setattr(system, "_manager", lambda: manager)
    monkeypatch.setattr(system, "_way_to_root", lambda question: None)
    with pytest.raises(SetupError) as refusal:
        system.provide_qt_libraries()
    assert str(refusal.value).strip().endswith(command)


@linux_only
@pytest.mark.parametrize("accepted", [True, False])
def test_the_launcher_is_offered_once(installs, tmp_path, monkeypatch, accepted):
    answers = [accepted]
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(commands, "can_ask", lambda: True)
    monkeypatch.setattr(commands, "agrees", lambda question: answers.pop())
    commands._offer_launcher()
    commands._offer_launcher()
    entry = configparser.ConfigParser(interpolation=None)
    assert bool(entry.read(tmp_path / "applications/keepsake.desktop", "utf-8")) == accepted
    if accepted:
        python, script, _ = shlex.split(entry["Desktop Entry"]["Exec"])
        assert (python, script) == (
            str(environment.program("python")),
            f"{INSTALLERS}/bootstrap.py",
        )


def test_a_launchers_path_is_escaped_as_desktop_entries_require():
    assert launcher.exec_line(["/a b/100%", '$"']) == r'"/a b/100%%" "\\$\\""'


def test_every_check_runs_and_any_failure_fails(monkeypatch):
    ran = []

    def call(command, **options):
        ran.append(command[0].stem)
        return int(ran[-1] == "mypy")

    for owner, name in [
        (system, "provide_qt_libraries"),
        (system, "provide_test_packages"),
        (environment, "install_test_tools"),
        (commands, "_fetch"),
    ]:
        monkeypatch.setattr(owner, name, lambda *arguments: None)
    monkeypatch.setattr(subprocess, "call", call)
    with pytest.raises(SetupError, match=r"Failed: mypy$"):
        commands._test([])
    assert ran == ["ruff", "ruff", "mypy", "lint-imports", "pytest"]
