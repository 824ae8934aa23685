"""The list of steps, and the editor for one."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import jsontext
from webmcp_inspector.walkthrough.document import Item
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.walkthroughs.session import Session
from webmcp_inspector_ui.widgets.basics import Label, one_line
from webmcp_inspector_ui.widgets.code import Code
from webmcp_inspector_ui.widgets.messages import Question, answered
from webmcp_inspector_ui.widgets.rows import RowList, draw_text

_LOOKS: dict[str, tuple[str, theme.Tone]] = {
    "passed": ("✓", "good"),
    "failed": ("✕", "bad"),
    "skipped": ("–", "neutral"),
    "next": ("▶", "info"),
    "": ("·", "neutral"),
}


class StepList(RowList[Item]):
    def __init__(self, session: Session) -> None:
        super().__init__("Steps", 40)
        self.session = session

    def _status(self, item: Item) -> str:
        verdict = self.session.verdicts.get(item)
        return "next" if item is self.session.current else verdict.status if verdict else ""

    def spoken(self, item: Item) -> str:
        return f"{item.step} {self._status(item)}"

    def tip(self, item: Item) -> str:
        return item.text.strip("\n")

    def paint_row(self, painter: QPainter, area: QRect, item: Item) -> None:
        t, (sign, tone) = theme.tokens(), _LOOKS[self._status(item)]
        rest = " ".join(f"{key}: {jsontext.preview(value, 80)}" for key, value in list(item.raw.items())[1:])
        first = QRect(area.left() + 30, area.top() + (3 if rest else 11), area.width() - 36, 18)
        draw_text(painter, QRect(area.left() + 11, first.top(), 16, 18), sign, theme.font(12, bold=True), t.ink(tone))
        draw_text(painter, first, one_line(str(item.step)), theme.font(12), t.text)
        draw_text(painter, first.translated(0, 16), one_line(rest), theme.font(11), t.muted)


class _Editor(Question):
    def __init__(self, parent: QWidget, title: str, text: str, take: Callable[[str], None]) -> None:
        self.code, self.fault = Code(title, style="field", editable=True, lines=(8, 26)), Label(tone="bad")
        super().__init__(parent, title, "", "Apply", self.code, self.fault)
        self._take = take
        self.code.put(text, "")
        self.code.setMinimumWidth(620)
        self.code.setFocus()

    def accept(self) -> None:
        try:
            self._take(self.code.text())
        except BadInput as error:
            self.fault.put(str(error))
        else:
            super().accept()


async def edit_yaml(parent: QWidget, title: str, text: str, take: Callable[[str], None]) -> None:
    """It stays open, with the reason, until `take` accepts the text."""
    await answered(_Editor(parent, title, text, take))
