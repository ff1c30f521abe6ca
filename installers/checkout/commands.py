"""What each of bootstrap.py's commands does."""

import os
import subprocess
import sys
from collections.abc import Sequence

from checkout import environment, launcher, system
from checkout.environment import program
from checkout.shell import INSTALLERS, ROOT, SetupError, agrees, can_ask, require, say


def run(arguments: Sequence[str]) -> int:
    installed_now = environment.install_app()
    match arguments:
        case ["test", *rest]:
            return _test(rest)
        case ["package", *rest]:
            return _package(rest)
        case ["launcher"]:
            _add_launcher()
            return 0
    if not arguments or arguments[0].endswith(".keepsake"):
        system.provide_qt_libraries()
        _offer_launcher()
    elif installed_now:
        try:
            system.provide_qt_libraries()
        except SetupError as error:  # This command has no window, so it can go on.
            say(str(error))
    return _keepsake(arguments)


def _keepsake(arguments: Sequence[str]) -> int:
    command = [str(program("keepsake")), *arguments]
    if sys.platform != "win32":
        os.execv(command[0], command)
    # Windows cannot replace a process. A launcher has no console, and should open none.
    flags = 0 if sys.stdout else getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.call(command, creationflags=flags)


def _offer_launcher() -> None:
    if environment.stamped("launcher"):
        return
    if not can_ask():
        say("To start Keepsake with a double-click, run: python3 installers/bootstrap.py launcher")
    elif agrees("Add Keepsake to your applications, to start it with a double-click?"):
        _add_launcher()
    else:
        environment.stamp("launcher", "declined")


def _add_launcher() -> None:
    say(f"Added {launcher.add_launcher()}")
    environment.stamp("launcher", "added")


def _test(pytest_arguments: Sequence[str]) -> int:
    """Every check runs, even after one has failed."""
    system.provide_qt_libraries()
    try:
        system.provide_test_packages()
    except SetupError as error:
        say(f"{error}\nUntil then, the tests that need them are skipped.")
    environment.install_test_tools()
    _fetch("--starter", "--speech", "--descriptions")
    require(
        *(program("python"), ROOT / "tests" / "real_ollama.py"),
        otherwise="The tests' model with tools could not be made. Read the message above.",
    )
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["pytest", *pytest_arguments],
    ]
    path = os.pathsep.join([str(program("python").parent), *os.get_exec_path()])
    failed = []
    for name, *arguments in checks:
        say(f"\n== {' '.join([name, *arguments])}")
        if subprocess.call([program(name), *arguments], cwd=ROOT, env=os.environ | {"PATH": path}):
            failed.append(name)
    if failed:
        raise SetupError(f"Failed: {', '.join(dict.fromkeys(failed))}")
    return 0


def _package(arguments: Sequence[str]) -> int:
    system.provide_qt_libraries()
    system.provide_programs({"objdump": "binutils"}, "Packaging")
    environment.install_tools("package", ["pyinstaller"])
    _fetch()
    return subprocess.call([program("python"), "-m", "release", *arguments], cwd=INSTALLERS)


def _fetch(*options: str) -> None:
    failure = "The models could not be fetched. Read the message above, and try again."
    require(program("keepsake"), "setup", *options, otherwise=failure)
