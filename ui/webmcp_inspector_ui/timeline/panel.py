"""The timeline panel: which rows show, and following the newest."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Churn, Entry, ToolChanges, span_of
from webmcp_inspector.model.filtering import Filter
from webmcp_inspector.model.sifting import Sifter
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.timeline.filter_bar import FilterBar
from webmcp_inspector_ui.timeline.lanes import Lanes
from webmcp_inspector_ui.timeline.view import Ruler, TimelineView
from webmcp_inspector_ui.widgets.basics import Label, chip, column, framed, icon_button, row
from webmcp_inspector_ui.widgets.messages import Placeholder

_TICK_MS = 100
_SIFT_S = 0.012


class TimelinePanel(QWidget):
    selected = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._part = 0
        self._unfolded: set[ToolChanges] = set()
        self._sifter = Sifter(controller.state, Filter(), self._unfolded)
        self._sifting: Iterator[None] | None = None
        self._refresh_owed = False
        self._to_reveal: Entry | None = None
        self._sift_later = QTimer(self, singleShot=True, interval=0)
        self._sift_later.timeout.connect(self._sift_on)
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
        self._to_reveal = None
        if self.view.verticalScrollBar().maximum():
            self.follow.setChecked(entry is self.view.rows[-1])
        self.selected.emit(entry)

    @property
    def is_sifting(self) -> bool:
        """Meanwhile the earlier rows stay on show."""
        return self._sifting is not None

    def _sift_anew(self) -> None:
        self._sifter, self._sifting = Sifter(self._controller.state, self.filters.filter, self._unfolded), None
        self.refresh()

    def unfold(self, churn: Churn) -> None:
        self._unfolded.update(churn.parts)
        self._sift_anew()
        self.reveal(churn.parts[0])

    def refresh(self) -> None:
        if self._part != (part := self._controller.state.part):
            self._part, self._unfolded, self._controller.moment = part, set(), None
            self.lanes.forget()
            self._sift_anew()
        elif self._sifting:
            self._refresh_owed = True
        else:
            self._sifting, self._refresh_owed = self._sifter.catch_up(), False
            self._sift_on()

    def _sift_on(self) -> None:
        if self._sifting is None:
            return
        pause_at = time.perf_counter() + _SIFT_S
        if any(time.perf_counter() > pause_at for _ in self._sifting):
            self._sift_later.start()
            return
        self._sifting = None
        self._show_rows()
        if self._refresh_owed:
            self._controller.plan_refresh()

    def _show_rows(self) -> None:
        state, view = self._controller.state, self.view
        view.take_rows(self._sifter.rows)
        view.lifetimes = self.lifetimes.isChecked()
        self.lanes.setVisible(view.lifetimes)
        if view.lifetimes:
            self.lanes.show_history(state.history, self.filters.filter.tool)
        scroll = view.verticalScrollBar()
        if self.follow.isChecked():
            scroll.setValue(scroll.maximum())
        if self._to_reveal and (not self._refresh_owed or self._to_reveal in view.rows):
            view.select(self._to_reveal)
            self.follow.setChecked(scroll.value() == scroll.maximum())
            self._to_reveal = None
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
        self._to_reveal = entry
        self.refresh()
        self.selected.emit(entry)

    def _cancel_or_stop(self, call: Call) -> None:
        if self._controller.bench.reader:
            return
        if call.stalled:
            self._controller.attempt(self._controller.bench.caller.stop_script(call.document.frame))
        else:
            self._controller.bench.cancel(call)
