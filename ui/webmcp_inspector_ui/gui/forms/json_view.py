"""The same draft as the form, as JSON text."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from webmcp_inspector_ui.gui.forms.editor import Form
from webmcp_inspector_ui.gui.forms.masking import masked_json, read_json
from webmcp_inspector_ui.gui.forms.view import issue_line
from webmcp_inspector_ui.gui.widgets.basics import Label
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.layouts import column

_MAX_ISSUES = 4


class JsonView(QWidget):
    """An editor for a whole draft as JSON, with its validation messages."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._form: Form | None = None
        self._shown: str | None = None
        self.editor = Code("Input as JSON", editable=True)
        self.message = Label(tone="bad", size=12)
        self.setLayout(column(self.editor, column(self.message, margins=(12, 4, 12, 6))))
        self.editor.textChanged.connect(self._typed)

    def show_form(self, form: Form) -> None:
        """Show the draft. The text stays as it was typed for as long as it means the same value."""
        if (text := _text_of(form)) != self._shown or form is not self._form:
            self._shown = text
            self.editor.set_text(text)
        self._form = form
        form.issues = form.draft.issues()
        issues = [form.issues[()]] if () in form.draft.unparsed else list(form.issues.values())
        self.message.set_text_or_hide("\n".join(map(issue_line, issues[:_MAX_ISSUES])))

    def _typed(self) -> None:
        if form := self._form:
            read_json(form, (), self.editor.text())
            form.as_json.clear()
            self._shown = _text_of(form)
            self.show_form(form)
            self.edited.emit()


def _text_of(form: Form) -> str:
    unparsed = form.draft.unparsed.get(())
    return unparsed[0] if unparsed else masked_json(form, (), indent=2)
