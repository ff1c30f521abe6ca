"""The parts of packaging that need no build. acceptance.py tries a real one."""

import plistlib
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from PySide6.QtGui import QImage

from checkout.shell import INSTALLERS
from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.models.embedder import LocalEmbedder
from keepsake.models.encoding import exports
from keepsake.models.encoding.encoders import TEXTS
from keepsake.models.encoding.exports import Obstacle
from release import contents, icons, windows
from release.embedder import stage


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resources") / "embedders"
    stage(folder)
    yield folder
    shutil.rmtree(folder)


def test_all_that_is_read_at_run_time_is_carried(staged):
    files = contents.data_files(staged)
    carried = {Path(folder, Path(file).name).as_posix() for file, folder in files}
    assert {
        "keepsake/vault/schema/1-core.sql",
        "keepsake/resources/style.qss",
        f"keepsake/resources/embedders/{DEFAULT_EMBEDDER}/model.safetensors",
        f"keepsake/resources/embedders/{DEFAULT_EMBEDDER}/1_Pooling/config.json",
        f"keepsake/resources/embedders/{DEFAULT_EMBEDDER}.int8/graph.onnx",
    } <= carried
    assert sum(path.stat().st_size for path in staged.rglob("*")) < 400e6
    assert "source" not in (staged / f"{DEFAULT_EMBEDDER}.int8" / "manifest.json").read_text()


def test_the_carried_export_and_its_fallback_need_no_download(
    staged, embedder, tmp_path, monkeypatch
):
    expected = embedder.embed(TEXTS)
    for module in ("embedder", "encoding.exports"):
        monkeypatch.setattr(f"keepsake.models.{module}.resource", staged.parent.joinpath)
    for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE"):
        monkeypatch.setattr(constants, name, str(tmp_path))
    installed = LocalEmbedder(DEFAULT_EMBEDDER)
    assert np.array_equal(installed.embed(TEXTS), expected)
    assert installed.obstacle is None
    installed.stop()

    monkeypatch.setattr(exports, "find", lambda source: None)
    fallen_back = LocalEmbedder(DEFAULT_EMBEDDER)
    assert np.vecdot(fallen_back.embed(TEXTS), expected).min() > 0.995
    assert fallen_back.obstacle == Obstacle.ABSENT
    fallen_back.stop()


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
        ("libQt6Pdf.so.6", "PySide6/Qt/lib/libQt6Pdf.so.6", "SYMLINK"),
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


def test_the_macos_bundle_owns_vaults_and_names_its_minimum():
    info = plistlib.loads((INSTALLERS / "macos" / "Info.plist").read_bytes())
    [document], [declared] = info["CFBundleDocumentTypes"], info["UTExportedTypeDeclarations"]
    assert document["LSItemContentTypes"] == [declared["UTTypeIdentifier"]]
    assert declared["UTTypeTagSpecification"]["public.filename-extension"] == ["keepsake"]
    assert info["LSMinimumSystemVersion"] == "14.0"
