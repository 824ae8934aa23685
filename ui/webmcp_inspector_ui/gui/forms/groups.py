"""Controls that hold other controls: objects, maps, lists, tuples and unions."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit

from webmcp_inspector import jsontext
from webmcp_inspector.schema.draft import opened_value
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.labels import branch_labels
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.views.safe_text import printable
from webmcp_inspector_ui.gui.forms.choices import Dropdown
from webmcp_inspector_ui.gui.forms.editor import Binding, Editor, is_absent, ranked
from webmcp_inspector_ui.gui.forms.masking import masked_value
from webmcp_inspector_ui.gui.forms.rows import EntryRow, FieldRow, ItemRow, Slot
from webmcp_inspector_ui.gui.widgets.basics import Label, button, line_edit
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, discard, in_frame, row

# Rows appear a page at a time, and deeper levels open in place of the form, so any schema shows quickly.
PAGE = 30
MAX_INDENT = 5
_OPEN_WHILE_ABSENT = 2
_MAX_UNION_LEVELS = 8


class GroupEditor(Editor):
    """The base of the editors that have a row for each member."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.rows: dict[Hashable, FieldRow] = {}
        self._limit = 0
        self._list = column(spacing=8)
        self._state = Label(tone="muted", wrap=False)
        self.add = button("", self.add_part, style="link")
        self.more = button("", self._show_more, style="link")
        footer = row(self._state, self.add, self.more, STRETCH)
        nested = binding.depth > 0
        self._column = column(self._list, footer, margins=(10 if nested else 0, 0, 0, 0), spacing=4)
        self.widget = in_frame(self._column, "nested" if nested else "")

    def add_part(self) -> None:
        raise NotImplementedError

    def _show_more(self) -> None:
        self._limit = len(self.rows) + PAGE
        self.binding.form.edited(None)

    def show_rows(
        self, keys: Sequence[Hashable], binding_of: Callable[[Any], Binding], make: Callable[[Binding], FieldRow]
    ) -> None:
        """Keep the rows that stay, so that focus and cursor stay with them."""
        form, shown = self.binding.form, {}
        wanted = set(keys[: max(self._limit, PAGE)])
        for key in [key for key in self.rows if key not in wanted]:
            discard(self.rows.pop(key))
        for position, key in enumerate(keys[: max(self._limit, PAGE)]):
            binding = binding_of(key)
            if (field_row := self.rows.get(key)) is None:
                if form.row_budget <= 0 and position >= self._limit:
                    break
                form.row_budget -= 1
                field_row = make(binding)
            if self._list.indexOf(field_row) != position:
                self._list.removeWidget(field_row)
                self._list.insertWidget(position, field_row)
            shown[key] = field_row
            field_row.update_from_binding(binding)
        self.rows |= shown
        self.more.setText(f"Show more ({len(keys) - len(shown):,})")
        self.more.setVisible(len(shown) < len(keys))

    def show_footer(self, state: str, add: str) -> None:
        self._state.set_text_or_hide(state)
        self.add.setText(add)
        self.add.setAccessibleName(f"{add.removeprefix('+ ')} in {self.binding.name}")
        self.add.setVisible(bool(add))

    def take_focus(self) -> None:
        first = next(iter(self.rows.values()), None)
        if first and first.slot.editor:
            first.slot.editor.take_focus()
        else:
            self.add.setFocus()


@ranked(10, lambda binding, value: binding.field.kind == "object" and (is_absent(value) or isinstance(value, dict)))
@ranked(1, lambda binding, _: not binding.path)
class ObjectEditor(GroupEditor):
    """Edits an object's properties."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.search: QLineEdit | None = None
        self._declared: list[str] = []

    def _is_open(self) -> bool:
        binding = self.binding
        is_expected = binding.required or binding.level > 0
        unasked = binding.value is UNSET and is_expected and binding.depth <= _OPEN_WHILE_ABSENT
        return isinstance(binding.value, dict) or unasked or binding.depth == 0

    def update_from_binding(self) -> None:
        binding, shape = self.binding, self.binding.field.shape
        if not self._is_open():
            self.show_rows([], binding.branch, FieldRow)
            self.show_footer(binding.absence, "+ Fill in")
            return
        value = binding.value if isinstance(binding.value, dict) else {}
        members = shape.members(value)
        self._declared, declared = members.names, set(members.names)
        keys = [(name, True) for name in members.names] + [(name, False) for name in value if name not in declared]
        if len(keys) > PAGE:
            keys = self._searched(keys, value, members.required)

        def binding_of(key: tuple[str, bool]) -> Binding:
            name, known = key
            field = members.field.member(name)
            return binding.child(name, field, required=name in members.required, keeps_row=not known)

        self.show_rows(keys, binding_of, self._make_row)
        nothing = all(member is UNSET for member in value.values())
        state = binding.absence or ("{} (empty object)" if nothing else "") if binding.depth else ""
        takes_keys = members.field.is_map and (binding.depth > 0 or bool(shape.parts[0]))
        state = state or ("" if keys or binding.depth else "This tool declares no input.")
        self.show_footer(state, "+ Add a key" if takes_keys else "")

    def _searched(
        self, keys: list[tuple[str, bool]], value: dict[str, Any], required: frozenset[str]
    ) -> list[tuple[str, bool]]:
        if self.search is None:
            self.search = line_edit(f"Find a field in {self.binding.name}", "Find a field", search=True)
            self.search.textChanged.connect(lambda: self.binding.form.edited(None))
            self._column.insertWidget(0, self.search)
        if words := self.search.text().lower():
            return [key for key in keys if words in key[0].lower()]
        # Required and filled fields are never left behind "Show more"; rows already shown stay where they are.
        rest = keys[PAGE:]
        first = [key for key in rest if key in self.rows or key[0] in required or key[0] in value]
        self._limit = max(self._limit, PAGE + min(len(first), PAGE))
        chosen = set(first)
        return keys[:PAGE] + first + [key for key in rest if key not in chosen]

    def _make_row(self, binding: Binding) -> FieldRow:
        if not binding.keeps_row:
            return FieldRow(binding)
        return EntryRow(binding, lambda name: name in self._declared or name in self.binding.value, self._renamed)

    def _renamed(self, old: str, new: str) -> None:
        self.rows[new, False] = self.rows.pop((old, False))

    def add_part(self) -> None:
        binding = self.binding
        if not self._is_open():
            binding.set_value(opened_value(binding.field), focus=True)
            return
        path = binding.form.draft.add_key(binding.path, self._declared)
        self._limit = max(self._limit, len(self.rows) + 1)
        binding.form.edited(None)
        if isinstance(entry := self.rows.get((path[-1], False)), EntryRow):
            entry.show()
            entry.key.setFocus()
            entry.key.selectAll()


@ranked(10, lambda binding, value: binding.field.kind == "array" and (is_absent(value) or isinstance(value, list)))
class ArrayEditor(GroupEditor):
    """Edits an array's items."""

    def _is_open(self) -> bool:
        binding, is_tuple = self.binding, self.binding.field.shape.tuple_length
        return isinstance(binding.value, list) or not is_tuple or binding.depth <= _OPEN_WHILE_ABSENT

    def update_from_binding(self) -> None:
        binding, shape = self.binding, self.binding.field.shape
        items = binding.value if isinstance(binding.value, list) else []
        fixed = shape.tuple_length if self._is_open() else 0
        count = max(len(items), fixed)

        def binding_of(key: tuple[int, bool]) -> Binding:
            return binding.child(key[0], shape.item(key[0]), keeps_row=not key[1], in_tuple=key[1])

        keys = [(index, index < fixed) for index in range(count)]
        self.show_rows(keys, binding_of, lambda each: FieldRow(each) if each.in_tuple else ItemRow(each))
        for item_row in self.rows.values():
            if isinstance(item_row, ItemRow):
                index = int(item_row.binding.path[-1])
                item_row.set_neighbours(above=index > fixed, below=index < count - 1)
        closed = fixed and (shape.get("items") is False or shape.bound("maxItems") == fixed)
        state = binding.absence or ("[] (empty list)" if all(item is UNSET for item in items) else "")
        self.show_footer(state, "" if closed else "+ Add an item" if self._is_open() else "+ Fill in")

    def add_part(self) -> None:
        binding = self.binding
        if not self._is_open():
            binding.set_value([], focus=True)
            return
        self._limit = max(self._limit, len(self.rows) + 1)
        binding.form.edited(binding.form.draft.append(binding.path, binding.field.shape))


def _is_union(binding: Binding, value: Any) -> bool:
    if binding.field.kind != "union" or binding.level >= _MAX_UNION_LEVELS:
        return False
    return is_absent(value) or binding.form.draft.branch(binding.path, binding.field.shape, binding.level) is not None


@ranked(10, _is_union)
class UnionEditor(Editor):
    """Picks a union's branch, and edits its value."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.picker = Dropdown()
        self._labelled: Field | None = None
        self._labels: list[str] = []
        layout = column(self.picker, spacing=4 if binding.depth else 10)
        self.slot = Slot(layout)
        self.widget = in_frame(layout)
        self.picker.activated.connect(self._chosen)

    def _chosen(self, index: int) -> None:
        binding, draft = self.binding, self.binding.form.draft
        if index == 0:
            draft.forget_branch(binding.path, binding.level)
            binding.set_value(UNSET)
        elif index - 1 != draft.branch(binding.path, binding.field.shape, binding.level):
            draft.choose_branch(binding.path, binding.field.shape, binding.level, index - 1)
            binding.form.edited(None)

    def update_from_binding(self) -> None:
        binding, shape = self.binding, self.binding.field.shape
        if shape is not self._labelled:
            self._labelled, self._labels = shape, [printable(label) for label in branch_labels(shape)]
        index = binding.form.draft.branch(binding.path, shape, binding.level)
        unchoose = "not sent" if binding.path else "start again"
        nothing = f"{binding.absence} · choose a kind" if index is None else unchoose
        self.picker.show_choices(nothing, self._labels, index)
        self.picker.setAccessibleName(f"Kind of {binding.name}")
        self.slot.update_from_binding(None if index is None else binding.branch(shape.branches[index]))

    def take_focus(self) -> None:
        self.picker.setFocus()


def _is_too_deep(binding: Binding, value: Any) -> bool:
    return binding.depth > MAX_INDENT and isinstance(value, dict | list) and binding.field.kind != "any"


@ranked(50, _is_too_deep)
class DeeperEditor(Editor):
    """Stands in for a deeply nested value, with a button that opens it in place of the form."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._preview = Label(tone="muted", size=12, mono=True)
        self.open = button("Open", lambda: self.binding.form.descend(self.binding.path, self.binding.field))
        self.widget = in_frame(row(self.open, self._preview))

    def update_from_binding(self) -> None:
        self.open.setAccessibleName(f"Open {self.binding.name}")
        self._preview.set_text(jsontext.preview(masked_value(self.binding.form, self.binding.path), 40))

    def take_focus(self) -> None:
        self.open.setFocus()
