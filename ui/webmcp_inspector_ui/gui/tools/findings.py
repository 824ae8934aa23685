"""The Findings tab: the linter's rules, applied as things happen."""

from functools import partial

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStackedWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.lint.config import LintConfig, find_config, load_config
from webmcp_inspector.lint.linter import Linter
from webmcp_inspector.lint.rules import Finding
from webmcp_inspector.session.target import target_of
from webmcp_inspector.tasks import run_in_slices
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.layouts import column, in_frame
from webmcp_inspector_ui.gui.widgets.messages import Banner, ButtonSpec, Placeholder
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_pill, draw_text

# Linting waits for a pause in the events, up to a limit.
_PAUSE_S, _MAX_WAIT_S = 0.3, 2.0
_TONES: dict[str, theme.Tone] = {"error": "bad", "warning": "warn", "info": "info"}


class _FindingList(RowList[Finding]):
    def accessible_text(self, item: Finding) -> str:
        return f"{item.severity}, {item.name or 'the page'}: {item.message}"

    def paint_row(self, painter: QPainter, area: QRect, item: Finding) -> None:
        t, area = theme.tokens(), area.adjusted(12, 6, -8, -4)
        left = draw_pill(painter, area.left(), area.top() + 9, item.severity, _TONES[item.severity]) + 6
        name = QRect(left, area.top(), area.right() - left, 18)
        draw_text(painter, name, one_line(item.name or item.rule), theme.font(12, mono=bool(item.name)), t.text)
        painter.setFont(theme.font(12))
        painter.setPen(QColor(t.muted))
        below = QRect(area.left(), area.top() + 21, area.width(), 30)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, one_line(item.message))


class FindingsPanel(QStackedWidget):
    """Lints the session in the background, and lists the findings."""

    changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._config = LintConfig()
        self._linter = Linter(controller.state, self._config)
        self._events_seen = 0
        self._busy = False
        self._configured_for: object = None
        self.list, self.detail, placeholder = _FindingList("Findings", 62), Banner(), Placeholder()
        placeholder.show_message("No findings", "Problems with tools and their handlers show here, each with its fix.")
        self.addWidget(placeholder)
        self.addWidget(in_frame(column(self.list, column(self.detail, margins=(8, 0, 8, 6)))))
        self.list.picked.connect(self._explain)
        self._debouncer = controller.debouncer(lambda: controller.run_task(self._lint()), _PAUSE_S, _MAX_WAIT_S)

    def refresh(self) -> None:
        controller, count = self._controller, len(self._controller.session.log.events)
        is_reading = controller.recorded and controller.starting
        if count != self._events_seen and not self._busy and not is_reading:
            self._events_seen = count
            self._debouncer.trigger()

    def _configure(self) -> None:
        """Read the project's lint settings again for each page, so that a reload applies a change to them."""
        is_recorded, top = bool(self._controller.recorded), self._controller.session.top
        if self._configured_for != [top]:
            self._configured_for = [top]
            try:
                config = load_config(find_config(target_of(top.url) if top and not is_recorded else None))
            except BadInput as error:
                config = self._config
                self._controller.error_raised.emit(str(error))
            if config != self._config or is_recorded:
                self._config, self._linter = config, Linter(self._controller.state, config, whole_log=is_recorded)

    async def _lint(self) -> None:
        self._busy = True
        try:
            self._configure()
            await run_in_slices(self._linter.update())
        finally:
            self._busy = False
        if (findings := self._linter.findings) != self.list.rows:
            chosen = self.list.selected
            self.list.selected = next((each for each in findings if chosen and each[:3] == chosen[:3]), None)
            self.list.set_rows(findings)
            self._explain(self.list.selected)
            self.setCurrentIndex(1 if findings else 0)
            self.changed.emit()

    def _explain(self, finding: Finding | None) -> None:
        if finding is None:
            self.detail.hide()
            return
        selection = self._controller.selection
        buttons: list[ButtonSpec] = []
        if finding.tool:
            buttons.append(("Show the tool", partial(selection.go_to_tool, finding.tool)))
        if finding.entry:
            buttons.append(("Show the call", partial(selection.select_row, finding.entry)))
        explanation = f"{finding.why} {finding.fix} [{finding.rule}]"
        self.detail.show_message(_TONES[finding.severity], finding.message[:400], explanation, buttons)
