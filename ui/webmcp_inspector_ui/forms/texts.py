"""Controls that are typed into: text, numbers and JSON."""

import re
from typing import Any

from PySide6.QtGui import QAction, QTextCursor
from PySide6.QtWidgets import QLineEdit

from webmcp_inspector.model import jsontext
from webmcp_inspector.schema.values import UNSET, number_or_text
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.forms.editor import Editor, Spot, is_absent, ranked
from webmcp_inspector_ui.forms.masking import masked_json, read_json
from webmcp_inspector_ui.widgets.basics import set_style
from webmcp_inspector_ui.widgets.code import Code, TextArea
from webmcp_inspector_ui.widgets.pickers import PICKER_ICONS, open_picker

# Text widgets would change these, so text that has one is edited as JSON, with escapes.
_ALTERED_BY_WIDGETS = re.compile("[\x00-\x08\x0b-\x1f\u2028\u2029\ud800-\udfff\ufdd0\ufdd1\ufffc]")
_LONG_TEXT = 300
_PROSE_NAMES = frozenset(("body", "content", "message", "comment", "markdown", "sql", "script"))


def _is_text(spot: Spot, value: Any) -> bool:
    fits = is_absent(value) or (isinstance(value, str) and not _ALTERED_BY_WIDGETS.search(value))
    return spot.field.kind == "string" and fits


def _is_prose(spot: Spot, value: Any) -> bool:
    if not _is_text(spot, value) or spot.masked:
        return False
    shape = spot.field.shape
    if isinstance(value, str) and ("\n" in value or len(value) > _LONG_TEXT):
        spot.form.multi_line.add(spot.path)
    by_schema = (shape.bound("maxLength") or 0) > _LONG_TEXT or shape.get("contentMediaType")
    by_name = spot.path[-1] in _PROSE_NAMES and not shape.bound("maxLength")
    plain = not (shape.get("format") or shape.get("pattern"))
    return (
        spot.path in spot.form.multi_line or shape.get("format") == "textarea" or (plain and bool(by_schema or by_name))
    )


def _is_number(spot: Spot, value: Any) -> bool:
    half_typed = isinstance(value, str) and number_or_text(value) == value and value.isprintable()
    return spot.field.kind in ("number", "integer") and (is_absent(value) or jsontext.is_number(value) or half_typed)


def _mark_validity(editor: Editor) -> None:
    spot = editor.spot
    issue = spot.form.issues.get(spot.path)
    wrong = issue and issue.invalid and (spot.value is not UNSET or spot.path in spot.form.draft.unparsed)
    set_style(editor.widget, "tone", "bad" if wrong else "")


class LineEditor(Editor):
    widget: QLineEdit

    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.widget = QLineEdit()
        self.widget.setMaxLength(2**30)
        self.widget.textEdited.connect(lambda text: self.spot.put(self.read(text)))

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def show_spot(self) -> None:
        value, line = self.spot.value, self.widget
        value = UNSET if is_absent(value) or value == "" else value
        if not jsontext.same(self.read(line.text()), value):
            line.setText("" if value is UNSET else value if isinstance(value, str) else jsontext.write(value))
        line.setPlaceholderText(self.spot.absence)
        line.setAccessibleName(self.spot.name)
        if (mode := QLineEdit.EchoMode.Password if self.spot.masked else QLineEdit.EchoMode.Normal) != line.echoMode():
            line.setEchoMode(mode)
        _mark_validity(self)


@ranked(10, _is_number)
class NumberEditor(LineEditor):
    def read(self, text: str) -> Any:
        return number_or_text(text)


@ranked(10, _is_text)
class TextEditor(LineEditor):
    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self._picker: QAction | None = None
        self._format = ""
        self.widget.returnPressed.connect(self._break_line)

    def read(self, text: str) -> Any:
        return text or UNSET

    def show_spot(self) -> None:
        super().show_spot()
        if (wanted := self.spot.field.shape.get("format", "")) != self._format:
            self._format = wanted
            if self._picker:
                self.widget.removeAction(self._picker)
            if icon := PICKER_ICONS.get(wanted):
                self._picker = self.widget.addAction(theme.icon(icon), QLineEdit.ActionPosition.TrailingPosition)
                self._picker.setText("Choose…")
                self._picker.triggered.connect(self._pick)

    def _pick(self) -> None:
        corner = self.widget.mapToGlobal(self.widget.rect().bottomLeft())
        open_picker(self.widget, corner, self._format, self.widget.text(), lambda text: self.spot.put(text or UNSET))

    def _break_line(self) -> None:
        """Enter turns the line into a text area, with the cursor after the break."""
        if not self.spot.masked and self._format not in PICKER_ICONS:
            self.widget.insert("\n")


@ranked(20, _is_prose)
class ProseEditor(Editor):
    widget: TextArea

    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.widget = TextArea(spot.name, "field", lines=(2, 10))
        self.widget.textChanged.connect(lambda: self.spot.put(self.widget.exact_text() or UNSET))

    def show_spot(self) -> None:
        text = "" if is_absent(self.spot.value) else self.spot.value
        if self.widget.exact_text() != text:
            self.widget.blockSignals(True)
            self.widget.setPlainText(text)
            self.widget.blockSignals(False)
        self.widget.setPlaceholderText(self.spot.absence)
        _mark_validity(self)

    def continue_at(self, position: int) -> None:
        cursor = self.widget.textCursor()
        cursor.setPosition(min(position, self.widget.document().characterCount() - 1))
        self.widget.setTextCursor(cursor)


def _wants_json(spot: Spot, _: Any) -> bool:
    return bool(spot.path) and (spot.path in spot.form.as_json or spot.path in spot.form.draft.unparsed)


@ranked(100, _wants_json)
@ranked(0, lambda _spot, _value: True)
class JsonEditor(Editor):
    """For a part that is untyped or malformed, or a value that its control could not show."""

    widget: Code

    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.widget = Code(f"{spot.name} as JSON", style="field", editable=True, lines=(1, 10))
        self.widget.setPlaceholderText('not sent · JSON, such as 1 or "text"')
        self.widget.textChanged.connect(self._typed)
        self._shown: str | None = None

    def _wanted_text(self) -> str:
        spot = self.spot
        if unparsed := spot.form.draft.unparsed.get(spot.path):
            return unparsed[0]
        return "" if spot.value is UNSET else masked_json(spot.form, spot.path, indent=None)

    def _typed(self) -> None:
        spot, text = self.spot, self.widget.exact_text()
        # It stays a JSON field while it is typed in, even if the value comes to suit another control.
        if spot.field.kind != "any":
            spot.form.as_json.add(spot.path)
        read_json(spot.form, spot.path, text)
        self._shown = self._wanted_text()
        if text.strip():
            spot.form.edited(None)
        else:
            spot.put(UNSET)

    def show_spot(self) -> None:
        if (text := self._wanted_text()) != self._shown:
            self._shown = text
            self.widget.put(text)
            self.widget.moveCursor(QTextCursor.MoveOperation.End)
        _mark_validity(self)
