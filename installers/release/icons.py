"""The application's icon in each system's format, drawn from the one SVG."""

import struct
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImageReader

from checkout.shell import SetupError
from keepsake.domain.locations import resource

SOURCE = resource("icons", "keepsake.svg")

_SIZES = {"keepsake.png": 256, "keepsake.ico": 256, "large.png": 1024}


def render_all(folder: Path) -> None:
    QGuiApplication.instance() or QGuiApplication(["icons", "-platform", "offscreen"])
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in _SIZES.items():
        reader = QImageReader(str(SOURCE))
        reader.setScaledSize(QSize(size, size))
        if not reader.read().save(str(folder / name)):
            raise SetupError(f"Qt could not write {folder / name}. Check the free disk space.")
    # Qt's own .icns files have a table of contents that even Qt warns about.
    picture = _icns_block(b"ic10", (folder / "large.png").read_bytes())
    (folder / "keepsake.icns").write_bytes(_icns_block(b"icns", picture))


def _icns_block(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">4sI", kind, 8 + len(content)) + content
