"""The application's icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImageReader

from checkout.shell import SetupError
from keepsake.domain.locations import resource

SOURCE = resource("icons", "keepsake.svg")

_SIZES = {"keepsake.png": 256, "keepsake.ico": 256, "keepsake.icns": 1024}


def render_all(folder: Path) -> None:
    QGuiApplication.instance() or QGuiApplication(["icons", "-platform", "offscreen"])
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in _SIZES.items():
        reader = QImageReader(str(SOURCE))
        reader.setScaledSize(QSize(size, size))
        if not reader.read().save(str(folder / name)):
            raise SetupError(f"Qt could not write {folder / name}. Check the free disk space.")
