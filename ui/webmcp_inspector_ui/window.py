"""The window: its panels, and what passes between them."""

import asyncio
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget, QWidget

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Entry, span_of
from webmcp_inspector.model.pages import Tool
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.forms.panel import ToolPanel
from webmcp_inspector_ui.panes import Panes
from webmcp_inspector_ui.status_bar import StatusBar
from webmcp_inspector_ui.timeline.call_actions import CallActions
from webmcp_inspector_ui.timeline.details import DetailsPanel
from webmcp_inspector_ui.timeline.panel import TimelinePanel
from webmcp_inspector_ui.toolbar import Toolbar
from webmcp_inspector_ui.tools.findings import FindingsPanel
from webmcp_inspector_ui.tools.panel import ToolsPanel
from webmcp_inspector_ui.viewport.panel import PagePanel
from webmcp_inspector_ui.walkthroughs.drills import Drills
from webmcp_inspector_ui.walkthroughs.holder import WalkthroughHolder
from webmcp_inspector_ui.widgets.basics import column, framed, one_line, set_style
from webmcp_inspector_ui.widgets.messages import Banner

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.suite import Verdict


class Window(QMainWindow):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        # Closing must not stop the loop, which still has a browser to close.
        self.closed = asyncio.Event()
        self.toolbar, self.complaint = Toolbar(controller), Banner()
        self.tools, self.findings = ToolsPanel(controller), FindingsPanel(controller)
        self.page, self.tool = PagePanel(controller), ToolPanel(controller)
        self.timeline, self.details = TimelinePanel(controller), DetailsPanel(controller)
        self.call_actions = CallActions(controller, self, self.tool, self.choose_tool)
        self.walkthroughs = WalkthroughHolder(controller, lambda: self.findings.config)
        self.drills = Drills(controller, self.tool, self.walkthroughs)
        self._lesson_stops: dict[QWidget, Callable[[], None]] = {}
        self.offer, self.status = Banner(), StatusBar(controller)
        self._lay_out()
        self.setAcceptDrops(True)
        self.toolbar.address.setAcceptDrops(False)
        self.tools.selected.connect(self.tool.show_tool)
        self.tools.problems_wanted.connect(lambda: self.sidebar.setCurrentWidget(self.findings))
        self.findings.changed.connect(self._title_tabs)
        self.findings.tool_wanted.connect(self.choose_tool)
        self.findings.row_wanted.connect(self.timeline.reveal)
        self.drills.row_wanted.connect(self.timeline.reveal)
        self.walkthroughs.wants_attention.connect(lambda: self.sidebar.setCurrentWidget(self.walkthroughs))
        self.walkthroughs.verdict_chosen.connect(self._show_verdict)
        # Playwright's clicks know nothing of the picture's zoom.
        self.walkthroughs.replay_begins.connect(self.page.unzoom)
        self.details.result.offer_for_values(self.walkthroughs.fill_value_menu)
        self.tools.list.activated.connect(self.tool.focus_input)
        self.tool.called.connect(self.timeline.reveal)
        self.timeline.selected.connect(self._show_entry)
        self.details.unfold_wanted.connect(self.timeline.unfold)
        self.page.surface.focus_changed.connect(self.status.show_page_focus)
        controller.refreshed.connect(self.refresh)
        controller.complained.connect(self.complain)
        self.refresh()

    def _lay_out(self) -> None:
        self.sidebar = QTabWidget()
        self.sidebar.addTab(self.tools, "Tools")
        self.sidebar.addTab(self.findings, "Findings")
        self.sidebar.addTab(self.walkthroughs, "Walkthrough")
        self._panes = Panes(self.sidebar, self.page, self.timeline, self.tool, self.details)
        self._rows = layout = column(self.toolbar, self.complaint, self.offer, self._panes.whole)
        layout.setStretchFactor(self._panes.whole, 1)
        self.setCentralWidget(ground := framed(layout))
        # A click on a tab or a label takes the keyboard from the page too.
        ground.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusBar(self.status)
        self._panes.restore(self.controller.settings.layout)

    def refresh(self) -> None:
        for panel in (
            self.toolbar,
            self.page,
            self.tools,
            self.tool,
            self.timeline,
            self.details,
            self.findings,
            self.walkthroughs,
        ):
            panel.refresh()
        self._title_tabs()
        if record := self.toolbar.named.get("● Record"):
            record.setText("■ Stop recording" if self.walkthroughs.recorder else "● Record")
            record.setEnabled(not self.controller.bench.reader)
            set_style(record, "tone", "bad" if self.walkthroughs.recorder else "")
        self.status.show_counts(self.tools.count, self.page.zoom)
        reader, top = self.controller.bench.reader, self.controller.top
        title = one_line(reader.path.name if reader else top.tab.title if top else "", 80).replace("[*]", "")
        self.setWindowTitle(f"{title} — WebMCP Inspector" if title else "WebMCP Inspector")

    def _title_tabs(self) -> None:
        found = len(self.findings.list.rows)
        for index, text in enumerate((f"Tools {self.tools.count:,}", f"Findings {found:,}" if found else "Findings")):
            if text != self.sidebar.tabText(index):
                self.sidebar.setTabText(index, text)

    def host_lesson(self, guide: QWidget, source: QWidget, take_focus: Callable[[], None]) -> None:
        self._lesson_stops = {source: source.setFocus, guide: take_focus}
        self._rows.insertWidget(1, guide)
        self._panes.add_lesson_source(source)
        self.page.unzoom()
        self.sidebar.setTabVisible(self.sidebar.indexOf(self.walkthroughs), False)
        # What went before would only puzzle a learner.
        self.timeline.filters.narrow(span=(self.controller.bench.log.now(), math.inf))
        self.timeline.follow.setChecked(True)
        self.tools.filter.clear()
        self.deselect()

    def deselect(self) -> None:
        self.tools.tool = self.tools.list.selected = self.tool.tool = None
        self.tool.setCurrentWidget(self.tool.placeholder)
        self.timeline.view.select(None)
        self.details.show_nothing()

    def end_lesson(self) -> None:
        self._lesson_stops = {}
        self.sidebar.setTabVisible(self.sidebar.indexOf(self.walkthroughs), True)
        self.timeline.filters.narrow(span=None)
        self._panes.end_lesson()

    def _show_verdict(self, verdict: "Verdict") -> None:
        call = None if verdict.call is None else self.controller.state.numbered_calls.get(verdict.call)
        if call:
            self.timeline.reveal(call)
        if verdict.status != "passed" or verdict.message or call is None:
            self.details.show_verdict(verdict, [("Show the call", lambda: self.timeline.reveal(call))] if call else [])

    def _show_entry(self, entry: Entry) -> None:
        self.details.show_entry(entry)
        if self.controller.bench.reader:
            self.page.show_still(self.details.call)
            self.show_moment_of(entry)

    def show_moment_of(self, entry: Entry) -> None:
        """A call met the tools as they were at its start; any other row leaves them as they are at its end."""
        self.controller.show_moment(entry.at if isinstance(entry, Call) else span_of(entry, 0)[1])

    def choose_tool(self, tool: Tool) -> None:
        self.controller.show_moment(None if tool.removed_at is None else tool.added_at)
        self.tools.refresh()
        self.tools.choose(tool)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.controller.open(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def complain(self, message: str) -> None:
        self.complaint.say("bad", "", message, [("Dismiss", self.complaint.hide)])

    def new_tab(self) -> None:
        self.controller.attempt(self.controller.bench.new_tab())
        self.toolbar.focus_address()

    def focus_filter(self) -> None:
        self.sidebar.setCurrentWidget(self.tools)
        (self.tools.filter if self.tools.filter.isVisible() else self.tools.list).setFocus()
        self.tools.filter.selectAll()

    def focus_next_panel(self) -> None:
        stops = {
            self.toolbar: self.toolbar.focus_address,
            self.sidebar: self.focus_filter if self.tools.isVisible() else self.sidebar.setFocus,
            self.page: self.page.take_focus,
            self.tool: self.tool.focus_input,
            self.timeline: self.timeline.view.setFocus,
            self.details: self.details.call_tabs.setFocus,
            **self._lesson_stops,
        }
        before = QApplication.focusWidget()
        here = next((i for i, panel in enumerate(stops) if before and panel.isAncestorOf(before)), -1)
        for take_focus in (list(stops.values()) * 2)[here + 1 :]:
            take_focus()
            if (now := QApplication.focusWidget()) is not before and now and now.isVisible():
                return

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.WindowStateChange, QEvent.Type.PaletteChange):
            self.controller.plan_refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        async def ask_first() -> None:
            if await self.walkthroughs.close_walkthrough():
                self.close()

        if self.walkthroughs.unsaved and not self.closed.is_set():
            event.ignore()
            self.controller.attempt(ask_first())
            return
        layout = self._panes.saved()
        self.controller.change_settings(lambda settings: settings.layout.update(layout), quietly=True)
        self.closed.set()
