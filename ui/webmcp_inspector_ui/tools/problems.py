"""The Problems tab: why a tool is missing."""

from PySide6.QtWidgets import QStackedWidget

from webmcp_inspector.model.problems import Problem
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, clear, column, scrolling
from webmcp_inspector_ui.widgets.messages import Banner, Placeholder

_MAX_SHOWN = 30


class ProblemsPanel(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self._problems: list[Problem] = []
        self._drawn: list[Problem] = []
        self._cards = column(spacing=8)
        placeholder = Placeholder()
        placeholder.say(
            "No problems",
            "If a registration is rejected or WebMCP is blocked, the cause and the fix show here.",
        )
        self.addWidget(placeholder)
        self.addWidget(scrolling(column(self._cards, STRETCH, margins=(10, 10, 10, 10))))

    def show_problems(self, problems: list[Problem]) -> None:
        self._problems = problems
        if not self.isVisible() or problems == self._drawn:
            return
        self._drawn = problems
        clear(self._cards)
        for problem in problems[:_MAX_SHOWN]:
            self._cards.addWidget(card := Banner())
            card.say("warn", problem.cause, problem.fix + (f"\n{problem.location}" if problem.location else ""))
        if len(problems) > _MAX_SHOWN:
            self._cards.addWidget(
                Label(f"{len(problems) - _MAX_SHOWN} more; list --json gives them all.", tone="muted")
            )
        self.setCurrentIndex(1 if problems else 0)

    def showEvent(self, event: object) -> None:
        self.show_problems(self._problems)
