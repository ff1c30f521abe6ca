"""The table or timeline under a reply. Each row leads to its source."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from keepsake.domain.chat import Given, Shape, ShownTable
from keepsake.domain.translation import _
from keepsake.text.words import shortened
from keepsake.ui.kit import widgets
from keepsake.ui.kit.when import day_name
from keepsake.ui.kit.widgets import column, label, with_role

_LONGEST_ITEM = 32


def table_card(table: ShownTable, link_to: Callable[[Given], QWidget]) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(2, 1)
    for place, row in enumerate(table.rows):
        when = f"{day_name(row.day)} {row.at}".strip() if row.day else ""
        grid.addWidget(label(when, "muted", wrap=False), place, 0)
        grid.addWidget(label(shortened(", ".join(row.items), _LONGEST_ITEM), wrap=False), place, 1)
        grid.addLayout(widgets.row(link_to(row.given), None), place, 2)
    layout = column(label(_heading(table.shape), "muted"), grid, margin=10, spacing=4)
    result = _("Total: {result}") if table.shape == Shape.SUM else _("Count: {result}")
    for each in table.results:
        layout.addWidget(label(result.format(result=each)))
    if not table.rows:
        layout.addWidget(label(_("Nothing is noted.")))
    if table.partial:
        layout.addWidget(label(_("This may be incomplete, and some rows may not belong."), "muted"))
    card = with_role(QFrame(), "card")
    card.setLayout(layout)
    return card


def _heading(shape: Shape) -> str:
    return {
        Shape.AGENDA: _("From your agenda"),
        Shape.TASKS: _("Still to do"),
        Shape.MEDICINES: _("Current medication"),
        Shape.LIMITS: _("Kept in mind"),
    }.get(shape, _("From what you have said"))
