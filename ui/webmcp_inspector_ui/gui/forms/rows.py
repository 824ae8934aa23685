"""A row of the form: a name, the control that ranks highest, its message and its states."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QMenu, QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.redaction.secrets import is_secret
from webmcp_inspector.schema.labels import type_label
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui.forms.editor import Binding, Editor, editor_for
from webmcp_inspector_ui.gui.forms.texts import JsonEditor, ProseEditor
from webmcp_inspector_ui.gui.widgets.basics import (
    Label,
    add_item,
    icon_button,
    line_edit,
    popup_menu,
    set_style,
    tooltip,
)
from webmcp_inspector_ui.gui.widgets.layouts import column, discard, row

_MAX_HELP = 240
_EMPTY_VALUES: dict[str, tuple[str, Callable[[], Any]]] = {
    "string": ('Send empty text ""', str),
    "array": ("Send an empty list []", list),
    "object": ("Send an empty object {}", dict),
}


class Slot:
    """Holds the editor of one binding, and replaces it when another kind of editor suits the value better."""

    def __init__(self, layout: QBoxLayout) -> None:
        self.editor: Editor | None = None
        self._layout = layout

    def update_from_binding(self, binding: Binding | None) -> None:
        old, wanted = self.editor, editor_for(binding) if binding else None
        had_focus = False
        if old and type(old) is not wanted:
            focused = QApplication.focusWidget()
            had_focus = focused is not None and (focused is old.widget or old.widget.isAncestorOf(focused))
            self.editor = None
        if binding and wanted:
            if self.editor is None:
                self.editor = wanted(binding)
                self._layout.addWidget(self.editor.widget)
            self.editor.binding = binding
            binding.form.controls[binding.path] = self.editor
            self.editor.update_from_binding()
            if had_focus:
                self.editor.widget.show()
                self.editor.take_focus()
                if isinstance(self.editor, ProseEditor) and old and isinstance(old.widget, QLineEdit):
                    self.editor.continue_at(old.widget.cursorPosition())
        if old and old is not self.editor:
            old.widget.blockSignals(True)
            discard(old.widget)


class FieldRow(QWidget):
    """One property of an object, or one item of a tuple."""

    def __init__(self, binding: Binding) -> None:
        super().__init__()
        self.binding = binding
        self._name = Label(bold=True, wrap=False)
        self._name.setMinimumWidth(20)
        self._type = Label(tone="muted", size=11, mono=True, wrap=False)
        self._type.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.more = icon_button("ellipsis", "", lambda: popup_menu(self.more, self.fill_menu))
        self._header = row(self._name, self._type, self.more, spacing=4)
        self._header.setStretch(1, 1)
        holder = column()
        self.slot = Slot(holder)
        self._column = column(self._header, holder, spacing=1)
        self.setLayout(self._column)
        self._notes: dict[str, Label] = {}
        self._described: tuple[Any, ...] = ()

    def update_from_binding(self, binding: Binding) -> None:
        self.binding = binding
        if (described := (binding.field, binding.required, binding.path)) != self._described:
            self._described = described
            self._describe()
        self.slot.update_from_binding(binding)
        issue = binding.form.issues.get(binding.path)
        if message := self._note("message", issue.message if issue else "", 2):
            # A required field that is still empty has done nothing wrong yet.
            pending = binding.value is UNSET and binding.path not in binding.form.draft.unparsed
            set_style(message, "tone", "bad" if issue and issue.invalid and not pending else "warn")

    def _describe(self) -> None:
        binding, step = self.binding, self.binding.path[-1]
        name = f"[{step}]" if isinstance(step, int) else step if step.strip() == step != "" else jsontext.dumps(step)
        title = binding.field.get("title", "") if isinstance(step, int) and binding.in_tuple else ""
        self._name.set_text(one_line(f"{name} {title}", 60) + (" *" if binding.required else ""))
        self._type.set_text(one_line(type_label(binding.field), 32))
        self.more.setAccessibleName(f"Options for {binding.name}")
        hints = ["Deprecated."] if binding.field.get("deprecated") else []
        description = "" if binding.keeps_row and isinstance(step, int) else binding.field.description
        hints.append(one_line(description, _MAX_HELP))
        if binding.field.default is not UNSET and not is_secret(binding.path, binding.field, ()):
            hints.append(f"Default: {jsontext.preview(binding.field.default, 60)}")
        if (note := self._note("help", " ".join(filter(None, hints)), 3)) and len(description) > _MAX_HELP:
            note.setToolTip(tooltip(description))

    def _note(self, kind: str, text: str, position: int) -> Label | None:
        """Set a line of text under the control. Its label is made only when needed, which keeps a large form quick."""
        if kind not in self._notes:
            if not text:
                return None
            self._notes[kind] = Label(tone="muted", size=12)
            self._column.insertWidget(min(position, self._column.count()), self._notes[kind])
        self._notes[kind].set_text_or_hide(text)
        return self._notes[kind]

    def fill_menu(self, menu: QMenu) -> None:
        binding, form = self.binding, self.binding.form
        value, kind = binding.value, self.slot.editor.binding.field.kind if self.slot.editor else binding.field.kind
        has_content = value is not UNSET or binding.path in form.draft.unparsed
        add_item(menu, "Do not send", lambda: binding.set_value(UNSET), enabled=has_content)
        add_item(menu, "Send null", lambda: binding.set_value(None), enabled=value is not None)
        kinds = [branch.kind for branch in binding.field.shape.branches] if kind == "union" else [kind]
        for text, make in (entry for each, entry in _EMPTY_VALUES.items() if each in kinds):
            add_item(menu, text, lambda make=make: binding.set_value(make(), focus=True))  # type: ignore[misc]
        if (default := binding.field.default) is not UNSET:
            add_item(menu, "Send the default", lambda: binding.set_value(jsontext.clone(default)))
        menu.addSeparator()
        as_json = isinstance(self.slot.editor, JsonEditor)
        can_switch = not as_json or (binding.path in form.as_json and binding.path not in form.draft.unparsed)
        add_item(menu, "Edit as JSON", self._toggle_json, enabled=can_switch, checked=as_json)

    def _toggle_json(self) -> None:
        self.binding.form.as_json ^= {self.binding.path}
        self.binding.form.edited(self.binding.path)

    def _restructure(self, change: Callable[[], None], focus: Any = None) -> None:
        """Apply a change that moves the parent's members, and drop the view state that was kept by their paths."""
        form, parent = self.binding.form, self.binding.path[:-1]
        form.as_json = {path for path in form.as_json if path[: len(parent)] != parent or path == parent}
        change()
        form.edited(focus)

    def remove(self) -> None:
        self._restructure(lambda: self.binding.form.draft.remove(self.binding.path), self.binding.path[:-1])


class ItemRow(FieldRow):
    """An item of a list, with buttons to move and remove it."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.up = icon_button("arrow-up", "Move up", lambda: self._move(-1))
        self.down = icon_button("arrow-down", "Move down", lambda: self._move(1))
        self.delete = icon_button("close", "Remove", self.remove)
        for each in (self.up, self.down, self.delete):
            each.setAccessibleName(f"{each.accessibleName()} {binding.name}")
            self._header.insertWidget(self._header.count() - 1, each)

    def set_neighbours(self, *, above: bool, below: bool) -> None:
        self.up.setEnabled(above)
        self.down.setEnabled(below)

    def _move(self, step: int) -> None:
        path = self.binding.path
        self._restructure(lambda: self.binding.form.draft.move(path, step), (*path[:-1], int(path[-1]) + step))


class EntryRow(FieldRow):
    """A property whose key can be edited, since the schema does not declare it."""

    def __init__(
        self, binding: Binding, is_taken: Callable[[str], bool], on_rename: Callable[[str, str], None]
    ) -> None:
        super().__init__(binding)
        self._is_taken, self._on_rename = is_taken, on_rename
        self._name.hide()
        self.key = line_edit(f"Key of {binding.name}", '"" (empty key)')
        self.key.setMaxLength(2**30)
        self.key.setText(str(binding.path[-1]))
        self.key.textEdited.connect(self._rename)
        self.key.editingFinished.connect(lambda: self.key.setText(str(self.binding.path[-1])))
        self.key.textChanged.connect(lambda: self._rename(self.key.text()) if not self.key.isModified() else None)
        self.delete = icon_button("close", f"Remove {binding.name}", self.remove)
        self._header.insertWidget(0, self.key, 3)
        self._header.insertWidget(self._header.count() - 1, self.delete)
        self._column.setSpacing(3)

    def _rename(self, name: str) -> None:
        path = self.binding.path
        clash = name != path[-1] and self._is_taken(name)
        message = f"That key exists already, so this one is still “{path[-1]}”." if clash else ""
        if note := self._note("clash", message, 1):
            set_style(note, "tone", "bad")
        if not clash and name != path[-1]:
            self._on_rename(str(path[-1]), name)
            self._restructure(lambda: self.binding.form.draft.rename(path, name))
