"""Decoding and showing images that came from a page or a capture."""

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QDialog, QSizePolicy

from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.layouts import column

_MAX_PIXELS = 16_000_000


def image_of(found: tuple[str, bytes] | None) -> QImage:
    """Decode an image. The result is a null image if it is damaged or too large."""
    if found is None:
        return QImage()
    buffer = QBuffer()
    buffer.setData(QByteArray(found[1]))
    reader = QImageReader(buffer, found[0].removeprefix("image/").encode())
    reader.setAutoDetectImageFormat(False)
    return reader.read() if 0 < reader.size().width() * reader.size().height() <= _MAX_PIXELS else QImage()


class ImageView(QAbstractButton):
    """An image that is scaled to fit. With a fixed `height`, a click shows it in full size."""

    def __init__(self, name: str, image: QImage | None = None, height: int | None = None) -> None:
        super().__init__()
        self.image = image or QImage()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if height:
            self.setFixedHeight(height)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.clicked.connect(self._enlarge)

    def sizeHint(self) -> QSize:
        return QSize(80, 60)

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        size = self.image.size().toSizeF()
        if size.width() > room.width() or size.height() > room.height():
            size.scale(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(room.topLeft(), size).translated((room.width() - size.width()) // 2, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.image)
            painter.setPen(QColor(theme.tokens().accent if self.hasFocus() else theme.tokens().border))
            painter.drawRect(area)

    def _enlarge(self) -> None:
        dialog = QDialog(self.window())
        dialog.setWindowTitle(self.accessibleName())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setLayout(column(ImageView(self.accessibleName(), self.image), margins=(8, 8, 8, 8)))
        dialog.resize(self.image.size().boundedTo(self.window().size()) + QSize(18, 18))
        dialog.show()
