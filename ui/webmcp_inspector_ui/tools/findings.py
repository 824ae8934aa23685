"""The Findings tab: the linter's rules, applied as things happen."""

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStackedWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.lint.config import LintConfig, find_config, load_config
from webmcp_inspector.lint.linter import Linter
from webmcp_inspector.lint.rules import Finding
from webmcp_inspector.tasks import in_slices
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.widgets.basics import column, framed, one_line
from webmcp_inspector_ui.widgets.messages import Banner, Offer, Placeholder
from webmcp_inspector_ui.widgets.rows import RowList, draw_pill, draw_text

# Findings wait for a pause in the events, but not for ever.
_PAUSE_MS, _MOST_PAUSES = 250, 8
_TONES: dict[str, theme.Tone] = {"error": "bad", "warning": "warn", "info": "info"}


class _FindingList(RowList[Finding]):
    def spoken(self, item: Finding) -> str:
        return f"{item.severity}, {item.name or 'the page'}: {item.message}"

    def paint_row(self, painter: QPainter, area: QRect, item: Finding) -> None:
        t, area = theme.tokens(), area.adjusted(12, 6, -8, -4)
        left = draw_pill(painter, area.left(), area.top() + 9, item.severity, _TONES[item.severity]) + 6
        name = QRect(left, area.top(), area.right() - left, 18)
        draw_text(painter, name, one_line(item.name or item.rule), theme.font(12, mono=bool(item.name)), t.text)
        painter.setFont(theme.font(12))
        painter.setPen(QColor(t.muted))
        painter.drawText(
            QRect(area.left(), area.top() + 21, area.width(), 30), Qt.TextFlag.TextWordWrap, one_line(item.message)
        )


class FindingsPanel(QStackedWidget):
    changed = Signal()
    tool_wanted = Signal(object)
    row_wanted = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.config = LintConfig()
        self._linter = Linter(controller.state, self.config)
        self._linted = self._count = self._pauses = 0
        self._busy = False
        self._configured_for: object = None
        self.list, self.detail, placeholder = _FindingList("Findings", 62), Banner(), Placeholder()
        placeholder.say(
            "No findings", "Missing tools, faulty definitions and misbehaving handlers show here, each with its fix."
        )
        self.addWidget(placeholder)
        self.addWidget(framed(column(self.list, column(self.detail, margins=(8, 0, 8, 6)))))
        self.list.picked.connect(self._explain)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._on_pause)

    def refresh(self) -> None:
        self._count = self._count if self._timer.isActive() else len(self._controller.bench.log.events)
        if self._count != self._linted and not self._timer.isActive():
            self._timer.start()

    def _on_pause(self) -> None:
        self._pauses += 1
        is_still = self._count == len(self._controller.bench.log.events)
        is_overdue = self._pauses >= _MOST_PAUSES and not self._controller.bench.reader
        if not self._busy and (is_still or is_overdue):
            self._busy, self._pauses, self._linted = True, 0, len(self._controller.bench.log.events)
            self._controller.attempt(self._lint())
        self.refresh()

    def _configure(self) -> None:
        """The project's file is read again with each page, so that a reload applies a change to it."""
        bench, top = self._controller.bench, self._controller.top
        if self._configured_for != [top]:
            self._configured_for = [top]
            try:
                config = load_config(
                    find_config(bench.targets.target_of(top.url) if top and not bench.reader else None)
                )
            except BadInput as error:
                config = self.config
                self._controller.complained.emit(str(error))
            if config != self.config or bench.reader:
                self.config, self._linter = config, Linter(bench.state, config, whole_log=bool(bench.reader))

    async def _lint(self) -> None:
        try:
            self._configure()
            await in_slices(self._linter.update())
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
        offers: list[Offer] = [("Show the tool", lambda: self.tool_wanted.emit(finding.tool))] if finding.tool else []
        offers += [("Show the call", lambda: self.row_wanted.emit(finding.entry))] if finding.entry else []
        self.detail.say(
            _TONES[finding.severity], finding.message[:400], f"{finding.why} {finding.fix} [{finding.rule}]", offers
        )
