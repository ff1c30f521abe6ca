"""The macOS disk image."""

import platform
import shutil
from collections.abc import Iterator
from pathlib import Path

from checkout.shell import require
from release.places import BUILD, DIST, FROZEN


def wrap(version: str) -> Iterator[Path]:
    volume = BUILD / "volume"
    shutil.rmtree(volume, ignore_errors=True)
    volume.mkdir()
    # ditto keeps the attributes that hold the bundle's signature.
    failure = "The disk image could not be made. Read the message above."
    require("ditto", FROZEN / "Keepsake.app", volume / "Keepsake.app", otherwise=failure)
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"keepsake-{version}-macos-{platform.machine()}.dmg"
    require(
        *("hdiutil", "create", "-ov", "-format", "UDZO", "-volname", "Keepsake"),
        *("-srcfolder", volume, image),
        otherwise=failure,
    )
    yield image
