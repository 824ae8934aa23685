"""A call as a sequence diagram, to step through."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call
from webmcp_inspector.report import diagram
from webmcp_inspector.report.sequence import Arrow, arrows_of
from webmcp_inspector.storage.files import write_output_file
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import Label, button
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, row
from webmcp_inspector_ui.gui.widgets.messages import prompt_save_path

_PLAY_MS = 2200


class ExplainDialog(QDialog):
    """Steps through a call's diagram. It is not modal, so that the tool list can follow each step."""

    def __init__(self, controller: Controller, parent: QWidget, call: Call) -> None:
        super().__init__(parent)
        self._controller, self._call = controller, call
        self.arrows: list[Arrow] = []
        self.current: int | None = None
        self._scale = theme.magnification()
        self.setWindowTitle(f"{one_line(call.name, 60)}, step by step")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.svg_view, self._scroll, self.sentence = QSvgWidget(), QScrollArea(), Label(size=15)
        self._scroll.setWidget(self.svg_view)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.play = button("Play", self._toggle_play)
        self.buttons = {
            "back": button("Back", lambda: self.step(-1)),
            "next": button("Next", lambda: self.step(1), style="primary"),
            "svg": button("Export SVG…", controller.action(self._export, "svg", diagram.svg_of)),
            "mermaid": button("Export Mermaid…", controller.action(self._export, "mmd", diagram.mermaid_of)),
        }
        back, onward, *exports = self.buttons.values()
        footer = row(back, onward, self.play, STRETCH, *exports, button("Close", self.reject))
        self.setLayout(column(self._scroll, self.sentence, footer, margins=(12, 8, 12, 12), spacing=8))
        self._timer = QTimer(self, interval=_PLAY_MS)
        self._timer.timeout.connect(lambda: self.step(1))
        controller.refreshed.connect(self._follow_call)
        self.finished.connect(lambda: controller.selection.select_moment(None))
        self._follow_call()
        height = min(self.svg_view.height() + round(110 * self._scale), parent.height() - 80)
        self.resize(self.svg_view.width() + 40, height)
        self.move(parent.geometry().right() - self.width() - 8, parent.y() + 70)
        onward.setFocus()

    def _follow_call(self) -> None:
        if (arrows := arrows_of(self._controller.state, self._call)) != self.arrows:
            self.arrows = arrows
            self._draw()

    def step(self, by: int) -> None:
        last = len(self.arrows) - 1
        restarts = self.current is None or (by > 0 and self.current >= last)
        self.current = 0 if restarts else min(last, max(0, (self.current or 0) + by))
        if self.current == last and self._timer.isActive():
            self._toggle_play()
        # A toolchange comes after the change, but the two clocks may disagree by a little.
        arrow = self.arrows[self.current]
        self._controller.selection.select_moment(self._call.at + arrow.at + (5 if arrow.label == "toolchange" else 0))
        self._draw()
        y = round((diagram.TOP + diagram.ROW * self.current) * self._scale)
        self._scroll.ensureVisible(0, y, 0, 2 * diagram.ROW)

    def _toggle_play(self) -> None:
        playing = self._timer.isActive()
        self.play.setText("Play" if playing else "Pause")
        if playing:
            self._timer.stop()
        else:
            self._timer.start()
            self.step(1)

    def _draw(self) -> None:
        t = theme.tokens()
        colours = diagram.Colours(t.surface, t.text, t.muted, t.border, t.accent, t.selection, theme.font().family())
        # Enlarged, the sentences would cover the tool list. The current one is shown below the diagram.
        svg = diagram.svg_of(self.arrows, colours, self.current, sentences=self._scale == 1)
        self.svg_view.load(QByteArray(svg.encode()))
        self.svg_view.resize(self.svg_view.sizeHint() * self._scale)
        introduction = "Every arrow is an event that was seen. Step through them, and watch the tool list follow."
        arrow = None if self.current is None else self.arrows[min(self.current, len(self.arrows) - 1)]
        self.sentence.set_text(arrow.sentence if arrow else introduction)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.step(-1 if event.key() == Qt.Key.Key_PageUp else 1)
        else:
            super().keyPressEvent(event)

    async def _export(self, ending: str, write: Callable[[list[Arrow]], str]) -> None:
        if path := await prompt_save_path(self, "Export the diagram", f"call.{ending}", f"Diagrams (*.{ending})"):
            state = await self._controller.session.redactor.masked_state()
            if (call := state.calls_by_number.get(self._call.number)) is None:
                raise BadInput("This call is no longer on the timeline. Open the earlier capture to export it.")
            write_output_file(path, write(arrows_of(state, call)))
