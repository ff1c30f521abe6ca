"""Linux packages that pip cannot bring: installed when allowed, otherwise named exactly."""

import ctypes
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from checkout.shell import SetupError, agrees, say, succeeds

QT_LIBRARIES = {
    # Each with its package on Debian, then on Arch. RPM systems install a library by its own name.
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libXext.so.6": ("libxext6", "libxext"),
    "libXrandr.so.2": ("libxrandr2", "libxrandr"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libpulse.so.0": ("libpulse0", "libpulse"),
    "libva-drm.so.2": ("libva-drm2", "libva"),
    "libva.so.2": ("libva2", "libva"),
    "libwayland-client.so.0": ("libwayland-client0", "wayland"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "wayland"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libzstd.so.1": ("libzstd1", "zstd"),
}

TEST_PROGRAMS = {
    "dbus-run-session": "dbus",
    "espeak-ng": "espeak-ng",
    "gnome-keyring-daemon": "gnome-keyring",
    "ip": "iproute2",
    "xauth": "xauth",
    "xdotool": "xdotool",
    "xvfb-run": "xvfb",
}

_CHINESE_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"), "fonts-noto-cjk"

_INSTALL_COMMANDS = {
    "apt-get": ["apt-get", "install", "--yes", "--no-install-recommends"],
    "dnf": ["dnf", "install", "--assumeyes"],
    "zypper": ["zypper", "--non-interactive", "install"],
    "pacman": ["pacman", "--sync", "--needed", "--noconfirm"],
}


def provide_qt_libraries() -> None:
    missing = missing_libraries() if sys.platform == "linux" else []
    if not missing:
        return
    manager = _manager()
    if manager is None:
        raise SetupError(f"The window needs these libraries. Install them: {', '.join(missing)}")
    _install(manager, packages_for(manager, missing), "The window")


def provide_test_packages() -> None:
    """Only apt's names are known. Elsewhere, the tests that need one of these skip."""
    font, font_package = _CHINESE_FONT
    provide_programs(TEST_PROGRAMS, "Testing", [] if font.exists() else [font_package])


def provide_programs(packages: dict[str, str], purpose: str, also: Sequence[str] = ()) -> None:
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"])
    missing = [package for name, package in packages.items() if not shutil.which(name, path=path)]
    if (missing or also) and _manager() == "apt-get":
        _install("apt-get", [*missing, *also], purpose)


def provide_venv_module() -> None:
    """Debian ships this part of Python apart."""
    if _manager() == "apt-get":
        _install("apt-get", [f"python3.{sys.version_info.minor}-venv"], "Set-up")


def missing_libraries() -> list[str]:
    return [name for name in QT_LIBRARIES if not _loads(name)]


def packages_for(manager: str, libraries: Sequence[str]) -> list[str]:
    if manager in ("dnf", "zypper"):
        return [f"{name}()(64bit)" for name in libraries]
    column = 0 if manager == "apt-get" else 1
    return sorted({QT_LIBRARIES[name][column] for name in libraries})


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _manager() -> str | None:
    return next(filter(shutil.which, _INSTALL_COMMANDS), None)


def _install(manager: str, packages: Sequence[str], purpose: str) -> None:
    command = [*_INSTALL_COMMANDS[manager], *packages]
    as_root = _way_to_root(f"{purpose} needs {', '.join(packages)}. Install with sudo?")
    if as_root is not None:
        say(f"Installing {', '.join(packages)}.")
        prefix = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive"]
        if manager == "apt-get":
            succeeds(*prefix, "apt-get", "update", quiet=True)
        if succeeds(*prefix, *command):
            return
    raise SetupError(
        f"{purpose} needs packages that this computer lacks. Run this, then try again:\n\n"
        f"    sudo {shlex.join(command)}\n"
    )


def _way_to_root(question: str) -> list[str] | None:
    if sys.platform != "win32" and os.geteuid() == 0:
        return []
    if succeeds("sudo", "--non-interactive", "true", quiet=True):
        return ["sudo"]
    return ["sudo"] if shutil.which("sudo") and agrees(question) else None
