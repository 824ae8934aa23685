"""The actions of the Call menu."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call, Tool
from webmcp_inspector.model.lookup import current_registration
from webmcp_inspector.redaction.secrets import MASK, masked_input
from webmcp_inspector.report import snippets
from webmcp_inspector.session.target import target_of
from webmcp_inspector.views import wording
from webmcp_inspector.views.results import readable
from webmcp_inspector.views.tool_changes import json_diff
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.panel import ToolPanel
from webmcp_inspector_ui.gui.widgets.basics import copy_text
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.messages import Question, prompt_text, show_dialog


def comparison(first: Call, second: Call) -> str:
    aspects: dict[str, Callable[[Call], Any]] = {
        "Tool": lambda call: call.name,
        "Input": lambda call: masked_input(call.input, call.tool),
        "Outcome": wording.status,
        "Result": lambda call: readable(call.output) if call.has_output else call.error and call.error.message,
    }
    sides = {"-": first, "+": second}.items()
    lines = [f"{sign} at {call.at / 1000:.2f} s, took {wording.duration(call.duration or 0)}" for sign, call in sides]
    for name, aspect in aspects.items():
        one, other = aspect(first), aspect(second)
        difference = json_diff(one, other) or ([] if one == other else ["They differ only past what can be shown."])
        lines += ["", f"{name}:" if difference else f"{name}: the same", *difference]
    return "\n".join(lines)


class CallActions:
    """Runs again, edits, explains, compares, annotates and copies a call."""

    def __init__(self, controller: Controller, parent: QWidget, panel: ToolPanel) -> None:
        self._controller, self._parent, self._panel = controller, parent, panel
        self.marked: Call | None = None

    def _tool_and_input(self, call: Call) -> tuple[Tool, dict[str, Any]]:
        tool = call.tool and current_registration(self._controller.state, call.tool)
        if self._controller.recorded:
            raise BadInput("A capture has no page to call. Copy the call as a command instead.")
        if tool is None:
            raise BadInput(f"{call.name} is not registered now.")
        if not isinstance(call.input, dict):
            raise BadInput("This call's input is not a JSON object.")
        return tool, call.input

    async def run_again(self, call: Call) -> None:
        await self._panel.call(*self._tool_and_input(call))

    def edit(self, call: Call) -> None:
        tool, value = self._tool_and_input(call)
        self._controller.selection.go_to_tool(tool)
        self._panel.inputs().use(value)
        self._panel.focus_input()

    def explain(self, call: Call) -> None:
        from webmcp_inspector_ui.gui.timeline.explain import ExplainDialog

        ExplainDialog(self._controller, self._parent, call).show()

    def mark(self, call: Call) -> None:
        self.marked = call
        self._controller.status_message.emit("Marked. Choose another call, and then Compare.")

    async def compare(self, call: Call) -> None:
        """Compare with the marked call, or else with the tool's previous call."""
        calls = reversed(self._controller.state.calls)
        earlier = (other for other in calls if other.number < call.number and other.name == call.name)
        other = self.marked if self.marked not in (None, call) else next(earlier, None)
        if other is None:
            raise BadInput(f"There is no earlier call of {call.name}. Mark a call to compare with.")
        self.marked = None
        text = Code("Comparison", style="payload", lines=(10, 28))
        text.setMinimumWidth(600)
        text.set_text(comparison(other, call), "diff")
        await show_dialog(Question(self._parent, "Two calls compared", "", "Close", text, no=""))

    async def add_note(self, call: Call | None) -> None:
        title = f"A note on this call of {call.name}" if call else "A note on the timeline"
        if text := await prompt_text(self._parent, title, "It is kept in the capture and in exports.", "Add"):
            self._controller.session.add_note(call, text)

    async def copy(self, call: Call, how: str) -> None:
        session = self._controller.session
        await session.redactor.catch_up()
        if how == "json":
            text = snippets.as_json(session.state, session.redactor, call)
        elif how == "script":
            text = snippets.as_script(session.redactor, call)
        else:
            text = snippets.as_command(session.redactor, call, target_of(call.document.top.url))
        copy_text(text)
        self._controller.status_message.emit("Copied, with its secrets masked." if MASK in text else "Copied.")
