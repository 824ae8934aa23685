"""A ring around the control that a lesson points at."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from webmcp_inspector_ui.gui import theme

_CHANGES = (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide)


class Highlight(QWidget):
    """An overlay that follows its target widget as that moves."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self.hide()

    def point_at(self, target: QWidget | None) -> None:
        if target is not self.target:
            if self.target:
                self.target.removeEventFilter(self)
            if target:
                target.installEventFilter(self)
            self.target = target
        target_shown = target is not None and target.isVisible()
        self.setVisible(target_shown)
        if target and target_shown:
            # A button is ringed from outside, a panel from inside.
            room = 4 if target.height() < 60 else 0
            area = QRect(target.mapTo(self.window(), QPoint()), target.size())
            self.setGeometry(area.adjusted(-room, -room, room, room))
            self.setMask(QRegion(self.rect()).subtracted(QRegion(self.rect().adjusted(6, 6, -6, -6))))
            self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _CHANGES:
            self.point_at(self.target)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.tokens().change), 3))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)
