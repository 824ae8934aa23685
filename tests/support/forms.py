"""A form on its own, and entering any value through its widgets."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from tests.support.driver import click
from webmcp_inspector import jsontext
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector_ui.gui.forms import choices, groups, texts
from webmcp_inspector_ui.gui.forms.rows import FieldRow
from webmcp_inspector_ui.gui.forms.view import FormView


def pick(dropdown, index):
    dropdown.setCurrentIndex(index)
    dropdown.activated.emit(index)


def replace_text(widget, text):
    """As by selecting everything and pasting."""
    widget.selectAll()
    QTest.keyClick(widget, Qt.Key.Key_Delete)
    if text:
        (widget.insert if hasattr(widget, "insert") else widget.insertPlainText)(text)


class FormDriver:
    def __init__(self, view):
        self.view = view

    @classmethod
    def of(cls, schema):
        view = FormView()
        view.show_form(view.new_form(Draft(Field.root(schema))))
        return cls(view)

    @property
    def payload(self):
        return self.view.form.draft.payload()

    def editor(self, *path):
        return self.view.form.controls[path]

    def message(self, *path):
        label = self.row(*path)._notes.get("message")
        return label.text() if label else ""

    def row(self, *path):
        holder = self.editor(*path).widget
        while not isinstance(holder, FieldRow):
            holder = holder.parentWidget()
        return holder

    def focus(self, *path):
        self.editor(*path).take_focus()
        assert QApplication.focusWidget()

    def menu(self, path, text):
        menu = QMenu()
        self.row(*path).fill_menu(menu)
        next(action for action in menu.actions() if action.text().startswith(text)).trigger()

    def enter(self, path, value, editor=None):
        editor = editor or (self.row(*path).slot.editor if path else self.view.slot.editor)
        if isinstance(editor, texts.JsonEditor):
            replace_text(editor.widget, jsontext.dumps(value))
        elif value is None:
            self.menu(path, "Send null")
        elif isinstance(editor, groups.UnionEditor):
            pick(editor.picker, editor.binding.field.shape.guess_branch(value) + 1)
            self.enter(path, value, editor.slot.editor)
        elif isinstance(editor, choices.EnumEditor):
            pick(editor.widget, choices.index_of(editor.binding.field.options, value) + 1)
        elif isinstance(editor, choices.BooleanEditor):
            if editor.binding.value is not value:
                editor.buttons[value].click()
        elif value in ("", []) or (value == {} and path):
            self.menu(path, {str: "Send empty", list: "Send an empty list", dict: "Send an empty object"}[type(value)])
        elif isinstance(editor, choices.MultiSelectEditor):
            self.menu(path, "Send an empty list")
            for item in value:
                index = choices.index_of(editor.binding.field.shape.item(0).options, item)
                editor.list.item(index).setCheckState(Qt.CheckState.Checked)
        elif isinstance(editor, groups.ObjectEditor):
            self._enter_object(path, value, editor)
        elif isinstance(editor, groups.ArrayEditor):
            self._enter_array(path, value, editor)
        elif isinstance(editor, groups.DeeperEditor):
            editor.open.click()
            self.enter(path, value, self.view.slot.editor)
            self.view.back.click()
        else:
            replace_text(editor.widget, value if isinstance(value, str) else jsontext.dumps(value))

    def _opened(self, path, editor):
        """Opening a deep part gives it another control."""
        if "Fill in" in editor.add.text() or editor.binding.depth > groups.MAX_INDENT:
            editor.add.click()
        return self.editor(*path)

    def _enter_object(self, path, value, editor):
        if isinstance(opened := self._opened(path, editor), groups.DeeperEditor):
            return self.enter(path, value, opened)
        for key, member in value.items():
            while (*path, key) not in self.view.form.controls and not self.editor(*path).more.isHidden():
                self.editor(*path).more.click()
            if (*path, key) not in self.view.form.controls:
                editor = self.editor(*path)
                editor.add.click()
                replace_text(editor.rows[next(reversed(editor.binding.value)), False].key, key)
            self.enter((*path, key), member)
        for key, member in list(self.view.form.draft.get(path).items()):
            if key not in value and member is not UNSET:
                self.menu((*path, key), "Do not send")
        return None

    def _enter_array(self, path, value, editor):
        if isinstance(opened := self._opened(path, editor), groups.DeeperEditor):
            return self.enter(path, value, opened)
        if editor.binding.value is not UNSET and editor.binding.depth:
            self.menu(path, "Send an empty list")
        for index, item in enumerate(value):
            if (*path, index) not in self.view.form.controls:
                click(self.editor(*path).add)
            self.enter((*path, index), item)
        return None
