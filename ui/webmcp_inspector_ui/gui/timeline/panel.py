"""The timeline panel: which rows show, and following the newest."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from webmcp_inspector.model import Call, ToolChangeGroup
from webmcp_inspector.views.incremental_filter import IncrementalFilter
from webmcp_inspector.views.rows import Churn, Filter, Row, span_of
from webmcp_inspector.views.search import TextCache
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.timeline.filter_bar import FilterBar
from webmcp_inspector_ui.gui.timeline.lanes import Lanes
from webmcp_inspector_ui.gui.timeline.view import Ruler, TimelineView
from webmcp_inspector_ui.gui.widgets.basics import Label, chip, icon_button
from webmcp_inspector_ui.gui.widgets.layouts import column, in_frame, row, stack
from webmcp_inspector_ui.gui.widgets.messages import Placeholder

_TICK_MS = 100
# Filtering pauses after this long, so that the window stays responsive.
_FILTER_SLICE_S = 0.012


class TimelinePanel(QWidget):
    """Filters the timeline into rows, keeps the selected row in view, and animates running calls."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._generation = 0
        self._texts: TextCache = {}
        self._unfolded: set[ToolChangeGroup] = set()
        self._filter = IncrementalFilter(controller.state, Filter(), self._unfolded, self._texts)
        self._filtering: Iterator[None] | None = None
        self._refresh_pending = False
        self._to_reveal: Row | None = None
        self._filter_timer = QTimer(self, singleShot=True, interval=0)
        self._filter_timer.timeout.connect(self._continue_filter)
        self.view = view = TimelineView(controller)
        self.ruler, self.lanes, self.placeholder = Ruler(view), Lanes(view), Placeholder()
        self.filters = FilterBar(controller, lambda: view.axis.span())
        self.lifetimes = chip("Lifetimes", self.refresh, "When each tool was registered")
        self.follow = icon_button("fold-down", "Follow live", self.refresh)
        self.follow.setCheckable(True)
        self.follow.setChecked(True)
        zooming = [
            icon_button("zoom-out", "Zoom out (-)", lambda: view.zoom(-1)),
            icon_button("zoom-in", "Zoom in (+)", lambda: view.zoom(1)),
            icon_button("screen-full", "Fit the rows in view (0)", lambda: view.show_time(None)),
        ]
        self._pages = stack(self.placeholder, in_frame(column(self.ruler, self.lanes, view)))
        title, buttons = Label("Timeline", bold=True, wrap=False), row(*zooming, self.follow, spacing=0)
        self.bar = in_frame(row(title, self.filters, self.lifetimes, buttons, margins=(12, 4, 6, 4)), "strip")
        self.setLayout(column(self.bar, self._pages))
        self._ticker = QTimer(self, singleShot=True, interval=_TICK_MS)
        self._ticker.timeout.connect(self._animate)
        scroll = view.verticalScrollBar()
        scroll.actionTriggered.connect(lambda _: self.follow.setChecked(scroll.sliderPosition() == scroll.maximum()))
        view.panned.connect(lambda: self.follow.setChecked(False))
        view.picked.connect(self._picked)
        view.link_clicked.connect(self._cancel_or_stop)
        self.ruler.moment_chosen.connect(controller.selection.select_moment)
        controller.selection.row_changed.connect(self._on_selection)
        self.filters.changed.connect(self._restart_filter)

    def _picked(self, entry: Row) -> None:
        if self.view.verticalScrollBar().maximum():
            self.follow.setChecked(entry is self.view.rows[-1])
        self._controller.selection.select_row(entry, reveal=False)

    def _on_selection(self, reveal: bool) -> None:
        selected = self._controller.selection.row
        self._to_reveal = selected if reveal else None
        if selected is None:
            self.view.select(None)
        elif reveal:
            self.refresh()

    @property
    def is_filtering(self) -> bool:
        """True while a filter is being applied. The earlier rows stay on show until it is done."""
        return self._filtering is not None

    def _restart_filter(self) -> None:
        self._filter = IncrementalFilter(self._controller.state, self.filters.filter, self._unfolded, self._texts)
        self._filtering = None
        self.refresh()

    def unfold(self, churn: Churn) -> None:
        self._unfolded.update(churn.groups)
        self._restart_filter()
        self._controller.selection.select_row(churn.groups[0])

    def refresh(self) -> None:
        if self._generation != (generation := self._controller.state.generation):
            self._generation, self._unfolded, self._texts = generation, set(), {}
            selection = self._controller.selection
            selection.select_moment(None)
            selection.select_row(selection.call if selection.call and selection.call.is_open else None)
            self.lanes.forget()
            self._restart_filter()
        elif self._filtering:
            self._refresh_pending = True
        else:
            self._filtering, self._refresh_pending = self._filter.catch_up(), False
            self._continue_filter()

    def _continue_filter(self) -> None:
        if self._filtering is None:
            return
        pause_at = time.perf_counter() + _FILTER_SLICE_S
        if any(time.perf_counter() > pause_at for _ in self._filtering):
            self._filter_timer.start()
            return
        self._filtering = None
        self._show_rows()
        if self._refresh_pending:
            self._controller.schedule_refresh()

    def _show_rows(self) -> None:
        state, view = self._controller.state, self.view
        view.extend_rows(self._filter.rows)
        view.lifetimes = self.lifetimes.isChecked()
        self.lanes.setVisible(view.lifetimes)
        if view.lifetimes:
            self.lanes.show_history(state.tool_history, self.filters.filter.tool)
        scroll = view.verticalScrollBar()
        if self.follow.isChecked():
            scroll.setValue(scroll.maximum())
        if self._to_reveal and (not self._refresh_pending or self._to_reveal in view.rows):
            view.select(self._to_reveal)
            self.follow.setChecked(scroll.value() == scroll.maximum())
            self._to_reveal = None
        self._pages.setCurrentIndex(1 if view.rows else 0)
        if not view.rows and self.filters.filter != Filter():
            self.placeholder.show_message("No row matches", "", [("Clear the filters", self.filters.reset)])
        elif not view.rows:
            self.placeholder.show_message("Nothing has happened yet", "Calls, tool changes and navigation appear here.")
        self._animate()

    def _animate(self) -> None:
        view, session = self.view, self._controller.session
        if self.follow.isChecked() and view.rows and (span := view.zoomed_span):
            ahead = max(0, span_of(view.rows[-1], session.log.now())[1] - span[1])
            view.zoomed_span = (span[0] + ahead, span[1] + ahead)
        view.viewport().update()
        calls = (entry for entry in view.visible_rows() if isinstance(entry, Call))
        is_running = session.state.open_calls or any(call.verdict == "still_running" for call in calls)
        if is_running and not self._controller.recorded:
            self._ticker.start()

    def _cancel_or_stop(self, call: Call) -> None:
        if call.cancel_stalled and self._controller.session.is_running:
            self._controller.run_task(self._controller.live.stop_script(call.document.frame))
        elif self._controller.session.is_running:
            self._controller.live.cancel(call)
