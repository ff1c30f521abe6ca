"""The checkout's private environment, brought up to date only when its recipe changes."""

import hashlib
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from checkout import system
from checkout.shell import INSTALLERS, ROOT, SetupError, require, say, succeeds

FOLDER = ROOT / ".venv"
PINS = INSTALLERS / "pins.txt"

_PROJECT = ROOT / "pyproject.toml"
_STAMPS = FOLDER / "keepsake-stamps"
_TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
_PIP_FAILED = "pip could not install what Keepsake needs. Read its message above, and try again."


def program(name: str) -> Path:
    return FOLDER / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}")


def pinned_versions() -> dict[str, str]:
    lines = PINS.read_text(encoding="utf-8").splitlines()
    return dict(line.split("==") for line in lines if line and not line.startswith("#"))


def install_app() -> bool:
    """Whether there was anything to do."""
    if program("python").exists() and _is_current("app"):
        return False
    say(f"Setting Keepsake up in {FOLDER}. This takes a few minutes, once.")
    _create()
    _install_torch()
    require(*_pip(), "hatchling", "editables", otherwise=_PIP_FAILED)
    require(*_pip(), "--no-build-isolation", "--editable", ROOT, otherwise=_PIP_FAILED)
    stamp("app", _recipe())
    return True


def install_test_tools() -> None:
    project = tomllib.loads(_PROJECT.read_text(encoding="utf-8"))["project"]
    install_tools("test", project["optional-dependencies"]["test"])


def install_tools(group: str, requirements: Sequence[str]) -> None:
    if not _is_current(group):
        require(*_pip(), *requirements, otherwise=_PIP_FAILED)
        stamp(group, _recipe())


def stamped(name: str) -> str | None:
    path = _STAMPS / name
    return path.read_text(encoding="utf-8") if path.exists() else None


def stamp(name: str, value: str) -> None:
    _STAMPS.mkdir(exist_ok=True)
    (_STAMPS / name).write_text(value, encoding="utf-8")


def _is_current(group: str) -> bool:
    return stamped(group) == _recipe()


def _recipe() -> str:
    return hashlib.sha256(bytes(ROOT) + _PROJECT.read_bytes() + PINS.read_bytes()).hexdigest()


def _create() -> None:
    """An environment that was moved, half made or left without its Python is made again."""
    moved = stamped("place") not in (None, str(FOLDER))
    if moved or not succeeds(program("python"), "-m", "pip", "--version", quiet=True):
        if FOLDER.is_dir() and any(FOLDER.iterdir()) and not (FOLDER / "pyvenv.cfg").exists():
            raise SetupError(f"{FOLDER} is not a Python environment. Move it, and try again.")
        if not succeeds(sys.executable, "-c", "import ensurepip", quiet=True):
            system.provide_venv_module()
        require(
            *(sys.executable, "-m", "venv", "--clear", FOLDER),
            otherwise=f"Python could not make an environment in {FOLDER}. Check that you may "
            "write there, and the message above.",
        )
    stamp("place", str(FOLDER))


def _install_torch() -> None:
    """On Linux, plain `torch` is a CUDA build of several gigabytes. Elsewhere it is the CPU's."""
    if sys.platform != "linux":
        return
    say("Installing PyTorch's CPU build.")
    torch = (*_pip(), "--no-deps", f"torch=={pinned_versions()['torch']}+cpu")
    if not succeeds(*torch, quiet=True):
        require(*torch, "--index-url", _TORCH_CPU_INDEX, otherwise=_PIP_FAILED)


def _pip() -> tuple[str | Path, ...]:
    return (
        *(program("python"), "-m", "pip", "install"),
        *("--disable-pip-version-check", "--prefer-binary", "--constraint", PINS),
    )
