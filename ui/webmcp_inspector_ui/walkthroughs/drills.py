"""The Drills button of the selected tool, and their verdicts."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from webmcp_inspector.model.pages import Tool
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.forms.panel import ToolPanel
from webmcp_inspector_ui.walkthroughs.holder import WalkthroughHolder
from webmcp_inspector_ui.widgets.basics import add_item, popup_menu
from webmcp_inspector_ui.widgets.messages import Offer, Question, answered

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.steps import DrillName

_TIMEOUT_S = 15
_LOOKS: dict[str, tuple[theme.Tone, str]] = {
    "held": ("good", "it held"),
    "broke": ("bad", "it broke"),
    "untested": ("neutral", "not tested"),
}


class Drills(QObject):
    row_wanted = Signal(object)

    def __init__(self, controller: Controller, panel: ToolPanel, walkthroughs: WalkthroughHolder) -> None:
        super().__init__(panel)
        self._controller, self._panel, self._walkthroughs = controller, panel, walkthroughs
        panel.drills_button.clicked.connect(lambda: popup_menu(panel.drills_button, self.fill))

    def fill(self, menu: QMenu) -> None:
        from webmcp_inspector.walkthrough.drills import TITLES

        for name, title in TITLES.items():
            add_item(menu, title, partial(lambda each: self._controller.attempt(self.run(each)), name))

    async def run(self, name: "DrillName") -> None:
        from webmcp_inspector.walkthrough.drills import TITLES, run_drill

        panel, title = self._panel, TITLES[name]
        if (tool := panel.tool) is None or not panel.run_button.isEnabled():
            return
        given = panel.checked_payload()
        if not tool.annotations.get("readOnlyHint"):
            detail = f"{tool.name} is not read-only, so the drill may really change things on {tool.document.origin}."
            question = Question(panel, f"Run the drill “{title}”?", detail, "Run it", no="Not now")
            question.no.setFocus()
            if not await answered(question):
                return
        panel.verdict.say("info", f"{title}…")
        recorder = self._walkthroughs.recorder
        if recorder:
            recorder.paused = True
        try:
            grade, verdict, call = await run_drill(self._controller.bench, name, tool, given, _TIMEOUT_S)
        finally:
            panel.verdict.hide()
            if recorder:
                recorder.paused = False
        offers: list[Offer] = [("Dismiss", panel.verdict.hide)]
        if call:
            adding = ("Add to the walkthrough", lambda: self._controller.attempt(self._add(name, tool, given)))
            offers[:0] = [("Show the call", partial(self.row_wanted.emit, call)), adding]
            self.row_wanted.emit(call)
        panel.verdict.say(_LOOKS[grade][0], f"{title}: {_LOOKS[grade][1]}", verdict, offers)

    async def _add(self, name: "DrillName", tool: Tool, given: dict[str, Any]) -> None:
        from webmcp_inspector.walkthrough.recorder import tool_keys

        session = self._walkthroughs.ensure().session
        step = {"drill": name, **tool_keys(self._controller.state, tool, "tool")}
        session.add(step | ({"input": session.keeper.input(given, tool)} if given else {}))
        self._panel.verdict.hide()
