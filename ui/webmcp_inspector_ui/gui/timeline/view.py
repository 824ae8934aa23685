"""The timeline's rows and its ruler."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from webmcp_inspector.model import Call
from webmcp_inspector.views import wording
from webmcp_inspector.views.axis import Axis, Span
from webmcp_inspector.views.rows import Row, span_of
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.timeline.painting import Columns, PaintContext, link_of, paint_entry
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_text, magnified, unmagnified

ROW_HEIGHT = 26
_ZOOM_STEP = 1.4


def _x_of(event: QMouseEvent | QWheelEvent) -> float:
    return event.position().x() / theme.magnification()


class TimelineView(RowList[Row]):
    """The rows of the timeline, each with its part of the chart. The time axis can be zoomed and panned."""

    # The person clicked a call's Cancel or Stop script link.
    link_clicked = Signal(object)
    axis_changed = Signal()

    panned = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__("Timeline", ROW_HEIGHT)
        self._controller = controller
        self.context = PaintContext(Columns.across(800), Axis([], 0, 100), 0)
        self.lifetimes = False
        # The span of time that the person zoomed or panned to; None fits the rows in view.
        self.zoomed_span: Span | None = None
        self.setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(lambda _: self.viewport().update())

    @property
    def columns(self) -> Columns:
        return self.context.columns

    @property
    def axis(self) -> Axis:
        return self.context.axis

    def paintEvent(self, event: QPaintEvent) -> None:
        if event.rect() == self.viewport().rect():
            controller, before = self._controller, self.context
            columns = Columns.across(unmagnified(event.rect()).width())
            now, moment = controller.session.log.now(), controller.selection.moment
            spans = [self.zoomed_span] if self.zoomed_span else [span_of(e, now) for e in self.visible_rows()]
            axis = Axis(spans, columns.chart, columns.end)
            self.context = PaintContext(columns, axis, now, not controller.recorded, self.lifetimes, moment)
            if (self.axis.stretches, moment) != (before.axis.stretches, before.moment):
                self.axis_changed.emit()
        super().paintEvent(event)

    def paint_row(self, painter: QPainter, area: QRect, item: Row) -> None:
        paint_entry(painter, area, item, self.context)

    def accessible_text(self, item: Row) -> str:
        return f"{item.name}: {wording.status(item)}" if isinstance(item, Call) else wording.title(item)

    def tooltip_text(self, item: Row) -> str:
        return "\n".join([self.accessible_text(item), *(item.notes if isinstance(item, Call) else ())])

    def link_at(self, position: QPoint) -> Call | None:
        index = self.indexAt(position)
        entry = self.rows[index.row()] if index.isValid() and self.context.live else None
        link = link_of(entry, unmagnified(self.visualRect(index)), self.columns) if isinstance(entry, Call) else None
        is_hit = link and link[1].contains(position / theme.magnification())
        return entry if is_hit and isinstance(entry, Call) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        call = self.link_at(event.position().toPoint()) if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)
        if call:
            self.link_clicked.emit(call)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        on_link = self.link_at(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if on_link else Qt.CursorShape.ArrowCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Qt.Key.Key_Delete and isinstance(self.selected, Call) and self.selected.is_open:
            self.link_clicked.emit(self.selected)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(-1 if key == Qt.Key.Key_Minus else 1)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.pan(60 if key == Qt.Key.Key_Left else -60)
        elif key == Qt.Key.Key_0:
            self.show_time(None)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(turn.y() / 120, self.axis.time(max(_x_of(event), self.columns.chart)))
        elif abs(turn.x()) > 2 * abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan((turn.x() or turn.y()) / 2)
        else:
            super().wheelEvent(event)

    def show_time(self, span: Span | None) -> None:
        self.zoomed_span = span
        self.viewport().update()

    def zoom(self, steps: float, around: float | None = None) -> None:
        start, end = self.zoomed_span or self.axis.span()
        if around is None:
            around = self.selected.at if self.selected and start <= self.selected.at <= end else (start + end) / 2
        factor = min(max(_ZOOM_STEP**-steps, 10 / (end - start)), 1e9 / (end - start))
        self.show_time((around - (around - start) * factor, around + (end - around) * factor))

    def pan(self, pixels: float) -> None:
        start, end = self.zoomed_span or self.axis.span()
        shift = pixels * (end - start) / (self.columns.end - self.columns.chart)
        self.show_time((start - shift, end - shift))
        self.panned.emit()


class Ruler(QWidget):
    """The column names and the time axis. A click chooses a moment, dragging pans, and the wheel zooms."""

    moment_chosen = Signal(float)

    def __init__(self, view: TimelineView) -> None:
        super().__init__()
        self._view = view
        self._grabbed: float | None = None
        self._dragged = False
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setToolTip("Click for the tools at that time. Drag to pan, scroll to zoom. Dotted lines skip idle time.")
        view.axis_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(100, round(24 * theme.magnification()))

    def paintEvent(self, event: QPaintEvent) -> None:
        t, columns = theme.tokens(), self._view.columns
        names = zip(columns, ("Time", "What", "Outcome", "Took"), strict=False)
        ticks = [(int(x), text) for x, text in self._view.axis.ticks()]
        with QPainter(self) as painter, magnified(painter, self.rect()) as area:
            for x, _ in ticks:
                painter.fillRect(x, 15, 1, 9, QColor(t.border))
            for x, text in (*names, *((x + 3, text) for x, text in ticks if x < area.width() - 44)):
                draw_text(painter, QRect(x, 0, 70, 23), text, theme.font(11), t.muted)
            painter.fillRect(0, 23, self.width(), 1, QColor(t.line))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._dragged = _x_of(event), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None and (self._dragged or abs(_x_of(event) - self._grabbed) > 3):
            self._dragged = True
            self._view.pan(_x_of(event) - self._grabbed)
            self._grabbed = _x_of(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._dragged and _x_of(event) >= self._view.columns.chart:
            self.moment_chosen.emit(self._view.axis.time(_x_of(event)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._view.zoom(event.angleDelta().y() / 120, self._view.axis.time(_x_of(event)))
