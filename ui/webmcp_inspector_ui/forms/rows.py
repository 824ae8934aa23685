"""A row of the form: a name, the control that ranks highest, its message and its states."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QMenu, QWidget

from webmcp_inspector.model import jsontext
from webmcp_inspector.schema.labels import type_label
from webmcp_inspector.schema.secrets import is_secret
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector_ui.forms.editor import Editor, Spot, editor_for
from webmcp_inspector_ui.forms.texts import JsonEditor, ProseEditor
from webmcp_inspector_ui.widgets.basics import (
    Label,
    add_item,
    column,
    discard,
    icon_button,
    one_line,
    popup_menu,
    row,
    set_style,
    tooltip,
)

_MAX_HELP = 240
_EMPTY_VALUES: dict[str, tuple[str, Callable[[], Any]]] = {
    "string": ('Send empty text ""', str),
    "array": ("Send an empty list []", list),
    "object": ("Send an empty object {}", dict),
}


class Slot:
    """Holds the control of one spot, and swaps it when another comes to rank higher."""

    def __init__(self, layout: QBoxLayout) -> None:
        self.editor: Editor | None = None
        self._layout = layout

    def show_spot(self, spot: Spot | None) -> None:
        old, wanted = self.editor, editor_for(spot) if spot else None
        had_focus = False
        if old and type(old) is not wanted:
            focused = QApplication.focusWidget()
            had_focus = focused is not None and (focused is old.widget or old.widget.isAncestorOf(focused))
            self.editor = None
        if spot and wanted:
            if self.editor is None:
                self.editor = wanted(spot)
                self._layout.addWidget(self.editor.widget)
            self.editor.spot = spot
            spot.form.controls[spot.path] = self.editor
            self.editor.show_spot()
            if had_focus:
                self.editor.widget.show()
                self.editor.take_focus()
                if isinstance(self.editor, ProseEditor) and old and isinstance(old.widget, QLineEdit):
                    self.editor.continue_at(old.widget.cursorPosition())
        if old and old is not self.editor:
            old.widget.blockSignals(True)
            discard(old.widget)


class FieldRow(QWidget):
    def __init__(self, spot: Spot) -> None:
        super().__init__()
        self.spot = spot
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

    @property
    def message(self) -> str:
        note = self._notes.get("message")
        return note.text() if note else ""

    def show_spot(self, spot: Spot) -> None:
        self.spot = spot
        if (described := (spot.field, spot.required, spot.path)) != self._described:
            self._described = described
            self._describe()
        self.slot.show_spot(spot)
        issue = spot.form.issues.get(spot.path)
        if message := self._note("message", issue.message if issue else "", 2):
            # A required field that is still empty has done nothing wrong yet.
            pending = spot.value is UNSET and spot.path not in spot.form.draft.unparsed
            set_style(message, "tone", "bad" if issue and issue.invalid and not pending else "warn")

    def _describe(self) -> None:
        spot, step = self.spot, self.spot.path[-1]
        name = f"[{step}]" if isinstance(step, int) else step if step.strip() == step != "" else jsontext.write(step)
        title = spot.field.get("title", "") if isinstance(step, int) and spot.in_tuple else ""
        self._name.put(one_line(f"{name} {title}", 60) + (" *" if spot.required else ""))
        self._type.put(one_line(type_label(spot.field), 32))
        self.more.setAccessibleName(f"Options for {spot.name}")
        hints = ["Deprecated."] if spot.field.get("deprecated") else []
        description = "" if spot.keeps_place and isinstance(step, int) else spot.field.description
        hints.append(one_line(description, _MAX_HELP))
        if spot.field.default is not UNSET and not is_secret(spot.path, spot.field, ()):
            hints.append(f"Default: {jsontext.preview(spot.field.default, 60)}")
        if (note := self._note("help", " ".join(filter(None, hints)), 3)) and len(description) > _MAX_HELP:
            note.setToolTip(tooltip(description))

    def _note(self, kind: str, text: str, position: int) -> Label | None:
        """Notes are made only when needed, which keeps a large form quick."""
        if kind not in self._notes:
            if not text:
                return None
            self._notes[kind] = Label(tone="muted", size=12)
            self._column.insertWidget(min(position, self._column.count()), self._notes[kind])
        self._notes[kind].put_or_hide(text)
        return self._notes[kind]

    def fill_menu(self, menu: QMenu) -> None:
        spot, form = self.spot, self.spot.form
        value, kind = spot.value, self.slot.editor.spot.field.kind if self.slot.editor else spot.field.kind
        add_item(
            menu,
            "Do not send",
            lambda: spot.put(UNSET),
            enabled=value is not UNSET or spot.path in form.draft.unparsed,
        )
        add_item(menu, "Send null", lambda: spot.put(None), enabled=value is not None)
        kinds = [branch.kind for branch in spot.field.shape.branches] if kind == "union" else [kind]
        for text, make in (entry for each, entry in _EMPTY_VALUES.items() if each in kinds):
            add_item(menu, text, lambda make=make: spot.put(make(), focus=True))  # type: ignore[misc]
        if (default := spot.field.default) is not UNSET:
            add_item(menu, "Send the default", lambda: spot.put(jsontext.clone(default)))
        menu.addSeparator()
        as_json = isinstance(self.slot.editor, JsonEditor)
        can_switch = not as_json or (spot.path in form.as_json and spot.path not in form.draft.unparsed)
        toggle = add_item(menu, "Edit as JSON", self._toggle_json, enabled=can_switch)
        toggle.setCheckable(True)
        toggle.setChecked(as_json)

    def _toggle_json(self) -> None:
        self.spot.form.as_json ^= {self.spot.path}
        self.spot.form.edited(self.spot.path)

    def _restructure(self, change: Callable[[], None], focus: Any = None) -> None:
        """Paths below the parent are about to mean other parts, so view choices made there are dropped."""
        form, parent = self.spot.form, self.spot.path[:-1]
        form.as_json = {path for path in form.as_json if path[: len(parent)] != parent or path == parent}
        change()
        form.edited(focus)

    def remove(self) -> None:
        self._restructure(lambda: self.spot.form.draft.remove(self.spot.path), self.spot.path[:-1])


class ItemRow(FieldRow):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.up = icon_button("arrow-up", "Move up", lambda: self._move(-1))
        self.down = icon_button("arrow-down", "Move down", lambda: self._move(1))
        self.delete = icon_button("close", "Remove", self.remove)
        for each in (self.up, self.down, self.delete):
            each.setAccessibleName(f"{each.accessibleName()} {spot.name}")
            self._header.insertWidget(self._header.count() - 1, each)

    def set_neighbours(self, *, above: bool, below: bool) -> None:
        self.up.setEnabled(above)
        self.down.setEnabled(below)

    def _move(self, step: int) -> None:
        path = self.spot.path
        self._restructure(lambda: self.spot.form.draft.move(path, step), (*path[:-1], int(path[-1]) + step))


class EntryRow(FieldRow):
    """A key of the person's own, or one that the schema does not know."""

    def __init__(self, spot: Spot, is_taken: Callable[[str], bool], on_rename: Callable[[str, str], None]) -> None:
        super().__init__(spot)
        self._is_taken, self._on_rename = is_taken, on_rename
        self._name.hide()
        self.key = QLineEdit(placeholderText='"" (empty key)')
        self.key.setMaxLength(2**30)
        self.key.setText(str(spot.path[-1]))
        self.key.setAccessibleName(f"Key of {spot.name}")
        self.key.textEdited.connect(self._rename)
        self.key.editingFinished.connect(lambda: self.key.setText(str(self.spot.path[-1])))
        self.key.textChanged.connect(lambda: self._rename(self.key.text()) if not self.key.isModified() else None)
        self.delete = icon_button("close", f"Remove {spot.name}", self.remove)
        self._header.insertWidget(0, self.key, 3)
        self._header.insertWidget(self._header.count() - 1, self.delete)
        self._column.setSpacing(3)

    def _rename(self, name: str) -> None:
        path = self.spot.path
        clash = name != path[-1] and self._is_taken(name)
        if note := self._note(
            "clash", f"That key exists already, so this one is still “{path[-1]}”." if clash else "", 1
        ):
            set_style(note, "tone", "bad")
        if not clash and name != path[-1]:
            self._on_rename(str(path[-1]), name)
            self._restructure(lambda: self.spot.form.draft.rename(path, name))
