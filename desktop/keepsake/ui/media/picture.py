"""A thumbnail, which opens its picture."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QToolButton, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.media import Medium
from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.pictures import decoded
from keepsake.ui.kit.widgets import column
from keepsake.ui.kit.workspace import Workspace

_SIDE = 120
_SHARE_OF_SCREEN = 0.8


class Thumbnail(QToolButton):
    def __init__(self, workspace: Workspace, document_id: int, thumbnail: bytes) -> None:
        super().__init__(autoRaise=True)
        self._workspace, self._document_id = workspace, document_id
        small = QPixmap.fromImage(decoded(thumbnail))
        self.setIcon(small)
        self.setIconSize(small.size().scaled(_SIDE, _SIDE, Qt.AspectRatioMode.KeepAspectRatio))
        self.setAccessibleName(_("Show the picture"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)

    def _open(self) -> None:
        room = self.screen().availableSize() * _SHARE_OF_SCREEN
        self._workspace.tasks.run(self, lambda: self._picture(room), self._show)

    def _picture(self, room: QSize) -> QImage | None:
        """Runs off the GUI thread."""
        if not (file := self._workspace.api.media.file(self._document_id)):
            return None
        picture = decoded(file.data if file.medium == Medium.PICTURE else file.thumbnail)
        how = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        return None if picture.isNull() else picture.scaled(room.boundedTo(picture.size()), *how)

    def _show(self, picture: QImage | None) -> None:
        if picture is not None:
            PictureDialog(self._workspace, self, picture).open()


class PictureDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, picture: QImage) -> None:
        super().__init__(parent, _("Picture"))
        self.picture = QLabel(pixmap=QPixmap.fromImage(picture))
        self.setLayout(column(self.picture))
        workspace.changed.connect(self._close_if_forgotten)

    def _close_if_forgotten(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas:
            self.reject()
