"""A model that holds ids, and fetches only the rows near those on the screen."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from keepsake.ui.kit.tasks import Latest, Tasks
from keepsake.ui.memory_list.rows import Heading, Outline, Row

LoadRows = Callable[[list[int]], Mapping[int, Row]]
Index = QModelIndex | QPersistentModelIndex

MARGIN = 16
"""Rows fetched beyond each edge of the screen: about a page, so that scrolling meets no gap."""
_KEPT = 600
_ROOT = QModelIndex()
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class PagedModel(QAbstractListModel):
    arrived = Signal()

    def __init__(self, tasks: Tasks, load_rows: LoadRows, parent: QObject) -> None:
        super().__init__(parent)
        self.outline = Outline()
        self._load_rows = load_rows
        self._latest = Latest(tasks, self)
        self._rows: dict[int, Row] = {}
        self._fresh: set[int] = set()
        self._asked: set[int] = set()
        self._generation = 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.outline.keys)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self.item(index.row()) if role in _TEXT_ROLES and index.isValid() else None
        if item is None:
            return None
        return item.title if isinstance(item, Heading) else item.spoken()

    def item(self, position: int) -> Row | Heading | None:
        """None until the row has been fetched."""
        key = self.outline.keys[position]
        return self.outline.headings[key] if key < 0 else self._rows.get(key)

    def fetched(self, ids: Sequence[int]) -> list[Row]:
        """Those that are at hand and up to date."""
        at_hand = np.array(list(self._fresh & self._rows.keys()), np.int64)
        return [self._rows[key] for key in np.asarray(ids)[np.isin(ids, at_hand)].tolist()]

    def replace(self, outline: Outline) -> None:
        self.beginResetModel()
        self.outline = outline
        self.endResetModel()

    def go_stale(self, gone: Iterable[int] = ()) -> None:
        """Rows stay on show until they are fetched again, except those that are `gone`."""
        self._generation += 1
        self._fresh.clear()
        self._asked.clear()
        for key in self._rows.keys() & gone:
            del self._rows[key]

    def want(self, first: int, last: int) -> None:
        keys = self.outline.keys
        close = keys[max(0, first - MARGIN // 2) : last + MARGIN // 2 + 1]
        if all(key < 0 or key in self._fresh or key in self._asked for key in close):
            return
        near = keys[max(0, first - MARGIN) : last + MARGIN + 1]
        missing = [key for key in near if key >= 0 and key not in self._fresh]
        self._asked = set(missing)
        generation, load_rows = self._generation, self._load_rows

        def take(rows: Mapping[int, Row]) -> None:
            if generation != self._generation:
                return
            if len(self._rows) > _KEPT:
                self._rows = {key: self._rows[key] for key in self._rows.keys() & near}
                self._fresh &= self._rows.keys()
            for key in missing:
                self._rows.pop(key, None)
            self._rows.update(rows)
            self._fresh.update(missing)
            self._asked -= self._fresh
            self.arrived.emit()

        self._latest.run(lambda: load_rows(missing), take)
