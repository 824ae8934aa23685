"""The form of one draft."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from webmcp_inspector.model.jsontext import Path
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import Issue
from webmcp_inspector.schema.values import path_text
from webmcp_inspector_ui.forms import groups  # noqa: F401  Importing it offers its controls.
from webmcp_inspector_ui.forms.editor import Form, Spot
from webmcp_inspector_ui.forms.rows import Slot
from webmcp_inspector_ui.widgets.basics import Label, button, caption, column, parts_of

_ROW_BUDGET = 60
_MAX_LOOSE_ISSUES = 5


class FormView(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: Form | None = None
        # The deep parts that were opened in place of the whole form, outermost first.
        self._trail: list[tuple[Path, Field]] = []
        self._root: Field | None = None
        self._controls_seen: list[object] = []
        self.back = button("", self._ascend, style="link")
        self.loose_issues = Label(tone="bad", size=12)
        holder = column()
        self.slot = Slot(holder)
        self.setLayout(column(self.back, holder, self.loose_issues, spacing=6))
        self.back.hide()

    def new_form(self, draft: Draft, password_fields: tuple[str, ...] = ()) -> Form:
        return Form(draft, password_fields, self._on_edit, self._descend)

    def show_form(self, form: Form) -> None:
        if form is not self.form:
            self.slot.show_spot(None)
        if form is not self.form or form.draft.root is not self._root:
            self._trail = []
        self.form, self._root = form, form.draft.root
        self.sync()

    def sync(self) -> None:
        if (form := self.form) is None:
            return
        while self._trail and not isinstance(form.draft.get(self._trail[-1][0]), dict | list):
            self._trail.pop()
        path, field = self._trail[-1] if self._trail else ((), form.draft.root)
        form.issues, form.row_budget, form.controls = form.draft.issues(), _ROW_BUDGET, {}
        self.slot.show_spot(Spot(form, path, field))
        self.back.setText(caption(f"‹ Back from …{path_text(path)[-36:]}"))
        self.back.setVisible(bool(path))
        loose = [issue for at, issue in form.issues.items() if at == path or at not in form.controls]
        shown = [issue for issue in loose if issue.path or () not in form.draft.unparsed]
        self.loose_issues.put_or_hide("\n".join(map(issue_line, shown[:_MAX_LOOSE_ISSUES])))
        if (controls := [each.widget for each in form.controls.values()]) != self._controls_seen:
            self._controls_seen = list(controls)
            self._order_tab_stops()

    def _on_edit(self, focus: Path | None) -> None:
        self.sync()
        if self.form and focus is not None and (editor := self.form.controls.get(focus)):
            # Qt shows new widgets a moment later, and only a shown one can take the focus.
            widget: QWidget | None = editor.widget
            while widget and widget is not self:
                widget.show()
                widget = widget.parentWidget()
            editor.take_focus()
        self.edited.emit()

    def _descend(self, path: Path, field: Field) -> None:
        self._trail.append((path, field))
        self.slot.show_spot(None)
        self._on_edit(path)

    def _ascend(self) -> None:
        path, _ = self._trail.pop()
        self.slot.show_spot(None)
        self._on_edit(path)

    def _order_tab_stops(self) -> None:
        """Qt orders them by creation, which puts a row that was added later at the very end."""
        previous: QWidget = self.back
        for stop in _tab_stops(self.layout()):
            if stop is not previous:
                self.setTabOrder(previous, stop)
                previous = stop


def _tab_stops(layout: QLayout | None) -> list[QWidget]:
    stops: list[QWidget] = []
    for part in parts_of(layout) if layout else ():
        if isinstance(part, QLayout):
            stops += _tab_stops(part)
        elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            stops.append(part)
        else:
            stops += _tab_stops(part.layout())
    return stops


def issue_line(issue: Issue) -> str:
    return f"{path_text(issue.path)[-80:]}: {issue.message}" if issue.path else issue.message
