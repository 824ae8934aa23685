"""The window's bottom line: counts, short messages and the timeline's legend."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QStatusBar, QWidget

from webmcp_inspector.views import wording
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.timeline.painting import draw_activated, draw_cancel
from webmcp_inspector_ui.gui.widgets.basics import Label
from webmcp_inspector_ui.gui.widgets.rows import draw_text

_MESSAGE_MS = 6000


class StatusBar(QStatusBar):
    """Shows the session's counts and the controller's status messages."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.counts, self._hint = (Label(tone="muted", size=12, wrap=False) for _ in range(2))
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.counts)
        self.addPermanentWidget(self._hint)
        self.addPermanentWidget(_Legend())
        controller.status_message.connect(lambda text: self.showMessage(text, _MESSAGE_MS))

    def show_counts(self, tools: int, zoom: float) -> None:
        state, options = self._controller.state, self._controller.options
        counts = [wording.count(tools, "tool"), wording.count(len(state.calls), "call")]
        counts += [f"{len(state.open_calls):,} running"] if state.open_calls else []
        counts += [f"zoom {zoom:.0%}"] if zoom != 1 else []
        counts += [f"profile “{options.profile}”"] if options.profile else []
        counts += [] if options.probe or self._controller.recorded else ["probe off"]
        self.counts.set_text(" · ".join(counts))

    def show_page_focus(self, inside: bool) -> None:
        self._hint.set_text("Keys go to the page. F6 leaves it." if inside else "")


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
