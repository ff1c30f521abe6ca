"""Backups and folders, put into words."""

from pathlib import Path

from PySide6.QtCore import QLocale

from keepsake.domain.translation import _
from keepsake.ui.kit.widgets import time_text
from keepsake.vault.backups import Backup, Occasion
from keepsake.vault.placement import sync_service


def backup_text(backup: Backup) -> str:
    occasion = {
        Occasion.ROUTINE: "",
        Occasion.UPGRADE: _("made before an upgrade"),
        Occasion.REPLACED: _("the file that a restore replaced"),
    }[backup.occasion]
    size = QLocale().formattedDataSize(backup.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
    return "  ·  ".join(filter(None, [time_text(backup.at), size, occasion]))


def sync_warning(vault: Path) -> str | None:
    service = sync_service(vault)
    return service and _(
        "{service} manages this folder. It can damage a vault by copying it while it is open, "
        "and its old versions keep what you forget. Keep the vault in another folder."
    ).format(service=service)
