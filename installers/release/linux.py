"""The Debian package and the portable archive."""

import os
import platform
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path
from string import Template

from checkout.shell import INSTALLERS, SetupError, require, say
from release import icons
from release.contents import SYSTEM_LIBRARIES
from release.places import BUILD, DIST, ICONS, NOTICES, PROGRAM_FOLDER

_LINUX = INSTALLERS / "linux"
_SHARED_FILES = {
    "applications/keepsake.desktop": _LINUX / "keepsake.desktop",
    "doc/keepsake/copyright": NOTICES,
    "icons/hicolor/256x256/apps/keepsake.png": ICONS / "keepsake.png",
    "icons/hicolor/scalable/apps/keepsake.svg": icons.SOURCE,
    "metainfo/app.keepsake.Keepsake.metainfo.xml": _LINUX / "app.keepsake.Keepsake.metainfo.xml",
    "mime/packages/keepsake.xml": _LINUX / "keepsake-mime.xml",
}
_IN_GLIBC = re.compile(r"ld-linux|lib(c|dl|m|mvec|pthread|resolv|rt|util)\.so")
_DEB_LIMIT_BYTES = 800_000_000


def wrap(version: str) -> Iterator[Path]:
    if shutil.which("dpkg-deb"):
        yield _deb(version)
    else:
        say("There is no dpkg-deb here, so only the portable archive is built.")
    yield _portable_archive(version)


def dependencies(folder: Path) -> list[str]:
    """The packages of all libraries that files in `folder` link to and that it does not hold."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    binaries = [path for path in files if not path.is_symlink() and _is_binary(path)]
    headers = _output("objdump", "--private-headers", *binaries)
    needed = set(re.findall(r"^\s+NEEDED\s+(\S+)", headers, re.MULTILINE))
    outside = {name for name in needed - {path.name for path in files} if not _IN_GLIBC.match(name)}
    if unknown := outside - SYSTEM_LIBRARIES.keys():
        raise SetupError(f"Add these to SYSTEM_LIBRARIES, or carry them: {sorted(unknown)}")
    glibc = max(map(int, re.findall(r"\bGLIBC_2\.(\d+)", headers)))
    return [f"libc6 (>= 2.{glibc})", *sorted({SYSTEM_LIBRARIES[name] for name in outside})]


def _deb(version: str) -> Path:
    root = BUILD / "deb"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(PROGRAM_FOLDER, root / "opt/keepsake", symlinks=True, copy_function=os.link)
    for target, source in _SHARED_FILES.items():
        (root / "usr/share" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / "usr/share" / target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/keepsake").symlink_to("/opt/keepsake/keepsake")

    architecture = _output("dpkg", "--print-architecture").strip()
    control = Template((_LINUX / "control").read_text(encoding="utf-8")).substitute(
        version=version,
        architecture=architecture,
        kilobytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        libraries=", ".join(dependencies(PROGRAM_FOLDER)),
    )
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control, encoding="utf-8")
    require("chmod", "-R", "u+w,go=rX,a-s", root, otherwise=f"Check that you own {root}.")

    package = DIST / f"keepsake_{version}_{architecture}.deb"
    # At a quicker level, the package is over its limit.
    command = ("dpkg-deb", "--root-owner-group", "-Zzstd", "-z17", "--build", root, package)
    require(*command, otherwise="dpkg-deb failed. It must be version 1.21.18 or newer.")
    if package.stat().st_size > _DEB_LIMIT_BYTES:
        raise SetupError(f"{package} is over 800 MB. Leave out more in release/contents.py.")
    return package


def _portable_archive(version: str) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    path = DIST / f"keepsake-{version}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=4) as archive:
        archive.add(PROGRAM_FOLDER, "keepsake", filter=anonymous)
        archive.add(NOTICES, f"keepsake/{NOTICES.name}", filter=anonymous)
    return path


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
