"""Bringing files into the vault."""

from pathlib import Path

from keepsake.domain.memories import Kind
from keepsake.domain.work import Cancellation, OnProgress
from keepsake.exchange.report import ImportReport
from keepsake.memory.documents import store_document
from keepsake.vault import memories
from keepsake.vault.database import Database


class Importer:
    def __init__(self, database: Database) -> None:
        self._database = database

    def import_path(
        self,
        path: Path,
        on_progress: OnProgress | None = None,
        cancel: Cancellation | None = None,
        trust_export: bool = False,
    ) -> ImportReport:
        text = path.read_text("utf-8-sig")
        document = self._database.write(store_document, path.name, text, f"file:{path.resolve()}")
        passages = self._database.read(memories.in_container, document.id, Kind.PASSAGE)
        return ImportReport(added=len(passages), documents=(document.id,))
