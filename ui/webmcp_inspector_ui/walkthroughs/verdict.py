"""How a step went: what was expected, beside what there was."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from webmcp_inspector_ui.widgets.basics import STRETCH, Label, column, framed, row
from webmcp_inspector_ui.widgets.code import Code
from webmcp_inspector_ui.widgets.messages import Banner, Offer

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.suite import Verdict


class VerdictView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner, self.expected, self.actual = (
            Banner(),
            Code("Expected", style="payload"),
            Code("Actual", style="payload"),
        )
        sides = [
            column(Label(code.accessibleName().upper(), tone="muted", size=10, bold=True), code, spacing=3)
            for code in (self.expected, self.actual)
        ]
        self._sides = framed(row(*sides))
        layout = column(self.banner, self._sides, STRETCH, margins=(10, 10, 10, 10), spacing=8)
        layout.setStretch(1, 100)
        self.setLayout(layout)

    def show_verdict(self, verdict: "Verdict", offers: list[Offer]) -> None:
        detail = f"{verdict.message[:400]} {f'It differs at {verdict.path}.' if verdict.path else ''}".strip()
        title = f"{verdict.status.capitalize()}: {verdict.title[:200]}"
        self.banner.say(
            "bad" if verdict.status == "failed" else "good" if verdict.status == "passed" else "neutral",
            title,
            detail,
            offers,
        )
        self._sides.setVisible(bool(verdict.path))
        self.expected.put(verdict.expected)
        self.actual.put(verdict.actual)
