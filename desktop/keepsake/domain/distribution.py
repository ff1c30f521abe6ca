"""What is installed: Keepsake's version, and the licences of what it is built on."""

from importlib import metadata

from keepsake.domain.locations import resource

_NAME = "keepsake-desktop"


def version() -> str:
    try:
        return metadata.version(_NAME)
    except metadata.PackageNotFoundError:
        return "(not installed)"


def licence_notices() -> str:
    return resource("licences", "NOTICES.txt").read_text("utf-8")
