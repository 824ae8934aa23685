"""The main window: it creates the panels, lays them out and connects them."""

import asyncio
import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from webmcp_inspector.tasks import run_in_slices
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.panel import ToolPanel
from webmcp_inspector_ui.gui.panes import Panes
from webmcp_inspector_ui.gui.status_bar import StatusBar
from webmcp_inspector_ui.gui.timeline.call_actions import CallActions
from webmcp_inspector_ui.gui.timeline.details import DetailsPanel
from webmcp_inspector_ui.gui.timeline.panel import TimelinePanel
from webmcp_inspector_ui.gui.toolbar import Toolbar
from webmcp_inspector_ui.gui.tools.findings import FindingsPanel
from webmcp_inspector_ui.gui.tools.panel import ToolsPanel
from webmcp_inspector_ui.gui.viewport.panel import PagePanel
from webmcp_inspector_ui.gui.walkthroughs.drills import Drills
from webmcp_inspector_ui.gui.walkthroughs.tab import WalkthroughTab
from webmcp_inspector_ui.gui.widgets.basics import set_style
from webmcp_inspector_ui.gui.widgets.layouts import column, in_frame, tabs
from webmcp_inspector_ui.gui.widgets.messages import Banner


class Window(QMainWindow):
    """One session's window. Panels get what they need from here by their constructors, and never see the window."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.selection = controller, controller.selection
        # Closing must not stop the loop, which still has a browser to close.
        self.closed = asyncio.Event()
        self.toolbar, self.error_banner = Toolbar(controller), Banner()
        self.tools, self.findings = ToolsPanel(controller), FindingsPanel(controller)
        self.page, self.tool_panel = PagePanel(controller), ToolPanel(controller)
        self.timeline, self.details = TimelinePanel(controller), DetailsPanel(controller)
        self.call_actions = CallActions(controller, self, self.tool_panel)
        self.walkthroughs = WalkthroughTab(controller)
        self.drills = Drills(controller, self.tool_panel, self.walkthroughs)
        self._lesson_focus_stops: dict[QWidget, Callable[[], None]] = {}
        self.recovery_banner, self.status = Banner(), StatusBar(controller)
        self._lay_out()
        self.setAcceptDrops(True)
        self.toolbar.address.setAcceptDrops(False)
        self.tools.problems_requested.connect(lambda: self.sidebar.setCurrentWidget(self.findings))
        self.findings.changed.connect(self._update_tab_titles)
        self.walkthroughs.show_requested.connect(lambda: self.sidebar.setCurrentWidget(self.walkthroughs))
        self.walkthroughs.report_selected.connect(self.details.show_report)
        # Playwright's clicks do not allow for the zoom.
        self.walkthroughs.replay_starting.connect(self.page.unzoom)
        self.walkthroughs.replay_starting.connect(lambda: self.selection.select_row(None))
        self.details.result.set_value_menu(self.walkthroughs.fill_value_menu)
        self.tools.list.activated.connect(self.tool_panel.focus_input)
        if controller.recorded:
            self.selection.row_changed.connect(self.selection.select_moment_of_row)
        self.details.unfold_requested.connect(self.timeline.unfold)
        self.page.page_view.focus_changed.connect(self.status.show_page_focus)
        controller.refreshed.connect(self.refresh)
        controller.error_raised.connect(self.show_error)
        self.refresh()

    def _lay_out(self) -> None:
        self.sidebar = tabs({"Tools": self.tools, "Findings": self.findings, "Walkthrough": self.walkthroughs})
        self._panes = Panes(self.sidebar, self.page, self.timeline, self.tool_panel, self.details)
        self._main_layout = layout = column(self.toolbar, self.error_banner, self.recovery_banner, self._panes.whole)
        layout.setStretchFactor(self._panes.whole, 1)
        self.setCentralWidget(background := in_frame(layout))
        # A click on a tab or a label takes the keyboard from the page too.
        background.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStatusBar(self.status)
        self._panes.restore(self.controller.settings.layout)

    def refresh(self) -> None:
        for panel in (self.toolbar, self.page, self.tools, self.tool_panel, self.timeline, self.details, self.findings):
            panel.refresh()
        self.walkthroughs.refresh()
        self._update_tab_titles()
        if record := self.toolbar.named_buttons.get("● Record"):
            record.setText("■ Stop recording" if self.walkthroughs.recorder else "● Record")
            record.setEnabled(not self.controller.recorded)
            set_style(record, "tone", "bad" if self.walkthroughs.recorder else "")
        self.status.show_counts(self.tools.count, self.page.zoom)
        recorded, top = self.controller.recorded, self.controller.session.top
        title = one_line(recorded.path.name if recorded else top.tab.title if top else "", 80).replace("[*]", "")
        self.setWindowTitle(f"{title} — WebMCP Inspector" if title else "WebMCP Inspector")

    def _update_tab_titles(self) -> None:
        found = len(self.findings.list.rows)
        for index, text in enumerate((f"Tools {self.tools.count:,}", f"Findings {found:,}" if found else "Findings")):
            if text != self.sidebar.tabText(index):
                self.sidebar.setTabText(index, text)

    def host_lesson(self, guide: QWidget, source: QWidget, take_focus: Callable[[], None]) -> None:
        self._lesson_focus_stops = {source: source.setFocus, guide: take_focus}
        self._main_layout.insertWidget(1, guide)
        self._panes.add_lesson_source(source)
        self.page.unzoom()
        self.sidebar.setTabVisible(self.sidebar.indexOf(self.walkthroughs), False)
        # Earlier rows would only confuse a learner.
        self.timeline.filters.narrow(span=(self.controller.session.log.now(), math.inf))
        self.timeline.follow.setChecked(True)
        self.tools.filter.clear()
        self.selection.clear()

    def end_lesson(self) -> None:
        self._lesson_focus_stops = {}
        self.sidebar.setTabVisible(self.sidebar.indexOf(self.walkthroughs), True)
        self.timeline.filters.narrow(span=None)
        self._panes.end_lesson()

    async def release_history(self) -> None:
        """Free the log of a closed window. Reference cycles would keep it, since no full collection ever runs."""
        freeing = self.controller.session.drop_history([])
        self.selection.clear()
        self.timeline.refresh()
        await run_in_slices(freeing)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.controller.open(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def show_error(self, message: str) -> None:
        self.error_banner.show_message("bad", "", message, [("Dismiss", self.error_banner.hide)])

    def new_tab(self) -> None:
        self.controller.run_task(self.controller.live.new_tab())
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
            self.tool_panel: self.tool_panel.focus_input,
            self.timeline: self.timeline.view.setFocus,
            self.details: self.details.call_tabs.setFocus,
            **self._lesson_focus_stops,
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
            self.controller.schedule_refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        async def ask_first() -> None:
            if await self.walkthroughs.close_walkthrough():
                self.close()

        if self.walkthroughs.unsaved and not self.closed.is_set():
            event.ignore()
            self.controller.run_task(ask_first())
            return
        layout = self._panes.saved()
        self.controller.change_settings(lambda settings: settings.layout.update(layout), quietly=True)
        self.closed.set()
