"""The controls that choose which rows of the timeline show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.views import wording
from webmcp_inspector.views.axis import Span
from webmcp_inspector.views.rows import DEFAULT_KINDS, KINDS, Filter
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import add_item, chip, line_edit, popup_menu
from webmcp_inspector_ui.gui.widgets.layouts import row
from webmcp_inspector_ui.gui.widgets.messages import prompt_text

_MAX_CHOICES = 40


class FilterBar(QWidget):
    """Edits the timeline's `Filter`."""

    changed = Signal()

    def __init__(self, controller: Controller, span_in_view: Callable[[], Span]) -> None:
        super().__init__()
        self._controller, self._span_in_view = controller, span_in_view
        self.filter = Filter()
        self.chips = {name: chip(name, self._read, checked=kind in DEFAULT_KINDS) for name, kind in KINDS.items()}
        self.search = line_edit("Search the timeline and its results", "Search (Ctrl+F)", style="small", search=True)
        self.search.setMinimumWidth(70)
        self.search.textChanged.connect(self._read)
        self.more = chip("Filter ▾", self._open_menu, "By tool, frame, outcome, caller or time")
        self.setLayout(row(*self.chips.values(), self.search, self.more, spacing=4))

    def narrow(self, **changes: Any) -> None:
        self.filter = now = replace(self.filter, **changes)
        count = sum(each is not None for each in (now.tool, now.frame, now.outcome, now.caller, now.span))
        self.more.setText(f"Filter · {count} ▾" if count else "Filter ▾")
        self.more.setChecked(count > 0)
        self.changed.emit()

    def reset(self) -> None:
        self.filter = Filter()
        for name, kind in KINDS.items():
            self.chips[name].setChecked(kind in DEFAULT_KINDS)
        self.search.clear()
        self.narrow()

    def _read(self) -> None:
        kinds = frozenset(kind for name, kind in KINDS.items() if self.chips[name].isChecked())
        self.narrow(kinds=kinds, text=self.search.text())

    def _open_menu(self) -> None:
        self.more.toggle()  # It shows whether a filter is on, which a click does not change.
        popup_menu(self.more, self.fill)

    def fill(self, menu: QMenu) -> None:
        state = self._controller.state
        newest: list[Call | Tool] = [*reversed(state.calls), *reversed(state.tool_history)]
        names = dict.fromkeys(each.name for each in newest)
        documents = dict.fromkeys(tool.document for tool in reversed(state.tool_history))
        groups: dict[str, dict[Any, str]] = {
            "tool": {name: name for name in sorted(islice(names, _MAX_CHOICES))},
            "frame": {document.frame_key: wording.frame_label(document, name_tab=False) for document in documents},
            "outcome": {"running": "Running", **wording.OUTCOMES},
            "caller": {"inspector": "The inspector", "page": "The page or another client"},
        }
        for key, choices in groups.items():
            submenu = menu.addMenu(key.capitalize())
            for value, text in islice({None: "Any", **choices}.items(), _MAX_CHOICES + 1):
                is_chosen = getattr(self.filter, key) == value
                add_item(submenu, text, partial(self.narrow, **{key: value}), checked=is_chosen)
        add_item(menu, "Time range…", self._controller.action(self._ask_span), checked=bool(self.filter.span))
        menu.addSeparator()
        add_item(menu, "Clear the filters", self.reset)

    async def _ask_span(self) -> None:
        start, end = (time / 1000 for time in self._span_in_view())
        detail = "In seconds, as the Time column counts them."
        if text := await prompt_text(self, "Time range", detail, "Filter", f"{max(0, start):.2f} to {end:.2f}"):
            try:
                start, end = sorted(float(part.strip(" s")) * 1000 for part in text.replace("-", "to").split("to"))
            except ValueError:
                raise BadInput(f"“{text}” is not a time range. Give seconds, as in 1.5 to 20.") from None
            self.narrow(span=(start, end))
