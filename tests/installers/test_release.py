"""The parts of packaging that need no build. acceptance.py tries a real one."""

import shutil
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from keepsake.domain.models import DEFAULT_EMBEDDER
from release import contents, icons, windows


def test_all_that_is_read_at_run_time_is_carried():
    carried = {Path(folder, Path(file).name).as_posix() for file, folder in contents.data_files()}
    assert {
        "keepsake/vault/schema/1-core.sql",
        "keepsake/resources/style.qss",
        f"keepsake/resources/embedders/{DEFAULT_EMBEDDER}/model.safetensors",
        f"keepsake/resources/embedders/{DEFAULT_EMBEDDER}/1_Pooling/config.json",
    } <= carried


@pytest.mark.skipif(sys.platform != "linux", reason="about Linux's libraries")
def test_pruning_keeps_what_is_needed():
    kept = [
        ("libssl.so.3", "/lib/libssl.so.3", "BINARY"),
        ("libxcb-cursor.so.0", "/usr/lib/libxcb-cursor.so.0", "BINARY"),
        ("torch/bin/torch_shm_manager", f"{sys.prefix}/a", "BINARY"),
        ("torch/testing/__init__.py", "/env/b", "DATA"),
        ("PySide6/Qt/translations/qtbase_zh_CN.qm", "/env/c", "DATA"),
    ]
    dropped = [
        ("libfontconfig.so.1", "/lib/libfontconfig.so.1", "BINARY"),
        ("libcudart.so.13", "/usr/local/cuda/lib64/libcudart.so.13", "BINARY"),
        ("torch/include/a.h", "/env/d", "DATA"),
        ("libQt6Quick.so.6", "PySide6/Qt/lib/libQt6Quick.so.6", "SYMLINK"),
    ]
    assert contents.without_unused(kept + dropped) == kept


def test_the_icon_is_drawn_in_every_format(qapp, tmp_path):
    icons.render_all(tmp_path)
    widths = {path.suffix: QImage(str(path)).width() for path in tmp_path.glob("keepsake.*")}
    assert widths == {".png": 256, ".ico": 256, ".icns": 1024}


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_the_windows_installer_compiles(qapp, tmp_path):
    icons.render_all(tmp_path)
    (tmp_path / "program").mkdir()
    (tmp_path / "program" / "keepsake.exe").write_bytes(b"a stand-in")
    installer = tmp_path / "keepsake-setup.exe"
    windows.compile_installer("1.0", tmp_path / "program", tmp_path / "keepsake.ico", installer)
    assert installer.read_bytes().startswith(b"MZ")
