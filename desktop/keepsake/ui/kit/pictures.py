"""Pictures from bytes, and to bytes."""

from PySide6.QtCore import QBuffer, QRect, Qt
from PySide6.QtGui import QImage


def decoded(data: bytes) -> QImage:
    """Only as one of the two formats that the vault writes, since an export may hold anything."""
    return QImage.fromData(data, "PNG" if data.startswith(b"\x89PNG") else "JPEG")  # type: ignore[arg-type]


def square(data: bytes, side: int) -> QImage:
    """The middle of it."""
    picture = decoded(data)
    if picture.isNull():
        return picture
    middle = QRect(0, 0, *[min(picture.width(), picture.height())] * 2)
    middle.moveCenter(picture.rect().center())
    return picture.copy(middle).scaledToWidth(side, Qt.TransformationMode.SmoothTransformation)


def as_png(picture: QImage) -> bytes:
    file = QBuffer()
    picture.save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())
