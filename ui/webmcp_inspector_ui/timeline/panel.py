"""The timeline panel: which rows show, and following the newest."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Churn, Entry, ToolChanges, span_of
from webmcp_inspector.model.filtering import Filter, fold_into
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.timeline.filter_bar import FilterBar
from webmcp_inspector_ui.timeline.lanes import Lanes
from webmcp_inspector_ui.timeline.view import Ruler, TimelineView
from webmcp_inspector_ui.widgets.basics import Label, chip, column, framed, icon_button, row
from webmcp_inspector_ui.widgets.messages import Placeholder

_TICK_MS = 100
_UNFINISHED_ROWS = 50


class TimelinePanel(QWidget):
    selected = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        # How much of the timeline has been sifted for good, and the rows that came of it.
        self._part = self._taken = 0
        self._kept: list[Entry] = []
        self._unfolded: set[ToolChanges] = set()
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
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(framed(column(self.ruler, self.lanes, view)))
        title, buttons = Label("Timeline", bold=True, wrap=False), row(*zooming, self.follow, spacing=0)
        self.bar = framed(row(title, self.filters, self.lifetimes, buttons, margins=(12, 4, 6, 4)), "strip")
        self.setLayout(column(self.bar, self._pages))
        self._ticker = QTimer(self, singleShot=True, interval=_TICK_MS)
        self._ticker.timeout.connect(self._animate)
        scroll = view.verticalScrollBar()
        scroll.actionTriggered.connect(lambda _: self.follow.setChecked(scroll.sliderPosition() == scroll.maximum()))
        view.panned.connect(lambda: self.follow.setChecked(False))
        view.picked.connect(self._picked)
        view.link_clicked.connect(self._cancel_or_stop)
        self.ruler.moment_chosen.connect(controller.show_moment)
        self.filters.changed.connect(self._sift_anew)

    def _picked(self, entry: Entry) -> None:
        if self.view.verticalScrollBar().maximum():
            self.follow.setChecked(entry is self.view.rows[-1])
        self.selected.emit(entry)

    def _sift_anew(self) -> None:
        self._taken, self._kept = 0, []
        self.refresh()

    def unfold(self, churn: Churn) -> None:
        self._unfolded.update(churn.parts)
        self._sift_anew()
        self.reveal(churn.parts[0])

    def _sift(self) -> list[Entry]:
        """Rows from the oldest unfinished one on may yet come to match, or cease to, so they are sifted each time."""
        state, wanted = self._controller.state, self.filters.filter
        final = len(state.timeline)
        if not wanted.is_settled:
            final = max(
                self._taken, min([final - _UNFINISHED_ROWS, *(call.first_row - 1 for call in state.open_calls)])
            )
        fold_into(self._kept, wanted.apply(state.timeline[self._taken : final]), self._unfolded)
        self._taken = final
        return self._kept + wanted.apply(state.timeline[final:])

    def refresh(self) -> None:
        state, view = self._controller.state, self.view
        if self._part != state.part:
            self._part, self._taken, self._kept, self._unfolded = state.part, 0, [], set()
            self.lanes.forget()
            self._controller.moment = None
        if self._taken < len(state.timeline) or not self._taken:
            view.take_rows(self._sift())
        view.lifetimes = self.lifetimes.isChecked()
        self.lanes.setVisible(view.lifetimes)
        if view.lifetimes:
            self.lanes.show_history(state.history, self.filters.filter.tool)
        if self.follow.isChecked():
            view.verticalScrollBar().setValue(view.verticalScrollBar().maximum())
        self._pages.setCurrentIndex(1 if view.rows else 0)
        if not view.rows and self.filters.filter != Filter():
            self.placeholder.say("No row matches", "", [("Clear the filters", self.filters.reset)])
        elif not view.rows:
            self.placeholder.say(
                "Nothing has happened yet", "Calls, tool changes and navigation appear here as they happen."
            )
        self._animate()

    def _animate(self) -> None:
        view, bench = self.view, self._controller.bench
        if self.follow.isChecked() and view.rows and (span := view.window_of_time):
            ahead = max(0, span_of(view.rows[-1], bench.log.now())[1] - span[1])
            view.window_of_time = (span[0] + ahead, span[1] + ahead)
        view.viewport().update()
        calls = (entry for entry in view.visible_rows() if isinstance(entry, Call))
        if not bench.reader and (bench.state.open_calls or any(call.verdict == "still_running" for call in calls)):
            self._ticker.start()

    def reveal(self, entry: Entry) -> None:
        self.refresh()
        self.view.select(entry)
        scroll = self.view.verticalScrollBar()
        self.follow.setChecked(scroll.value() == scroll.maximum())
        self.selected.emit(entry)

    def _cancel_or_stop(self, call: Call) -> None:
        if self._controller.bench.reader:
            return
        if call.stalled:
            self._controller.attempt(self._controller.bench.caller.stop_script(call.document.frame))
        else:
            self._controller.bench.cancel(call)
