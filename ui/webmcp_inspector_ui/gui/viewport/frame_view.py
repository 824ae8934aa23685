"""Paints the page's frames, decoded off the UI thread."""

import asyncio
import binascii

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from webmcp_inspector.session.viewport import View
from webmcp_inspector.tasks import spawn
from webmcp_inspector_ui.gui import theme


def decode(jpeg_base64: str) -> QImage:
    return QImage.fromData(binascii.a2b_base64(jpeg_base64))


class FrameView(QWidget):
    """Shows the latest frame of a screencast, and converts between its coordinates and the page's."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.image = QImage()
        self.view = View(800, 600)
        # Frame pixels for each pixel of the window, as the browser was started.
        self.density = 1.0
        self._latest: str | None = None
        self._decoding = False
        self._generation = 0

    def show_frame(self, jpeg_base64: str) -> None:
        """Queue a frame for decoding. One that is still waiting when the next one comes is dropped."""
        self._latest = jpeg_base64
        if not self._decoding:
            self._decoding = True
            spawn(self._decode_latest())

    def forget_frame(self) -> None:
        self._generation += 1
        self.image, self._latest = QImage(), None
        self.update()

    async def _decode_latest(self) -> None:
        try:
            while (data := self._latest) is not None:
                self._latest, generation = None, self._generation
                image = await asyncio.to_thread(decode, data)
                if generation == self._generation:
                    self.image = image
                    self.update()
        finally:
            self._decoding = False

    def corner(self) -> QPointF:
        """Return the frame's top left corner. A phone or a tablet is centred."""
        return QPointF(max(0, (self.width() - round(self.view.width * self.view.scale)) // 2), 0)

    def to_page(self, position: QPointF) -> QPointF:
        """Convert a position for input, which Chromium takes in the frame's pixels whatever the zoom."""
        return position - self.corner()

    def from_page(self, x: float, y: float, width: float, height: float) -> QRectF:
        scale = self.view.scale
        return QRectF(x * scale, y * scale, width * scale, height * scale).translated(self.corner())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.corner(), self.image.size().toSizeF() / self.density)
        with QPainter(self) as painter:
            if not area.contains(QRectF(self.rect())):
                painter.fillRect(self.rect(), QColor(theme.tokens().chrome))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.density != self.devicePixelRatioF())
            painter.drawImage(area, self.image)
