"""A JSON value as a tree. Only what is open has rows, so its size costs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.schema.values import path_text
from webmcp_inspector.views import wording
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.rows import RowList, draw_text

_GROUP = 100
_OPEN_AT_FIRST = 40
_INDENT = 14
_SEARCH_STEP = 2000


@dataclass(eq=False, slots=True)
class Node:
    """One row of the tree: a value, or a range of a long list's or object's members."""

    label: str
    path: ValuePath
    value: Any
    depth: int = 0
    # If set, the row stands for only these members of a long list or object.
    part: range | None = None
    is_open: bool = False

    @property
    def has_children(self) -> bool:
        return isinstance(self.value, dict | list) and bool(self.value)

    def children(self) -> list["Node"]:
        value, part, depth = self.value, self.part or range(len(self.value)), self.depth + 1
        if len(part) > _GROUP:
            size = next(_GROUP**power for power in range(1, 9) if len(part) <= _GROUP ** (power + 1))
            groups = (part[start : start + size] for start in range(0, len(part), size))
            return [Node(f"{group[0]:,} … {group[-1]:,}", self.path, value, depth, group) for group in groups]
        keys = islice(value, part.start, part.stop) if isinstance(value, dict) else part
        return [Node(str(key), (*self.path, key), value[key], depth) for key in keys]

    def summary(self, limit: int = 160) -> str:
        if self.part:
            return ""
        if self.has_children and (self.is_open or len(self.value) > _GROUP):
            return wording.count(len(self.value), "key" if isinstance(self.value, dict) else "item")
        return jsontext.preview(self.value[: limit + 1] if isinstance(self.value, str) else self.value, limit)


def search(root: Any, wanted: str) -> Iterator[Node | None]:
    """Yield the members whose name or value contains the text, and now and then None as a chance to pause."""
    pending: list[tuple[ValuePath, Iterator[tuple[Any, Any]]]] = [((), _members(root))]
    seen = 0
    while pending:
        path, members = pending[-1]
        for key, value in members:
            is_leaf = not isinstance(value, dict | list)
            text = "" if not is_leaf else value if isinstance(value, str) else jsontext.compact(value)
            if wanted in text.lower() or (isinstance(key, str) and wanted in key.lower()):
                yield Node(path_text((*path, key)), (*path, key), value)
            if (seen := seen + 1) % _SEARCH_STEP == 0:
                yield None
            if not is_leaf:
                pending.append(((*path, key), _members(value)))
                break
        else:
            pending.pop()


def _members(value: Any) -> Iterator[tuple[Any, Any]]:
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())


class JsonTree(RowList[Node]):
    """A list that shows a JSON value as an expandable tree."""

    # A value was clicked, or chosen with Enter.
    value_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Result", 20)
        self.clicked.connect(self._act)

    def show_value(self, value: Any) -> None:
        root = Node("", (), value, -1)
        rows = root.children() if root.has_children else [Node("", (), value)]
        pending = list(rows)
        for node in pending:
            if node.has_children and not node.part and len(rows) + len(node.value) <= _OPEN_AT_FIRST:
                pending += self._open(rows, node)
        self.set_rows(rows)
        self.scrollToTop()

    @staticmethod
    def _open(rows: list[Node], node: Node) -> list[Node]:
        node.is_open, place = True, rows.index(node) + 1
        rows[place:place] = children = node.children()
        return children

    def toggle(self, node: Node) -> None:
        rows = list(self.rows)
        if node.is_open:
            node.is_open, first = False, rows.index(node) + 1
            del rows[first : next((i for i in range(first, len(rows)) if rows[i].depth <= node.depth), len(rows))]
        else:
            self._open(rows, node)
        self.set_rows(rows)

    def _act(self, index: QModelIndex) -> None:
        if (node := self.rows[index.row()]).has_children:
            self.toggle(node)
        else:
            self.value_chosen.emit(node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, key = self.currentIndex(), event.key()
        node = self.rows[index.row()] if index.isValid() else None
        if node and key in (Qt.Key.Key_Return, Qt.Key.Key_Space) and not event.modifiers():
            self._act(index)
        elif node and node.has_children and key == (Qt.Key.Key_Left if node.is_open else Qt.Key.Key_Right):
            self.selected = node
            self.toggle(node)
        else:
            super().keyPressEvent(event)

    def accessible_text(self, item: Node) -> str:
        return f"{item.label}: {item.summary(800)}".removeprefix(": ")

    def paint_row(self, painter: QPainter, area: QRect, item: Node) -> None:
        t, mono = theme.tokens(), theme.font(12, mono=True)
        area = area.adjusted(8 + _INDENT * min(item.depth, 14), 0, -6, 0)
        if item.has_children:
            arrow = theme.icon("chevron-down" if item.is_open else "chevron-right")
            arrow.paint(painter, QRect(area.left() - 2, area.top() + 3, 14, 14))
        area.setLeft(area.left() + _INDENT)
        if item.label:
            label = one_line(item.label, 80) + ("" if item.part else ":")
            area.setLeft(draw_text(painter, area, label, mono, t.muted if item.part else t.info) + 7)
        colours = {str: t.good, int: t.warn, float: t.warn, dict: t.muted, list: t.muted}
        draw_text(painter, area, item.summary(), mono, colours.get(type(item.value), t.change))
