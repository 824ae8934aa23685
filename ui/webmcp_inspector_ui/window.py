"""The window: its panels, and what passes between them."""

import asyncio
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QTabWidget, QWidget

from webmcp_inspector.model import wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Entry, span_of
from webmcp_inspector.model.pages import Tool
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.forms.panel import ToolPanel
from webmcp_inspector_ui.timeline.call_actions import CallActions
from webmcp_inspector_ui.timeline.details import DetailsPanel
from webmcp_inspector_ui.timeline.panel import Legend, TimelinePanel
from webmcp_inspector_ui.toolbar import Toolbar
from webmcp_inspector_ui.tools.findings import FindingsPanel
from webmcp_inspector_ui.tools.panel import ToolsPanel
from webmcp_inspector_ui.viewport.panel import PagePanel
from webmcp_inspector_ui.walkthroughs.drills import Drills
from webmcp_inspector_ui.walkthroughs.holder import WalkthroughHolder
from webmcp_inspector_ui.widgets.basics import Label, column, framed, one_line, set_style
from webmcp_inspector_ui.widgets.messages import Banner

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.suite import Verdict

_TOLD_MS = 6000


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
        self.counts, self._hint = (
            Label(tone="muted", size=12, wrap=False),
            Label(tone="muted", size=12, wrap=False),
        )
        self.call_actions = CallActions(controller, self, self.tool, self.choose_tool)
        self.walkthroughs = WalkthroughHolder(controller, lambda: self.findings.config)
        self.drills = Drills(controller, self.tool, self.walkthroughs)
        self._lesson_stops: dict[QWidget, Callable[[], None]] = {}
        self.offer, self.legend = Banner(), Legend()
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
        controller.told.connect(lambda text: self.statusBar().showMessage(text, _TOLD_MS))
        self.page.surface.focus_changed.connect(
            lambda inside: self._hint.put("Keys go to the page. F6 leaves it." * inside)
        )
        controller.refreshed.connect(self.refresh)
        controller.complained.connect(self.complain)
        self.refresh()

    def _lay_out(self) -> None:
        self.sidebar = QTabWidget()
        self.sidebar.addTab(self.tools, "Tools")
        self.sidebar.addTab(self.findings, "Findings")
        self.sidebar.addTab(self.walkthroughs, "Walkthrough")
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        upper = _split(across, {self.sidebar: 0, self.page: 1}, [290, 750])
        left = _split(down, {upper: 2, self.timeline: 1}, [530, 290])
        right = _split(down, {self.tool: 2, self.details: 1}, [530, 290])
        whole = _split(across, {left: 1, right: 0}, [1040, 400])
        self._splitters = {"upper": upper, "left": left, "right": right, "whole": whole}
        self._rows = layout = column(self.toolbar, self.complaint, self.offer, whole)
        layout.setStretchFactor(whole, 1)
        self.setCentralWidget(framed(layout))
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(8, 0, 8, 0)
        self.statusBar().addWidget(self.counts)
        self.statusBar().addPermanentWidget(self._hint)
        self.statusBar().addPermanentWidget(self.legend)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        saved = {name: QByteArray.fromBase64(text.encode()) for name, text in self.controller.settings.layout.items()}
        self.restoreGeometry(saved.get("window", QByteArray()))
        for name, splitter in self._splitters.items():
            splitter.restoreState(saved.get(name, QByteArray()))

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
        state, top = self.controller.state, self.controller.top
        self._title_tabs()
        if record := self.toolbar.named.get("● Record"):
            record.setText("■ Stop recording" if self.walkthroughs.recorder else "● Record")
            set_style(record, "tone", "bad" if self.walkthroughs.recorder else "")
        counts = [wording.count(self.tools.count, "tool"), wording.count(len(state.calls), "call")]
        counts += [f"{len(state.open_calls):,} running"] if state.open_calls else []
        counts += [f"zoom {self.page.zoom:.0%}"] if self.page.zoom != 1 else []
        counts += [f"profile “{name}”"] if (name := self.controller.bench.options.profile) else []
        counts += [] if self.controller.bench.options.probe else ["probe off"]
        self.counts.put(" · ".join(counts))
        reader = self.controller.bench.reader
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
        upper = self._splitters["upper"]
        upper.addWidget(source)
        upper.setStretchFactor(2, 1)
        width = upper.width()
        upper.setSizes([round(width * share) for share in (0.21, 0.28, 0.51)])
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
        self.details.show_nothing()

    def end_lesson(self) -> None:
        self._lesson_stops = {}
        self.sidebar.setTabVisible(self.sidebar.indexOf(self.walkthroughs), True)
        self.timeline.filters.narrow(span=None)
        self._splitters["upper"].setSizes([290, self._splitters["upper"].width() - 290])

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
        states = {
            "window": self.saveGeometry(),
            **{name: each.saveState() for name, each in self._splitters.items() if each.count() == 2},
        }
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        self.controller.change_settings(lambda settings: settings.layout.update(layout), quietly=True)
        self.closed.set()


def _split(direction: Qt.Orientation, stretches: dict[QWidget, int], sizes: list[int]) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False, handleWidth=1)
    for index, (widget, stretch) in enumerate(stretches.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes(sizes)
    return splitter
