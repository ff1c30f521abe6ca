"""The last step of the first run: the models, and something to remember."""

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.setup.model_setup import ModelSetup

_WIDTH = 680


class Finishing(QScrollArea):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setup = ModelSetup(workspace)
        self.setup.finished.connect(lambda: workspace.show_page.emit("chat"))
        self.import_button = button(_("Import…"), workspace.choose_imports.emit)
        bringing = row(
            label(_("Bring in your notes, or chats from ChatGPT, Claude or Open WebUI."), "muted"),
            self.import_button,
        )
        bringing.setStretch(0, 1)
        form = QWidget()
        form.setFixedWidth(scaled(_WIDTH))
        form.setLayout(column(None, self.setup, bringing, None, spacing=12))
        page = QWidget()
        page.setLayout(row(None, form, None, margin=12))
        self.setWidget(page)
