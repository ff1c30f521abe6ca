"""What goes into the frozen program, and what stays out."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from checkout.shell import ROOT, SetupError
from checkout.system import QT_LIBRARIES
from keepsake.domain import distribution
from release.places import NOTICES

Entry = tuple[str, str, str]
"""PyInstaller's record of a file: its place in the program, its source, and its kind."""

_RESOURCES = "keepsake/resources"

EMBEDDER_ARCHITECTURES = [
    f"transformers.models.{name}.modeling_{name}" for name in ("auto", "bert", "xlm_roberta")
]
"""Compiled ahead. Any other loads from the source files that transformers brings."""

OTHER_ENGINES = re.compile(r"inference_engine\.(?!onnxruntime|base)")
"""RapidOCR's code for runtimes that Keepsake does not use."""

UNUSED_MODULES = [
    *("_pytest", "hypothesis", "importlinter", "mypy", "pip", "pydantic.mypy", "pytest"),
    *("pydantic.v1.mypy", "readline", "tkinter", "torch.utils.tensorboard"),
]

_UNUSED_FILES = re.compile(
    r"torch/(include|share|test)/|torch/bin/(?!torch_shm_manager)"
    r"|torch/lib/lib(\w*test\w*|aoti_custom_ops|backend_with_compiler)\."
    r"|onnxruntime/capi/libonnxruntime\."  # For C programs. Python's module has its own copy.
    r"|.*\.(pyi|h|hpp|cuh|lib)$"
    r"|PySide6/(Qt/)?translations/(?!qtbase_zh_CN)"
    r"|PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|.*/(lib)?q(eglfs|gtk3|linuxfb|minimalegl|pdf|tvirtualkeyboardplugin|vkkhrdisplay|vnc)\."
    r"|(.*/)?(lib)?Qt6(Egl|Pdf|VirtualKeyboard)"  # Qt's FFmpeg plug-in links Qml and Quick.
)

_CARRIED_LIBRARIES = re.compile(
    r"lib(bz2|crypto|expat|ffi|lzma|mpdec|sqlite3|ssl|uuid|z\.|zstd|brotli"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)
"""The Linux system libraries that travel with the program: Python's, and those that desktops
often lack. The rest must match the user's fonts, drivers and desktop, so theirs are used."""

SYSTEM_LIBRARIES = {
    **{name: packages[0] for name, packages in QT_LIBRARIES.items()},
    "libcups.so.2": "libcups2",
    "libdrm.so.2": "libdrm2",
    "libgcc_s.so.1": "libgcc-s1",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libstdc++.so.6": "libstdc++6",
    "libwayland-egl.so.1": "libwayland-egl1",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb.so.1": "libxcb1",
}
"""The Debian package of each library that the program may leave to the system."""


def data_files(embedders: Path) -> Iterator[tuple[str, str]]:
    """Each file's source, and its folder in the program. `embedders` has been staged."""
    folders = {
        ROOT / "desktop" / "keepsake": "keepsake",
        ROOT / "resources": _RESOURCES,
        embedders: f"{_RESOURCES}/embedders",
    }
    for source, target in folders.items():
        for path in sorted(source.rglob("*")):
            if path.is_file() and path.suffix not in (".py", ".pyc"):
                yield str(path), str(Path(target, path.parent.relative_to(source)))


def without_unused(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _is_unused(entry)]


def notices_for(binaries: Sequence[Entry]) -> Entry:
    """Adds what only the frozen program carries: Python, its loader and system libraries."""
    sources = [Path(entry[1]) for entry in binaries if _is_system_library(entry)]
    text = [
        distribution.licence_notices(),
        distribution.notice("Python", _python_licence()),
        distribution.library_notice(metadata.distribution("pyinstaller")),
        *sorted(set(map(_system_notice, sources))),
    ]
    NOTICES.write_text("".join(text), encoding="utf-8")
    return f"{_RESOURCES}/{distribution.PREPARED_NOTICES}", str(NOTICES), "DATA"


def _is_unused(entry: Entry) -> bool:
    place, source, kind = entry
    # A link stands or falls with the file that it points to.
    if _UNUSED_FILES.match(Path(source if kind == "SYMLINK" else place).as_posix()):
        return True
    # The program's origin on the build machine is nobody's business.
    if place.endswith("direct_url.json"):
        return True
    return _is_system_library(entry) and not _CARRIED_LIBRARIES.match(place)


def _is_system_library(entry: Entry) -> bool:
    _, source, kind = entry
    from_python = Path(source).is_relative_to(sys.prefix) or "libpython" in source
    return sys.platform == "linux" and kind == "BINARY" and not from_python


def _python_licence() -> str:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (path := Path(folder, "LICENSE.txt")).exists():
            return path.read_text(encoding="utf-8")
    raise SetupError("This Python has no LICENSE.txt to ship. Build with one from python.org.")


def _system_notice(library: Path) -> str:
    if shutil.which("dpkg-query"):
        search = ["dpkg-query", "--search", f"*/{library.name}"]
        package = subprocess.run(search, capture_output=True, text=True).stdout.partition(":")[0]
        if (path := Path("/usr/share/doc", package, "copyright")).exists():
            return distribution.notice(package, path.read_text(encoding="utf-8", errors="replace"))
    return distribution.notice(library.name, "An unmodified library of the build system.")
