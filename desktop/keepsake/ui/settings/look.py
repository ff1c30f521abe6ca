"""Settings for the size of text, the colours and the language."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from keepsake.api import places
from keepsake.domain.settings import TEXT_PERCENTS, Look, Theme
from keepsake.domain.translation import _
from keepsake.ui.kit import look
from keepsake.ui.kit.widgets import column, label, row
from keepsake.ui.kit.workspace import Workspace

_LANGUAGES = {"en": "English", "zh_CN": "简体中文"}  # Each for a reader who knows no other.


class LookSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._chosen = chosen = places.look()
        self._fields = QFormLayout()
        self._fields.setVerticalSpacing(14)
        sizes = {percent: f"{percent}%" for percent in TEXT_PERCENTS}
        system = _("As the system")
        themes = {Theme.SYSTEM: system, Theme.LIGHT: _("Light"), Theme.DARK: _("Dark")}
        self.text_size = self._add(_("Text size"), sizes, chosen.text_percent)
        self.theme = self._add(_("Theme"), themes, chosen.theme)
        self.language = self._add(_("Language"), {"": system, **_LANGUAGES}, chosen.language)
        note = _(
            "These are for every vault on this computer. A new size or language redraws the "
            "window, which ends a private chat and stops a reply or a download."
        )
        heading = label(_("Appearance"), "heading")
        self.setLayout(
            column(heading, row(self._fields, None), label(note, "muted"), None, spacing=14)
        )

    def _add(self, name: str, choices: Mapping[Any, str], chosen: object) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(name)
        for value, text in choices.items():
            box.addItem(text, value)
        box.setCurrentIndex(list(choices).index(chosen))
        box.activated.connect(self._save)
        self._fields.addRow(label(name, wrap=False), box)
        return box

    def _save(self) -> None:
        before, theme = self._chosen, Theme(self.theme.currentData())
        self._chosen = chosen = Look(
            theme, self.text_size.currentData(), self.language.currentData()
        )

        def show(_none: None) -> None:
            if replace(before, theme=theme) == chosen:
                look.paint(chosen)
            else:
                self._workspace.look_changed.emit()

        self._workspace.tasks.command(self, lambda: places.save_look(chosen), show)
