"""The Result tab."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.model import Call
from webmcp_inspector.model.events import EXACT_SIZE
from webmcp_inspector.tasks import spawn
from webmcp_inspector.views import wording
from webmcp_inspector.views.results import images_of, readable
from webmcp_inspector_ui.gui.results.raw import RawText
from webmcp_inspector_ui.gui.results.tree import JsonTree, Node, search
from webmcp_inspector_ui.gui.widgets.basics import Label, add_item, chip, copy_text, line_edit, popup_menu, set_style
from webmcp_inspector_ui.gui.widgets.images import ImageView, image_of
from webmcp_inspector_ui.gui.widgets.layouts import clear, column, in_frame, row, stack

_MAX_MATCHES = 500


class _ParsedResult(NamedTuple):
    output: Any
    readable: Any
    images: list[tuple[str, bytes]]

    @classmethod
    def of(cls, call: Call) -> Self:
        return cls(output := call.output, readable(output), images_of(output))


def _copy_value(value: Any) -> None:
    copy_text(value if isinstance(value, str) else jsontext.dumps(value, indent=2))


class ResultView(QWidget):
    """A call's result as a tree or as text, with its images and a search."""

    def __init__(self) -> None:
        super().__init__()
        self.call: Call | None = None
        self._shown: object = None
        self._parsed = _ParsedResult("", "", [])
        self._search: asyncio.Task[None] | None = None
        self.tree, self.raw = JsonTree(), RawText()
        self.search = line_edit("Search the result", "Search the result", style="small", search=True)
        self.as_raw = chip("Raw", self._show, "The text that the agent gets")
        self.as_original = chip("Original", self._show, "With its MCP envelope")
        self.size_note = Label(tone="muted", size=11)
        self._images = row(margins=(10, 0, 10, 0))
        self._pages = stack(self.raw, self.tree)
        self._bar = in_frame(row(self.search, self.as_original, self.as_raw, margins=(10, 6, 10, 3)))
        self.setLayout(column(self._bar, self._images, self._pages, column(self.size_note, margins=(10, 2, 10, 4))))
        self.search.textChanged.connect(self._show)

    def set_value_menu(self, fill: Callable[[QMenu, Call, ValuePath, Any], None]) -> None:
        """Open a menu with what `fill` adds when a value is clicked. A right click adds the copy actions too."""

        def on_click(node: Node) -> None:
            if call := self.call:
                place = self.tree.visualRect(self.tree.model().index(self.tree.rows.index(node), 0)).bottomLeft()
                popup_menu(self, lambda menu: fill(menu, call, node.path, node.value), self.tree.mapToGlobal(place))

        def fill_in_full(menu: QMenu) -> None:
            if self.call and (node := self.tree.selected) and node in self.tree.rows:
                fill(menu, self.call, node.path, node.value)
                add_item(menu, "Show it as text", lambda: self._show_text(node.value))
                add_item(menu, "Copy it", lambda: _copy_value(node.value))

        def on_text_click() -> None:
            if (call := self.call) and call.has_output and isinstance(text := self._parsed.readable, str):
                popup_menu(self, lambda menu: fill(menu, call, (), text), QCursor.pos())

        self.tree.value_chosen.connect(on_click)
        self.tree.set_context_menu(fill_in_full)
        self.raw.code.clicked.connect(on_text_click)

    def _show_text(self, value: Any) -> None:
        self.as_raw.setChecked(True)
        self._pages.setCurrentWidget(self.raw)
        self.raw.show_value(value)

    def show_call(self, call: Call) -> None:
        if (shown := (call, call.outcome)) == self._shown:
            return
        self.call, self._shown = call, shown
        self._bar.setVisible(call.has_output)
        self._note_size()
        if not call.has_output:
            self._apply(_ParsedResult(text := (call.error.stack or call.error.message) if call.error else "", text, []))
        elif call.size <= EXACT_SIZE:
            self._apply(_ParsedResult.of(call))
        else:
            self._apply(_ParsedResult("Opening…", "Opening…", []))
            spawn(self._parse_large(call))

    def _note_size(self, first: str = "") -> None:
        call = self.call
        if call and call.has_output:
            untrusted = bool(call.tool and call.tool.annotations.get("untrustedContentHint"))
            parts = (first, "Untrusted content" if untrusted else "", wording.result_size(call))
            self.size_note.set_text(" · ".join(filter(None, parts)))
            set_style(self.size_note, "tone", "warn" if untrusted or call.size > wording.RESULT_GUIDANCE else "muted")
        else:
            self.size_note.set_text("")

    async def _parse_large(self, call: Call) -> None:
        opened = await asyncio.to_thread(_ParsedResult.of, call)
        if call is self.call:
            self._apply(opened)

    def _apply(self, opened: _ParsedResult) -> None:
        self._parsed = opened
        self.as_original.setVisible(opened.readable is not opened.output)
        clear(self._images)
        for image in opened.images:
            self._images.addWidget(ImageView("An image in the result", image_of(image), 80))
        self._show()

    def _show(self) -> None:
        if self._search:
            self._search.cancel()
        self._note_size()
        value = self._parsed.output if self.as_original.isChecked() else self._parsed.readable
        if (wanted := self.search.text().strip().lower()) and self._bar.isVisibleTo(self):
            self._pages.setCurrentWidget(self.tree)
            self._search = spawn(self._find(value.split("\n") if isinstance(value, str) else value, wanted))
        elif self.as_raw.isChecked() or isinstance(value, str):
            self._pages.setCurrentWidget(self.raw)
            self.raw.show_value(self._parsed.output if self.as_raw.isChecked() else value)
        else:
            self._pages.setCurrentWidget(self.tree)
            self.tree.show_value(value)

    async def _find(self, value: Any, wanted: str) -> None:
        found: list[Node] = []
        for node in search(value, wanted):
            if node is None:
                await asyncio.sleep(0)
            elif len(found) == _MAX_MATCHES:
                break
            else:
                found.append(node)
        self.tree.set_rows(found)
        self._note_size(f"The first {len(found)} found" if len(found) == _MAX_MATCHES else f"{len(found)} found")

    def text(self) -> str:
        """Return the text that is on show."""
        on_tree = self._pages.currentWidget() is self.tree
        return "\n".join(map(self.tree.accessible_text, self.tree.rows)) if on_tree else self.raw.code.text()
