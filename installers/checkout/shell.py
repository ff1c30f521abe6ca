"""Running other programs, and talking to whoever is at the terminal."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSTALLERS = ROOT / "installers"


class SetupError(Exception):
    """The message says what went wrong and what to do."""


def say(text: str) -> None:
    """On standard error, which leaves standard output to the command that was asked for."""
    if sys.stderr:
        print(text, file=sys.stderr, flush=True)


def succeeds(
    *command: str | Path, quiet: bool = False, environment: Mapping[str, str] | None = None
) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
        )
    except OSError:
        return False
    return done.returncode == 0


def require(*command: str | Path, otherwise: str) -> None:
    if not succeeds(*command):
        raise SetupError(otherwise)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr and sys.stderr.isatty())


def agrees(question: str) -> bool:
    """No, where nobody is there to answer."""
    if not can_ask():
        return False
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")
