"""Each tool's registered lifetimes, on the timeline's axis."""

from bisect import bisect_right

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from webmcp_inspector.model import Tool
from webmcp_inspector.views import wording
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.timeline.painting import chart_of, paint_lifetime
from webmcp_inspector_ui.gui.timeline.view import TimelineView
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_text

_HEIGHT, _MAX_SHOWN = 18, 5


class Lanes(RowList[list[Tool]]):
    """One row for each tool, with a band for each time that it was registered."""

    def __init__(self, view: TimelineView) -> None:
        super().__init__("Lifetimes of tools", _HEIGHT)
        self._view = view
        self._lanes: dict[object, list[Tool]] = {}
        self._tools_seen = 0
        self.setObjectName("strip")
        view.axis_changed.connect(self.viewport().update)

    def forget(self) -> None:
        self._lanes, self._tools_seen = {}, 0
        self.set_rows([])

    def show_history(self, history: list[Tool], only: str | None) -> None:
        for tool in history[self._tools_seen :]:
            # Iframes of one address can stand side by side, so each has lanes of its own.
            self._lanes.setdefault((tool.document.frame, tool.key), []).append(tool)
        self._tools_seen = len(history)
        lanes = [lane for lane in self._lanes.values() if only in (None, lane[0].name)]
        lanes.sort(key=lambda lane: len(lane) == 1 and lane[0].removed_at is None)
        if list(map(id, lanes)) != list(map(id, self.rows)):
            self.set_rows(lanes)
            self.setFixedHeight(self.rowHeight(0) * min(len(lanes), _MAX_SHOWN) + 1)
        self.viewport().update()

    def can_select(self, item: list[Tool]) -> bool:
        return False

    def accessible_text(self, item: list[Tool]) -> str:
        return f"{item[0].name}: {wording.count(len(item), 'registration')}. {wording.removal_text(item[-1])}"

    def paint_row(self, painter: QPainter, area: QRect, item: list[Tool]) -> None:
        context, t = self._view.context, theme.tokens()
        columns, top = context.columns, area.top()
        name = QRect(columns.what, top, columns.outcome - columns.what - 6, _HEIGHT)
        draw_text(painter, name, one_line(item[0].name), theme.font(11, mono=True), t.change)
        note = QRect(columns.outcome, top, columns.chart - columns.outcome - 12, _HEIGHT)
        draw_text(painter, note, wording.removal_text(item[-1]) or "Registered", theme.font(11), t.muted)
        with chart_of(painter, area, context):
            # At most one for each pixel, however many registrations there were.
            index, x = -1, float(columns.chart - 8)
            while x < area.right():
                index = max(index + 1, bisect_right(item, context.axis.time(x), key=lambda tool: tool.added_at) - 1)
                if index >= len(item):
                    break
                x = max(x + 1, paint_lifetime(painter, area, item[index], context))
