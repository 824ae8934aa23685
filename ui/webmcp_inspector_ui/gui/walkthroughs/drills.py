"""The Drills button of the selected tool, and each drill's result."""

from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from webmcp_inspector.model import Tool
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.panel import ToolPanel
from webmcp_inspector_ui.gui.walkthroughs.tab import WalkthroughTab
from webmcp_inspector_ui.gui.widgets.basics import add_item, popup_menu
from webmcp_inspector_ui.gui.widgets.messages import ButtonSpec, Question, show_dialog

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.file.steps import DrillName

_TIMEOUT_S = 15
_STATUS_STYLES: dict[str, tuple[theme.Tone, str]] = {
    "passed": ("good", "passed"),
    "failed": ("bad", "failed"),
    "skipped": ("neutral", "not tested"),
}


class Drills:
    """Runs a drill on the selected tool with its current input, and shows the result in the tool panel."""

    def __init__(self, controller: Controller, panel: ToolPanel, walkthroughs: WalkthroughTab) -> None:
        self._controller, self._panel, self._walkthroughs = controller, panel, walkthroughs
        panel.drills_button.clicked.connect(lambda: popup_menu(panel.drills_button, self.fill))

    def fill(self, menu: QMenu) -> None:
        from webmcp_inspector.walkthrough.play.drills import TITLES

        for name, title in TITLES.items():
            add_item(menu, title, self._controller.action(self.run, name))

    async def run(self, name: "DrillName") -> None:
        from webmcp_inspector.walkthrough.play.drills import TITLES, run_drill

        panel, title, selection = self._panel, TITLES[name], self._controller.selection
        if (tool := selection.tool) is None or not panel.run_button.isEnabled():
            return
        given, recorder = panel.checked_payload(), self._walkthroughs.recorder

        async def confirm() -> bool:
            detail = f"{tool.name} is not read-only, so the drill may really change things on {tool.document.origin}."
            question = Question(panel, f"Run the drill “{title}”?", detail, "Run it", no="Not now")
            question.no.setFocus()
            return await show_dialog(question)

        panel.drill_banner.show_message("info", f"{title}…")
        try:
            with recorder.paused() if recorder else nullcontext():
                result = await run_drill(self._controller.live, name, tool, given, _TIMEOUT_S, confirm)
        finally:
            panel.drill_banner.hide()
        buttons: list[ButtonSpec] = [("Dismiss", panel.drill_banner.hide)]
        if result.call:
            adding = ("Add to the walkthrough", self._controller.action(self._add, name, tool, given))
            buttons[:0] = [("Show the call", partial(selection.select_row, result.call)), adding]
            selection.select_row(result.call)
        tone, status = _STATUS_STYLES[result.status]
        panel.drill_banner.show_message(tone, f"{title}: {status}", result.message, buttons)

    def _add(self, name: "DrillName", tool: Tool, given: dict[str, Any]) -> None:
        from webmcp_inspector.walkthrough.record.recorder import tool_keys

        workspace = self._walkthroughs.ensure().workspace
        step = {"drill": name, **tool_keys(self._controller.state, tool, "tool")}
        workspace.add(step | ({"input": workspace.extractor.input(given, tool)} if given else {}))
        self._panel.drill_banner.hide()
