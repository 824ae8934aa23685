"""Controls that hold other controls: objects, maps, lists, tuples and unions."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit

from webmcp_inspector.model import jsontext
from webmcp_inspector.schema.draft import opened_value
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.labels import branch_labels
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector_ui.forms.choices import Dropdown
from webmcp_inspector_ui.forms.editor import Editor, Spot, is_absent, ranked
from webmcp_inspector_ui.forms.masking import masked_value
from webmcp_inspector_ui.forms.rows import EntryRow, FieldRow, ItemRow, Slot
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, button, column, discard, framed, printable, row

# Rows appear a page at a time, and deeper levels open in place of the form, so any schema shows quickly.
PAGE = 30
MAX_INDENT = 5
_OPEN_WHILE_ABSENT = 2
_MAX_UNION_LEVELS = 8


class GroupEditor(Editor):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.rows: dict[Hashable, FieldRow] = {}
        self._limit = 0
        self._list = column(spacing=8)
        self._state = Label(tone="muted", wrap=False)
        self.add = button("", self.add_part, style="link")
        self.more = button("", self._show_more, style="link")
        footer = row(self._state, self.add, self.more, STRETCH)
        nested = spot.depth > 0
        self._column = column(self._list, footer, margins=(10 if nested else 0, 0, 0, 0), spacing=4)
        self.widget = framed(self._column, "nested" if nested else "")

    def add_part(self) -> None:
        raise NotImplementedError

    def _show_more(self) -> None:
        self._limit = len(self.rows) + PAGE
        self.spot.form.edited(None)

    def show_rows(
        self, keys: Sequence[Hashable], spot_of: Callable[[Any], Spot], make: Callable[[Spot], FieldRow]
    ) -> None:
        """Keep the rows that stay, so that focus and cursor stay with them."""
        form, shown = self.spot.form, {}
        wanted = set(keys[: max(self._limit, PAGE)])
        for key in [key for key in self.rows if key not in wanted]:
            discard(self.rows.pop(key))
        for position, key in enumerate(keys[: max(self._limit, PAGE)]):
            spot = spot_of(key)
            if (field_row := self.rows.get(key)) is None:
                if form.row_budget <= 0 and position >= self._limit:
                    break
                form.row_budget -= 1
                field_row = make(spot)
            if self._list.indexOf(field_row) != position:
                self._list.removeWidget(field_row)
                self._list.insertWidget(position, field_row)
            shown[key] = field_row
            field_row.show_spot(spot)
        self.rows |= shown
        self.more.setText(f"Show more ({len(keys) - len(shown):,})")
        self.more.setVisible(len(shown) < len(keys))

    def show_footer(self, state: str, add: str) -> None:
        self._state.put_or_hide(state)
        self.add.setText(add)
        self.add.setAccessibleName(f"{add.removeprefix('+ ')} in {self.spot.name}")
        self.add.setVisible(bool(add))

    def take_focus(self) -> None:
        first = next(iter(self.rows.values()), None)
        if first and first.slot.editor:
            first.slot.editor.take_focus()
        else:
            self.add.setFocus()


@ranked(10, lambda spot, value: spot.field.kind == "object" and (is_absent(value) or isinstance(value, dict)))
@ranked(1, lambda spot, _: not spot.path)
class ObjectEditor(GroupEditor):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.search: QLineEdit | None = None
        self._declared: list[str] = []

    def _is_open(self) -> bool:
        spot = self.spot
        unasked = spot.value is UNSET and (spot.required or spot.level > 0) and spot.depth <= _OPEN_WHILE_ABSENT
        return isinstance(spot.value, dict) or unasked or spot.depth == 0

    def show_spot(self) -> None:
        spot, shape = self.spot, self.spot.field.shape
        if not self._is_open():
            self.show_rows([], spot.branch, FieldRow)
            self.show_footer(spot.absence, "+ Fill in")
            return
        value = spot.value if isinstance(spot.value, dict) else {}
        members = shape.members(value)
        self._declared, declared = members.names, set(members.names)
        keys = [(name, True) for name in members.names] + [(name, False) for name in value if name not in declared]
        if len(keys) > PAGE:
            keys = self._searched(keys, value, members.required)

        def spot_of(key: tuple[str, bool]) -> Spot:
            name, known = key
            return spot.child(
                name, members.field.member(name), required=name in members.required, keeps_place=not known
            )

        self.show_rows(keys, spot_of, self._make_row)
        nothing = all(member is UNSET for member in value.values())
        state = spot.absence or ("{} (empty object)" if nothing else "") if spot.depth else ""
        takes_keys = members.field.is_map and (spot.depth > 0 or bool(shape.parts[0]))
        self.show_footer(
            state or ("" if keys or spot.depth else "This tool declares no input."),
            "+ Add a key" * takes_keys,
        )

    def _searched(
        self, keys: list[tuple[str, bool]], value: dict[str, Any], required: frozenset[str]
    ) -> list[tuple[str, bool]]:
        if self.search is None:
            self.search = QLineEdit(placeholderText="Find a field", clearButtonEnabled=True)
            self.search.setAccessibleName(f"Find a field in {self.spot.name}")
            self.search.textChanged.connect(lambda: self.spot.form.edited(None))
            self._column.insertWidget(0, self.search)
        if words := self.search.text().lower():
            return [key for key in keys if words in key[0].lower()]
        # Required and filled fields are never left behind "Show more"; rows already shown stay where they are.
        rest = keys[PAGE:]
        first = [key for key in rest if key in self.rows or key[0] in required or key[0] in value]
        self._limit = max(self._limit, PAGE + min(len(first), PAGE))
        chosen = set(first)
        return keys[:PAGE] + first + [key for key in rest if key not in chosen]

    def _make_row(self, spot: Spot) -> FieldRow:
        if not spot.keeps_place:
            return FieldRow(spot)
        return EntryRow(spot, lambda name: name in self._declared or name in self.spot.value, self._renamed)

    def _renamed(self, old: str, new: str) -> None:
        self.rows[new, False] = self.rows.pop((old, False))

    def add_part(self) -> None:
        spot = self.spot
        if not self._is_open():
            spot.put(opened_value(spot.field), focus=True)
            return
        path = spot.form.draft.add_key(spot.path, self._declared)
        self._limit = max(self._limit, len(self.rows) + 1)
        spot.form.edited(None)
        if isinstance(entry := self.rows.get((path[-1], False)), EntryRow):
            entry.show()
            entry.key.setFocus()
            entry.key.selectAll()


@ranked(10, lambda spot, value: spot.field.kind == "array" and (is_absent(value) or isinstance(value, list)))
class ArrayEditor(GroupEditor):
    def _is_open(self) -> bool:
        spot = self.spot
        return isinstance(spot.value, list) or not spot.field.shape.tuple_length or spot.depth <= _OPEN_WHILE_ABSENT

    def show_spot(self) -> None:
        spot, shape = self.spot, self.spot.field.shape
        items = spot.value if isinstance(spot.value, list) else []
        fixed = shape.tuple_length if self._is_open() else 0
        count = max(len(items), fixed)

        def spot_of(key: tuple[int, bool]) -> Spot:
            return spot.child(key[0], shape.item(key[0]), keeps_place=not key[1], in_tuple=key[1])

        keys = [(index, index < fixed) for index in range(count)]
        self.show_rows(keys, spot_of, lambda each: FieldRow(each) if each.in_tuple else ItemRow(each))
        for item_row in self.rows.values():
            if isinstance(item_row, ItemRow):
                index = int(item_row.spot.path[-1])
                item_row.set_neighbours(above=index > fixed, below=index < count - 1)
        closed = fixed and (shape.get("items") is False or shape.bound("maxItems") == fixed)
        state = spot.absence or ("[] (empty list)" if all(item is UNSET for item in items) else "")
        self.show_footer(state, "" if closed else "+ Add an item" if self._is_open() else "+ Fill in")

    def add_part(self) -> None:
        spot = self.spot
        if not self._is_open():
            spot.put([], focus=True)
            return
        self._limit = max(self._limit, len(self.rows) + 1)
        spot.form.edited(spot.form.draft.append(spot.path, spot.field.shape))


def _is_union(spot: Spot, value: Any) -> bool:
    if spot.field.kind != "union" or spot.level >= _MAX_UNION_LEVELS:
        return False
    return is_absent(value) or spot.form.draft.branch(spot.path, spot.field.shape, spot.level) is not None


@ranked(10, _is_union)
class UnionEditor(Editor):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.picker = Dropdown()
        self._labelled: Field | None = None
        self._labels: list[str] = []
        layout = column(self.picker, spacing=4 if spot.depth else 10)
        self.slot = Slot(layout)
        self.widget = framed(layout)
        self.picker.activated.connect(self._chosen)

    def _chosen(self, index: int) -> None:
        spot, draft = self.spot, self.spot.form.draft
        if index == 0:
            draft.forget_branch(spot.path, spot.level)
            spot.put(UNSET)
        elif index - 1 != draft.branch(spot.path, spot.field.shape, spot.level):
            draft.choose_branch(spot.path, spot.field.shape, spot.level, index - 1)
            spot.form.edited(None)

    def show_spot(self) -> None:
        spot, shape = self.spot, self.spot.field.shape
        if shape is not self._labelled:
            self._labelled, self._labels = shape, [printable(label) for label in branch_labels(shape)]
        index = spot.form.draft.branch(spot.path, shape, spot.level)
        nothing = f"{spot.absence} · choose a kind" if index is None else "not sent" if spot.path else "start again"
        self.picker.show_choices(nothing, self._labels, index)
        self.picker.setAccessibleName(f"Kind of {spot.name}")
        self.slot.show_spot(None if index is None else spot.branch(shape.branches[index]))

    def take_focus(self) -> None:
        self.picker.setFocus()


@ranked(
    50,
    lambda spot, value: spot.depth > MAX_INDENT and isinstance(value, dict | list) and spot.field.kind != "any",
)
class DeeperEditor(Editor):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self._preview = Label(tone="muted", size=12, mono=True)
        self.open = button("Open", lambda: self.spot.form.descend(self.spot.path, self.spot.field))
        self.widget = framed(row(self.open, self._preview))

    def show_spot(self) -> None:
        self.open.setAccessibleName(f"Open {self.spot.name}")
        self._preview.put(jsontext.preview(masked_value(self.spot.form, self.spot.path), 40))

    def take_focus(self) -> None:
        self.open.setFocus()
