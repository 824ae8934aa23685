"""The Tools tab: a filter, the list, and what to do when it is empty."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from webmcp_inspector.model import Tool
from webmcp_inspector.model.lookup import current_registration
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import Problem, problems
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.tools.list import ToolList
from webmcp_inspector_ui.gui.widgets.basics import line_edit
from webmcp_inspector_ui.gui.widgets.layouts import column, stack
from webmcp_inspector_ui.gui.widgets.messages import Banner, ButtonSpec, Placeholder


class ToolsPanel(QWidget):
    """Lists the tools of the present or of the selected moment. The selection follows a re-registered tool."""

    problems_requested = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._selection = controller, controller.selection
        self._shown: object = None
        self.count = 0
        self.problems: list[Problem] = []
        self.filter = line_edit("Filter tools", "Filter tools (Ctrl+K)", search=True)
        self.list = ToolList(controller.session.log.now)
        self.placeholder, self.past = Placeholder(), Banner()
        self._pages = stack(self.placeholder, self.list)
        self.setLayout(column(column(self.filter, self.past, margins=(10, 8, 10, 2), spacing=6), self._pages))
        self.filter.textChanged.connect(lambda: self.refresh())
        self.filter.returnPressed.connect(self._choose_first)
        self.list.picked.connect(self._selection.select_tool)
        self._selection.tool_changed.connect(lambda reveal: self.list.select(self._selection.tool, reveal=reveal))
        self._selection.moment_changed.connect(self.refresh)

    def _choose_first(self) -> None:
        if tool := next((row for row in self.list.rows if isinstance(row, Tool)), None):
            self._selection.select_tool(tool)
            self.list.setFocus()

    def refresh(self, *, force: bool = False) -> None:
        controller, state = self._controller, self._controller.state
        words = self.filter.text().lower().split()
        moment = self._selection.moment
        shown = (state.structure_version, words, controller.starting, controller.failure, moment)
        if shown == self._shown and not force:
            return
        self._shown = shown
        self.problems = problems(state)
        if moment is None:
            listed = {document: document.sorted_tools() for document in state.documents_in_order()}
            if (old := self._selection.tool) and (new := current_registration(state, old)) and new is not old:
                self._selection.select_tool(new, reveal=False)
            self.past.hide()
        else:
            listed = {each: list(tools) for each, tools in groupby(state.tools_at(moment), lambda tool: tool.document)}
            back = "Back to the end" if controller.recorded else "Back to now"
            leave = back, partial(self._selection.select_moment, None)
            self.past.show_message("info", f"Tools at {moment / 1000:.2f} s", "", [leave])
        self.count = sum(map(len, listed.values()))
        groups = [(document, _matching(tools, words)) for document, tools in listed.items()]
        self.list.shows_new_badges = moment is None and not controller.recorded
        self.list.show_groups([group for group in groups if group[1]], name_tabs=len(state.tabs) > 1)
        self._pages.setCurrentWidget(self.list if self.list.rows else self.placeholder)
        if not self.list.rows:
            self.placeholder.show_message(*self._why_empty())

    def _why_empty(self) -> tuple[str, str, list[ButtonSpec]]:
        controller, top = self._controller, self._controller.session.top
        if self.count:
            hidden = wording.count(self.count, "tool")
            return "No tool matches", f"The filter hides {hidden}.", [("Clear it", self.filter.clear)]
        if self._selection.moment is not None or (controller.recorded and not controller.starting):
            return "No tools at this moment", "Choose another row, or click the timeline's ruler.", []
        if controller.starting or (top and top.tab.loading):
            return "Loading…", "Tools appear here as the page registers them.", []
        if top is None or top.load_error or top.url == "about:blank":
            return "No page", "Type an address above to see its tools.", []
        if self.problems:
            more = f"All {len(self.problems)} problems", self.problems_requested.emit
            return "Why are there no tools?", self.problems[0].message, [more] if len(self.problems) > 1 else []
        advice = "Tools appear as soon as the page calls registerTool or shows a <form toolname>."
        if not top.probed:
            advice += f" {wording.UNPROBED_NOTE}"
        return "No tools now" if top.first_tool else "No tools yet", advice, []


def _matching(tools: list[Tool], words: list[str]) -> list[Tool]:
    if not words:
        return tools

    def text_of(tool: Tool) -> str:
        return " ".join((tool.name, tool.title, tool.description[:2000], *wording.badges(tool))).lower()

    found = [tool for tool in tools if all(map(text_of(tool).__contains__, words))]
    return sorted(found, key=lambda tool: words[0] not in tool.name.lower())
