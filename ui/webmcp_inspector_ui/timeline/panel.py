"""The timeline panel: which rows show, and following the newest."""

from PySide6.QtCore import QRect, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Entry, Notice, ToolChanges
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.timeline.painting import draw_activated, draw_cancel
from webmcp_inspector_ui.timeline.view import Ruler, TimelineView
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, button, column, framed, row
from webmcp_inspector_ui.widgets.messages import Placeholder
from webmcp_inspector_ui.widgets.rows import draw_text

_TICK_MS = 100


class _Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(186, 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for x, draw, name in ((8, draw_activated, "toolactivated"), (112, draw_cancel, "toolcancel")):
                draw(painter, x, 11)
                draw_text(painter, QRect(x + 10, 0, 90, 22), name, theme.font(12), theme.tokens().muted)


class TimelinePanel(QWidget):
    selected = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._taken = 0
        self.view = TimelineView(controller.bench.log.now)
        self.placeholder = Placeholder()
        self.chips = {name: self._chip(name) for name in ("Calls", "Tool changes", "Navigation")}
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(framed(column(Ruler(self.view), self.view)))
        bar = row(
            Label("Timeline", bold=True, wrap=False),
            *self.chips.values(),
            STRETCH,
            _Legend(),
            margins=(12, 5, 8, 5),
        )
        self.setLayout(column(framed(bar, "strip"), self._pages))
        self._ticker = QTimer(self, singleShot=True, interval=_TICK_MS)
        self._ticker.timeout.connect(self._animate)
        self.view.picked.connect(self.selected)
        self.view.link_clicked.connect(self._cancel_or_stop)

    def _chip(self, name: str) -> QPushButton:
        chip = button(name, self._refilter, style="chip")
        chip.setFont(theme.font(11))
        chip.setCheckable(True)
        chip.setChecked(True)
        return chip

    def _wanted(self, entries: list[Entry]) -> list[Entry]:
        kinds = zip((Call, ToolChanges, Notice), self.chips.values(), strict=True)
        hidden = {kind for kind, chip in kinds if not chip.isChecked()}
        return [entry for entry in entries if type(entry) not in hidden]

    def _refilter(self) -> None:
        self.view.set_rows(self._wanted(self._controller.state.timeline[: self._taken]))
        self.refresh()

    def refresh(self) -> None:
        timeline, view = self._controller.state.timeline, self.view
        bar = view.verticalScrollBar()
        following = bar.value() == bar.maximum()
        view.add_rows(self._wanted(timeline[self._taken :]))
        self._taken = len(timeline)
        if following:
            bar.setValue(bar.maximum())
        self._pages.setCurrentIndex(1 if view.rows else 0)
        if timeline and not view.rows:
            self.placeholder.say("Every row is hidden", "Turn a kind of row back on above.")
        elif not view.rows:
            self.placeholder.say(
                "Nothing has happened yet", "Calls, tool changes and navigation appear here as they happen."
            )
        self._animate()

    def _animate(self) -> None:
        self.view.viewport().update()
        calls = (entry for entry in self.view.visible_rows() if isinstance(entry, Call))
        if self._controller.state.open_calls or any(call.verdict == "still_running" for call in calls):
            self._ticker.start()

    def reveal(self, entry: Entry) -> None:
        self.refresh()
        self.view.select(entry)
        self.selected.emit(entry)

    def _cancel_or_stop(self, call: Call) -> None:
        if call.stalled:
            self._controller.attempt(self._controller.bench.caller.stop_script(call.document.frame))
        else:
            self._controller.bench.cancel(call)
