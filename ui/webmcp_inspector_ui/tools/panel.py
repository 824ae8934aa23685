"""The Tools tab: a filter, the list, and what to do when it is empty."""

from itertools import groupby

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from webmcp_inspector.model import wording
from webmcp_inspector.model.lookup import successor
from webmcp_inspector.model.pages import Document, Tool
from webmcp_inspector.model.problems import Problem, problems
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.tools.list import ToolList
from webmcp_inspector_ui.widgets.basics import column
from webmcp_inspector_ui.widgets.messages import Banner, Offer, Placeholder


class ToolsPanel(QWidget):
    # The person chose a tool, or the chosen one was registered anew.
    selected = Signal(object)
    problems_wanted = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: object = None
        self.tool: Tool | None = None
        self.count = 0
        self.problems: list[Problem] = []
        self.filter = QLineEdit(placeholderText="Filter tools (Ctrl+K)", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter tools")
        self.list = ToolList(controller.bench.log.now)
        self.placeholder, self.past = Placeholder(), Banner()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.list)
        self.setLayout(column(column(self.filter, self.past, margins=(10, 8, 10, 2), spacing=6), self._pages))
        self.filter.textChanged.connect(lambda: self.refresh())
        self.filter.returnPressed.connect(self._choose_first)
        self.list.picked.connect(self.choose)

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.list.select(tool)
        self.selected.emit(tool)

    def _choose_first(self) -> None:
        if tool := next((row for row in self.list.rows if isinstance(row, Tool)), None):
            self.choose(tool)
            self.list.setFocus()

    def refresh(self, *, anew: bool = False) -> None:
        controller, state = self._controller, self._controller.state
        words = self.filter.text().lower().split()
        moment = controller.moment
        shown = (state.surface_version, words, controller.starting, controller.failure, moment)
        if shown == self._shown and not anew:
            return
        self._shown = shown
        self.problems = problems(state)
        if moment is None:
            listed = {document: _by_name(document) for document in state.documents_in_order()}
            if (old := self.tool) and (heir := successor(state, old)) and heir is not old:
                self.tool = self.list.selected = heir
                self.selected.emit(heir)
            self.past.hide()
        else:
            listed = {each: list(tools) for each, tools in groupby(state.tools_at(moment), lambda tool: tool.document)}
            back = "Back to the end" if controller.bench.reader else "Back to now"
            self.past.say("info", f"As at {moment / 1000:.2f} s", "", [(back, lambda: controller.show_moment(None))])
        self.count = sum(map(len, listed.values()))
        groups = [(document, _matching(tools, words)) for document, tools in listed.items()]
        self.list.marks_news = moment is None and not controller.bench.reader
        self.list.show_groups([group for group in groups if group[1]], name_tabs=len(state.tabs) > 1)
        self._pages.setCurrentWidget(self.list if self.list.rows else self.placeholder)
        if not self.list.rows:
            self.placeholder.say(*self._why_empty())

    def _why_empty(self) -> tuple[str, str, list[Offer]]:
        controller, top = self._controller, self._controller.top
        if self.count:
            return (
                "No tool matches",
                f"The filter hides {wording.count(self.count, 'tool')}.",
                [("Clear it", self.filter.clear)],
            )
        if controller.moment is not None or (controller.bench.reader and not controller.starting):
            return "No tools at this moment", "Choose another row, or click the timeline's ruler.", []
        if controller.starting or (top and top.tab.loading):
            return "Loading…", "Tools appear here as the page registers them.", []
        if top is None or top.load_error or top.url == "about:blank":
            return "No page", "Type an address above to see its tools.", []
        if self.problems:
            more = [(f"All {len(self.problems)} problems", self.problems_wanted.emit)] if len(self.problems) > 1 else []
            return "Why are there no tools?", self.problems[0].message, more
        advice = "Tools appear as soon as the page calls registerTool or shows a <form toolname>."
        if not top.probed:
            advice += f" {wording.UNPROBED_NOTE}"
        return "No tools now" if top.first_tool else "No tools yet", advice, []


def _by_name(document: Document) -> list[Tool]:
    return [document.tools[slot] for slot in sorted(document.tools)]


def _matching(tools: list[Tool], words: list[str]) -> list[Tool]:
    if not words:
        return tools

    def text_of(tool: Tool) -> str:
        return " ".join((tool.name, tool.title, tool.description[:2000], *wording.badges(tool))).lower()

    found = [tool for tool in tools if all(map(text_of(tool).__contains__, words))]
    return sorted(found, key=lambda tool: words[0] not in tool.name.lower())
