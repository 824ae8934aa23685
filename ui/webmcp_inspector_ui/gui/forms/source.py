"""Where a tool was registered, with the source around it."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from webmcp_inspector.errors import InspectorError
from webmcp_inspector.model import Tool
from webmcp_inspector.model.events import Location
from webmcp_inspector.views import wording
from webmcp_inspector.views.safe_text import one_line, printable
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.choices import Dropdown
from webmcp_inspector_ui.gui.widgets.basics import Label, button
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.layouts import column

_LINES_BEFORE, _LINES_AFTER = 8, 30
_COLUMNS = 300
_FRAMES_TRIED, _LINES_TO_NAME = 3, 4


def excerpt(source: str, at: Location) -> tuple[str, int]:
    """Return numbered lines around the location, and the index of its own. A minified line is cut around its column."""
    first = max(1, at.line - _LINES_BEFORE)
    lines = source.split("\n", at.line + _LINES_AFTER)[first - 1 : at.line + _LINES_AFTER]
    shown = []
    for number, line in enumerate(lines, first):
        start = max(0, at.column - 40) if number == at.line and len(line) > _COLUMNS else 0
        shown.append(f"{number:>4}  {'…' if start else ''}{printable(line[start:].rstrip(), _COLUMNS)}")
    return "\n".join(shown), at.line - first


def _lines_until(name: str, text: str, line: int | None) -> int:
    near = [] if line is None else text.split("\n")[line : line + _LINES_TO_NAME]
    return next((count for count, each in enumerate(near) if name in each), _LINES_TO_NAME)


class SourceView(QWidget):
    """The Source tab of the selected tool."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._tool: Tool | None = None
        self.facts = Label(tone="muted", size=12)
        self.frames = Dropdown()
        self.frames.setAccessibleName("Call stack of the registration")
        self.highlight = button("Highlight in the page", self._highlight)
        self.code = Code("Source")
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        top = column(self.facts, self.frames, self.highlight, margins=(12, 10, 12, 0), spacing=6)
        self.setLayout(column(top, self.code))
        self.frames.activated.connect(self._load)

    def show_tool(self, tool: Tool) -> None:
        facts = [f"In {tool.document.url}"]
        if tool.exposed_to:
            facts.append(f"Exposed to {', '.join(tool.exposed_to)}")
        if tool.is_polyfill:
            facts.append(wording.POLYFILL_NOTE)
        elif not tool.stack:
            facts.append("Declared by a <form>." if tool.is_form else "Reload the page to see where it is registered.")
        self.facts.set_text("\n".join(facts))
        if tool is self._tool:
            return
        self._tool = tool
        self.highlight.setVisible(tool.is_form and not self._controller.recorded)
        self.frames.setVisible(bool(tool.stack))
        self.code.set_text("")
        self.code.mark_line(None)
        if tool.stack:
            labels = [one_line(f"{str(at).rpartition('/')[2]}  {at.function}", 100) for at in tool.stack]
            self.frames.show_choices(labels[0], labels[1:], None)
            own = [index for index, at in enumerate(tool.stack) if "node_modules" not in at.url]
            self._load(*own[:_FRAMES_TRIED] or [0])

    def _load(self, *frames: int) -> None:
        if tool := self._tool:
            self.frames.setCurrentIndex(frames[0])
            self._controller.run_task(self._fetch(tool, frames))

    async def _fetch(self, tool: Tool, frames: tuple[int, ...]) -> None:
        """Show the stack frame whose code names the tool soonest. The others are likely to be helpers."""
        found = {index: await self._excerpt_at(tool, tool.stack[index]) for index in frames}
        chosen = min(frames, key=lambda index: _lines_until(tool.name, *found[index]))
        if tool is self._tool:
            self.frames.setCurrentIndex(chosen)
            self.code.set_text(found[chosen][0], "")
            self.code.mark_line(found[chosen][1])

    async def _excerpt_at(self, tool: Tool, at: Location) -> tuple[str, int | None]:
        try:
            return excerpt(await self._controller.live.source_at(tool.document.frame, at), at)
        except InspectorError:
            return f"The browser holds no source for\n{at}", None

    def _highlight(self) -> None:
        if tool := self._tool:
            self._controller.show_tab(tool.document.tab.id)
            self._controller.run_task(self._controller.live.highlight(tool))
