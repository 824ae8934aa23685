"""The live list of tools, grouped by tab and frame."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QFontMetrics, QPainter

from webmcp_inspector.model import Document, Tool
from webmcp_inspector.views import wording
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_pill, draw_text, pill_width

MARK_MS = 3000
_HEADING_HEIGHT = 28
_BADGE_TONES: dict[str, theme.Tone] = {
    "read-only": "good",
    "consequential": "warn",
    "untrusted": "bad",
    "polyfill": "change",
    "new": "info",
    "changed": "change",
}


class ToolList(RowList[Tool | Document]):
    """The registered tools, under a heading for each frame."""

    def __init__(self, now: Callable[[], float]) -> None:
        super().__init__("Tools", 48)
        self._now = now
        self._name_tabs = False
        self.shows_new_badges = True
        self._mark_ends = QTimer(self, singleShot=True)
        self._mark_ends.timeout.connect(self.viewport().update)

    def show_groups(self, groups: list[tuple[Document, list[Tool]]], *, name_tabs: bool) -> None:
        rows: list[Tool | Document] = []
        headings = []
        for document, tools in groups:
            headings.append(len(rows))
            rows += [document, *tools]
        self._name_tabs = name_tabs
        if rows != self.rows:
            self.set_rows(rows)
            for heading in headings:
                self.setRowHeight(heading, round(_HEADING_HEIGHT * theme.magnification()))
        self.viewport().update()

    def can_select(self, item: Tool | Document) -> bool:
        return isinstance(item, Tool)

    def badges(self, tool: Tool) -> list[str]:
        if (left := tool.added_at + MARK_MS - self._now()) <= 0 or not self.shows_new_badges:
            return wording.badges(tool)
        if not self._mark_ends.isActive():
            self._mark_ends.start(int(left) + 20)
        mark = "new" if tool.replaces is None else "re-registered" if tool.same_definition(tool.replaces) else "changed"
        return [*wording.badges(tool), mark]

    def accessible_text(self, item: Tool | Document) -> str:
        if isinstance(item, Document):
            return wording.frame_label(item, name_tab=self._name_tabs)
        heading = " · ".join([item.name, *wording.badges(item)])
        return f"{heading}\n{item.description}\n{wording.removal_text(item)}".rstrip()

    def tooltip_text(self, item: Tool | Document) -> str:
        return item.url if isinstance(item, Document) else self.accessible_text(item)

    def paint_row(self, painter: QPainter, area: QRect, item: Tool | Document) -> None:
        t, area = theme.tokens(), area.adjusted(12, 0, -8, 0)
        if isinstance(item, Document):
            label = one_line(self.accessible_text(item))
            draw_text(painter, area.adjusted(0, 6, 0, 0), label, theme.font(11, bold=True), t.muted)
            return
        first = QRect(area.left(), area.top() + 5, area.width(), 20)
        name, mono, badges = one_line(item.name), theme.font(12, mono=True), self.badges(item)
        # The name goes first; badges that do not fit beside it move in front of the description.
        room = area.width() - QFontMetrics(mono).horizontalAdvance(name)
        ends = [draw_text(painter, first, name, mono, t.text) + 6, area.left()]
        for badge in badges:
            room -= pill_width(badge) + 5
            line = 0 if room >= 0 else 1
            middle = first.center().y() + 19 * line
            ends[line] = draw_pill(painter, ends[line], middle, badge, _BADGE_TONES.get(badge, "neutral")) + 5
        second = QRect(ends[1], first.top() + 19, area.right() - ends[1], 20)
        draw_text(painter, second, wording.removal_text(item) or one_line(item.description), theme.font(12), t.muted)
