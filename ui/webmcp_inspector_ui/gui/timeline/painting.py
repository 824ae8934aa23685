"""How a row of the timeline looks. Every meaning has a shape or a word as well as a colour."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from webmcp_inspector.model import Call, ConsoleMessage, NetworkRequest, Notice, Tool, ToolChangeGroup
from webmcp_inspector.views import wording
from webmcp_inspector.views.axis import Axis
from webmcp_inspector.views.notices import ERROR_EVENTS
from webmcp_inspector.views.rows import Churn, Row, span_of
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.rows import draw_pill, draw_text, pill_width


class Columns(NamedTuple):
    """The x at which each column of the timeline begins."""

    time: int
    what: int
    outcome: int
    took: int
    chart: int
    end: int

    @classmethod
    def across(cls, width: int) -> "Columns":
        outcome = 68 + min(max(width // 5, 130), 260)
        return cls(12, 68, outcome, outcome + 180, outcome + 252, max(width - 14, outcome + 300))


def tone_of(call: Call) -> theme.Tone:
    return wording.OUTCOME_STYLES[call.outcome][0]


def _pill_text(call: Call) -> str:
    return wording.OUTCOME_STYLES[call.outcome][1] + wording.status(call)


def link_of(call: Call, row: QRect, columns: Columns) -> tuple[str, QRect] | None:
    """Return the text and the area of the row's Cancel or Stop script link, if it has one."""
    if not call.is_open or (call.cancel_request and not call.cancel_stalled):
        return None
    left = columns.outcome + pill_width(_pill_text(call)) + 6
    return "Stop script" if call.cancel_stalled else "Cancel", QRect(left, row.top(), columns.took - left, row.height())


class PaintContext(NamedTuple):
    """What every row is painted against."""

    columns: Columns
    axis: Axis
    now: float
    live: bool = True
    lifetimes: bool = False
    moment: float | None = None


def _is_error(entry: Row) -> bool:
    if isinstance(entry, NetworkRequest):
        return entry.ended is not None and (bool(entry.ended.error) or entry.ended.status >= 400)
    if isinstance(entry, ConsoleMessage):
        return entry.event.level in ("error", "assert", "uncaught")
    return isinstance(entry, Notice) and isinstance(entry.event, ERROR_EVENTS)


def paint_entry(painter: QPainter, row: QRect, entry: Row, context: PaintContext) -> None:
    columns, now = context.columns, context.now
    t, plain = theme.tokens(), theme.font(12)

    def cell(left: int, right: int) -> QRect:
        return QRect(left, row.top(), right - left - 6, row.height())

    painter.fillRect(row.left(), row.bottom(), row.width(), 1, QColor(t.line))
    draw_text(painter, cell(columns.time, columns.what + 4), f"{entry.at / 1000:.2f}", plain, t.muted)
    if isinstance(entry, Call):
        name = cell(columns.what, columns.outcome)
        name.setLeft(draw_text(painter, name, one_line(entry.name), theme.font(12, mono=True), t.text) + 6)
        aside = " · ".join(["by page", *entry.notes[-1:]] if entry.by_page else entry.notes[-1:])
        if aside and name.width() > 40:
            draw_text(painter, name, one_line(aside), theme.font(11), t.info if entry.notes else t.muted)
        draw_pill(painter, columns.outcome, row.center().y(), _pill_text(entry), tone_of(entry))
        if context.live and (link := link_of(entry, row, columns)):
            draw_text(painter, link[1], link[0], theme.font(12, bold=True), t.accent)
        took = now - entry.at if entry.duration is None else entry.duration
        draw_text(painter, cell(columns.took, columns.chart), wording.duration(took), plain, t.text)
    else:
        colour = t.bad if _is_error(entry) else t.muted
        draw_text(painter, cell(columns.what, columns.chart - 6), one_line(wording.title(entry)), plain, colour)
    with chart_of(painter, row, context):
        _paint_chart(painter, row, entry, context)


@contextmanager
def chart_of(painter: QPainter, row: QRect, context: PaintContext) -> Iterator[None]:
    """Confine painting to the row's chart, with its marks for idle time left out and for the chosen moment."""
    t, left = theme.tokens(), context.columns.chart
    painter.save()
    painter.setClipRect(QRect(left - 8, row.top(), row.right() - left + 8, row.height()))
    painter.setPen(QPen(QColor(t.border), 1, Qt.PenStyle.DotLine))
    for stretch in context.axis.stretches[1:]:
        painter.drawLine(QPointF(stretch.left - 9, row.top()), QPointF(stretch.left - 9, row.bottom()))
    painter.setPen(Qt.PenStyle.NoPen)
    yield
    if context.moment is not None:
        painter.fillRect(QRectF(context.axis.x(context.moment), row.top(), 1.5, row.height()), QColor(t.accent))
    painter.restore()


def paint_lifetime(painter: QPainter, row: QRect, tool: Tool, context: PaintContext) -> float:
    """Paint a band for as long as the tool was registered, and return the x at which it ends."""
    t = theme.tokens()
    left = context.axis.x(tool.added_at)
    right = row.right() if tool.removed_at is None else max(left + 1, context.axis.x(tool.removed_at))
    band = QRectF(left, row.top() + 3, right - left, row.height() - 7)
    painter.fillRect(band, t.fill("change"))
    for edge in (left,) if tool.removed_at is None else (left, right - 1):
        painter.fillRect(QRectF(edge, band.top(), 1.5, band.height()), t.ink("change"))
    return right


def _paint_chart(painter: QPainter, row: QRect, entry: Row, context: PaintContext) -> None:
    t, y = theme.tokens(), row.center().y() + 0.5
    left, right = (context.axis.x(time) for time in span_of(entry, context.now))
    colour = QColor(t.bad if _is_error(entry) else t.muted)
    if isinstance(entry, Call):
        if context.lifetimes and entry.tool:
            paint_lifetime(painter, row, entry.tool, context)
        _paint_call(painter, y, entry, context.axis, right)
    elif isinstance(entry, ToolChangeGroup | Churn):
        pattern = Qt.BrushStyle.Dense4Pattern if isinstance(entry, Churn) else Qt.BrushStyle.SolidPattern
        painter.setBrush(QBrush(t.ink("change"), pattern))
        painter.drawRoundedRect(QRectF(left - 4, y - 4, right - left + 8, 8), 4, 4)
    elif isinstance(entry, Notice):
        painter.fillRect(QRectF(left - 1.5, y - 7, 3, 14), colour)
    else:
        painter.fillRect(QRectF(left - 2, y - 2, right - left + 4, 4), colour)


def _paint_call(painter: QPainter, y: float, call: Call, axis: Axis, last: float) -> None:
    ink = theme.tokens().ink(tone_of(call))
    start = axis.x(call.at)
    end = max(last if call.ended_at is None else axis.x(call.ended_at), start + 3)
    if call.verdict in ("ran_on", "still_running"):
        painter.setBrush(QBrush(ink, Qt.BrushStyle.BDiagPattern))
        painter.drawRect(QRectF(end, y - 4, last - end, 8))
    solid = QColor(ink)
    solid.setAlpha(170)
    painter.setBrush(solid)
    painter.drawRoundedRect(QRectF(start, y - 4, end - start, 8), 3, 3)
    # Time spent waiting for a person is hollow.
    painter.setBrush(QColor(theme.tokens().surface))
    for since, until in call.waits_for_person():
        left, right = axis.x(since) + 1, (end if until is None else axis.x(until)) - 1
        painter.drawRoundedRect(QRectF(left, y - 2.5, max(0.0, right - left), 5), 2, 2)
    if call.activated_at is not None:
        draw_activated(painter, axis.x(call.activated_at), y)
    if call.cancel_fired_at is not None:
        draw_cancel(painter, axis.x(call.cancel_fired_at), y)


def draw_activated(painter: QPainter, x: float, y: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.tokens().text))
    painter.drawPolygon([QPointF(x - 5.5, y), QPointF(x, y - 5.5), QPointF(x + 5.5, y), QPointF(x, y + 5.5)])


def draw_cancel(painter: QPainter, x: float, y: float) -> None:
    for colour, width in ((theme.tokens().surface, 4.0), (theme.tokens().bad, 2.0)):
        painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QPointF(x - 4, y - 4), QPointF(x + 4, y + 4))
        painter.drawLine(QPointF(x - 4, y + 4), QPointF(x + 4, y - 4))
