"""The report of one step, with the expected and the actual value side by side."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from webmcp_inspector_ui.gui.theme import Tone
from webmcp_inspector_ui.gui.widgets.basics import heading
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, in_frame, row
from webmcp_inspector_ui.gui.widgets.messages import Banner, ButtonSpec

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.play.step_report import StepReport


# The sign and the tone of each status of a step.
STATUS_STYLES: dict[str, tuple[str, Tone]] = {
    "passed": ("✓", "good"),
    "failed": ("✕", "bad"),
    "skipped": ("–", "neutral"),
    "next": ("▶", "info"),
    "": ("·", "neutral"),
}


class StepReportView(QWidget):
    """Shows a `StepReport` in the details panel."""

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self.expected, self.actual = codes = Code("Expected", style="payload"), Code("Actual", style="payload")
        sides = [column(heading(code.accessibleName()), code, spacing=3) for code in codes]
        self._sides = in_frame(row(*sides))
        layout = column(self.banner, self._sides, STRETCH, margins=(10, 10, 10, 10), spacing=8)
        layout.setStretch(1, 100)
        self.setLayout(layout)

    def show_report(self, report: "StepReport", buttons: list[ButtonSpec]) -> None:
        detail = f"{report.message[:400]} {f'It differs at {report.path}.' if report.path else ''}".strip()
        title = f"{report.status.capitalize()}: {report.numbered_title[:200]}"
        self.banner.show_message(STATUS_STYLES[report.status][1], title, detail, buttons)
        self._sides.setVisible(bool(report.path))
        self.expected.set_text(report.expected)
        self.actual.set_text(report.actual)
