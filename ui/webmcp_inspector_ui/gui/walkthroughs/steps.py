"""The list of steps, and the editor for one."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector.walkthrough.file.document import StepBlock
from webmcp_inspector.walkthrough.workspace import Workspace
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.walkthroughs.step_report import STATUS_STYLES
from webmcp_inspector_ui.gui.widgets.basics import Label
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.messages import Question, show_dialog
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_text


class StepList(RowList[StepBlock]):
    """A walkthrough's steps, each with its latest status."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Steps", 40)
        self.workspace = workspace

    def _status(self, item: StepBlock) -> str:
        report = self.workspace.reports.get(item)
        return "next" if item is self.workspace.current else report.status if report else ""

    def accessible_text(self, item: StepBlock) -> str:
        return f"{item.step} {self._status(item)}"

    def tooltip_text(self, item: StepBlock) -> str:
        return item.text.strip("\n")

    def paint_row(self, painter: QPainter, area: QRect, item: StepBlock) -> None:
        t, (sign, tone) = theme.tokens(), STATUS_STYLES[self._status(item)]
        rest = " ".join(f"{key}: {jsontext.preview(value, 80)}" for key, value in list(item.raw.items())[1:])
        first = QRect(area.left() + 30, area.top() + (3 if rest else 11), area.width() - 36, 18)
        draw_text(painter, QRect(area.left() + 11, first.top(), 16, 18), sign, theme.font(12, bold=True), t.ink(tone))
        draw_text(painter, first, one_line(str(item.step)), theme.font(12), t.text)
        draw_text(painter, first.translated(0, 16), one_line(rest), theme.font(11), t.muted)


class _Editor(Question):
    def __init__(self, parent: QWidget, title: str, text: str, apply: Callable[[str], None]) -> None:
        self.code, self.error_label = Code(title, style="field", editable=True, lines=(8, 26)), Label(tone="bad")
        super().__init__(parent, title, "", "Apply", self.code, self.error_label)
        self._apply = apply
        self.code.set_text(text, "")
        self.code.setMinimumWidth(620)
        self.code.setFocus()

    def accept(self) -> None:
        try:
            self._apply(self.code.text())
        except BadInput as error:
            self.error_label.set_text(str(error))
        else:
            super().accept()


async def edit_yaml(parent: QWidget, title: str, text: str, apply: Callable[[str], None]) -> None:
    """Show an editor. It stays open, showing the error, until `apply` accepts the text."""
    await show_dialog(_Editor(parent, title, text, apply))
