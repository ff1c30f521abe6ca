"""Dialogs that come back after a lock with what was typed in them. It waits in the vault."""

from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtCore import QDateTime, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateTimeEdit,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QWidget,
)

from keepsake.domain.changes import Unfinished
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.widgets import typed_text
from keepsake.ui.kit.workspace import Workspace

_ISO = Qt.DateFormat.ISODate
_FIELDS: dict[type[QWidget], tuple[Callable[[Any], object], Callable[[Any, Any], object]]] = {
    QTabBar: (QTabBar.currentIndex, QTabBar.setCurrentIndex),
    QCheckBox: (QCheckBox.isChecked, QCheckBox.setChecked),
    QComboBox: (QComboBox.currentText, QComboBox.setCurrentText),
    QDateTimeEdit: (
        lambda field: field.dateTime().toString(_ISO),
        lambda field, text: field.setDateTime(QDateTime.fromString(text, _ISO)),
    ),
    QLineEdit: (QLineEdit.text, lambda field, text: (field.selectAll(), field.insert(text))),
    QPlainTextEdit: (typed_text, QPlainTextEdit.setPlainText),
}
"""How each kind is read and written."""


class Resumable(Dialog):
    """A subclass is made from a workspace, a parent and then its `records`.

    Its fields are those of its attributes that are of a kind in `_FIELDS`.
    """

    kinds: ClassVar[dict[str, Callable[..., "Resumable"]]] = {}
    records: tuple[object, ...] = ()
    save_button: QPushButton
    """Disabled once pressed. The vault then gets the change before it locks."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Resumable.kinds[cls.__name__] = cls


def keep(workspace: Workspace, view: QWidget) -> None:
    found = [
        Unfinished(type(dialog).__name__, dialog.records, _values(dialog))
        for dialog in view.findChildren(Resumable)
        if dialog.isVisible() and dialog.save_button.isEnabled()
    ]
    if found:
        workspace.tasks.command(view, lambda: workspace.api.edit.keep_unfinished(found))


def reopen(workspace: Workspace, view: QWidget) -> None:
    def show(found: list[Unfinished]) -> None:
        for each in found:
            dialog = Resumable.kinds[each.dialog](workspace, view, *each.records)
            for name, value in each.values.items():
                read, write = _ways(field := getattr(dialog, name))[0]
                if read(field) != value:
                    write(field, value)
            dialog.open()

    workspace.tasks.command(view, workspace.api.edit.take_unfinished, show)


def _values(dialog: Resumable) -> dict[str, object]:
    return {name: read(f) for name, f in vars(dialog).items() for read, _write in _ways(f)}


def _ways(field: object) -> list[tuple[Callable[[Any], object], Callable[[Any, Any], object]]]:
    return [ways for kind, ways in _FIELDS.items() if isinstance(field, kind)]
