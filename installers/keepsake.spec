# The one PyInstaller spec, for every system. Run it by `bootstrap.py package`, which first
# prepares the icons and the embedder that it reads.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

sys.path.insert(0, SPECPATH)

from checkout.shell import ROOT
from keepsake.domain import distribution
from release import contents
from release.places import EMBEDDERS, ICONS

analysis = Analysis(
    [str(Path(SPECPATH, "frozen_main.py"))],
    pathex=[str(ROOT / "desktop")],
    # PyInstaller has no hook for sqlite-vec's library.
    binaries=collect_dynamic_libs("sqlite_vec", search_patterns=["vec0.*"]),
    datas=[
        *contents.data_files(EMBEDDERS),
        *copy_metadata(distribution.NAME),
        # transformers imports it, and it has no hook either.
        *collect_data_files("kernels"),
        *collect_data_files("rapidocr"),
    ],
    hiddenimports=[
        # Panels and helper processes are imported by name.
        *collect_submodules("keepsake"),
        *collect_submodules("sentence_transformers"),
        *collect_submodules("rapidocr", filter=lambda name: not contents.OTHER_ENGINES.search(name)),
        *contents.EMBEDDER_ARCHITECTURES,
    ],
    excludes=contents.UNUSED_MODULES,
)
analysis.binaries = contents.without_unused(analysis.binaries)
analysis.datas = contents.without_unused(analysis.datas)
analysis.datas.append(contents.notices_for(analysis.binaries))
archive = PYZ(analysis.pure)


def program(name, console):
    icon = str(ICONS / "keepsake.ico") if sys.platform == "win32" else None
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


programs = [program("keepsake", console=sys.platform != "darwin")]
if sys.platform == "win32":
    # A Windows program either has a console or has none, so the window gets a twin.
    programs.append(program("keepsakew", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="keepsake")

if sys.platform == "darwin":
    import plistlib

    BUNDLE(
        folder,
        name="Keepsake.app",
        icon=str(ICONS / "keepsake.icns"),
        bundle_identifier="app.keepsake.Keepsake",
        version=distribution.version(),
        info_plist=plistlib.loads(Path(SPECPATH, "macos", "Info.plist").read_bytes()),
    )
