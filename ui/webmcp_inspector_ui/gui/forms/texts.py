"""Controls that are typed into: text, numbers and JSON."""

import re
from typing import Any

from PySide6.QtGui import QAction, QTextCursor
from PySide6.QtWidgets import QLineEdit

from webmcp_inspector import jsontext
from webmcp_inspector.schema.values import UNSET, number_or_text
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.forms.editor import Binding, Editor, is_absent, ranked
from webmcp_inspector_ui.gui.forms.masking import masked_json, read_json
from webmcp_inspector_ui.gui.widgets.basics import set_style
from webmcp_inspector_ui.gui.widgets.code import Code, TextArea
from webmcp_inspector_ui.gui.widgets.pickers import PICKER_ICONS, open_picker

# Text widgets would change these, so text that has one is edited as JSON, with escapes.
_ALTERED_BY_WIDGETS = re.compile("[\x00-\x08\x0b-\x1f\u2028\u2029\ud800-\udfff\ufdd0\ufdd1\ufffc]")
_LONG_TEXT = 300
_PROSE_NAMES = frozenset(("body", "content", "message", "comment", "markdown", "sql", "script"))


def _is_text(binding: Binding, value: Any) -> bool:
    fits = is_absent(value) or (isinstance(value, str) and not _ALTERED_BY_WIDGETS.search(value))
    return binding.field.kind == "string" and fits


def _is_prose(binding: Binding, value: Any) -> bool:
    if not _is_text(binding, value) or binding.masked:
        return False
    shape = binding.field.shape
    if isinstance(value, str) and ("\n" in value or len(value) > _LONG_TEXT):
        binding.form.multi_line.add(binding.path)
    by_schema = (shape.bound("maxLength") or 0) > _LONG_TEXT or shape.get("contentMediaType")
    by_name = binding.path[-1] in _PROSE_NAMES and not shape.bound("maxLength")
    plain = not (shape.get("format") or shape.get("pattern"))
    is_multi_line = binding.path in binding.form.multi_line or shape.get("format") == "textarea"
    return is_multi_line or (plain and bool(by_schema or by_name))


def _is_number(binding: Binding, value: Any) -> bool:
    half_typed = isinstance(value, str) and number_or_text(value) == value and value.isprintable()
    return binding.field.kind in ("number", "integer") and (is_absent(value) or jsontext.is_number(value) or half_typed)


def _mark_validity(editor: Editor) -> None:
    binding = editor.binding
    issue = binding.form.issues.get(binding.path)
    wrong = issue and issue.invalid and (binding.value is not UNSET or binding.path in binding.form.draft.unparsed)
    set_style(editor.widget, "tone", "bad" if wrong else "")


class LineEditor(Editor):
    """The base of the editors that are a single line of text."""

    widget: QLineEdit

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.widget = QLineEdit()
        self.widget.setMaxLength(2**30)
        self.widget.textEdited.connect(lambda text: self.binding.set_value(self.read(text)))

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def update_from_binding(self) -> None:
        value, line = self.binding.value, self.widget
        value = UNSET if is_absent(value) or value == "" else value
        if not jsontext.equal(self.read(line.text()), value):
            line.setText("" if value is UNSET else value if isinstance(value, str) else jsontext.dumps(value))
        line.setPlaceholderText(self.binding.absence)
        line.setAccessibleName(self.binding.name)
        mode = QLineEdit.EchoMode.Password if self.binding.masked else QLineEdit.EchoMode.Normal
        if mode != line.echoMode():
            line.setEchoMode(mode)
        _mark_validity(self)


@ranked(10, _is_number)
class NumberEditor(LineEditor):
    def read(self, text: str) -> Any:
        return number_or_text(text)


@ranked(10, _is_text)
class TextEditor(LineEditor):
    """Edits a string on one line, with a picker for a date, a time or a colour."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._picker: QAction | None = None
        self._format = ""
        self.widget.returnPressed.connect(self._break_line)

    def read(self, text: str) -> Any:
        return text or UNSET

    def update_from_binding(self) -> None:
        super().update_from_binding()
        if (wanted := self.binding.field.shape.get("format", "")) != self._format:
            self._format = wanted
            if self._picker:
                self.widget.removeAction(self._picker)
            if icon := PICKER_ICONS.get(wanted):
                self._picker = self.widget.addAction(theme.icon(icon), QLineEdit.ActionPosition.TrailingPosition)
                self._picker.setText("Choose…")
                self._picker.triggered.connect(self._pick)

    def _pick(self) -> None:
        corner = self.widget.mapToGlobal(self.widget.rect().bottomLeft())
        current = self.widget.text()
        open_picker(self.widget, corner, self._format, current, lambda text: self.binding.set_value(text or UNSET))

    def _break_line(self) -> None:
        """Enter turns the line into a text area, with the cursor after the break."""
        if not self.binding.masked and self._format not in PICKER_ICONS:
            self.widget.insert("\n")


@ranked(20, _is_prose)
class ProseEditor(Editor):
    """Edits a long or multi-line string."""

    widget: TextArea

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.widget = TextArea(binding.name, "field", lines=(2, 10))
        self.widget.textChanged.connect(lambda: self.binding.set_value(self.widget.text() or UNSET))

    def update_from_binding(self) -> None:
        text = "" if is_absent(self.binding.value) else self.binding.value
        if self.widget.text() != text:
            self.widget.blockSignals(True)
            self.widget.setPlainText(text)
            self.widget.blockSignals(False)
        self.widget.setPlaceholderText(self.binding.absence)
        _mark_validity(self)

    def continue_at(self, position: int) -> None:
        cursor = self.widget.textCursor()
        cursor.setPosition(min(position, self.widget.document().characterCount() - 1))
        self.widget.setTextCursor(cursor)


def _wants_json(binding: Binding, _: Any) -> bool:
    return bool(binding.path) and (binding.path in binding.form.as_json or binding.path in binding.form.draft.unparsed)


@ranked(100, _wants_json)
@ranked(0, lambda _binding, _value: True)
class JsonEditor(Editor):
    """Edits a part that is untyped or malformed, or a value that its usual control cannot show."""

    widget: Code

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.widget = Code(f"{binding.name} as JSON", style="field", editable=True, lines=(1, 10))
        self.widget.setPlaceholderText('not sent · JSON, such as 1 or "text"')
        self.widget.textChanged.connect(self._typed)
        self._shown: str | None = None

    def _wanted_text(self) -> str:
        binding = self.binding
        if unparsed := binding.form.draft.unparsed.get(binding.path):
            return unparsed[0]
        return "" if binding.value is UNSET else masked_json(binding.form, binding.path, indent=None)

    def _typed(self) -> None:
        binding, text = self.binding, self.widget.text()
        # It stays a JSON field while it is typed in, even if the value comes to suit another control.
        if binding.field.kind != "any":
            binding.form.as_json.add(binding.path)
        read_json(binding.form, binding.path, text)
        self._shown = self._wanted_text()
        if text.strip():
            binding.form.edited(None)
        else:
            binding.set_value(UNSET)

    def update_from_binding(self) -> None:
        if (text := self._wanted_text()) != self._shown:
            self._shown = text
            self.widget.set_text(text)
            self.widget.moveCursor(QTextCursor.MoveOperation.End)
        _mark_validity(self)
