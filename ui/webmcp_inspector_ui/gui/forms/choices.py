"""Controls that are chosen from: booleans, enums and multi-selects."""

from functools import partial
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QListView, QListWidget, QListWidgetItem

from webmcp_inspector import jsontext
from webmcp_inspector.schema.fields import Option
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.views.safe_text import printable
from webmcp_inspector_ui.gui.forms.editor import Binding, Editor, is_absent, ranked
from webmcp_inspector_ui.gui.widgets.basics import Label, button, set_style
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, in_frame, row

SEARCHABLE_FROM = 13
_MAX_CHECK_ROWS = 200
_VISIBLE_CHECK_ROWS = 6


def index_of(options: list[Option], value: Any) -> int | None:
    alike = (i for i, option in enumerate(options) if option.value == value)
    return next((i for i in alike if jsontext.equal(options[i].value, value)), None)


class Dropdown(QComboBox):
    """A combo box that is searchable when it is long. Its first line stands for no choice."""

    def __init__(self) -> None:
        super().__init__()
        self._labels = QStringListModel(self)
        self._shown: list[str] = []
        self.setModel(self._labels)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(14)

    def show_choices(self, nothing: str, labels: list[str], chosen: int | None) -> None:
        if labels is not self._shown and labels != self._shown:
            self._shown = labels
            self._labels.setStringList([nothing, *labels])
            if len(labels) >= SEARCHABLE_FROM and not self.isEditable():
                self._make_searchable()
        if self.itemText(0) != nothing:
            self._labels.insertRows(0, 1 - min(1, self.count()))
            self.setItemText(0, nothing)
        self.setCurrentIndex(0 if chosen is None else chosen + 1)
        set_style(self, "absent", chosen is None)

    def _make_searchable(self) -> None:
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        completer, line = self.completer(), self.lineEdit()
        assert completer and line
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        for view in (self.view(), completer.popup()):
            if isinstance(view, QListView):
                view.setUniformItemSizes(True)
        # Text that names no choice is only a search; the control goes back to what will be sent.
        line.editingFinished.connect(lambda: self.setEditText(self.itemText(self.currentIndex())))

    def focusInEvent(self, event: Any) -> None:
        super().focusInEvent(event)
        if line := self.lineEdit():
            line.selectAll()

    def mousePressEvent(self, event: Any) -> None:
        super().mousePressEvent(event)
        if line := self.lineEdit():
            line.selectAll()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the form must not change a value.


@ranked(10, lambda binding, value: binding.field.kind == "boolean" and (is_absent(value) or isinstance(value, bool)))
class BooleanEditor(Editor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.buttons = {value: button(str(value).lower(), partial(self._toggle, value)) for value in (True, False)}
        self._absence = Label(tone="muted", wrap=False)
        self.widget = in_frame(row(*self.buttons.values(), self._absence, STRETCH))
        for each in self.buttons.values():
            each.setCheckable(True)

    def _toggle(self, value: bool) -> None:
        self.binding.set_value(UNSET if self.binding.value is value else value)

    def update_from_binding(self) -> None:
        for value, each in self.buttons.items():
            each.setChecked(self.binding.value is value)
            each.setAccessibleName(f"{self.binding.name}: {each.text()}")
        self._absence.set_text(self.binding.absence)

    def take_focus(self) -> None:
        self.buttons[True].setFocus()


def _options(binding: Binding) -> list[Option]:
    return [Option(None, "null")] if binding.field.kind == "null" else binding.field.options


def _is_choice(binding: Binding, value: Any) -> bool:
    is_enum = binding.field.kind in ("enum", "null")
    return is_enum and (is_absent(value) or index_of(_options(binding), value) is not None)


@ranked(10, _is_choice)
class EnumEditor(Editor):
    widget: Dropdown

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._options: list[Option] = []
        self._labels: list[str] = []
        self.widget = Dropdown()
        self.widget.activated.connect(self._chosen)

    def _chosen(self, index: int) -> None:
        self.binding.set_value(jsontext.clone(self._options[index - 1].value) if index else UNSET)

    def update_from_binding(self) -> None:
        binding = self.binding
        if (options := _options(binding)) is not self._options:
            self._options, self._labels = options, [printable(option.label) for option in options]
        chosen = None if binding.value is UNSET else index_of(options, binding.value)
        self.widget.show_choices(binding.absence if chosen is None else "not sent", self._labels, chosen)
        self.widget.setAccessibleName(binding.name)


def _is_multi_select(binding: Binding, value: Any) -> bool:
    if binding.field.kind != "array" or not binding.field.shape.is_multi_select:
        return False
    if not isinstance(value, list):
        return is_absent(value)
    places = [index_of(binding.field.shape.item(0).options, item) for item in value[:_MAX_CHECK_ROWS]]
    return None not in places and len(set(places)) == len(value)


@ranked(20, _is_multi_select)
class MultiSelectEditor(Editor):
    """Edits an array of choices from a fixed list."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._options: list[Option] = []
        self._listed: list[int] = []
        self.search = QLineEdit(placeholderText="Search the choices")
        self.list = QListWidget()
        self.list.setObjectName("field")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._absence = Label(tone="muted", size=12)
        self.widget = in_frame(column(self.search, self.list, self._absence, spacing=3))
        self.search.textChanged.connect(self._fill)
        self.list.itemChanged.connect(self._toggled)

    def _toggled(self, item: QListWidgetItem) -> None:
        value = self._options[self._listed[self.list.row(item)]].value
        others = [each for each in self._items() if not jsontext.equal(each, value)]
        items = [*others, jsontext.clone(value)] if item.checkState() == Qt.CheckState.Checked else others
        self.binding.set_value(items or UNSET)

    def _items(self) -> list[Any]:
        return [] if is_absent(self.binding.value) else list(self.binding.value)

    def _fill(self) -> None:
        words = self.search.text().lower()
        self._listed = [i for i, option in enumerate(self._options) if words in option.label.lower()][:_MAX_CHECK_ROWS]
        self.list.clear()
        self.list.addItems([printable(self._options[i].label) for i in self._listed])
        self._update_check_marks()

    def _update_check_marks(self) -> None:
        chosen = {index_of(self._options, item) for item in self._items()}
        self.list.blockSignals(True)
        for position, index in enumerate(self._listed):
            state = Qt.CheckState.Checked if index in chosen else Qt.CheckState.Unchecked
            self.list.item(position).setCheckState(state)
        self.list.blockSignals(False)

    def update_from_binding(self) -> None:
        binding = self.binding
        if (options := binding.field.shape.item(0).options) is not self._options:
            self._options = options
            self._fill()
            self.search.setVisible(len(options) >= SEARCHABLE_FROM)
            row_height = self.list.fontMetrics().height() + 7
            self.list.setFixedHeight(min(len(options), _VISIBLE_CHECK_ROWS) * row_height + 8)
        self._update_check_marks()
        count = len(self._items())
        self._absence.set_text(binding.absence or (f"{count} chosen" if count else "[] (empty list)"))
        self.list.setAccessibleName(binding.name)
        self.search.setAccessibleName(f"Search the choices of {binding.name}")

    def take_focus(self) -> None:
        self.list.setFocus()
