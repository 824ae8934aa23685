"""The form of one draft."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import Issue
from webmcp_inspector.schema.values import path_text
from webmcp_inspector_ui.gui.forms import groups  # noqa: F401  Importing it offers its controls.
from webmcp_inspector_ui.gui.forms.editor import Binding, Form
from webmcp_inspector_ui.gui.forms.rows import Slot
from webmcp_inspector_ui.gui.widgets.basics import Label, button, caption
from webmcp_inspector_ui.gui.widgets.layouts import column, layout_children

_ROW_BUDGET = 60
_MAX_LOOSE_ISSUES = 5


class FormView(QWidget):
    """Shows a `Form` as nested controls, and updates them after each edit."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: Form | None = None
        # The deep parts that were opened in place of the whole form, outermost first.
        self._breadcrumbs: list[tuple[ValuePath, Field]] = []
        self._root: Field | None = None
        self._controls_seen: list[object] = []
        self.back = button("", self._go_back, style="link")
        self.loose_issues = Label(tone="bad", size=12)
        holder = column()
        self.slot = Slot(holder)
        self.setLayout(column(self.back, holder, self.loose_issues, spacing=6))
        self.back.hide()

    def new_form(self, draft: Draft, password_fields: tuple[str, ...] = ()) -> Form:
        return Form(draft, password_fields, self._on_edit, self._descend)

    def show_form(self, form: Form) -> None:
        if form is not self.form:
            self.slot.update_from_binding(None)
        if form is not self.form or form.draft.root is not self._root:
            self._breadcrumbs = []
        self.form, self._root = form, form.draft.root
        self.sync()

    def sync(self) -> None:
        if (form := self.form) is None:
            return
        while self._breadcrumbs and not isinstance(form.draft.get(self._breadcrumbs[-1][0]), dict | list):
            self._breadcrumbs.pop()
        path, field = self._breadcrumbs[-1] if self._breadcrumbs else ((), form.draft.root)
        form.issues, form.row_budget, form.controls = form.draft.issues(), _ROW_BUDGET, {}
        self.slot.update_from_binding(Binding(form, path, field))
        self.back.setText(caption(f"‹ Back from …{path_text(path)[-36:]}"))
        self.back.setVisible(bool(path))
        loose = [issue for at, issue in form.issues.items() if at == path or at not in form.controls]
        shown = [issue for issue in loose if issue.path or () not in form.draft.unparsed]
        self.loose_issues.set_text_or_hide("\n".join(map(issue_line, shown[:_MAX_LOOSE_ISSUES])))
        if (controls := [each.widget for each in form.controls.values()]) != self._controls_seen:
            self._controls_seen = list(controls)
            self._order_tab_stops()

    def _on_edit(self, focus: ValuePath | None) -> None:
        self.sync()
        if self.form and focus is not None and (editor := self.form.controls.get(focus)):
            # Qt shows new widgets a moment later, and only a shown one can take the focus.
            widget: QWidget | None = editor.widget
            while widget and widget is not self:
                widget.show()
                widget = widget.parentWidget()
            editor.take_focus()
        self.edited.emit()

    def _descend(self, path: ValuePath, field: Field) -> None:
        self._breadcrumbs.append((path, field))
        self.slot.update_from_binding(None)
        self._on_edit(path)

    def _go_back(self) -> None:
        path, _ = self._breadcrumbs.pop()
        self.slot.update_from_binding(None)
        self._on_edit(path)

    def _order_tab_stops(self) -> None:
        """Order the tab stops as they appear. Qt orders them by creation, which puts a new row at the very end."""
        previous: QWidget = self.back
        for stop in _tab_stops(self.layout()):
            if stop is not previous:
                self.setTabOrder(previous, stop)
                previous = stop


def _tab_stops(layout: QLayout | None) -> list[QWidget]:
    stops: list[QWidget] = []
    for part in layout_children(layout) if layout else ():
        if isinstance(part, QLayout):
            stops += _tab_stops(part)
        elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            stops.append(part)
        else:
            stops += _tab_stops(part.layout())
    return stops


def issue_line(issue: Issue) -> str:
    return f"{path_text(issue.path)[-80:]}: {issue.message}" if issue.path else issue.message
